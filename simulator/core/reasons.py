"""Words for why a card may not be played. The engines alone decide whether it may."""

from typing import Any

from ..compiled.bits import has


def why_not_this_card(state: Any, card: int) -> str:
    """Return why the seat to move may not play a card to the trick."""
    if has(state.played, card):
        return "it has been played"
    hand = state.hands[state.to_move]
    if not has(hand, card):
        return "it is not in their hand"
    return "they must follow suit" if hand & state.led else "they cannot follow suit, and so must trump"
