"""What a deal is worth to a player whose goal is first place in the match, and how much risk that player should take.

The chance of first place is modelled as a softmax of the totals, which grows sharper as the deals run out. The trainer,
the search and advice all value a deal by its change in that chance.
"""

import math

from tricklab.simulator.compiled.jit import inner
from tricklab.simulator.core.contract import score, typical_score
from tricklab.simulator.core.generic import lead_over_table
from tricklab.simulator.core.state import State

GOALS = POINTS, MATCH = "points", "match"

LUCK = 0.7  # the standard deviation of a deal's score, in typical scores
_LAST_GAMBLE = 0.8  # in deals: the luck that a player who is behind can add by staking everything on the last one
_SHARPNESS = 1.35  # with which a softmax best fits the chance that one of a few normal variables is the greatest
_LEAST_DOUBT = 0.12  # the least p (1 - p) to divide by, so that a rare upset doesn't swamp all other values
_DECIDED = 0.04  # below this p (1 - p) the match is all but decided, and points begin to count too
_SHARE_OF_POINTS = 0.5


@inner
def _sharpness(state: State, deals: int) -> float:
    return _SHARPNESS / (LUCK * typical_score(state) * math.sqrt(deals + _LAST_GAMBLE))


@inner
def _chance_of_first(state: State, seat: int, is_scored: bool) -> float:
    """Return a seat's chance before a deal, or once that is scored. Players who tie at the end share it."""
    deals, odds = state.length - state.number - is_scored, 0.0
    own = state.totals[state.player_at[seat]] + (score(state, seat) if is_scored else 0)
    for other in range(state.players):
        gap = state.totals[state.player_at[other]] + (score(state, other) if is_scored else 0) - own
        if deals == 0 and gap > 0:
            return 0.0
        odds += math.exp(min(_sharpness(state, deals) * gap, 50.0)) if deals else 1.0 * (gap == 0)
    return 1 / odds


@inner
def _decided(chance: float) -> float:
    """Return how far a chance of first place is beyond hope or fear, from 0 to 1."""
    return max(1 - chance * (1 - chance) / _DECIDED, 0.0)


@inner
def match_value(state: State, seat: int) -> float:
    """Return a finished deal's change in a seat's chance of first place, in points.

    The change is divided by what one point was worth before the deal. So with many deals to come it is simply the lead.
    """
    before = _chance_of_first(state, seat, False)
    doubt = max(before * (1 - before), _LEAST_DOUBT)
    point = _sharpness(state, state.length - state.number) * doubt
    change = _chance_of_first(state, seat, True) - before
    return change / point + _SHARE_OF_POINTS * _decided(before) * lead_over_table(state, seat)


@inner
def appetite_for_risk(state: State, seat: int) -> float:
    """Return how much a seat gains from variance, in a deal before a match's last. A favourite's is negative.

    It is the curvature of the chance of first place, divided by its slope, without the constant factors. It fades once
    the match is decided, so that a bot without hope doesn't spoil the others' evening with wild bids.
    """
    chance, deals = _chance_of_first(state, seat, False), state.length - state.number - 1
    return (1 - _decided(chance)) * (1 - 2 * chance) / math.sqrt(deals + _LAST_GAMBLE)
