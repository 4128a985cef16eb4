"""The deals of a source as a few numbers each, kept on the disk so that they can be gone through more than once."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np

from tricklab.simulator import InvalidInput
from tricklab.simulator.compiled.struct import Array, join_records
from tricklab.simulator.support.files import explained
from tricklab.simulator.support.names import MAX_NAME_LENGTH, name_key

from ..data.sources import Recorded
from .cards import CardLuck
from .model import card_keys, centred

MAX_PLAYERS = 5000
CLUSTERS = 1024
_DEALS_IN_A_CHUNK, _BYTES_IN_MEMORY = 4096, 1 << 20


@cache
def _row_type(seats: int) -> np.dtype[Any]:
    by_seat = [("players", np.int16, seats), ("scores", np.float32, seats), ("luck", np.float32, (2, seats))]
    return np.dtype([("cluster", np.int16), ("kind", np.int16), *by_seat])


class Ledger(AbstractContextManager["Ledger"]):
    """Takes deals, and yields them again as arrays of rows. The deals in one array have the same number of seats.

    A row has the deal's `kind` and its `cluster`, which follows from its cards, so that all playings of the same cards
    share one. By seat it has the numbers of the `players`, their centred `scores`, and two rows of `luck`: the centred
    values of their cards, and the luck of the known moves.

    Attributes:
        names: Of the players, as each was first spelt.
        key: A hash of all the cards, which seeds whatever else is drawn.
    """

    def __init__(self) -> None:
        self.cards, self.names, self.deals, self.key = CardLuck(), list[str](), 0, 0
        self._numbers, self._waiting, self._chunks = dict[str, int](), dict[int, list[Array]](), 0
        self._file = SpooledTemporaryFile(_BYTES_IN_MEMORY)  # noqa: SIM115 (closed on exit)

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, games: Sequence[Recorded], move_luck: Array | float = 0.0) -> None:
        """Value some deals of one rule set, and keep them. `move_luck` is by [deal, seat]."""
        game, starts = games[0].game, join_records([found.script.start for found in games])
        rows, keys = np.empty(len(games), _row_type(game.seats)), card_keys(starts)
        self.deals, self.key = self.deals + len(games), (self.key + int(keys.sum())) % 2**63
        rows["cluster"], rows["scores"] = keys % CLUSTERS, centred(np.array([found.scores for found in games], float))
        rows["players"] = [[self._number_of(name or "") for name in found.names] for found in games]
        rows["luck"][:, 0], rows["kind"] = self.cards.add(game, starts)
        rows["luck"][:, 1] = move_luck
        (waiting := self._waiting.setdefault(game.seats, [])).append(rows)
        if sum(map(len, waiting)) >= _DEALS_IN_A_CHUNK:
            with explained("write", "a temporary file"):
                np.save(self._file, np.concatenate(self._waiting.pop(game.seats)), allow_pickle=False)
            self._chunks += 1

    def _number_of(self, name: str) -> int:
        if (key := name_key(name := name[:MAX_NAME_LENGTH])) not in self._numbers:
            if len(self.names) == MAX_PLAYERS:
                raise InvalidInput(f"there are more than the limit of {MAX_PLAYERS:,} players: split the file")
            self._numbers[key] = len(self.names)
            self.names.append(name)
        return self._numbers[key]

    def __iter__(self) -> Iterator[Array]:
        self._file.seek(0)
        for _ in range(self._chunks):
            yield np.load(self._file, allow_pickle=False)
        yield from map(np.concatenate, self._waiting.values())
