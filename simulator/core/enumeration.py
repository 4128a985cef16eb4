"""Lists every layout of the unseen cards that fits a view, where there are few."""

import numpy as np

from ..compiled.bits import bit, count, has, highest, lowest
from ..compiled.jit import inlined, kernel
from ..compiled.rng import Rng
from ..compiled.struct import Array, Struct, assign, clone, empty_records, field, scratch
from .contract import invent_past
from .generic import prepare_sampler
from .sampling import MAX_PLACES, Sampler, is_restricted, new_sampler
from .state import NOBODY


class _Path(Struct):
    """The depth-first search's choices so far."""

    places: Array = field(np.int64, 64)  # by card: the next one to try


@kernel
def _count_layouts(views: Array, sampler: Sampler) -> float:
    prepare_sampler(views[0], sampler)
    layouts, free = sampler.ways[0], count(sampler.unseen) - sampler.slots
    for place in range(MAX_PLACES):
        for slot in range(sampler.capacity[place]):
            layouts /= slot + 1
            if not is_restricted(sampler, place):
                layouts, free = layouts * free, free - 1
    return layouts


@inlined
def _can_be_filled(sampler: Sampler, rest: int) -> bool:
    fits = True
    for place in range(MAX_PLACES):
        fits &= count(rest & sampler.allowed[place]) >= sampler.capacity[place]
    return fits


@kernel
def _list_layouts(views: Array, sampler: Sampler, key: int, worlds: Array) -> None:
    """Place the cards from the lowest up. This uses up the sampler's capacities."""
    world, places, rng, rest, found = clone(views[0]), scratch(_Path).places, scratch(Rng), sampler.unseen, 0
    rng.key = key
    while found < len(worlds):
        if rest == 0:
            assign(worlds[found], world)
            invent_past(worlds[found], rng)
            worlds[found].viewer, found = NOBODY, found + 1
        elif places[lowest(rest)] < len(world.hands):
            card, place = lowest(rest), places[lowest(rest)]
            places[card] += 1
            if sampler.capacity[place] and has(sampler.allowed[place], card) and _can_be_filled(sampler, rest):
                world.hands[place], rest = world.hands[place] | bit(card), rest ^ bit(card)
                sampler.capacity[place] -= 1
            continue
        else:
            places[lowest(rest)] = 0
        if rest == sampler.unseen:
            return
        card = highest(sampler.unseen ^ rest)
        world.hands[places[card] - 1], rest = world.hands[places[card] - 1] ^ bit(card), rest | bit(card)
        sampler.capacity[places[card] - 1] += 1


def all_worlds(view: Array, key: int, most: int) -> Array:
    """Return a determinization for each layout that fits an array of one view, or none if there are more than `most`.

    `key` seeds what a layout leaves open of the past, such as which two cards were the skat.
    """
    layouts = round(_count_layouts(view, sampler := new_sampler()))
    _list_layouts(view, sampler, key, worlds := empty_records(layouts * (layouts <= most), view.dtype))
    return worlds
