"""Writes views as observations and masks, and translates between moves and actions, in compiled code."""

import numpy as np

from ..compiled.flags import spread_short, spread_word
from ..compiled.jit import inlined, kernel
from ..compiled.struct import Array
from .contract import (
    action_of,
    actions_of,
    canonical_suits,
    legal_word,
    move_of,
    move_words,
    observe,
    observe_compactly,
    observe_extras,
)
from .standings import observe_standings
from .state import State

FULL, COMPACT, EXTENDED, STANDINGS = range(4)
AS_PRINTED = -1  # the order of the suits in the full encoding, where an action is a move's own number


@inlined
def to_action(state: State, order: int, move: int) -> int:
    """Return a move's number in the encoding whose suits have this order."""
    return move if order == AS_PRINTED else action_of(state, order, move)


@inlined
def to_move(state: State, order: int, action: int) -> int:
    """Return the move that an action stands for in the encoding whose suits have this order."""
    return action if order == AS_PRINTED else move_of(state, order, action)


@inlined
def fill(row: Array, value: int) -> None:
    """Set a whole row to one value."""
    for place in range(len(row)):
        row[place] = value


@inlined
def _first_actions(view: State, order: int) -> int:
    """Return the legal actions below 64, as bits. Only cards, which lie there, have other numbers as actions."""
    moves = legal_word(view, 0) if view.to_move == view.viewer else 0
    return moves if order == AS_PRINTED else actions_of(view, order, moves)


@inlined
def _write_mask(view: State, actions: int, mask: Array) -> None:
    words = move_words(view) if view.to_move == view.viewer else 0
    if len(mask) < 64:
        spread_short(mask, actions)
        return
    whole, spare = len(mask) >> 6, len(mask) & 63
    last = legal_word(view, whole) if whole < words else 0
    spread_word(mask, len(mask) - 64, last << 63 - spare << 1)  # the whole words then overwrite the overlap
    spread_word(mask, 0, actions)
    for word in range(1, whole):
        if word < words:
            spread_word(mask, 64 * word, legal_word(view, word))
        else:
            spread_word(mask, 64 * word, 0)


@inlined
def encode(view: State, encoding: int, observation: Array, mask: Array) -> tuple[int, int]:
    """Write a view over a row of bytes, and its legal actions over a mask.

    Return the order of its suits, and the legal actions below 64 as bits: to read those back would wait for the cache.
    """
    order = AS_PRINTED
    if encoding != FULL:
        order = canonical_suits(view)
        observe_compactly(view, order, observation)
        if encoding >= EXTENDED:
            observe_extras(view, order, observation)
        if encoding == STANDINGS:
            observe_standings(view, observation)
    else:
        fill(observation, 0)
        observe(view, observation)
    actions = _first_actions(view, order)
    _write_mask(view, actions, mask)
    return order, actions


@kernel
def encode_views(views: Array, encoding: int, observations: Array, masks: Array, orders: Array) -> None:
    """Run `encode` for each view, and keep the orders of their suits."""
    for row in range(len(views)):
        orders[row] = encode(views[row], encoding, observations[row], masks[row])[0]


@kernel
def _translate(states: Array, orders: Array, numbers: Array, are_actions: bool, found: Array) -> None:
    for row in range(len(states)):
        state, order, number = states[row], orders[row], numbers[row]
        found[row] = to_move(state, order, number) if are_actions else to_action(state, order, number)


def translated(states: Array, orders: Array, numbers: Array, *, are_actions: bool) -> Array:
    """The moves for some actions, or else the actions for some legal moves. The numbers must be in range."""
    found = np.empty(len(states), np.int64)
    _translate(states, orders, numbers, are_actions, found)
    return found
