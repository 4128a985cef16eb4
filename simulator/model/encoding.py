"""The encodings of a view as numbers, and the actions and masks that go with each."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ..compiled.struct import Array
from ..core.encoding import FULL, encode_views
from ..core.standings import StandingFlags
from ..support.errors import one_of
from .internals import spec_type_of

if TYPE_CHECKING:
    from .game import Game

ENCODINGS = ("full", "compact", "extended", "standings")  # in the order of their codes


class Encoded(NamedTuple):
    """Views as numbers, with a row for each."""

    observations: Array
    masks: Array
    orders: Array  # of the suits, for `translated`


class Encoding:
    """One of a game's ENCODINGS: its sizes, and a way to write views in it."""

    def __init__(self, game: "type[Game]", name: str) -> None:
        self.name = one_of("observation", name, ENCODINGS)
        self.code, self._game, spec = ENCODINGS.index(self.name), game, spec_type_of(game)
        self.dtype: np.dtype[Any] = np.dtype(np.int16 if self.code == FULL else np.int8)
        flags = [spec.compact_type, spec.extras_type, StandingFlags]  # each encoding has those of the one before
        parts = [spec.observation_type] if self.code == FULL else flags[: self.code]
        self._records = [part.dtype for part in parts if part]
        self._bytes = sum(record.itemsize for record in self._records)
        self.length, self.actions = self._bytes // self.dtype.itemsize, len(game.move_words)

    @property
    def flags(self) -> "Encoding":
        """This encoding if it consists of flags, and otherwise the compact one."""
        return Encoding(self._game, "compact") if self.code == FULL else self

    def layout(self) -> dict[str, slice]:
        """Return the slice of an observation that each named part takes."""
        found, start, width = {}, 0, self.dtype.itemsize
        for record in self._records:
            fields: Mapping[str, Any] = record.fields or {}
            for name, (part, at, *_) in fields.items():
                found[name] = slice((start + at) // width, (start + at + part.itemsize) // width)
            start += record.itemsize
        return found

    def new_buffers(self, rows: int) -> tuple[Array, Array]:
        """Allocate observations, as bytes, and masks for compiled code to write over."""
        return np.empty((rows, self._bytes), np.int8), np.empty((rows, self.actions), np.int8)

    def encode(self, views: Array) -> Encoded:
        """Return the observations and masks of an array of views."""
        (observations, masks), orders = self.new_buffers(len(views)), np.empty(len(views), np.int64)
        encode_views(views, self.code, observations, masks, orders)
        return Encoded(observations.view(self.dtype), masks, orders)
