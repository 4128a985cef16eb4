"""Search with a network: try its likelier moves in worlds that it believes in, and let it finish each deal."""

import numpy as np

from tricklab.simulator.compiled.struct import Array

from .imagination import Imagination, distinct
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


def _race(imagination: Imagination, worlds: Array, moves: Array, logits: Array, stake: float) -> Array:
    """The places of the moves that are left, the best first."""
    (drawn, counts), left, payoffs = distinct(worlds), np.arange(len(moves)), np.empty((len(moves), 0))
    for start in range(0, len(drawn), _ROUND):
        payoffs = np.hstack([payoffs, imagination.finish(drawn[start : start + _ROUND], moves[left])[1]])
        kept = _contenders(payoffs, counts[: payoffs.shape[1]], logits[left], stake)
        left, payoffs = left[kept], payoffs[kept]
        if len(left) == 1:
            break
    return left


def search(imagination: Imagination, view: Array, key: int, worlds: int, stake: float) -> int:
    """A glance settles most decisions. It may confirm the network's own move, but never overrule it."""
    moves, logits = imagination.opinion(view)
    left = np.flatnonzero(logits > _LEAST_LOGIT)[:_MOST_MOVES]
    if len(left) > 1 and worlds > _GLANCE:
        glance = imagination.worlds(view, ~key, _GLANCE)
        left = np.union1d(0, _race(imagination, glance, moves[left], logits[left], stake))
    if len(left) > 1:
        left = left[_race(imagination, imagination.worlds(view, key, worlds), moves[left], logits[left], stake)]
    return moves[left[0]] if len(left) else NOT_LEARNED
