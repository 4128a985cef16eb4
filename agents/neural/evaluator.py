"""Batched uses of a network for search and advice: its policy, likelihoods of sampled worlds, and rollouts."""

import numpy as np

from tricklab.simulator import Game
from tricklab.simulator.compiled.bits import lowest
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
from tricklab.simulator.core.contract import apply, legal_word, outcome, rewind
from tricklab.simulator.core.generic import lead_over_table, take_view
from tricklab.simulator.core.kernels import draw_worlds
from tricklab.simulator.core.sampling import new_sampler
from tricklab.simulator.core.state import NOBODY, State

from ..core.contract import final_value, heuristic_move, payoff
from ..search.beliefs import resample_worlds, worlds_by_heuristic
from .choices import Choices
from .forward import Layers, Workspace, layers_of, new_workspace
from .inference import NOT_LEARNED, best_choice, compute_logits, forced_move
from .network import Network

# Opponents are modelled as this network at a higher temperature, with a share epsilon of uniformly random moves.
_INVERSE_TEMPERATURE, _EPSILON = 0.5, 0.1
_FLOOR = 2.0  # times the mean odds: a world below that plays Russian roulette
_MEMO_SIZE = 4096


@inlined
def _move_probability(move: int, choices: Choices) -> float:
    """Return a move's probability under the softened policy by which opponents are modelled."""
    top, total, own = -np.inf, 0.0, 0.0
    for place in range(choices.listed):
        top = max(top, choices.logits[place])
    for place in range(choices.listed):
        odds = np.exp(_INVERSE_TEMPERATURE * (choices.logits[place] - top))
        total += odds
        own += odds * (choices.moves[place] == move)
    return (1 - _EPSILON) * own / total + _EPSILON / choices.listed if choices.listed else 1.0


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
                    memo.tags[slot], memo.chances[slot] = key, _move_probability(world.moves[entry], choices)
                odds[place] *= memo.chances[slot]
            apply(state, world.moves[entry])
        total += odds[place]


@inlined
def _next_move(state: State, layers: Layers, workspace: Workspace, choices: Choices) -> int:
    """Return the network's move on the mover's own view. In a kind of decision that it never met, it passes."""
    move = forced_move(state)
    if move < 0:
        view = clone(state)
        take_view(view, state, state.to_move)
        compute_logits(view, layers, workspace, choices)
        move = best_choice(choices)
    return lowest(legal_word(state, 0)) if move == NOT_LEARNED else move


@kernel
def _roll_out(
    worlds: Array,
    moves: Array,
    heuristic_opponents: bool,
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
                    apply(state, _next_move(state, layers, workspace, choices))
            tie_break = payoff(state, worlds[world]) - final_value(state, seat)
            payoffs[place, world] = lead_over_table(state, seat) + tie_break


@kernel
def _write_choices(views: Array, layers: Layers, workspace: Workspace, choices: Choices) -> None:
    compute_logits(views[0], layers, workspace, choices)


@kernel
def _write_results(ends: Array, seat: int, values: Array, successes: Array) -> None:
    for row in range(len(ends)):
        values[row], successes[row] = final_value(ends[row], seat), outcome(ends[row], seat) > 0


def results_of(ends: Array, seat: int) -> tuple[Array, Array]:
    """Return what some finished deals are worth to a seat, and whether it has won each."""
    values, successes = np.empty((2, len(ends)))
    _write_results(ends, seat, values, successes)
    return values, successes


def distinct(worlds: Array) -> tuple[Array, Array]:
    """Return the worlds that differ, in their order, and how often each occurs."""
    hands = np.ascontiguousarray(worlds["hands"])
    _, firsts, counts = np.unique(hands.view(f"V{hands[0].nbytes}"), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return worlds.take(firsts[order]), counts[order]


class NetworkEvaluator:
    """A network with the scratch arrays to run it. Each thread needs its own. A `view` is an array of one state."""

    def __init__(self, game: Game, network: Network) -> None:
        self.game, self.layers = game, layers_of(network)
        self.workspace = new_workspace(self.layers, len(game.move_words))
        self._network = self.layers, self.workspace

    def policy(self, view: Array) -> tuple[Array, Array]:
        """Return the moves that the network knows, likeliest first, and their logits less the first's."""
        choices = Choices.zeroed()
        _write_choices(view, *self._network, choices)
        order = np.argsort(-choices.logits[: choices.listed], kind="stable")
        return choices.moves[order], choices.logits[order] - choices.logits[order[:1]]

    def worlds(self, view: Array, key: int, wanted: int, reads_moves: bool = True) -> Array:
        """Draw determinizations by their likelihood if the others follow the network, or else uniformly."""
        if not reads_moves:
            worlds = empty_records(wanted, view.dtype)
            draw_worlds(view, new_sampler(), key, worlds)
            return worlds
        return resample_worlds(self._weigh, self.layers.heuristic, self.game, view, key, wanted)

    def heuristic_worlds(self, view: Array, key: int, wanted: int) -> Array:
        """Like `worlds`, for opponents who play as the heuristic that this network was trained with."""
        return worlds_by_heuristic(self.layers.heuristic, self.game, view, key, wanted)

    def _weigh(self, pool: Array, seat: int, odds: Array) -> None:
        spare, view_keys = copy_records(pool[:1]), np.empty(len(pool), np.int64)
        _hash_views(pool, seat, spare, spare.view(np.int64), view_keys)
        _weigh(pool, seat, view_keys, *self._network, odds)

    def roll_out(self, worlds: Array, moves: Array, heuristic_opponents: bool = False) -> tuple[Array, Array]:
        """Make each move in each world, and let the network finish the deal. A move of -1 is its own choice.

        Return the finished deals, move by move, and the mover's payoffs by [move, world]. With `heuristic_opponents`
        the heuristic plays the other seats.
        """
        ends, payoffs = empty_records(len(moves) * len(worlds), worlds.dtype), np.empty((len(moves), len(worlds)))
        _roll_out(worlds, moves, heuristic_opponents, *self._network, ends, payoffs)
        return ends, payoffs
