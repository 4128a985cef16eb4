"""Words for why a Skat move is refused. The engine alone decides that it is."""

from typing import Any

from ...compiled.bits import has
from ...core.reasons import why_not_this_card
from ...core.state import NOBODY
from . import state as phase
from .cards import DECK, LOWEST_TRUMP, is_null
from .declarations import why_not_in_rules
from .moves import DECLARATIONS, FIRST_BID, FIRST_DECLARATION, HAND, PASS, RUM, SPITZE, VALUE_BID
from .state import Rules
from .values import full_terms, null_value

_DUE = {
    phase.BIDDING: "they are to name a value or pass",
    phase.HOLDING: "they are to hold or pass",
    phase.GRAND_HAND_ROUND: "a Schieberamsch has no auction",
    phase.PUSHING: "they are to take the two cards or push them on",
    phase.CHOOSING: "they are to pick the skat up or declare a hand game",
    phase.DISCARDING: "they are to lay a card down",
    phase.DECLARING: "they are to declare",
    phase.ASKING_KONTRA: "they are to say Kontra or pass",
    phase.ASKING_RE: "they are to say Re or pass",
    phase.OFFERING: "they are to offer the game or pass",
    phase.ANSWERING_OFFER: "they are to answer the offer",
    phase.POOLING: "they are to pick a card from the pool",
    phase.PLAYING: "they are to play a card",
}


def why_illegal(rules: Rules, state: Any, move: int) -> str:
    """Return the reason, in a few words, why the seat to move may not make a move."""
    now = int(state.phase)
    if move < PASS and now in (phase.PLAYING, phase.DISCARDING, phase.POOLING):
        if now == phase.PLAYING or not has(state.hands[state.to_move], move):
            return why_not_this_card(state, move)
        return "they have picked it already" if now == phase.POOLING else "a jack may not be passed on"
    if move >= FIRST_BID and now == phase.BIDDING:
        if VALUE_BID[move] <= state.bid:
            return f"it is not above {state.bid}"
        return "forehand alone can only play at 18" if state.listener == NOBODY else "no game has that value"
    if FIRST_DECLARATION <= move < FIRST_BID and now in (phase.CHOOSING, phase.DECLARING):
        return _why_not_declared(rules, state, *DECLARATIONS[move - FIRST_DECLARATION])
    return "it needs the house rule rum" if move == RUM and now == phase.CHOOSING else _DUE[now]


def _why_not_declared(rules: Rules, state: Any, kind: int, spoken: int) -> str:
    terms = full_terms(rules, kind, spoken)
    if reason := why_not_in_rules(rules, kind, spoken):
        return reason
    if terms & HAND and state.phase == phase.DECLARING:
        return "it can only be played as a hand game, and the skat has been taken up"
    if not terms & HAND and state.phase == phase.CHOOSING:
        return "pick the skat up first, or add the word hand"
    if is_null(kind):
        return f"it is worth {null_value(kind, terms)}, less than the bid of {state.bid}"
    if terms & SPITZE and not has(state.hands[state.to_move], LOWEST_TRUMP[kind]):
        return f"a Spitze needs {DECK.names[LOWEST_TRUMP[kind]]} in the hand"
    return "these rules have no such declaration"
