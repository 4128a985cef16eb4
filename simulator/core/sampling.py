"""Deals the unseen cards out, uniformly over every layout that fits what is known.

A game says how many cards each place (a hand, the skat, the stock) still takes, and which cards it may hold.
Cards that may lie in the same places form a group. The restricted places are filled a card at a time, and the
card's group is drawn in proportion to the number of ways to finish, which `count_layouts` has tabulated.
Nothing is ever rejected, so a tight position is as quick as a loose one.
"""

from math import prod

import numpy as np

from ..compiled.bits import bit, count, has
from ..compiled.jit import inner
from ..compiled.rng import Rng, pick, pick_several, random_fraction
from ..compiled.struct import Array, Struct, empty_records, field, scratch
from .state import MAX_PLAYERS

MAX_PLACES = MAX_PLAYERS + 1
_MAX_CARDS = 52
# The most cards that can be unseen, and the groups that they can form: the suits of a whole deck, where only voids are
# known; or the subsets of three hidden places, as of Skat's 22 cards.
_LARGEST_CASES = ((_MAX_CARDS, 4), (22, 2**3))
_MAX_GROUPS = max(groups for _, groups in _LARGEST_CASES)
_MAX_POSITIONS = max(  # which come of groups that are as nearly equal as can be
    prod((cards + group) // groups + 1 for group in range(groups)) for cards, groups in _LARGEST_CASES
)


class Sampler(Struct):
    """What a view knows of the unseen cards, and the table of counts from which their layouts are drawn."""

    # What the game fills in.
    unseen: int = field(np.int64)
    capacity: Array = field(np.int64, MAX_PLACES)  # how many unseen cards lie in each place
    allowed: Array = field(np.int64, MAX_PLACES)

    groups: int = field(np.int64)
    group_cards: Array = field(np.int64, _MAX_GROUPS)
    slots: int = field(np.int64)  # the room of all restricted places
    slot_place: Array = field(np.int64, _MAX_CARDS)
    # A position is the number of cards drawn from each group, as the digits of one number.
    strides: Array = field(np.int64, _MAX_GROUPS)
    ways: Array = field(np.float64, _MAX_POSITIONS)


class _Digits(Struct):
    drawn: Array = field(np.int64, _MAX_GROUPS)


@inner
def confine(sampler: Sampler, cards: int, places: int) -> None:
    """Note that `cards` can only lie in the set `places`."""
    for place in range(MAX_PLACES):
        if not has(places, place):
            sampler.allowed[place] &= ~cards


@inner
def is_restricted(sampler: Sampler, place: int) -> bool:
    """Tell whether a place takes cards, and some unseen ones can't lie there."""
    return bool(sampler.capacity[place] > 0 and sampler.unseen & ~sampler.allowed[place] != 0)


@inner
def _form_groups(sampler: Sampler) -> None:
    sampler.groups, sampler.slots = 1, 0
    sampler.group_cards[0] = sampler.unseen
    for place in range(MAX_PLACES):
        if not is_restricted(sampler, place):
            continue
        for _ in range(sampler.capacity[place]):
            sampler.slot_place[sampler.slots] = place
            sampler.slots += 1
        for group in range(sampler.groups):
            cards = sampler.group_cards[group]
            inside = cards & sampler.allowed[place]
            if inside != 0 and inside != cards:
                sampler.group_cards[group] = inside
                sampler.group_cards[sampler.groups] = cards ^ inside
                sampler.groups += 1


@inner
def count_layouts(sampler: Sampler) -> bool:
    """Prepare for `draw_layout`, and tell whether any layout fits at all."""
    capacity = 0
    for place in range(MAX_PLACES):
        if sampler.capacity[place] < 0:
            return False
        capacity += sampler.capacity[place]
    if capacity != count(sampler.unseen):
        return False
    _form_groups(sampler)

    drawn, slot, positions = scratch(_Digits).drawn, capacity, 1
    for group in range(sampler.groups):
        drawn[group] = count(sampler.group_cards[group])
        sampler.strides[group] = positions
        positions *= drawn[group] + 1
    for position in range(positions - 1, -1, -1):
        ways = 1.0  # once the restricted places are full, the rest can be finished in equally many ways
        if slot < sampler.slots:
            ways, allowed = 0.0, sampler.allowed[sampler.slot_place[slot]]
            for group in range(sampler.groups):
                left = count(sampler.group_cards[group] & allowed) - drawn[group]
                if left > 0:
                    ways += left * sampler.ways[position + sampler.strides[group]]
        sampler.ways[position] = ways
        for group in range(sampler.groups):  # count the digits down
            if drawn[group] > 0:
                drawn[group] -= 1
                slot -= 1
                break
            drawn[group] = count(sampler.group_cards[group])
            slot += drawn[group]
    return bool(sampler.ways[0] > 0)


@inner
def draw_layout(sampler: Sampler, hands: Array, rng: Rng) -> None:
    """Add the unseen cards to `hands`."""
    rest, position = sampler.unseen, 0
    for slot in range(sampler.slots):
        place, chosen = sampler.slot_place[slot], 0
        ticket = random_fraction(rng) * sampler.ways[position]
        for group in range(sampler.groups):
            left = count(sampler.group_cards[group] & sampler.allowed[place] & rest)
            if left > 0 and ticket >= 0:
                ways = left * sampler.ways[position + sampler.strides[group]]
                if ways > 0:  # so that rounding can never choose a dead end
                    chosen = group
                    ticket -= ways
        card = bit(pick(rng, sampler.group_cards[chosen] & rest))
        hands[place] |= card
        rest ^= card
        position += sampler.strides[chosen]
    for place in range(len(hands)):
        capacity = sampler.capacity[place]
        if capacity > 0 and not is_restricted(sampler, place):
            cards = rest if capacity == count(rest) else pick_several(rng, rest, capacity)
            hands[place] |= cards
            rest ^= cards


@inner
def trade_cards(sampler: Sampler, hands: Array, places: int, rng: Rng) -> None:
    """Let each two of some places deal anew the unseen cards that either may hold. A uniform layout stays uniform."""
    for first in range(len(hands)):
        for second in range(first):
            if has(places, first) and has(places, second) and sampler.capacity[first] and sampler.capacity[second]:
                loose = (
                    (hands[first] | hands[second]) & sampler.unseen & sampler.allowed[first] & sampler.allowed[second]
                )
                traded = hands[first] & loose ^ pick_several(rng, loose, count(hands[first] & loose))
                hands[first] ^= traded
                hands[second] ^= traded


def new_sampler() -> Sampler:
    """Return an uninitialised sampler. Each thread needs its own."""
    return empty_records(1, Sampler.dtype)[0]
