"""Beliefs about the hidden cards, as a sample of determinizations ("worlds").

A world is drawn uniformly among those that fit the view, and weighted by its likelihood: the probability that the other
seats would have moved in it as they did. This is sequential importance resampling, as in a particle filter.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tricklab.simulator import Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.jit import inlined, kernel
from tricklab.simulator.compiled.rng import Rng, random_below, random_fraction
from tricklab.simulator.compiled.struct import Array, assign, clone, empty_records
from tricklab.simulator.core.contract import apply, rewind
from tricklab.simulator.core.generic import draw_world, prepare_sampler
from tricklab.simulator.core.sampling import Sampler, new_sampler, trade_cards
from tricklab.simulator.core.state import State
from tricklab.simulator.model.position import weighted_worlds
from tricklab.simulator.support.errors import quoted

from ..core.contract import can_trade_cards, draws_per_world, move_likelihood, world_likelihood
from ..core.weights import Weights

Weighting = Callable[[View], Any]
"""From a view to the `weights` that `View.sample` takes."""

Weigh = Callable[[Array, int, Array], None]
"""Multiplies the odds of each world in a pool by the chance that a seat would have bet and played there as it did."""

MAX_WORLDS = 10_000
_DRAWS_PER_WORLD = 3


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
        swapped = random_below(rng, number + 1)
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
def _trade(pool: Array, sampler: Sampler, places: int, rng: Rng) -> None:
    for place in range(len(pool)):
        trade_cards(sampler, pool[place].hands, places, rng)


class Pool(NamedTuple):
    """Worlds with their odds."""

    worlds: Array
    odds: Array
    rng: Rng

    def draw(self, wanted: int) -> Array:
        """Return so many of the worlds, drawn by their odds."""
        _resample(self.worlds, self.odds, picked := empty_records(wanted, self.worlds.dtype), self.rng)
        return picked


def weighted_pool(weigh: Weigh, weights: Weights, game: Game, views: Array, key: int, size: int) -> Pool:
    """Draw `size` worlds for the first of the views, with their likelihood under `weigh`.

    Few draws would explain all seats at once. So it weighs one seat, resamples, deals the other seats' cards anew where
    the game allows that, and goes on to the next.
    """
    pool = Pool(empty_records(size, views.dtype), np.empty(size), Rng.zeroed())
    sampler, viewer = new_sampler(), int(views[0]["viewer"])
    pool.rng.key, explained = key, 1 << viewer
    can_trade = _fill_pool(views, sampler, weights, pool.rng, pool.worlds, pool.odds)
    for seat in range(game.seats):
        if seat != viewer:
            weigh(pool.worlds, seat, pool.odds)
            explained |= 1 << seat
            if can_trade and explained.bit_count() < game.seats:
                pool = Pool(pool.draw(size), np.ones(size), pool.rng)
                _trade(pool.worlds, sampler, ~explained, pool.rng)
    return pool


def resample_worlds(weigh: Weigh, weights: Weights, game: Game, views: Array, key: int, wanted: int) -> Array:
    """Draw `wanted` worlds for the first of the views, by their likelihood under `weigh`."""
    return weighted_pool(weigh, weights, game, views, key, _DRAWS_PER_WORLD * wanted).draw(wanted)


@kernel
def _write_likelihoods(views: Array, weights: Weights, pool: Array, odds: Array) -> None:
    for place in range(len(pool)):
        odds[place] = world_likelihood(pool[place], views[0].viewer, weights) if draws_per_world(views[0]) > 1 else 1.0


def odds_of_layouts(weigh: Weigh, weights: Weights, views: Array, layouts: Array) -> Array:
    """Return the odds by which `resample_worlds` would draw each of some layouts, for the first of the views."""
    _write_likelihoods(views, weights, layouts, odds := np.empty(len(layouts)))
    for seat in range(views[0]["seats"]):
        if seat != views[0]["viewer"]:
            weigh(layouts, seat, odds)
    return odds


def checked_weighting(weighting: Weighting | None) -> Weighting | None:
    """Check that a user's weighting is a function, or None."""
    if weighting is not None and not callable(weighting):
        raise InvalidInput(f"weighting must be a function of a view, not {quoted(weighting)}")
    return weighting


def believed_worlds(
    weights: Weights, game: Game, views: Array, key: int, wanted: int, weighting: Weighting | None
) -> Array:
    """Draw worlds for the first of the views: by a user's weighting, or else by the heuristic's likelihood."""
    if weighting is not None:
        view = ViewBatch(game, views)[0]
        return weighted_worlds(view, weighting(view), key, wanted)
    return resample_worlds(partial(weigh_by_heuristic, weights), weights, game, views, key, wanted)
