"""Generalised advantage estimation, or GAE (Schulman and others, 2016), for turn-based self-play.

A deal interleaves the decisions of several players, so each player's own decisions are treated as a trajectory of
their own. The reward comes only when the deal ends, and there is no discount.
"""

import numpy as np

from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array


def compute_gae(decisions: Array, rewards: Array, gae_lambda: float) -> None:
    """Fill in each decision's `advantage` and `target`. With values of 0 and a lambda of 1, both are the deal's reward.

    `rewards` go by [deal, player]. An explored move is not the policy's, so it counts for no value and no earlier move.
    """
    values = np.array(rewards, np.float32, order="C")
    _backward_pass(decisions, float(gae_lambda), values, np.zeros_like(values))


@kernel
def _backward_pass(decisions: Array, gae_lambda: float, values: Array, advantages: Array) -> None:
    """`values` and `advantages` are those of each player's next decision in each deal."""
    for row in range(len(decisions) - 1, -1, -1):
        decision = decisions[row]
        deal, player = decision.deal, decision.player
        advantage = values[deal, player] - decision.value + gae_lambda * advantages[deal, player]
        traced = 0.0 if decision.is_explored else advantage
        values[deal, player], advantages[deal, player] = decision.value, traced
        decision.advantage, decision.target = advantage, decision.value + traced
