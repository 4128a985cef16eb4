"""What a Skat player knows of the cards, and what could lie behind it."""

from ...compiled.bits import bit, count, has, highest, lowest, without_lowest
from ...compiled.jit import implements, inlined, inner
from ...compiled.rng import Rng, pick, pick_several
from ...core.contract import constrain, hide, invent_past
from ...core.sampling import MAX_PLACES, Sampler, confine
from ...core.state import HIDDEN, hide_secrets
from .cards import ALL_CARDS, JACKS, LOWEST_TRUMP, RAMSCH
from .moves import SKAT_SHOWN, SPITZE
from .state import (
    DISCARDING,
    HAND_SIZE,
    POOLING,
    SKAT,
    SKAT_SIZE,
    SkatState,
    first_defender,
    is_open,
    is_pooled,
    second_defender,
)


@inlined
def knows_skat(state: SkatState, seat: int) -> bool:
    """Whether the seat laid down the cards that are now in the skat."""
    return highest(state.takers) == seat


@implements(hide, SkatState)
@inlined
def _hide(state: SkatState, seat: int) -> None:
    seen = bit(seat)
    seen |= is_open(state) << (state.declarer & 3) | knows_skat(state, seat) << SKAT
    if is_pooled(state) and seat == first_defender(state):
        seen |= bit(second_defender(state))
    seen_taking = bit(seat) | (state.takers if state.terms & SKAT_SHOWN else 0)
    for place in range(4):
        state.hands[place] &= -has(seen, place)
        state.dealt[place] &= -(place == seat)
    for other in range(3):
        state.taken[other] &= -has(seen_taking, other)
        state.laid[other] &= -(other == seat)
    state.viewer = seat
    hide_secrets(state)


@inner
def cards_in(state: SkatState, place: int) -> int:
    """How many cards a hand or the skat holds, which everyone knows."""
    lifted = state.owed if state.phase == DISCARDING else 0
    if place == SKAT:
        return SKAT_SIZE - lifted
    if state.phase == POOLING and place != state.declarer:
        return 2 * HAND_SIZE if place == state.to_move else 0
    return HAND_SIZE - count(state.played_by[place]) + (lifted if place == state.to_move else 0)


@implements(constrain, SkatState)
@inner
def _constrain(view: SkatState, sampler: Sampler) -> None:
    sampler.unseen = ALL_CARDS & ~view.played
    for place in range(MAX_PLACES):
        sampler.capacity[place] = cards_in(view, place) - count(view.hands[place]) if place <= SKAT else 0
        sampler.allowed[place] = ~view.voids[place] if place < SKAT else ALL_CARDS
        sampler.unseen &= ~view.hands[place] if place <= SKAT else ALL_CARDS
    if view.terms & SKAT_SHOWN:
        confine(sampler, view.taken[view.declarer], bit(view.declarer) | bit(SKAT))
    if view.terms & SPITZE:
        confine(sampler, bit(LOWEST_TRUMP[view.kind]), bit(view.declarer))
    if view.kind == RAMSCH and view.takers:
        later_takers = view.takers & -2 << view.viewer
        confine(sampler, view.laid[view.viewer], later_takers | bit(SKAT))
        sampler.allowed[SKAT] &= ~JACKS
    if is_pooled(view) and view.viewer == second_defender(view):
        confine(sampler, view.dealt[view.viewer], bit(first_defender(view)))


@inlined
def _held(world: SkatState, seat: int) -> int:
    return world.hands[seat] | world.played_by[seat]


@inner
def _invent_pooling(world: SkatState, rng: Rng) -> None:
    first, second = first_defender(world), second_defender(world)
    pool = _held(world, first) | _held(world, second)
    partners = world.dealt[second] | world.taken[first]
    if partners == 0:
        partners = pick_several(rng, pool, HAND_SIZE)
    world.dealt[first], world.dealt[second], world.taken[first] = pool ^ partners, partners, partners
    world.dealt[world.declarer], world.dealt[SKAT] = _held(world, world.declarer), world.hands[SKAT]
    if world.phase != POOLING:
        world.laid[first], world.taken[second] = _held(world, first), _held(world, second)
    elif world.viewer != first:
        world.laid[first] = pick_several(rng, pool, HAND_SIZE - world.owed)


@inner
def _invent_exchanges(world: SkatState, rng: Rng) -> None:
    """Follow the two loose cards backwards, through every seat that took them up."""
    loose = world.hands[SKAT]
    for seat in range(2, -1, -1):
        cards = _held(world, seat)
        if has(world.takers, seat):
            world.laid[seat] = loose
            cards |= loose
            if world.taken[seat] == 0:
                was_passed_on = world.takers & bit(seat) - 1 != 0
                certain = cards & world.laid[world.viewer] if world.viewer < seat else 0
                possible = cards & ~certain & (~JACKS if was_passed_on else ALL_CARDS)
                world.taken[seat] = certain | pick_several(rng, possible, SKAT_SIZE - count(certain))
            loose = world.taken[seat]
        world.dealt[seat] = cards & ~world.taken[seat]
    world.dealt[SKAT] = loose


@implements(invent_past, SkatState)
@inner
def _invent_past(world: SkatState, rng: Rng) -> None:
    if is_pooled(world):
        _invent_pooling(world, rng)
    else:
        _invent_exchanges(world, rng)
    entries, mover, unlogged = world.secrets, -1, 0
    while entries:
        entry = lowest(entries)
        if world.moves[entry] == HIDDEN:
            if world.movers[entry] != mover:
                mover = world.movers[entry]
                unlogged = world.laid[mover]
            world.moves[entry] = pick(rng, unlogged)
            unlogged ^= bit(world.moves[entry])
        entries = without_lowest(entries)
