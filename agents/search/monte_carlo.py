"""Flat Monte Carlo over determinizations: try each move in sampled worlds, and let the heuristic finish the deal."""

import numpy as np

from tricklab.simulator import Game, ViewBatch
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import Rng
from tricklab.simulator.compiled.struct import Array, Struct, assign, clone, field, scratch
from tricklab.simulator.core.generic import prepare_sampler
from tricklab.simulator.core.sampling import Sampler, new_sampler
from tricklab.simulator.core.state import State
from tricklab.simulator.support.errors import whole_number

from ..core.contract import heuristic_move, list_candidates, payoff
from ..core.move_list import MAX_MOVES, MoveList
from ..core.weights import Weights
from ..heuristic.rollouts import play_out
from .belief import Belief
from .believer import Believer
from .candidates import candidate_moves
from .pools import draw_likely_world

MAX_WORLDS = 100_000


class _Gains(Struct):
    """By candidate: the sums of its gains over the heuristic's move in the same world, and of their squares."""

    sums: Array = field(np.float64, MAX_MOVES)
    squares: Array = field(np.float64, MAX_MOVES)


@inlined
def _search(
    view: State, worlds: int, given: Array, caution: float, sampler: Sampler, weights: Weights, rng: Rng
) -> int:
    """Return the best move in the `given` worlds. If there are none, it draws its own."""
    default, candidates = heuristic_move(view, weights), scratch(MoveList)
    list_candidates(view, default, weights, candidates)
    if candidates.listed == 0 or (candidates.listed == 1 and candidates.moves[0] == default):
        return default
    prepare_sampler(view, sampler)
    world, trial, gains, baseline = clone(view), clone(view), scratch(_Gains), 0.0
    for number in range(worlds):
        if len(given):
            assign(world, given[number])
        else:
            draw_likely_world(world, view, sampler, weights, rng)
        for place in range(-1, candidates.listed):  # -1 is the usual move
            if place >= 0 and candidates.moves[place] == default:
                continue
            assign(trial, world)
            play_out(trial, default if place < 0 else candidates.moves[place], weights)
            result = payoff(trial, view)
            if place < 0:
                baseline = result
            else:
                gains.sums[place] += result - baseline
                gains.squares[place] += (result - baseline) ** 2
    best, best_gain = default, 0.0
    for place in range(candidates.listed):
        spread = np.sqrt(max(gains.squares[place] - gains.sums[place] ** 2 / worlds, 0.0))
        gain = gains.sums[place] - caution * spread
        if gain > best_gain:
            best, best_gain = candidates.moves[place], gain
    return best


@kernel
def _choose_by_search(
    views: Array,
    keys: Array,
    worlds: int,
    given: Array,
    caution: float,
    sampler: Sampler,
    weights: Weights,
    moves: Array,
) -> None:
    for row in range(len(views)):
        rng = scratch(Rng)
        rng.key = keys[row]
        moves[row] = _search(views[row], worlds, given, caution, sampler, weights, rng)


class MonteCarlo(Believer):
    """Rates every sensible move by heuristic rollouts in `worlds` deals that fit the view.

    Without a `belief` it draws them as "auction" does, inside its own loop.
    """

    standard_errors = 0.75
    """By how many a move must beat the heuristic's, since the best of many noisy means is mostly noise."""

    def __init__(self, worlds: int = 128, belief: str | Belief | None = None) -> None:
        self.worlds = whole_number("worlds", worlds, 1, MAX_WORLDS)
        self._most_views = max(32_768 // self.worlds, 1)
        self._believe(belief)

    def _choose(self, game: Game, views: Array, keys: Array, moves: Array) -> None:
        how = self.standard_errors, new_sampler(), self._weights(game)
        if self.belief is None or not len(views):
            _choose_by_search(views, keys, self.worlds, views[:0], *how, moves)
            return
        candidates = candidate_moves(ViewBatch(game, views))
        moves[:] = candidates[:, 0]
        for row in np.flatnonzero((candidates[:, 1:] >= 0).any(axis=1)).tolist():
            one = slice(row, row + 1)
            given = self._worlds(game, views[one], keys[row], self.worlds)
            _choose_by_search(views[one], keys[one], self.worlds, given, *how, moves[one])
