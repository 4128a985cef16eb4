"""Generalised advantage estimation, or GAE (Schulman and others, 2016), for turn-based self-play.

A table interleaves the decisions of several players, so each player's own decisions are treated as a trajectory of
their own. The reward comes only when the deal ends, and there is no discount.
"""

import numpy as np

from tricklab.simulator.compiled.jit import kernel
from tricklab.simulator.compiled.struct import Array, Struct, field, scratch
from tricklab.simulator.core.state import MAX_PLAYERS


class _Next(Struct):
    """By player: the value and the advantage at their next decision."""

    values: Array = field(np.float32, MAX_PLAYERS)
    advantages: Array = field(np.float32, MAX_PLAYERS)


def compute_gae(players: Array, values: Array, rewards: Array, dones: Array, gae_lambda: float) -> Array:
    """Return the advantage of each decision, by [step, env].

    `players` is who decided, or -1 where that was not the learner. `rewards` go by [step, env, player], and count where
    `dones` is set. The advantage is NaN for -1, and for a player's last decision in a deal that the rollout has cut
    short, since nothing is known yet of what follows it.
    """
    advantages = np.empty_like(values)
    _backward_pass(players, values, rewards, dones, float(gae_lambda), advantages)
    return advantages


@kernel
def _backward_pass(
    players: Array, values: Array, rewards: Array, dones: Array, gae_lambda: float, found: Array
) -> None:
    for env in range(players.shape[1]):
        following = scratch(_Next)
        for player in range(MAX_PLAYERS):
            following.values[player] = np.nan
        for step in range(len(players) - 1, -1, -1):
            if dones[step, env]:
                for player in range(rewards.shape[2]):
                    following.values[player], following.advantages[player] = rewards[step, env, player], 0
            player, found[step, env] = players[step, env], np.nan
            if player >= 0:
                delta = following.values[player] - values[step, env]
                advantage = delta + gae_lambda * following.advantages[player]
                found[step, env], following.values[player] = advantage, values[step, env]
                following.advantages[player] = 0 if np.isnan(advantage) else advantage


def monte_carlo_returns(players: Array, rewards: Array, dones: Array) -> Array:
    """Like `compute_gae`: return each decision's reward at the end of its deal, or NaN if that is cut short."""
    returns, results = np.empty(players.shape, np.float32), np.full(rewards.shape[1:], np.nan, np.float32)
    for step in reversed(range(len(players))):
        results[dones[step]] = rewards[step, dones[step]]
        returns[step] = np.where(players[step] >= 0, results[np.arange(len(results)), players[step]], np.nan)
    return returns
