"""What the seat to move can tell about the others' cards."""

import numpy as np

from tricklab.simulator.compiled.bits import count
from tricklab.simulator.compiled.jit import inlined
from tricklab.simulator.games.skat.cards import ALL_CARDS, RAMSCH
from tricklab.simulator.games.skat.state import SkatState, is_open

from .features import AFTER_DECLARER, BEFORE_DECLARER, DECLARER_FOLLOWS, DECLARER_LEADS, DEFENDER_LEADS

_ALL_ELSEWHERE = 0.5 ** np.arange(33)


@inlined
def cards_out(state: SkatState) -> int:
    """Return the cards that another seat may still play, as far as the mover knows."""
    discards = 0 if state.kind == RAMSCH else state.laid[state.to_move & 3] & -(state.to_move == state.declarer)
    return ALL_CARDS & ~state.played & ~state.hands[state.to_move & 3] & ~discards


@inlined
def may_hold(state: SkatState, seat: int, out: int) -> int:
    """Return those of the cards `out` that a seat may hold, given its voids and any open hand."""
    if is_open(state) and state.to_move != state.declarer:
        shown: int = state.hands[state.declarer]
        return shown if seat == state.declarer else out & ~shown & ~state.voids[seat]
    return out & ~state.voids[seat & 3]


@inlined
def holds_none(cards: int) -> float:
    """The chance that a seat has none of some cards, each of which it may hold."""
    return _ALL_ELSEWHERE[count(cards)]


@inlined
def can_beat(possible: int, led: int, beaters: int) -> float:
    """The chance that a seat with these possible cards can take the trick."""
    ruffs = holds_none(possible & led) * (1 - holds_none(possible & beaters & ~led))
    return 1 - holds_none(possible & beaters & led) + ruffs


@inlined
def role_of(state: SkatState) -> int:
    """Return the mover's role in this trick, such as DECLARER_LEADS."""
    if state.to_move == state.declarer:
        return DECLARER_FOLLOWS if state.on_table else DECLARER_LEADS
    if state.on_table == 0:
        return DEFENDER_LEADS
    return AFTER_DECLARER if state.trick & state.played_by[state.declarer] else BEFORE_DECLARER
