"""The two encodings of a view as numbers, and the actions and masks that go with each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compiled.struct import Array
from ..core.encoding import encode_views
from ..support.errors import one_of
from .internals import spec_type_of

if TYPE_CHECKING:
    from .game import Game

ENCODINGS = ("full", "compact")


class Encoded(NamedTuple):
    """Views as numbers, with a row for each."""

    observations: Array
    masks: Array
    orders: Array  # of the suits, for `translated`


class Encoding:
    """The "full" or the "compact" encoding of a game: its sizes, and a way to write views in it."""

    def __init__(self, game: "type[Game]", name: str) -> None:
        self.name = one_of("observation", name, ENCODINGS)
        self.is_compact = name == "compact"
        self.dtype: np.dtype[Any] = np.dtype(np.int8 if self.is_compact else np.int16)
        spec = spec_type_of(game)
        self._record = (spec.compact_type if self.is_compact else spec.observation_type).dtype
        self.length, self.actions = self._record.itemsize // self.dtype.itemsize, len(game.move_words)

    def layout(self) -> dict[str, slice]:
        """Return the slice of an observation that each named part takes."""
        fields: Mapping[str, Any] = self._record.fields or {}
        width = self.dtype.itemsize
        return {name: slice(at // width, (at + part.itemsize) // width) for name, (part, at, *_) in fields.items()}

    def new_buffers(self, rows: int) -> tuple[Array, Array]:
        """Allocate observations, as bytes, and masks for compiled code to write over."""
        return np.empty((rows, self._record.itemsize), np.int8), np.empty((rows, self.actions), np.int8)

    def encode(self, views: Array) -> Encoded:
        """Return the observations and masks of an array of views."""
        (observations, masks), orders = self.new_buffers(len(views)), np.empty(len(views), np.int64)
        encode_views(views, self.is_compact, observations, masks, orders)
        return Encoded(observations.view(self.dtype), masks, orders)
