"""The score of a match that is played with real cards. Each game has its own `Tally`."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from ..drawing.scene import SheetRow
from .game import Game
from .sheet import NextEntry, ScoreSheet


class Tally(ABC):
    """Takes a match's entries in their order, checks each against the rules, and scores them.

    All that an entry changes is in `rows`, which only grows, and in `position`, which is replaced and never changed.
    So a tally is taken back to an earlier entry by cutting the one and setting the other.

    Args:
        names: Of the players, checked, clockwise with the first dealer last.
        options: The game's.
    """

    game: Game
    position: Any
    counts_losses = False

    def __init__(self, names: Sequence[str], options: Mapping[str, Any]) -> None:
        self.rows: list[SheetRow] = []

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """Of everyone who has been at the table so far. A row has no entry for those who came after it."""

    @abstractmethod
    def next_entry(self) -> NextEntry | None:
        """Return what is to be entered next, or None if the match is over."""

    @property
    def seating(self) -> Any:
        """Something that is equal as long as the `plan` stays the same."""
        return self.names

    @abstractmethod
    def plan(self) -> list[NextEntry]:
        """Return how each deal from the first on begins, as far as the seating alone decides that.

        If the list is shorter than the match, it repeats.
        """

    @abstractmethod
    def renamed(self, entry: Any, names: Sequence[str]) -> Any:
        """Return an entry that has been taken, with other names for the players."""

    def as_played(self, entry: Any, row: SheetRow) -> Any:
        """Return the entry to take next for a deal that had this row before an earlier one was corrected."""
        return entry

    @abstractmethod
    def take(self, entry: Any) -> None:
        """Score the next entry, or raise InvalidInput and change nothing."""

    @abstractmethod
    def typed_rows(self, entries: Sequence[Any]) -> list[dict[str, Any]]:
        """Return the entries that have been taken as rows of a file that the game's `keep_score` reads."""

    def sheet_rows(self) -> Sequence[SheetRow]:
        """Return the rows as a sheet shows them, each with the same columns."""
        return self.rows

    def sheet(self, notes: Sequence[str] = (), differences: Sequence[str] = ()) -> ScoreSheet:
        """Return the sheet so far, with any remarks on the file that it was read from."""
        upcoming = self.next_entry()
        sheet = ScoreSheet(self.names, self.sheet_rows(), upcoming is None, upcoming, notes, differences)
        sheet.counts_losses = self.counts_losses
        return sheet
