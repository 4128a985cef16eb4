"""What an Ascenseur player knows of the cards."""

from ...compiled.bits import bit, count
from ...compiled.jit import implements, inlined, inner
from ...core.contract import constrain, hide
from ...core.sampling import Sampler
from .state import BETTING, NO_CARD, STOCK, AscenseurState


@inlined
def sees_hand(state: AscenseurState, seat: int, owner: int) -> bool:
    """Tell whether a seat sees a hand. In an Indian round it sees the others', and its own only after the bets."""
    return state.phase != BETTING or not state.indian if owner == seat else state.indian


@inlined
def unseen_cards(state: AscenseurState, seat: int) -> int:
    """Return the set of the cards whose place a seat doesn't know."""
    unseen = state.deck & ~state.played & ~(0 if state.turned == NO_CARD else bit(state.turned))
    if not state.indian:
        return unseen & ~state.hands[seat]
    for owner in range(state.seats):
        if sees_hand(state, seat, owner):
            unseen &= ~state.hands[owner]
    return unseen


@implements(hide, AscenseurState)
@inlined
def _hide(state: AscenseurState, seat: int) -> None:
    for owner in range(STOCK):
        state.hands[owner] &= -sees_hand(state, seat, owner)
    state.hands[STOCK] = 0
    state.viewer = seat


@implements(constrain, AscenseurState)
@inner
def _constrain(view: AscenseurState, sampler: Sampler) -> None:
    sampler.unseen = unseen_cards(view, view.viewer)
    sampler.capacity[STOCK] = count(view.deck) - view.seats * view.cards - (view.turned != NO_CARD)
    sampler.allowed[STOCK] = view.deck
    for seat in range(STOCK):
        sampler.capacity[seat] = view.cards - count(view.played_by[seat] | view.hands[seat]) if seat < view.seats else 0
        sampler.allowed[seat] = ~view.voids[seat]
