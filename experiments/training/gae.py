"""Generalised advantage estimation, or GAE (Schulman and others, 2016), for turn-based self-play.

A deal interleaves the decisions of several players, so each player's own decisions are treated as a trajectory of
their own. The reward comes only when the deal ends, and there is no discount.
"""

import numpy as np

from tricklab.simulator.compiled.bits import bit
from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array

_LEAST_LOG_PROB = -10.0  # exploring pushes no move below this, so that a good one can still come back


def compute_gae(decisions: Array, rewards: Array, explorers: Array, gae_lambda: float) -> None:
    """Fill in each decision's `advantage` and `target`. With values of 0 and a lambda of 1, both are the deal's reward.

    `rewards` go by [deal, player]. `explorers` has for each deal the set of players who made a rare move on purpose.
    Such a move says nothing of the policy or of the hand. So it is no part of the return of earlier decisions, and
    the other players learn nothing from that deal: their advantages are NaN.
    """
    values = np.array(rewards, np.float32, order="C")
    _backward_pass(decisions, np.ascontiguousarray(explorers), float(gae_lambda), values, np.zeros_like(values))


@kernel
def _backward_pass(decisions: Array, explorers: Array, gae_lambda: float, values: Array, advantages: Array) -> None:
    """`values` and `advantages` are those of each player's next decision in each deal."""
    for row in range(len(decisions) - 1, -1, -1):
        decision = decisions[row]
        deal, player = decision.deal, decision.player
        advantage = values[deal, player] - decision.value + gae_lambda * advantages[deal, player]
        traced = 0.0 if decision.is_explored else advantage
        values[deal, player], advantages[deal, player] = decision.value, traced
        decision.advantage, decision.target = advantage, decision.value + traced
        if decision.is_explored and advantage < 0 and decision.log_prob < _LEAST_LOG_PROB:
            decision.advantage = np.nan
        if explorers[deal] & ~bit(player):
            decision.advantage = np.nan
