"""The search of `hard`: determinized Monte Carlo, with a network as the prior, the belief and the rollout policy.

1. The network proposes its few likeliest moves.
2. Determinizations ("worlds") are drawn by their likelihood, given what the other seats have done: see `beliefs`.
3. Each move is tried in each world, and the network finishes the deal for every seat, each on its own view.
4. The moves race, as in Maron and Moore's Hoeffding races (1994): after each round of worlds, those that clearly trail
   the best drop out. All meet the same worlds, so most of the luck cancels.

In half of the worlds the others play as the heuristic does, in the past as in the rollout. Otherwise the search would
count on replies that only this network makes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.struct import Array, copy_records

from ..core.registry import training_spec_of
from .evaluator import Evaluator, distinct
from .inference import NOT_LEARNED

SEARCH_VERSION = 2
MAX_WORLDS = 10_000
MOST_SEARCHES = 32  # in one call, so that Ctrl-C is soon heard
_MOST_MOVES = 5
_LEAST_LOGIT = -9.0  # below the likeliest move's; a move that is less likely is not tried
_PRELIMINARY_WORLDS = 24
_WORLDS_PER_ROUND = 32
_CONFIDENCE_WIDTH = 1.5  # in standard errors: how far a move may trail, and stay in the race
_PRIOR_WEIGHT = 0.2  # in standard errors: what each logit below the likeliest move's counts against a move
_NEGLIGIBLE_LEAD = 0.005  # as a share of a typical score: a lead that is not worth more search
_UNSEEN_SWING = 0.3  # likewise: a difference that may occur in worlds which have not been drawn yet


class _Sample(NamedTuple):
    """Distinct worlds, all with one model of the opponents."""

    worlds: Array
    counts: Array  # how often each was drawn
    heuristic_opponents: bool


def search_rows(
    evaluator: Evaluator, views: Array, keys: Array, worlds: int, moves: Array, doubted: Array | None = None
) -> None:
    """Replace the policy's `moves` by those of a search, wherever the game finds that worth its time.

    With `doubted`, search just where that is set, and without trusting the prior.
    """
    spec = training_spec_of(evaluator.game.name)
    scales, wanted = spec.score_scale(views), spec.is_worth_searching(views) if doubted is None else doubted
    for row in np.flatnonzero(wanted & (moves != NOT_LEARNED)):
        moves[row] = search(evaluator, views[row : row + 1], int(keys[row]), worlds, scales[row], doubted is None)


def search(evaluator: Evaluator, view: Array, key: int, worlds: int, scale: float, trusts_prior: bool = True) -> int:
    """Return the best move for an array of one view, or NOT_LEARNED if the network knows none.

    `key` seeds the draws, `worlds` is the most that are played, and `scale` is the size of a typical score. A
    preliminary race in a few worlds settles most decisions. It may confirm the network's own move but never overrule
    it, so that move always enters the main race. Without `trusts_prior`, as under a scoring that the network has never
    met, moves that it finds unlikely are tried too.
    """
    moves, logits = evaluator.policy(view)
    logits = logits if trusts_prior else logits.clip(_LEAST_LOGIT + 1)
    left = np.flatnonzero(logits > _LEAST_LOGIT)[:_MOST_MOVES]
    if len(left) > 1 and worlds > _PRELIMINARY_WORLDS:
        rounds = _rounds(evaluator, view, ~key, _PRELIMINARY_WORLDS)
        left = np.union1d(0, _race(evaluator, rounds, moves[left], logits[left], scale))
    if len(left) > 1:
        left = left[_race(evaluator, _rounds(evaluator, view, key, worlds), moves[left], logits[left], scale)]
    return moves[left[0]] if len(left) else NOT_LEARNED


def _rounds(evaluator: Evaluator, view: Array, key: int, worlds: int) -> Iterator[list[_Sample]]:
    """Draw half of the worlds under each model of the opponents, and deal both halves out into rounds."""
    half = -(-worlds // 2)
    samples = (
        _Sample(*distinct(evaluator.worlds(view, key, half)), heuristic_opponents=False),
        _Sample(*distinct(evaluator.heuristic_worlds(view, key, half)), heuristic_opponents=True),
    )
    rounds = -(-sum(len(sample.counts) for sample in samples) // _WORLDS_PER_ROUND)
    for first in range(rounds):
        yield [
            _Sample(copy_records(drawn[first::rounds]), counts[first::rounds], model)
            for drawn, counts, model in samples
        ]


def _race(evaluator: Evaluator, rounds: Iterator[list[_Sample]], moves: Array, logits: Array, scale: float) -> Array:
    """Play rounds until one move is left or the worlds run out. Return the survivors' indices, the best first."""
    left, payoffs, counts = np.arange(len(moves)), np.empty((len(moves), 0)), np.empty(0)
    for samples in rounds:
        for sample in samples:
            _, new_payoffs = evaluator.roll_out(sample.worlds, moves[left], sample.heuristic_opponents)
            payoffs, counts = np.hstack([payoffs, new_payoffs]), np.r_[counts, sample.counts]
        kept = _contenders(payoffs, counts, logits[left], scale)
        left, payoffs = left[kept], payoffs[kept]
        if len(left) == 1:
            break
    return left


def _contenders(payoffs: Array, counts: Array, logits: Array, scale: float) -> Array:
    """Return the index of the best move, and then of those whose upper confidence bound is above it.

    `payoffs` go by [move, world]. The prior counts in proportion to the standard error, so it fades with evidence.
    """
    means, errors = _paired_differences(payoffs, counts, baseline=0)
    best = int(np.argmax(means + _PRIOR_WEIGHT * errors * logits))
    means, errors = _paired_differences(payoffs, counts, baseline=best)
    errors = errors + _UNSEEN_SWING * scale / counts.sum()
    upper_bounds = means + errors * (_CONFIDENCE_WIDTH + _PRIOR_WEIGHT * (logits - logits[best]))
    rivals = [move for move in np.flatnonzero(upper_bounds > _NEGLIGIBLE_LEAD * scale) if move != best]
    return np.array([best, *rivals], np.int64)


def _paired_differences(payoffs: Array, counts: Array, baseline: int) -> tuple[Array, Array]:
    """Return each move's mean lead over the baseline move in the same worlds, and its standard error."""
    leads, shares = payoffs - payoffs[baseline], counts / counts.sum()
    means = leads @ shares
    return means, np.sqrt((leads - means[:, None]) ** 2 @ shares**2)
