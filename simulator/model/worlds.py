"""The deals that fit a view: drawing them, and the chance of each unseen card's place among them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from ..compiled.struct import Array, empty_records
from ..core import kernels
from ..core.sampling import Sampler, new_sampler
from ..core.weighted_sampling import LEAST_TOTAL, Weighting, balanced, checked_weights, new_weighting
from ..support.errors import InvalidInput
from .internals import spec_of, states_of

if TYPE_CHECKING:
    from .game import Game
    from .position import View

NO_LAYOUT = "these weights are 0 for every layout that fits the view"


def weights_shape(game: Game) -> tuple[int, int]:
    """Return the numbers of places and of cards in a table of weights or chances."""
    return game.seats + 1, len(spec_of(game).deck.names)


def _tabulated(view: View, weights: Any) -> tuple[Sampler, Weighting]:
    """Check a user's weights, and return the tables of the layouts that fit a view."""
    checked, sampler = checked_weights(weights, view.game.seats, weights_shape(view.game)[1]), new_sampler()
    kernels.fill_sampler(states_of(view), sampler)
    kernels.tabulate_weights(states_of(view), checked, sampler, weighting := new_weighting(sampler))
    if weighting.ways[-1] < LEAST_TOTAL:
        rescaled = balanced(checked, sampler)
        if not kernels.tabulate_weights(states_of(view), rescaled, sampler, weighting):
            raise InvalidInput(NO_LAYOUT)
    return sampler, weighting


def drawn_worlds(view: View, weights: Any, key: int, wanted: int) -> Array:
    """Return the states of `wanted` determinizations, drawn by a user's weights, or uniformly for None."""
    worlds = empty_records(wanted, states_of(view).dtype)
    if weights is None:
        kernels.draw_worlds(states_of(view), new_sampler(), key, worlds)
    else:
        kernels.draw_weighted_worlds(states_of(view), *_tabulated(view, weights), key, worlds)
    return worlds


def exact_chances(view: View, weights: Any) -> Array:
    """Return each unseen card's chance of each place in those draws, by [place, card]. A seen card has zeros."""
    chances = np.zeros(weights_shape(view.game))
    sampler, weighting = _tabulated(view, chances + 1 if weights is None else weights)
    kernels.write_chances(states_of(view), sampler, weighting, np.empty_like(weighting.ways), chances)
    return chances


def places_in(game: Game, states: Array) -> Array:
    """Return where each card lies, by [row, card]: its row in a table of weights, or -1 if it lies in none."""
    kernels.write_places(states, places := np.full((len(states), weights_shape(game)[1]), -1, np.int8))
    return places


def keys_of(states: Array, seat: int) -> Array:
    """Return the key of a seat's information set in each of some deals or views. NOBODY stands for the mover."""
    kernels.write_keys(states, seat, keys := np.empty(len(states), np.int64))
    return keys
