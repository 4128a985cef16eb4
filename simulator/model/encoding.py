"""The two encodings of a view as numbers, and the actions and masks that go with each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compiled.flags import spread_word
from ..compiled.jit import inlined, kernel
from ..compiled.struct import Array
from ..core.contract import (
    action_of,
    actions_of,
    canonical_suits,
    legal_word,
    move_of,
    move_words,
    observe,
    observe_compactly,
)
from ..core.state import State
from ..support.errors import one_of

if TYPE_CHECKING:
    from .game import Game

ENCODINGS = ("full", "compact")
AS_PRINTED = -1  # the order of the suits in the full encoding, where an action is a move's own number


@inlined
def to_action(state: State, order: int, move: int) -> int:
    return move if order == AS_PRINTED else action_of(state, order, move)


@inlined
def to_move(state: State, order: int, action: int) -> int:
    return action if order == AS_PRINTED else move_of(state, order, action)


@inlined
def fill(row: Array, value: int) -> None:
    for place in range(len(row)):
        row[place] = value


@inlined
def _write_mask(view: State, order: int, mask: Array) -> None:
    """Only cards, which lie in the first word, have other numbers as actions."""
    words = move_words(view) if view.to_move == view.viewer else 0
    moves = legal_word(view, 0) if words else 0
    actions = moves if order == AS_PRINTED else actions_of(view, order, moves)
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
def encode(view: State, is_compact: bool, observation: Array, mask: Array) -> int:
    """Write a view over a row of bytes and its legal actions over a mask, and give the order of its suits."""
    order = AS_PRINTED
    if is_compact:
        order = canonical_suits(view)
        observe_compactly(view, order, observation)
    else:
        fill(observation, 0)
        observe(view, observation)
    _write_mask(view, order, mask)
    return order


@kernel
def _encode_views(views: Array, is_compact: bool, observations: Array, masks: Array, orders: Array) -> None:
    for row in range(len(views)):
        orders[row] = encode(views[row], is_compact, observations[row], masks[row])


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


class Encoded(NamedTuple):
    observations: Array
    masks: Array
    orders: Array  # of the suits, for `translated`


class Encoding:
    def __init__(self, game: "type[Game]", name: str) -> None:
        self.name = one_of("observation", name, ENCODINGS)
        self.is_compact = name == "compact"
        self.dtype: np.dtype[Any] = np.dtype(np.int8 if self.is_compact else np.int16)
        self._record = (game._compact_type if self.is_compact else game._observation_type).dtype
        self.length, self.actions = self._record.itemsize // self.dtype.itemsize, len(game.move_words)

    def layout(self) -> dict[str, slice]:
        fields: Mapping[str, Any] = self._record.fields or {}
        width = self.dtype.itemsize
        return {name: slice(at // width, (at + part.itemsize) // width) for name, (part, at, *_) in fields.items()}

    def new_buffers(self, rows: int) -> tuple[Array, Array]:
        """For `encode` to write over: observations as bytes, and masks."""
        return np.empty((rows, self._record.itemsize), np.int8), np.empty((rows, self.actions), np.int8)

    def encode(self, views: Array) -> Encoded:
        (observations, masks), orders = self.new_buffers(len(views)), np.empty(len(views), np.int64)
        _encode_views(views, self.is_compact, observations, masks, orders)
        return Encoded(observations.view(self.dtype), masks, orders)
