"""Information-set Monte Carlo tree search (Cowling, Powley and Whitehouse, 2012), with a single observer.

Each simulation takes one determinization from a belief. The tree's nodes are the searcher's information sets, kept in
a hash table. The other seats move as the heuristic does with their own cards in that world, so they never act on the
searcher's hand. Every result is measured against the heuristic's in the same world, which cancels most of the luck.
"""

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.rng import fold_in
from tricklab.simulator.compiled.struct import Array, Struct, clone, field, overlay, reserve, scratch
from tricklab.simulator.core.contract import apply, hide
from tricklab.simulator.core.state import NOBODY, State
from tricklab.simulator.model.internals import states_of
from tricklab.simulator.support.errors import whole_number

from ..core.contract import heuristic_move, payoff
from ..core.move_list import MoveList
from ..core.weights import Weights
from .belief import Belief
from .believer import Believer
from .candidates import list_moves
from .pools import MAX_WORLDS

MAX_SIMULATIONS = 1_000_000

_SIMULATIONS_PER_WORLD = 4
_VISITS_TO_EXPAND = 12  # until then the heuristic moves for the searcher too
_CAUTION, _EXPLORATION = 0.6, 2.0  # in standard errors: what a move must gain to be preferred, and to be tried
_DEEPEST = 16


class _Edge(Struct):
    """A move from an information set, or with a key that no move has, the set itself."""

    key: int = field(np.int64)
    tries: int = field(np.int64)  # from the root; unlike `visits`, also those that ended in a trial further down
    visits: float = field(np.float64)
    gains: float = field(np.float64)
    squares: float = field(np.float64)


class _Path(Struct):
    length: int = field(np.int64)
    slots: Array = field(np.int64, _DEEPEST)


@inlined
def _slot_of(tree: Array, key: int) -> int:
    """A key's own slot, or the free one where it belongs."""
    slot = key & len(tree) - 1
    while tree[slot, 0] != key and tree[slot, 0] != 0:
        slot = slot + 1 & len(tree) - 1
    return slot


@inner
def _select(tree: Array, node: int, move_list: MoveList, spread: float) -> tuple[int, int]:
    """Return the move with the highest upper confidence bound, and the one that looks best.

    `spread` is a typical squared gain, which stands in for the variance until a move has been tried.
    """
    hopeful = best = move_list.moves[0]
    most_hope = most = -np.inf
    for place in range(move_list.listed):
        edge = overlay(_Edge, tree[_slot_of(tree, fold_in(node, move_list.moves[place]) | 1)])
        visits = edge.visits + 1e-9
        mean = edge.gains / visits
        error = np.sqrt(max(edge.squares - edge.gains * mean, 0.0) + 2 * spread) / visits
        hope, value = mean + _EXPLORATION * error, mean - _CAUTION * error * (place > 0)
        if hope > most_hope:
            hopeful, most_hope = move_list.moves[place], hope
        if value > most:
            best, most = move_list.moves[place], value
    return hopeful, best


@inner
def _step_on(tree: Array, key: int) -> int:
    """Return the slot of a node or an edge, and claim it if it is new."""
    slot = _slot_of(tree, key | 1)
    overlay(_Edge, tree[slot]).key = key | 1
    return slot


@inner
def _simulate(
    state: State, searcher: int, node: int, tree: Array, path: _Path, spread: float, weights: Weights
) -> None:
    """Play a world out from below the root. A node of 0 is outside the tree."""
    move_list = reserve(MoveList)
    while state.to_move != NOBODY:
        move = heuristic_move(state, weights)
        if node != 0 and state.to_move == searcher:
            view = clone(state)
            hide(view, searcher)
            node = fold_in(node, view.hands[searcher] >> 1)  # cards that were taken up are news too
            list_moves(view, weights, move_list)
            if move_list.listed > 1:
                here = overlay(_Edge, tree[_step_on(tree, node)])
                here.visits += 1
                if here.visits <= _VISITS_TO_EXPAND or path.length == _DEEPEST:
                    node = 0
                else:
                    move, best = _select(tree, node, move_list, spread)
                    path.length *= move == best  # a trial says nothing of the moves that led here
                    path.slots[path.length] = _step_on(tree, fold_in(node, move))
                    path.length += 1
        mover, secrets = state.to_move, state.secrets
        apply(state, move)
        if node != 0:
            node = fold_in(node, move if mover == searcher or state.secrets == secrets else -1)


@kernel
def _grow_tree(views: Array, worlds: Array, simulations: int, weights: Weights, default: Array, tree: Array) -> int:
    """Run the simulations, and return the best move. `default` has room for a payoff in each world; `tree` is zeros."""
    view, move_list, path, root = views[0], reserve(MoveList), scratch(_Path), 1
    list_moves(view, weights, move_list)
    squares, results = 1.0, 1.0
    for simulation in range(-len(worlds), simulations):  # the first are the heuristic's own
        if simulation < 0:
            move, node, index = move_list.moves[0], 0, simulation + len(worlds)
        else:
            move = _select(tree, root, move_list, squares / results)[0]
            node = fold_in(root, move)
            path.length, path.slots[0] = 1, _step_on(tree, node)
            first = overlay(_Edge, tree[path.slots[0]])
            index = first.tries % len(worlds)  # so all moves meet the same worlds
            first.tries += 1
        state = clone(worlds[index])
        apply(state, move)
        _simulate(state, view.viewer, node, tree, path, squares / results, weights)
        if simulation < 0:
            default[index] = payoff(state, view)
            squares += (default[index] - default[max(index - 1, 0)]) ** 2 / 4
            results += 1
            continue
        gain = payoff(state, view) - default[index]
        for depth in range(path.length):
            edge = overlay(_Edge, tree[path.slots[depth]])
            edge.visits, edge.gains, edge.squares = edge.visits + 1, edge.gains + gain, edge.squares + gain * gain
    return _select(tree, root, move_list, squares / results)[1]


@kernel
def _forced_moves(views: Array, weights: Weights, moves: Array) -> None:
    """Fill in each view's only candidate, or -1 where there is a choice."""
    move_list = reserve(MoveList)
    for row in range(len(views)):
        list_moves(views[row], weights, move_list)
        moves[row] = move_list.moves[0] if move_list.listed == 1 else -1


class ISMCTS(Believer):
    """Information-set Monte Carlo tree search, for any game.

    Args:
        simulations: How many simulations it runs for a move, up to a million. Each plays one sampled deal to its end.
        belief: The `Belief` from which deals are sampled, or its name. By default it is "heuristic".
    """

    def __init__(self, simulations: int = 2400, belief: str | Belief | None = None) -> None:
        self.simulations = whole_number("simulations", simulations, 1, MAX_SIMULATIONS)
        self._most_views = 16
        self._believe(belief)

    def prepare(self, game: Game) -> None:
        """Compile the agent's code for a game."""
        self._search(game, states_of(game.batch(1, seed=0).waiting().views), 0, 1, is_own=True)
        super().prepare(game)

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        _forced_moves(views, self._weights(game), moves)
        for row in np.flatnonzero(moves < 0).tolist():
            moves[row] = self._search(game, views[row : row + 1], keys[row], self.simulations)

    def _search(self, game: Game, view: Array, key: int, simulations: int, is_own: bool = False) -> int:
        wanted = min(-(-simulations // _SIMULATIONS_PER_WORLD), MAX_WORLDS)
        worlds = self._worlds(game, view, key, wanted, is_own)
        # A simulation adds an edge and a node at most, and a node is expanded once in many.
        tree = np.zeros((1 << (4 * simulations + 64).bit_length(), _Edge.dtype.itemsize // 8), np.int64)
        return _grow_tree(view, worlds, simulations, self._weights(game), np.empty(len(worlds)), tree)
