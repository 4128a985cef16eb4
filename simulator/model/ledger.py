"""A tally with its entries, any of which can be changed at a cost that depends only on those after it."""

import copy
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ..support.errors import InvalidInput
from .sheet import NextEntry
from .tally import Tally


class Mark(NamedTuple):
    """A tally as it stood before an entry."""

    rows: int
    position: Any


class RefusedEntry(InvalidInput):
    """An entry that the rules don't allow. It has its `index`, what was `due`, and the complaint as `cause`."""

    def __init__(self, index: int, due: NextEntry | None, cause: InvalidInput) -> None:
        super().__init__(f"entry {index}: {cause}")
        self.index, self.due, self.cause = index, due, cause

    def __reduce__(self) -> Any:
        return type(self), (self.index, self.due, self.cause)


class Ledger:
    """Feeds a tally, and remembers how it stood before each of the `entries`."""

    def __init__(self, tally: Tally) -> None:
        self.tally, self.entries, self.marks = tally, list[Any](), list[Mark]()

    def rewrite(self, at: int, entries: Iterable[Any]) -> None:
        """Put entries in place of all from an index on, or raise a RefusedEntry and change nothing."""
        with self.trying(at, entries, keep=True):
            pass

    def after(self, at: int, end: int | None = None) -> Iterator[Any]:
        """Return the entries between two indices, to be taken again behind a correction, each as it was played."""
        rows = self.tally.rows
        later = [
            (entry, rows[mark.rows : mark.rows + 1])
            for entry, mark in zip(self.entries[at:end], self.marks[at:end], strict=True)
        ]
        return (self.tally.as_played(entry, *row) if row else entry for entry, row in later)

    @contextmanager
    def trying(self, at: int, entries: Iterable[Any], keep: bool = False) -> Iterator[None]:
        """Like `rewrite`, for the time of a block. With `keep` the change stays, unless the block raises."""
        tally, end = self.tally, Mark(len(self.tally.rows), self.tally.position)
        rows, tally.position = self.marks[at] if at < len(self.marks) else end
        cuts: list[tuple[list[Any], int]] = [(tally.rows, rows), (self.entries, at), (self.marks, at)]
        tails, is_kept = [kept[length:] for kept, length in cuts], False
        try:
            for kept, length in cuts:
                del kept[length:]
            for entry in entries:
                self._append(entry)
            yield
            is_kept = keep
        finally:
            if not is_kept:
                tally.position = end.position
                for (kept, length), tail in zip(cuts, tails, strict=True):
                    kept[length:] = tail

    def _append(self, entry: Any) -> None:
        mark = Mark(len(self.tally.rows), self.tally.position)
        try:
            self.tally.take(entry)
        except InvalidInput as error:
            raise RefusedEntry(len(self.entries), self.tally.next_entry(), error) from None
        self.entries.append(copy.deepcopy(entry))
        self.marks.append(mark)
