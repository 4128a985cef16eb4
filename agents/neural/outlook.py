"""What our network reads besides an observation: its impressions of the other players, and the scoring.

An *impression* is a few sums over the deals in which a player has been watched. `judging` adds to them. They reach the
network as flags, which are all off for a player of whom nothing is known.
"""

import numpy as np

from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.flags import FlagBits, level_of, places_in, put, put_row, spread
from tricklab.simulator.compiled.jit import inlined, inner, outlined
from tricklab.simulator.compiled.struct import Array, Struct, field, scratch
from tricklab.simulator.core.compact import flags
from tricklab.simulator.core.state import MAX_PLAYERS, State

from ..core.contract import risky_moves, scoring_flags
from ..core.goal import appetite_for_risk

# The sums of an impression. A move's *gap* is the probability of the network's own move less that of the move made.
(
    DEALS,
    BOLDNESS,  # how much less caution the player's bids or bets had than the network's would: -1 to 1 in each deal
    CONTRACT_GAP,  # each deal's greatest gap before the first lead
    JUMPS,  # deals with a jump in the auction
    CARDS,  # that the player had a choice of
    CARD_GAP,
    ERRORS,  # cards that the network all but rules out
    DISPUTES,  # cards on which the network and the heuristic disagree
    BY_THE_BOOK,  # those of them in which the player sided with the heuristic
    SUMS,
) = range(10)
EVERYONE = -1  # as a set of players

# A flag is on from each of these values. Stored networks have learned them, so they must never change.
_DEALS = 0.5, 1.5, 3.5, 7.0
_BOLDNESS = 0.02, 0.05, 0.1, 0.16, 0.24, 0.35
_CONTRACT_GAPS = 0.1, 0.22, 0.36, 0.52
_JUMPS = 0.03, 0.12
_CARD_GAPS = 0.06, 0.12, 0.18, 0.22, 0.26, 0.3, 0.36, 0.44
_ERRORS = 0.03, 0.07, 0.11, 0.15, 0.23
_BY_THE_BOOK = 0.15, 0.3, 0.45, 0.6, 0.8
_PRIOR_DEALS, _PRIOR_CARDS = 2.0, 3.0  # each mean is shrunk towards 0 as if by so many more
_IMPRESSION_FLAGS = sum(
    map(len, (_DEALS, _BOLDNESS, _BOLDNESS, _CONTRACT_GAPS, _JUMPS, _CARD_GAPS, _ERRORS, _BY_THE_BOOK))
)


class Outlook(Struct):
    """What a network knows and wants beyond a view. All zeros is a stranger among strangers, who plays for points."""

    impressions: Array = field(np.float32, MAX_PLAYERS, SUMS)  # by player
    holders: int = field(np.int64)  # the set of the players who have those impressions
    for_match: int = field(np.int64)  # the set of those who play for first place, and so are shown the standings
    has_both_goals: bool = field(np.bool_)  # then they are shown those only in the last deal
    daring: float = field(np.float32)  # in logits: how far the `appetite_for_risk` moves their bids before it
    is_careful: bool = field(np.bool_)  # it makes none of the game's `risky_moves`


class _Table(Struct):
    sums: Array = field(np.float32, SUMS)


class ContextFlags(Struct):
    """The layout of the inputs that follow the observation."""

    impressions: Array = flags(MAX_PLAYERS - 1, _IMPRESSION_FLAGS)  # of the other seats, from the viewer's left
    table: Array = flags(_IMPRESSION_FLAGS)  # their mean, which serves at a table of any size
    scoring: Array = flags(40)


CONTEXT_LENGTH, _AT = ContextFlags.dtype.itemsize, places_in(ContextFlags)


@inner
def _flags_of(sums: Array) -> int:
    deals, cards = sums[DEALS] + _PRIOR_DEALS, sums[CARDS] + _PRIOR_CARDS
    bits = level_of(sums[DEALS], _DEALS)
    bits = bits << len(_BOLDNESS) | level_of(sums[BOLDNESS] / deals, _BOLDNESS)
    bits = bits << len(_BOLDNESS) | level_of(-sums[BOLDNESS] / deals, _BOLDNESS)
    bits = bits << len(_CONTRACT_GAPS) | level_of(sums[CONTRACT_GAP] / deals, _CONTRACT_GAPS)
    bits = bits << len(_JUMPS) | level_of(sums[JUMPS] / deals, _JUMPS)
    bits = bits << len(_CARD_GAPS) | level_of(sums[CARD_GAP] / cards, _CARD_GAPS)
    bits = bits << len(_ERRORS) | level_of(sums[ERRORS] / cards, _ERRORS)
    return bits << len(_BY_THE_BOOK) | level_of(sums[BY_THE_BOOK] / (sums[DISPUTES] + _PRIOR_CARDS), _BY_THE_BOOK)


@inlined
def _aims_at_first(view: State, outlook: Outlook) -> bool:
    return has(outlook.for_match, view.player_at[view.viewer & 7]) == 1


@inlined
def show_goal(view: State, outlook: Outlook) -> None:
    """Make a view look like a lone deal's, unless its player is to heed the standings."""
    if not _aims_at_first(view, outlook) or (outlook.has_both_goals and view.number + 1 < view.length):
        view.length = view.number + 1
        for player in range(MAX_PLAYERS):
            view.totals[player] = 0


@inlined
def may_spoil(view: State, outlook: Outlook) -> bool:
    """Tell whether first place may be worth more than a sure bet or game, as it can be in a match's last deal."""
    return _aims_at_first(view, outlook) and view.number + 1 == view.length


@inlined
def boldness_in(view: State, outlook: Outlook) -> float:
    """Return the weight of each move's `riskiness`. In the last deal the network reads the standings itself."""
    if outlook.daring == 0 or not _aims_at_first(view, outlook) or view.number + 1 == view.length:
        return 0.0
    return outlook.daring * appetite_for_risk(view, view.viewer & 7)


@inlined
def shunned_moves(view: State, outlook: Outlook) -> int:
    """Return the set of the moves that throw a certainty away for no good reason."""
    return 0 if may_spoil(view, outlook) else risky_moves(view, False)


@outlined
def observe_context(view: State, outlook: Outlook, row: Array) -> None:
    """Write the `ContextFlags` over a row."""
    seen, table = scratch(FlagBits), scratch(_Table)
    if has(outlook.holders, view.player_at[view.viewer & 7]):
        for step in range(1, view.seats):
            sums = outlook.impressions[view.player_at[(view.viewer + step) % view.seats]]
            put_row(seen, _AT.impressions, step - 1, _flags_of(sums))
            for place in range(SUMS):
                table.sums[place] += sums[place] / (view.seats - 1)
        put(seen, _AT.table, _flags_of(table.sums))
    put(seen, _AT.scoring, scoring_flags(view))
    spread(seen, CONTEXT_LENGTH, row)
