"""Tries rare moves on purpose, so that a learner finds those which its policy would never draw.

Most rare moves are disasters, whose noise would drown the few good ones. So this is a bandit over the network's
outputs: a move is tried as often as an upper confidence bound on its advantage deserves.
"""

import math

import numpy as np

from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.rng import Rng, random_fraction
from tricklab.simulator.compiled.struct import Array

from .buffer import Decision

_RARE = 0.02  # a move that is less likely than this may be explored
_LEAST_LOG_PROB = -10.0
_ADVANTAGE_UNIT = 0.05  # in typical payments: a move that is so much worse is tried e times as seldom
_LEAST_PROMISE, _KEPT = 0.001, 0.98  # the latter is the share of the evidence that outlasts a rollout


class Promise:
    """What the rare moves have brought so far.

    Attributes:
        by_output: From 0 to 1, how much each move deserves another try.
    """

    def __init__(self, outputs: int) -> None:
        self.by_output, self._tries, self._advantages = np.ones(outputs), np.zeros(outputs), np.zeros(outputs)

    def learn(self, decisions: Array, choices: Array) -> None:
        """Take in a rollout's explored decisions."""
        tried = decisions[decisions["is_explored"]]
        outputs = choices["output"][tried["first"] + tried["sampled"]]
        self._tries = _KEPT * self._tries + np.bincount(outputs, None, len(self._tries))
        self._advantages = _KEPT * self._advantages + np.bincount(outputs, tried["advantage"], len(self._tries))
        bounds = self._advantages / (self._tries + 1) + 1 / np.sqrt(self._tries + 1)
        self.by_output[:] = np.exp(np.minimum(bounds / _ADVANTAGE_UNIT, 0)).clip(_LEAST_PROMISE)


def drop_unhelpful(decisions: Array, explorers: Array) -> None:
    """Set the advantage to NaN where exploring would mislead. `explorers` has a set of players for each deal.

    An explored move says nothing of the hand, so the other players must learn nothing from that deal. And no move is
    pushed down for ever, so that it can come back once it is good.
    """
    is_onlooker = explorers[decisions["deal"]] & ~(1 << decisions["player"].astype(np.int64)) != 0
    is_buried = decisions["is_explored"] & (decisions["advantage"] < 0) & (decisions["log_prob"] < _LEAST_LOG_PROB)
    decisions["advantage"][is_onlooker | is_buried] = np.nan


@inlined
def explore(decision: Decision, choices: Array, chances: Array, promise: Array, rng: Rng) -> None:
    """Put a rare choice in place of the one that was drawn, or none if they promise little in all."""
    total, found = 0.0, 0
    for place in range(decision.listed):
        if chances[place] < _RARE:
            weight = promise[choices[decision.first + place].output]
            total += weight
            found = place if random_fraction(rng) * total < weight else found
    if random_fraction(rng) < total:
        decision.sampled, decision.log_prob, decision.is_explored = found, math.log(chances[found]), True
