"""What a deal is worth to a player whose goal is first place in the match.

The chance of first place is modelled as a softmax of the totals, which grows sharper as the deals run out. The trainer,
the search and advice all value a deal by its change in that chance.
"""

import math

from tricklab.simulator.compiled.jit import inner
from tricklab.simulator.core.contract import score, typical_score
from tricklab.simulator.core.generic import lead_over_table
from tricklab.simulator.core.state import State

GOALS = POINTS, MATCH = "points", "match"
# The last deals of a match, in which a network that has both goals is shown the standings. Before them those hardly
# change the right move, and its errors about them cost more than it gains.
DEALS_WITH_STANDINGS = 2

LUCK = 0.65  # the standard deviation of a deal's score, in typical scores
_SHARPNESS = 1.35  # with which a softmax best fits the chance that one of a few normal variables is the greatest
_LEAST_DOUBT = 0.09  # the least p (1 - p) to divide by, so that a rare upset doesn't swamp all other values
_DECIDED = 0.01  # below this p (1 - p) the match is all but decided, and points begin to count too
_SHARE_OF_POINTS = 0.5


@inner
def _sharpness(state: State, deals: int) -> float:
    return _SHARPNESS / (LUCK * typical_score(state) * math.sqrt(deals))


@inner
def _chance_of_first(state: State, seat: int, is_scored: bool) -> float:
    """Return a seat's chance before a finished deal, or once that is scored. Players who tie at the end share it."""
    deals, odds = state.length - state.number - is_scored, 0.0
    own = state.totals[state.player_at[seat]] + is_scored * score(state, seat)
    for other in range(state.players):
        gap = state.totals[state.player_at[other]] + is_scored * score(state, other) - own
        if deals == 0 and gap > 0:
            return 0.0
        odds += math.exp(min(_sharpness(state, deals) * gap, 50.0)) if deals else 1.0 * (gap == 0)
    return 1 / odds


@inner
def match_value(state: State, seat: int) -> float:
    """Return a finished deal's change in a seat's chance of first place, in points.

    The change is divided by what one point was worth before the deal. So with many deals to come it is simply the lead.
    """
    before = _chance_of_first(state, seat, False)
    doubt = max(before * (1 - before), _LEAST_DOUBT)
    point = _sharpness(state, state.length - state.number) * doubt
    decided = max(1 - before * (1 - before) / _DECIDED, 0.0)
    change = _chance_of_first(state, seat, True) - before
    return change / point + _SHARE_OF_POINTS * decided * lead_over_table(state, seat)
