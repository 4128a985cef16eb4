"""Determinizations ("worlds") that are weighted by how well they explain the others' moves.

A world is drawn uniformly among those that fit the view, and weighted by its likelihood: the probability that the other
seats would have moved in it as they did. This is sequential importance resampling, as in a particle filter.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, assign, clone, empty_records
from tricklab.simulator.core.contract import apply, constrain, rewind
from tricklab.simulator.core.generic import draw_world, prepare_sampler
from tricklab.simulator.core.sampling import Sampler, new_sampler, trade_cards
from tricklab.simulator.core.state import State
from tricklab.simulator.core.weighted_sampling import trade_weighted_cards

from ..core.contract import can_trade_cards, draws_per_world, move_likelihood, world_likelihood
from ..core.weights import Weights

Weigh = Callable[[Array, int, Array], None]
"""Multiplies the odds of each world in a pool by the chance that a seat would have bet and played there as it did."""

MAX_WORLDS = 10_000
_MOST_SHUFFLED = 2**15 - 1  # by `random_below`


@inlined
def draw_likely_world(world: State, view: State, sampler: Sampler, weights: Weights, rng: Rng) -> float:
    """Draw a few worlds uniformly, and keep one in proportion to `world_likelihood`. Return the sum of theirs."""
    draws, drawn, total = draws_per_world(view), clone(view), 0.0
    for _ in range(draws):
        draw_world(drawn, view, sampler, rng)
        weight = world_likelihood(drawn, view.viewer, weights) if draws > 1 else 1.0
        total += weight
        if random_fraction(rng) * total < weight:
            assign(world, drawn)
    return total


@kernel
def weigh_by_heuristic(weights: Weights, pool: Array, seat: int, odds: Array) -> None:
    """Multiply each world's odds by the likelihood of a seat's bets and cards in it, under the heuristic."""
    for place in range(len(pool)):
        world, chance = pool[place], 1.0
        state = clone(world)
        rewind(state)
        for entry in range(state.logged, world.logged):
            if state.to_move == seat:
                chance *= move_likelihood(state, world.moves[entry], weights)
            apply(state, world.moves[entry])
        odds[place] *= chance


@kernel
def _resample(pool: Array, odds: Array, picked: Array, rng: Rng) -> None:
    """Fill `picked` from the pool by systematic resampling, in a shuffled order."""
    total = 0.0
    for place in range(len(pool)):
        total += odds[place]
    place, passed, offset = 0, odds[0], random_fraction(rng)
    for number in range(len(picked)):
        while place + 1 < len(pool) and passed < (number + offset) * total / len(picked):
            place += 1
            passed += odds[place]
        swapped = random_below(rng, number + 1) if number < _MOST_SHUFFLED else int(random_fraction(rng) * (number + 1))
        assign(picked[number], picked[swapped])
        assign(picked[swapped], pool[place])


@kernel
def _fill_pool(views: Array, sampler: Sampler, weights: Weights, rng: Rng, pool: Array, odds: Array) -> bool:
    """Draw the first worlds and their odds. Return whether their cards may be traded."""
    prepare_sampler(views[0], sampler)
    for place in range(len(pool)):
        odds[place] = draw_likely_world(pool[place], views[0], sampler, weights, rng)
    return can_trade_cards(views[0])


@kernel
def _trade(sampler: Sampler, pool: Array, places: int, rng: Rng) -> None:
    for place in range(len(pool)):
        trade_cards(sampler, pool[place].hands, places, rng)


@kernel
def _prepare_trade(views: Array, sampler: Sampler) -> bool:
    constrain(views[0], sampler)
    return can_trade_cards(views[0])


@kernel
def _trade_by_weights(sampler: Sampler, card_weights: Array, pool: Array, places: int, rng: Rng) -> None:
    for place in range(len(pool)):
        trade_weighted_cards(sampler, card_weights, pool[place].hands, places, rng)


class Pool(NamedTuple):
    """Worlds with their odds."""

    worlds: Array
    odds: Array
    rng: Rng

    @classmethod
    def of(cls, worlds: Array, odds: Array, key: int) -> "Pool":
        """Return a pool whose draws are seeded by a key."""
        rng = Rng.zeroed()
        rng.key = key
        return cls(worlds, odds, rng)

    def draw(self, wanted: int) -> Array:
        """Return so many of the worlds, drawn by their odds."""
        _resample(self.worlds, self.odds, picked := empty_records(wanted, self.worlds.dtype), self.rng)
        return picked


def other_seats(view: Array) -> list[int]:
    """Return the seats besides the viewer's, for an array of one view."""
    return [seat for seat in range(view["seats"].item()) if seat != view["viewer"].item()]


def contract_pool(weights: Weights, view: Array, key: int, size: int) -> Pool:
    """Draw `size` worlds for an array of one view, with the odds of their `world_likelihood` alone."""
    pool = Pool.of(empty_records(size, view.dtype), np.empty(size), key)
    _fill_pool(view, new_sampler(), weights, pool.rng, pool.worlds, pool.odds)
    return pool


def _read_by_seat(pool: Pool, weigh: Weigh, view: Array, trade: Callable[[Array, int, Rng], None] | None) -> Pool:
    """Return a pool with its odds times the likelihood under `weigh`.

    Few draws would explain all seats at once. So it weighs one seat, resamples, lets the other seats `trade` their
    cards if it can, and goes on to the next.
    """
    explained, others, size = 1 << view["viewer"].item(), other_seats(view), len(pool.odds)
    for seat in others:
        weigh(pool.worlds, seat, pool.odds)
        explained |= 1 << seat
        if trade is not None and seat != others[-1]:
            pool = Pool(pool.draw(size), np.ones(size), pool.rng)
            trade(pool.worlds, ~explained, pool.rng)
    return pool


def weighted_pool(weigh: Weigh, weights: Weights, view: Array, key: int, size: int) -> Pool:
    """Draw `size` worlds for an array of one view, with their likelihood under `weigh`."""
    pool, sampler = Pool.of(empty_records(size, view.dtype), np.empty(size), key), new_sampler()
    can_trade = _fill_pool(view, sampler, weights, pool.rng, pool.worlds, pool.odds)
    return _read_by_seat(pool, weigh, view, partial(_trade, sampler) if can_trade else None)


def reweighted_pool(weigh: Weigh, view: Array, pool: Pool, card_weights: Array | None) -> Pool:
    """Like `weighted_pool`, for worlds that a belief has drawn. Give its `card_weights` if it goes by those alone."""
    sampler = new_sampler()
    if card_weights is None or not _prepare_trade(view, sampler):
        return _read_by_seat(pool, weigh, view, None)
    return _read_by_seat(pool, weigh, view, partial(_trade_by_weights, sampler, card_weights))


@kernel
def _write_likelihoods(views: Array, weights: Weights, pool: Array, odds: Array) -> None:
    for place in range(len(pool)):
        odds[place] = world_likelihood(pool[place], views[0].viewer, weights) if draws_per_world(views[0]) > 1 else 1.0


def contract_odds(weights: Weights, view: Array, layouts: Array) -> Array:
    """Return the odds by which `contract_pool` would draw each of some layouts."""
    _write_likelihoods(view, weights, layouts, odds := np.empty(len(layouts)))
    return odds


def weighed(weigh: Weigh, view: Array, layouts: Array, odds: Array) -> Array:
    """Return the odds of some layouts times their likelihood under `weigh`, for all seats but the viewer's."""
    odds = odds.copy()
    for seat in other_seats(view):
        weigh(layouts, seat, odds)
    return odds


def distinct(worlds: Array) -> tuple[Array, Array]:
    """Return the worlds that differ, in their order, and how often each occurs."""
    hands = np.ascontiguousarray(worlds["hands"])
    _, firsts, counts = np.unique(hands.view(f"V{hands[0].nbytes}"), return_index=True, return_counts=True)
    order = np.argsort(firsts)
    return worlds.take(firsts[order]), counts[order]
