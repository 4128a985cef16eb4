"""The plain values that pictures are drawn from. `model.scenes` and `model.sheet` fill them in."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Trick(NamedTuple):
    """A trick, finished or not."""

    cards: dict[int, str]  # by seat, from the lead on
    winner: int | None  # None while it is open


class Seat(NamedTuple):
    """What a picture shows of one seat."""

    name: str  # the game's, such as "forehand"
    cards: list[str | None]  # sorted, with None for each that is face down
    note: str  # what it has said and taken


class Scene(NamedTuple):
    """All that a picture of a deal or a view shows, for text, SVG and pixels alike."""

    heading: str
    seats: list[Seat]
    viewer: int | None  # None in a whole deal
    to_move: int | None
    unplayable: frozenset[str]  # the viewer's cards that may not be played now
    tricks: list[Trick]
    aside: tuple[str, list[str]]  # what the cards apart from the hands are called, and the known ones
    calls: list[str]  # the moves before the first lead
    explanation: list[str]  # of a finished deal's scores

    def title_of(self, seat: int) -> str:
        """Return a seat's name, marked if it is the viewer's."""
        return self.seats[seat].name + " (you)" * (seat == self.viewer)

    @property
    def latest_trick(self) -> tuple[str, dict[int, str]]:
        """The trick in progress or else the last one: "trick" or "last trick", and its cards by seat."""
        cards, winner = self.tricks[-1] if self.tricks else ({}, 0)
        return "trick" if winner is None else "last trick", cards


@dataclass(frozen=True)
class SheetRow:
    """One deal's line on a score sheet."""

    about: dict[str, Any]  # the columns that describe the deal as a whole
    scores: Sequence[int]  # by player
    by_player: dict[str, Sequence[int | None]] = field(default_factory=dict)  # further columns, such as the bets
    working: str | None = None  # how the score comes about
    source: Any = field(default=None, compare=False)  # what the game has made it from


class SheetScene(NamedTuple):
    """All that a picture of a score sheet shows."""

    names: Sequence[str]
    rows: Sequence[SheetRow]
    totals: Sequence[Sequence[int]]  # after each row, by player
    footer: Sequence[str]  # who has won or leads, what comes next, and any remarks
