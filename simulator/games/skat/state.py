"""The record of a Skat deal."""

from typing import cast

import numpy as np

from ...compiled.jit import inlined
from ...compiled.struct import Array, Struct, field
from ...core.state import State
from .cards import REVOLUTION
from .moves import OUVERT, WORDS

FOREHAND, MIDDLEHAND, REARHAND, SKAT = range(4)
SEAT_NAMES = ("forehand", "middlehand", "rearhand")
HAND_SIZE = 10
SKAT_SIZE = 2

# The phases, in the order in which a deal can meet them.
(
    BIDDING,  # name a value or pass
    HOLDING,  # hold it or pass
    GRAND_HAND_ROUND,  # Schieberamsch: take the deal as a grand hand, or pass
    PUSHING,  # Schieberamsch: take the two cards or push them on
    CHOOSING,  # pickup, Rum, or a hand game
    DISCARDING,  # after a pickup, a Rum or a take
    DECLARING,
    ASKING_KONTRA,
    ASKING_RE,
    OFFERING,  # Schenken
    ANSWERING_OFFER,
    POOLING,  # Revolution
    PLAYING,
    OVER,
) = range(14)
PHASE_NAMES = (
    *("bid", "hold", "grand hand", "push", "pickup", "discard", "declare"),
    *("kontra", "re", "offer", "answer", "pool", "play", "over"),
)

NOT_OFFERED, ACCEPTED, REFUSED, GIVEN_UP = range(4)  # the defenders' offer, and the declarer's own surrender
NOT_PASSED = -1


class Rules(Struct):
    """The options of `Skat` under the same names, so that a rule function can be handed either."""

    players: int = field(np.int8)
    seeger: bool = field(np.bool_)
    ramsch: bool = field(np.bool_)
    durchmarsch: bool = field(np.bool_)
    kontra: bool = field(np.bool_)
    bock: bool = field(np.bool_)
    bock_ramsch: bool = field(np.bool_)
    rum: bool = field(np.bool_)
    spitze: bool = field(np.bool_)
    schenken: bool = field(np.bool_)
    revolution: bool = field(np.bool_)
    saxon_spitze: bool = field(np.bool_)
    jack_matadors: bool = field(np.bool_)
    grand_base: int = field(np.int8)
    grand_ouvert_36: bool = field(np.bool_)
    schneider_doubles: bool = field(np.bool_)
    free_announcements: bool = field(np.bool_)
    out_of_schneider_at_30: bool = field(np.bool_)
    hand_not_doubled: bool = field(np.bool_)
    hand_no_overbid: bool = field(np.bool_)


class SkatState(State, seats=3, places=4, log=48):
    """A Skat deal, or a view of one."""

    rules: Rules = field(Rules)
    in_use: Array = field(np.int64, WORDS)  # the moves that exist under these rules
    queue: int = field(np.int32)  # Bock and Schieberamsch deals that are owed, this one included

    # The auction can run to hundreds of moves, so it is kept as sets and not in the log.
    named: Array = field(np.int64, WORDS)  # the bids that were made
    passed_at: Array = field(np.int16, 3)  # the value that stood when a seat passed
    said: Array = field(np.int16, 3)  # the highest value that a seat named or held
    bid: int = field(np.int16)
    caller: int = field(np.int8)  # who names the values
    listener: int = field(np.int8)

    # Cards that changed places before the first lead.
    dealt: Array = field(np.int64, 4)
    taken: Array = field(np.int64, 3)  # the two that a seat took up; in a Revolution, the ten that it got
    laid: Array = field(np.int64, 3)  # those that it laid down; in a Revolution, those that it picked
    owed: int = field(np.int8)  # how many the seat to move has still to lay down
    takers: int = field(np.int8)  # the set of seats that took two cards up
    pushes: int = field(np.int8)

    declarer: int = field(np.int8)
    declaration: int = field(np.int16)  # the move
    kind: int = field(np.int8)
    terms: int = field(np.int8)  # the implied ones included
    kontras: int = field(np.int8)  # 1 after Kontra, 2 after Re
    offer: int = field(np.int8)
    points: Array = field(np.int8, 3)  # in tricks, so without the skat


@inlined
def first_defender(state: SkatState) -> int:
    """Return the defender with the lower seat."""
    return MIDDLEHAND if state.declarer == FOREHAND else FOREHAND


@inlined
def second_defender(state: SkatState) -> int:
    """Return the defender with the higher seat."""
    return MIDDLEHAND if state.declarer == REARHAND else REARHAND


@inlined
def is_open(state: SkatState) -> bool:
    """Whether the declarer's cards lie on the table by now."""
    return (state.terms & OUVERT != 0) & (state.phase >= POOLING)


@inlined
def is_pooled(state: SkatState) -> bool:
    """Whether the defenders of a Revolution have put their cards together."""
    return state.kind == REVOLUTION and state.phase >= POOLING


def as_rules(game: object) -> Rules:
    """Return a `Skat` rule set typed as `Rules`, for a rule function that is called from Python."""
    return cast(Rules, game)
