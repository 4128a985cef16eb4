"""Our own network as an `Evaluator`: whole rollouts run in compiled code, without returning to Python."""

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import fold_in
from tricklab.simulator.compiled.struct import (
    Array,
    Struct,
    assign,
    clone,
    copy_records,
    empty_records,
    field,
    reserve,
    scratch,
)
from tricklab.simulator.core.contract import apply, rewind
from tricklab.simulator.core.generic import take_view
from tricklab.simulator.core.sampling import new_sampler
from tricklab.simulator.core.state import NOBODY, State

from ..core.contract import heuristic_move
from .choices import Choices
from .evaluator import Evaluator, move_probability, passive_move, search_payoff
from .forward import Layers, Workspace, layers_of, new_workspace
from .inference import NOT_LEARNED, Manner, choose_moves, compute_logits, forced_move, rollout_choice
from .network import Network

_FLOOR = 2.0  # times the mean odds: a world below that plays Russian roulette
_MEMO_SIZE = 4096


class _Memo(Struct):
    """A cache of move probabilities by view and turn. Late in a deal many worlds give a seat the same cards."""

    tags: Array = field(np.int64, _MEMO_SIZE)
    chances: Array = field(np.float64, _MEMO_SIZE)


@kernel
def _hash_views(pool: Array, seat: int, spare: Array, its_words: Array, keys: Array) -> None:
    """Write a hash of a seat's view of each world. `its_words` is `spare` seen as integers."""
    for place in range(len(pool)):
        take_view(spare[0], pool[place], seat)
        key = 0
        for word in its_words:
            key = fold_in(key, word)
        keys[place] = key


@kernel
def _weigh(pool: Array, seat: int, view_keys: Array, layers: Layers, workspace: Workspace, odds: Array) -> None:
    """Multiply each world's odds by the likelihood of a seat's bets and cards in it, under the network.

    Most worlds soon fall far below the mean. As in Russian roulette in particle transport, those pool their odds, and
    only one in so many is followed further.
    """
    choices, memo, total, pooled = reserve(Choices), scratch(_Memo), 0.0, 0.5
    for place in range(len(pool)):
        world, floor = pool[place], _FLOOR * total / (place + 1)
        state, view = clone(world), clone(world)
        rewind(state)
        for entry in range(state.logged, world.logged):
            if state.to_move == seat and forced_move(state) < 0:
                if odds[place] < floor:
                    pooled += odds[place] / floor
                    odds[place], pooled = (floor, pooled - 1) if pooled >= 1 else (0.0, pooled)
                if odds[place] == 0:
                    break
                key = fold_in(view_keys[place], entry)
                slot = key & _MEMO_SIZE - 1
                if memo.tags[slot] != key:
                    take_view(view, state, seat)
                    compute_logits(view, layers, workspace, choices)
                    memo.tags[slot], memo.chances[slot] = key, move_probability(world.moves[entry], choices)
                odds[place] *= memo.chances[slot]
            apply(state, world.moves[entry])
        total += odds[place]


@inlined
def _next_move(state: State, layers: Layers, workspace: Workspace, choices: Choices, blur: float) -> int:
    """Return the network's move on the mover's own view."""
    move = forced_move(state)
    if move < 0:
        view = clone(state)
        take_view(view, state, state.to_move)
        compute_logits(view, layers, workspace, choices)
        move = rollout_choice(view, choices, blur)
    return passive_move(state) if move == NOT_LEARNED else move


@kernel
def _roll_out(
    worlds: Array,
    moves: Array,
    heuristic_opponents: bool,
    blur: float,
    layers: Layers,
    workspace: Workspace,
    ends: Array,
    payoffs: Array,
) -> None:
    choices = reserve(Choices)
    for world in range(len(worlds)):
        for place in range(len(moves)):
            state, seat = ends[place * len(worlds) + world], worlds[world].to_move
            assign(state, worlds[world])
            if moves[place] >= 0:
                apply(state, moves[place])
            while state.to_move != NOBODY:
                if heuristic_opponents and state.to_move != seat:
                    apply(state, heuristic_move(state, layers.heuristic))
                else:
                    apply(state, _next_move(state, layers, workspace, choices, blur * (state.to_move != seat)))
            payoffs[place, world] = search_payoff(state, worlds[world])


@kernel
def _write_logits(views: Array, layers: Layers, workspace: Workspace, logits: Array) -> None:
    choices = reserve(Choices)
    for row in range(len(views)):
        compute_logits(views[row], layers, workspace, choices)
        for place in range(choices.listed):
            logits[row, choices.moves[place]] = choices.logits[place]


class NetworkEvaluator(Evaluator):
    """Our network with the scratch arrays to run it. Each thread needs its own."""

    def __init__(self, game: Game, network: Network) -> None:
        super().__init__(game, network.heuristic)
        layers = layers_of(network)
        self._network = layers, new_workspace(layers, len(game.move_words))

    def logits(self, views: Array) -> Array:
        """Return the logits by [view, move]."""
        logits = np.full((len(views), len(self.game.move_words)), -np.inf)
        _write_logits(views, *self._network, logits)
        return logits

    def choose(self, views: Array, keys: Array, manner: Manner) -> Array:
        """Like `Evaluator.choose`, in one kernel."""
        (layers, workspace), moves = self._network, np.empty(len(views), np.int64)
        choose_moves(views, keys, layers, manner, new_sampler(), workspace, moves)
        return moves

    def weigh(self, pool: Array, seat: int, odds: Array) -> None:
        """Like `Evaluator.weigh`, in one kernel."""
        spare, view_keys = copy_records(pool[:1]), np.empty(len(pool), np.int64)
        _hash_views(pool, seat, spare, spare.view(np.int64), view_keys)
        _weigh(pool, seat, view_keys, *self._network, odds)

    def roll_out(
        self, worlds: Array, moves: Array, heuristic_opponents: bool = False, blur: float = 0.0
    ) -> tuple[Array, Array]:
        """Like `Evaluator.roll_out`, in one kernel."""
        ends, payoffs = empty_records(len(moves) * len(worlds), worlds.dtype), np.empty((len(moves), len(worlds)))
        _roll_out(worlds, moves, heuristic_opponents, float(blur), *self._network, ends, payoffs)
        return ends, payoffs
