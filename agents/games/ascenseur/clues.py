"""What a learned belief reads Ascenseur's bets and cards by."""

from tricklab.simulator.compiled.bits import count, has
from tricklab.simulator.compiled.jit import implements, inlined
from tricklab.simulator.games.ascenseur.state import BETTING, SUIT_OF, AscenseurState, beaters_of, higher_in_suit

from ...core.contract import card_class, cards_beating, stance, suit_with


@implements(suit_with, AscenseurState)
@inlined
def _suit_with(state: AscenseurState, card: int) -> int:
    return SUIT_OF[card & 63]


@implements(cards_beating, AscenseurState)
@inlined
def _cards_beating(state: AscenseurState, card: int) -> int:
    return beaters_of(state, card) & state.deck


@implements(card_class, AscenseurState)
@inlined
def _card_class(state: AscenseurState, card: int) -> int:
    """By how many cards of its suit are above it and not yet played."""
    above = count(higher_in_suit(card) & state.deck & ~state.played)
    return 8 * has(state.trumps, card) + min(above, 2 + (above >> 1), 7)


@implements(stance, AscenseurState)
@inlined
def _stance(state: AscenseurState) -> int:
    """For a bet, the sizes of the table and the hand. For a card, the tricks that the mover needs, and has left."""
    seat = state.to_move & 7
    left = state.cards - count(state.played_by[seat])
    if state.phase == BETTING:
        return 8 * min(max(state.seats - 3, 0), 3) + min(left - 1, (left + 1) >> 1, 7)
    need = state.bets[seat] - state.tricks[seat]
    wish = 6 if need > left else 5 if need == left else max(min(need, 3), -1) + 1
    return 8 * ((left > 2) + (left > 4) + (left > 7)) + wish
