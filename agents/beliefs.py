"""Worlds that a searcher believes in: they fit its view, and explain what the other seats have done."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tricklab.simulator import Game, InvalidInput, View, ViewBatch
from tricklab.simulator.compiled.bits import bit, count
from tricklab.simulator.compiled.dice import Dice, below, fraction
from tricklab.simulator.compiled.jit import inlined, inner, kernel
from tricklab.simulator.compiled.struct import Array, assign, clone, empty_records, scratch
from tricklab.simulator.contract import apply, rewind
from tricklab.simulator.errors import quoted
from tricklab.simulator.generic import draw_world, prepare_sampler
from tricklab.simulator.position import new_sampler, weighted_worlds
from tricklab.simulator.sampling import Sampler, trade_cards
from tricklab.simulator.state import State

from .contract import can_trade_cards, draws_per_world, move_chance, plausibility
from .quick import WEIGHTS_FILES
from .weights import Weights

Weighting = Callable[[View], Any]
"""From a view to the `weights` that `View.sample` takes."""

MAX_WORLDS = 10_000
_DRAWS_PER_WORLD = 3


@inlined
def draw_plausible_world(world: State, view: State, sampler: Sampler, weights: Weights, dice: Dice) -> float:
    """One of a few uniform draws, picked by the game's `plausibility`. Gives the weight of them all."""
    draws, drawn, total = draws_per_world(view), clone(view), 0.0
    for _ in range(draws):
        draw_world(drawn, view, sampler, dice)
        weight = plausibility(drawn, view.viewer, weights) if draws > 1 else 1.0
        total += weight
        if fraction(dice) * total < weight:
            assign(world, drawn)
    return total


@inner
def _likelihood(world: State, seat: int, weights: Weights) -> float:
    """The chance that a seat would have bet and played as it did, with the cards of this world."""
    state, chance = clone(world), 1.0
    rewind(state)
    for entry in range(state.logged, world.logged):
        if state.to_move == seat:
            chance *= move_chance(state, world.moves[entry], weights)
        apply(state, world.moves[entry])
    return chance


@inner
def _resample(pool: Array, odds: Array, picked: Array, dice: Dice) -> None:
    """At even steps through the pool's weight, into a shuffled order."""
    total = 0.0
    for place in range(len(pool)):
        total += odds[place]
    place, passed, offset = 0, odds[0], fraction(dice)
    for number in range(len(picked)):
        while place + 1 < len(pool) and passed < (number + offset) * total / len(picked):
            place += 1
            passed += odds[place]
        swapped = below(dice, number + 1)
        assign(picked[number], picked[swapped])
        assign(picked[swapped], pool[place])


@kernel
def _draw_believed_worlds(
    views: Array, key: int, sampler: Sampler, weights: Weights, pool: Array, spare: Array, odds: Array, worlds: Array
) -> None:
    """Few draws explain all seats at once. So it takes a seat at a time, and deals the other cards anew after each."""
    view, dice = views[0], scratch(Dice)
    dice.key = key
    prepare_sampler(view, sampler)
    for place in range(len(pool)):
        odds[place] = draw_plausible_world(pool[place], view, sampler, weights, dice)
    explained = bit(view.viewer)
    for seat in range(view.seats):
        if seat == view.viewer:
            continue
        for place in range(len(pool)):
            odds[place] *= _likelihood(pool[place], seat, weights)
        explained |= bit(seat)
        if count(explained) < view.seats and can_trade_cards(view):
            _resample(pool, odds, spare, dice)
            pool, spare = spare, pool
            for place in range(len(pool)):
                odds[place] = 1.0
                trade_cards(sampler, pool[place].hands, ~explained, dice)
    _resample(pool, odds, worlds, dice)


def checked_weighting(weighting: Weighting | None) -> Weighting | None:
    if weighting is not None and not callable(weighting):
        raise InvalidInput(f"weighting must be a function of a view, not {quoted(weighting)}")
    return weighting


def believed_worlds(game: Game, views: Array, key: int, wanted: int, weighting: Weighting | None) -> Array:
    """For the first of the views. A user's weighting takes the place of our own reading of the moves."""
    if weighting is not None:
        view = ViewBatch(game, views)[0]
        return weighted_worlds(view, weighting(view), key, wanted)
    pool, spare = (empty_records(_DRAWS_PER_WORLD * wanted, views.dtype) for _ in range(2))
    worlds, weights = empty_records(wanted, views.dtype), WEIGHTS_FILES[game.name].weights
    _draw_believed_worlds(views, key, new_sampler(), weights, pool, spare, np.empty(len(pool)), worlds)
    return worlds
