"""Deals the unseen cards out with a weight for each card in each place, such as a learned model gives.

A layout's chance is in proportion to the product of its weights. As in `sampling`, the ways to finish are tabulated, so
the draw is exact and rejects nothing. Here a position is the room that is left in each place.
"""

from math import prod
from typing import Any, NamedTuple

import numpy as np

from ..compiled.bits import bit, has, lowest, members_of, nth, without_lowest
from ..compiled.jit import inlined, inner
from ..compiled.rng import Rng, random_below, random_fraction
from ..compiled.struct import Array, Struct, field, reserve, scratch
from ..support.errors import InvalidInput, quoted
from .sampling import MAX_PLACES, Sampler

LEAST_TOTAL = 1e-200  # of all layouts' weights; below it, products that matter may have been rounded to 0


class Weighting(NamedTuple):
    """The tables from which weighted layouts are drawn."""

    odds: Array  # by the rank of an unseen card, and place
    strides: Array
    ways: Array  # by position


class _Capacities(Struct):
    left: Array = field(np.int64, MAX_PLACES)


class _Loose(Struct):
    cards: Array = field(np.int64, 64)
    places: Array = field(np.int64, 64)


def new_weighting(sampler: Sampler) -> Weighting:
    """Allocate tables of the sizes that a filled sampler calls for."""
    capacities = sampler.capacity.tolist()
    positions = prod(capacity + 1 for capacity in capacities)
    return Weighting(np.empty((sum(capacities), MAX_PLACES)), np.empty(MAX_PLACES, np.int64), np.empty(positions))


def checked_weights(weights: Any, seats: int, cards: int) -> Array:
    """Check a user's weights by [place, card]. Scale each card's largest to 1, so that products stay in range."""
    try:
        checked = np.array(weights, np.float64, order="C")
    except (TypeError, ValueError):
        checked = None
    if checked is None or checked.shape != (seats + 1, cards):
        rows = f"a row for each of the {seats} seats and one for the cards that nobody holds"
        found = quoted(weights) if checked is None else f"the shape {checked.shape}"
        raise InvalidInput(f"weights must be numbers with {rows}, and {cards} columns, not {found}")
    if not 0 <= checked.min() <= checked.max() < np.inf:
        place, card = np.argwhere(~np.isfinite(checked) | (checked < 0))[0]
        raise InvalidInput(f"weights must be finite and not negative, and [{place}, {card}] is {checked[place, card]}")
    return checked / checked.max(axis=0).clip(1e-300)


def balanced(weights: Array, sampler: Sampler) -> Array:
    """Return weights that give the same chances, and under which the likeliest layout weighs 1.

    A factor on all of a card's weights, or of a place's, changes no chance. The factors that do this are the dual
    solution of the transportation problem that finds that layout.
    """
    from scipy.optimize import linprog

    places, cards = np.flatnonzero(sampler.capacity), np.array(list(members_of(int(sampler.unseen))))
    rows = np.minimum(places, len(weights) - 1)
    at, card = np.nonzero(weights[rows][:, cards] * (sampler.allowed[places, None] >> cards & 1))
    found = np.zeros_like(weights)
    if len(at):
        logs = np.log(weights[rows[at], cards[card]])
        sums = np.vstack([np.eye(len(places))[at].T, np.eye(len(cards))[card].T])
        best = linprog(-logs, A_eq=sums, b_eq=np.r_[sampler.capacity[places], np.ones(len(cards))])
        if best.success:
            found[rows[at], cards[card]] = np.exp(logs + best.eqlin.marginals @ sums)
    return found


@inner
def weigh_layouts(sampler: Sampler, weighting: Weighting, weights: Array, places: int) -> bool:
    """Prepare for `draw_weighted_layout`, and tell whether any layout has weight. The game has filled the sampler."""
    positions, unseen = 1, 0
    for place in range(MAX_PLACES):
        weighting.strides[place] = positions
        positions *= sampler.capacity[place] + 1
        unseen += sampler.capacity[place]
    for rank in range(unseen):
        card = nth(sampler.unseen, rank)
        for place in range(places):
            weight = weights[min(place, len(weights) - 1), card]
            weighting.odds[rank, place] = weight * has(sampler.allowed[place], card)
    left, cards = scratch(_Capacities).left, 0
    weighting.ways[0] = 1.0
    for position in range(1, positions):
        for place in range(places):  # count the digits up
            if left[place] < sampler.capacity[place]:
                left[place] += 1
                cards += 1
                break
            cards -= left[place]
            left[place] = 0
        ways = 0.0
        for place in range(places):
            ways += _ways_with(weighting, position, cards, place) if left[place] else 0.0
        weighting.ways[position] = ways
    return bool(weighting.ways[positions - 1] > 0)


@inlined
def _ways_with(weighting: Weighting, position: int, cards: int, place: int) -> float:
    """The weight of the layouts of the lowest `cards` unseen ones in which the highest lies in `place`."""
    return weighting.odds[cards - 1, place] * weighting.ways[position - weighting.strides[place]]


@inner
def add_chances(sampler: Sampler, weighting: Weighting, places: int, flows: Array, chances: Array) -> None:
    """Add each unseen card's exact chance of lying in each place to `chances`, which is shaped as the weights are.

    This is the backward pass of the forward-backward algorithm. `flows` is scratch space as long as `weighting.ways`.
    """
    left, last, cards = scratch(_Capacities).left, 0, 0
    for place in range(places):
        left[place] = sampler.capacity[place]
        last += left[place] * weighting.strides[place]
        cards += left[place]
    for position in range(last):
        flows[position] = 0.0
    flows[last] = 1 / weighting.ways[last]
    for position in range(last, 0, -1):
        card = nth(sampler.unseen, cards - 1)
        for place in range(places):
            if left[place]:
                flow, before = flows[position] * weighting.odds[cards - 1, place], position - weighting.strides[place]
                flows[before] += flow
                chances[min(place, len(chances) - 1), card] += flow * weighting.ways[before]
        for place in range(places):  # count the digits down
            if left[place]:
                left[place] -= 1
                cards -= 1
                break
            left[place] = sampler.capacity[place]
            cards += left[place]


@inner
def draw_weighted_layout(sampler: Sampler, weighting: Weighting, hands: Array, rng: Rng) -> None:
    """Add the unseen cards to `hands`."""
    left, position, unseen = scratch(_Capacities).left, 0, 0
    for place in range(len(hands)):
        left[place] = sampler.capacity[place]
        position += left[place] * weighting.strides[place]
        unseen += left[place]
    for cards in range(unseen, 0, -1):
        ticket, chosen = random_fraction(rng) * weighting.ways[position], 0
        for place in range(len(hands)):
            ways = _ways_with(weighting, position, cards, place) if left[place] and ticket >= 0 else 0.0
            if ways > 0:  # so that rounding can never choose a dead end
                chosen = place
                ticket -= ways
        hands[chosen] |= bit(nth(sampler.unseen, cards - 1))
        left[chosen] -= 1
        position -= weighting.strides[chosen]


@inner
def trade_weighted_cards(sampler: Sampler, weights: Array, hands: Array, places: int, rng: Rng) -> None:
    """Swap unseen cards among some places by Metropolis' rule. A layout that was drawn by the weights stays so."""
    loose, listed, last = reserve(_Loose), 0, len(weights) - 1
    for place in range(len(hands)):
        cards = hands[place] & sampler.unseen & -has(places, place)
        hands[place] ^= cards
        while cards:
            loose.cards[listed], loose.places[listed], cards = lowest(cards), place, without_lowest(cards)
            listed += 1
    for first in range(listed):
        second = random_below(rng, listed)
        one, other, here, there = loose.cards[first], loose.cards[second], loose.places[first], loose.places[second]
        now = weights[min(here, last), one] * weights[min(there, last), other]
        then = weights[min(here, last), other] * weights[min(there, last), one]
        if random_fraction(rng) * now < then * has(sampler.allowed[here], other) * has(sampler.allowed[there], one):
            loose.places[first], loose.places[second] = there, here
    for at in range(listed):
        hands[loose.places[at]] |= bit(loose.cards[at])
