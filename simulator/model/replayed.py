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
        line: Its line in the file.
    """

    line: int
    summary: dict[str, Any]
    """What `tricklab replay --json` prints: `id`, `ended` and the results."""
    disagreement: str | None
    """How our result differs from the recorded one, if it does."""
    _rebuild: Callable[[], Deal] = field(repr=False, compare=False)
    names: Sequence[str] | None = None
    """Of the players, by seat, where the record has them."""
    shown_after: int | None = None
    """How many moves had been made when the declarer showed their cards unasked, if they did."""
    ratings: Sequence[float | None] | None = None
    """Of the players, by seat, where the record has them."""
    source: tuple[Game, Callable[[], Script]] | None = field(default=None, repr=False, compare=False)
    """For the library's own use: the rules, and a quick way to the moves."""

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
    """None for damage to the file as a whole."""
    reason: str
    """It names the move, where one is at fault."""

    def __str__(self) -> str:
        return self.reason if self.line is None else f"line {self.line}: {self.reason}"
