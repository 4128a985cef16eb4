"""What a learned belief reads Skat's cards by."""

from tricklab.simulator.compiled.bits import has
from tricklab.simulator.compiled.jit import implements, inlined
from tricklab.simulator.games.skat.cards import (
    BEATERS,
    FIRST_JACK,
    GRAND,
    NULL,
    RAMSCH,
    SUIT_LENGTH,
    SUIT_OF,
    TRUMPS,
    points_of,
)
from tricklab.simulator.games.skat.state import SkatState

from ...core.contract import card_class, cards_beating, stance, suit_with

_RICH = 10  # card points on the table


@implements(suit_with, SkatState)
@inlined
def _suit_with(state: SkatState, card: int) -> int:
    return SUIT_OF[state.kind & 15, card & 31]


@implements(cards_beating, SkatState)
@inlined
def _cards_beating(state: SkatState, card: int) -> int:
    return BEATERS[state.kind & 15, card & 31]


@implements(card_class, SkatState)
@inlined
def _card_class(state: SkatState, card: int) -> int:
    """A plain card goes by its rank. Trumps are the pointless ones, queen and king, ten, ace, and then each jack."""
    rank = card % SUIT_LENGTH
    if not has(TRUMPS[state.kind & 15], card):
        return SUIT_LENGTH if card >= FIRST_JACK else rank
    return 12 + card - FIRST_JACK if card >= FIRST_JACK else 8 + (rank > 2) + (rank > 4) + (rank > 5)


@implements(stance, SkatState)
@inlined
def _stance(state: SkatState) -> int:
    """The kind of game, and the mover's part in this trick."""
    kind, is_rich = (
        (state.kind >= GRAND) + (state.kind >= NULL) + (state.kind == RAMSCH),
        points_of(state.trick) >= _RICH,
    )
    if state.kind == RAMSCH or state.to_move == state.declarer:
        return 8 * kind + is_rich
    if state.on_table == 0:
        return 8 * kind + 2 + ((state.to_move + 1) % 3 == state.declarer)
    if state.best_seat == state.declarer:
        return 8 * kind + 4 + is_rich
    return 8 * kind + 6 + (state.on_table == 2)
