"""What a finished deal pays, in the environments and in the trainer."""

import math
from collections.abc import Callable
from numbers import Real

import numpy as np

from tricklab.simulator import Deal, InvalidInput
from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.compiled.struct import Array, Struct, field
from tricklab.simulator.core.contract import outcome, score
from tricklab.simulator.core.generic import lead_given_total
from tricklab.simulator.core.state import MAX_PLAYERS, State
from tricklab.simulator.support.errors import one_of, quoted

Reward = str | Callable[[Deal, int], float]

REWARDS = "lead", "score", "win"
LEAD, SCORE, WIN, CALLED = range(4)  # the last is a user's function


class Payout(Struct):
    """What a deal has brought, by player."""

    scores: Array = field(np.int64, MAX_PLAYERS)
    rewards: Array = field(np.float64, MAX_PLAYERS)


def reward_code(reward: Reward) -> int:
    """Check a user's reward, and return its kind."""
    return CALLED if callable(reward) else REWARDS.index(one_of("reward", reward, REWARDS))


def is_by_matches(episode: str) -> bool:
    """Check a user's episode, and tell whether it is a whole match."""
    return one_of("episode", episode, ("deal", "match")) == "match"


def called_reward(function: Callable[[Deal, int], float], deal: Deal, seat: int) -> float:
    """Return what a user's function pays a seat for a finished deal."""
    reward = function(deal, seat)
    if not isinstance(reward, Real | np.bool_) or not math.isfinite(reward):
        raise InvalidInput(f"the reward function must return a number, not {quoted(reward)}")
    return float(reward)


@inlined
def write_payout(state: State, reward: int, by_matches: bool, payout: Payout) -> None:
    """Work out the scores and the rewards of a finished deal. Those of a user's function are left at 0."""
    total, best = 0, -(1 << 62)
    for seat in range(state.players):
        player = state.player_at[seat] & 7
        payout.scores[player] = score(state, seat)
        total, best = total + payout.scores[player], max(best, state.totals[player] + payout.scores[player])
    for seat in range(state.players):
        player, paid = state.player_at[seat] & 7, 0.0
        if reward == LEAD:
            paid = lead_given_total(payout.scores[player], total, state.players)
        elif reward == SCORE:
            paid = payout.scores[player]
        elif reward == WIN and not by_matches:
            paid = outcome(state, seat)
        elif reward == WIN and state.number + 1 == state.length:
            paid = 1 if state.totals[player] + payout.scores[player] == best else -1
        payout.rewards[player] = paid
