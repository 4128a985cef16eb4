"""Search with a network: try its likelier moves in worlds that it believes in, and let it finish each deal.

In half of the worlds the others are strangers, who play as the heuristic does. Otherwise the search would count on
replies that only this network makes.
"""

from collections.abc import Iterator

import numpy as np

from tricklab.simulator.compiled.struct import Array, copy_records

from ..search.beliefs import believed_worlds
from .evaluator import NetworkEvaluator, distinct
from .inference import NOT_LEARNED

MAX_WORLDS = 10_000

_MOST_MOVES, _LEAST_LOGIT = 5, -9.0
_GLANCE, _ROUND = 24, 32  # worlds: drawn for a first look, and played between two siftings
# In standard errors: how far a move may trail and stay in the race, and what a logit less counts against it in the end.
_HOPE, _PER_LOGIT = 1.5, 0.2
# As shares of a typical score: a lead that is not worth more search, and a swing that a few worlds may have missed.
_TRIFLE, _UNSEEN_SWING = 0.005, 0.3


def _leads(payoffs: Array, counts: Array, over: int) -> tuple[Array, Array]:
    """Each move's mean lead over one of them, and its standard error."""
    leads, shares = payoffs - payoffs[over], counts / counts.sum()
    means = leads @ shares
    return means, np.sqrt((leads - means[:, None]) ** 2 @ shares**2)


def _contenders(payoffs: Array, counts: Array, logits: Array, stake: float) -> Array:
    """The places of the best move, and of those that might still prove better."""
    means, errors = _leads(payoffs, counts, 0)
    best = np.argmax(means + _PER_LOGIT * errors * logits)
    means, errors = _leads(payoffs, counts, int(best))
    errors = errors + _UNSEEN_SWING * stake / counts.sum()
    hopes = means + errors * (_HOPE + _PER_LOGIT * (logits - logits[best]))
    return np.r_[best, [place for place in np.flatnonzero(hopes > _TRIFLE * stake) if place != best]].astype(np.int64)


def _rounds(
    evaluator: NetworkEvaluator, view: Array, key: int, worlds: int
) -> Iterator[list[tuple[Array, Array, bool]]]:
    """Worlds with their counts, and whether they have strangers. Each half is believed in by its own kind of player."""
    own = evaluator.worlds(view, key, -(-worlds // 2))
    strange = believed_worlds(evaluator.game, view, key, -(-worlds // 2), None)
    halves = distinct(own), distinct(strange)
    rounds = -(-sum(len(counts) for _, counts in halves) // _ROUND)
    for first in range(rounds):
        yield [
            (copy_records(drawn[first::rounds]), counts[first::rounds], bool(half))
            for half, (drawn, counts) in enumerate(halves)
        ]


def _race(
    evaluator: NetworkEvaluator, view: Array, key: int, worlds: int, moves: Array, logits: Array, stake: float
) -> Array:
    """The places of the moves that are left, the best first."""
    left, payoffs, counts = np.arange(len(moves)), np.empty((len(moves), 0)), np.empty(0)
    for halves in _rounds(evaluator, view, key, worlds):
        for drawn, own_counts, heuristic_opponents in halves:
            payoffs = np.hstack([payoffs, evaluator.roll_out(drawn, moves[left], heuristic_opponents)[1]])
            counts = np.r_[counts, own_counts]
        kept = _contenders(payoffs, counts, logits[left], stake)
        left, payoffs = left[kept], payoffs[kept]
        if len(left) == 1:
            break
    return left


def search(evaluator: NetworkEvaluator, view: Array, key: int, worlds: int, stake: float) -> int:
    """A glance settles most decisions. It may confirm the network's own move, but never overrule it."""
    moves, logits = evaluator.policy(view)
    left = np.flatnonzero(logits > _LEAST_LOGIT)[:_MOST_MOVES]
    if len(left) > 1 and worlds > _GLANCE:
        left = np.union1d(0, _race(evaluator, view, ~key, _GLANCE, moves[left], logits[left], stake))
    if len(left) > 1:
        left = left[_race(evaluator, view, key, worlds, moves[left], logits[left], stake)]
    return moves[left[0]] if len(left) else NOT_LEARNED
