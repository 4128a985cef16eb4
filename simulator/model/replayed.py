"""What comes of playing a recorded game through the simulator."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

from .game import Game
from .position import Deal
from .script import Script


@dataclass(slots=True)
class ReplayedGame:
    """A recorded game that `replay` has played through.

    Attributes:
        line: The number of the game's line in the file.
    """

    line: int
    summary: dict[str, Any]
    """What `tricklab replay --json` prints for this game, including its `id`, how it `ended`, and the results."""
    disagreement: str | None
    """How the simulator's result differs from the recorded one, or None if they agree."""
    _rebuild: Callable[[], Deal] = field(repr=False, compare=False)
    names: Sequence[str] | None = None
    """The players' names by seat, or None if the record has none."""
    shown_after: int | None = None
    """How many moves had been made when the declarer showed their cards unasked, if they did."""
    ratings: Sequence[float | None] | None = None
    """The players' ratings on the server by seat, or None if the record has none."""
    source: tuple[Game, Callable[[], Script]] | None = field(default=None, repr=False, compare=False)
    """The rules and a function that returns the moves quickly. It is for the library's own use."""

    def deal(self) -> Deal:
        """Return the deal as it stood when the record ended.

        Raises:
            IllegalMove: The record has a bid that is no game's value, which a deal can't hold.
        """
        return self._rebuild()


@dataclass(slots=True)
class BrokenRecord:
    """A record that `replay` could not play through. `str` gives its line and its reason."""

    line: int | None
    """The number of the record's line in the file, or None if the file as a whole is damaged."""
    reason: str
    """What is wrong with the record. If a move is at fault, it names that move."""

    def __str__(self) -> str:
        return self.reason if self.line is None else f"line {self.line}: {self.reason}"
