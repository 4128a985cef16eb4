"""The luck of the cards: what a seat's cards are worth, less what that seat's cards are worth on average."""

import numpy as np

from tricklab.simulator import Game, InvalidInput
from tricklab.simulator.compiled.struct import Array, copy_records, empty_records
from tricklab.simulator.core import kernels

from .games import model_of
from .model import centred

MAX_KINDS = 2000
_SHUFFLES_AT_ONCE = 256


class Kind:
    """The deals that differ only by their shuffles: those of one rule set and one size of hand, for instance.

    A seat's average is the mean of the values of all such deals that have been seen, in records or freshly shuffled.
    Each of those has the same expectation, so a value less this average has the expectation 0 whoever holds the cards.

    Attributes:
        number: Its place among the kinds of a source.
        seen: How many deals the average is of.
    """

    def __init__(self, number: int, game: Game, start: Array) -> None:
        self.number, self.game, self._start, self.seen = number, game, copy_records(start), 0
        self._sums, self._products = np.zeros(game.seats), np.zeros((game.seats, game.seats))

    def add(self, values: Array) -> None:
        """Count the values of some more deals, by [deal, seat]."""
        self.seen += len(values)
        self._sums += values.sum(axis=0)
        self._products += values.T @ values

    def shuffle(self, deals: int, key: int) -> None:
        """Make the average more exact by so many fresh deals."""
        for first in range(0, deals, _SHUFFLES_AT_ONCE):
            indices = np.arange(first, min(first + _SHUFFLES_AT_ONCE, deals))
            kernels.deal(
                starts := empty_records(len(indices), self._start.dtype), self._start, key, indices, self.number
            )
            self.add(centred(model_of(self.game).values(self.game, starts)))

    @property
    def averages(self) -> Array:
        """The mean value of each seat's cards."""
        return self._sums / self.seen

    @property
    def doubt(self) -> Array:
        """The covariance matrix of the `averages`' error."""
        return (self._products / self.seen - np.outer(self.averages, self.averages)) / max(self.seen - 1, 1)


class CardLuck:
    """Values the deals of a source, and keeps their `kinds`."""

    def __init__(self) -> None:
        self.kinds: dict[tuple[Game, int], Kind] = {}

    def add(self, game: Game, starts: Array) -> tuple[Array, Array]:
        """Return the centred values of some deals by [deal, seat], and the number of each deal's kind."""
        model, numbers = model_of(game), np.empty(len(starts), np.int64)
        values, codes = centred(model.values(game, starts)), model.kinds(starts)
        for code, first in zip(*(part.tolist() for part in np.unique(codes, return_index=True)), strict=True):
            if (kind := self.kinds.get((game, code))) is None:
                if len(self.kinds) == MAX_KINDS:
                    raise InvalidInput(
                        f"there are more than the limit of {MAX_KINDS:,} rule sets and sizes of hand: split the file"
                    )
                kind = self.kinds[game, code] = Kind(len(self.kinds), game, starts[first : first + 1])
            kind.add(values[codes == code])
            numbers[codes == code] = kind.number
        return values, numbers
