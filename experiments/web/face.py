"""What the pages need to know of a game, beyond what all games share."""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from tricklab.simulator import Game, load_game
from tricklab.simulator.drawing.scene import SheetRow
from tricklab.simulator.model.internals import narrator_of
from tricklab.simulator.model.sheet import NextEntry
from tricklab.simulator.support.phrases import Phrase

Json = dict[str, Any]


def steps_of(working: Sequence[Phrase]) -> list[list[Any]]:
    """Return the working of a score as a page takes it: each step's code and its values."""
    return [[step.code, step.values] for step in working]


class GameFace(ABC):
    """One game's part of what is sent to a browser. `static/games` has the other end."""

    kind: ClassVar[type[Game]]
    usual_rules: ClassVar[Mapping[str, Any]]
    """Those of a new table: the game's own, with a match that fits a quarter of an hour."""
    ranges: ClassVar[Mapping[str, tuple[int, int]]]
    """For each option that is a number, its least and greatest value."""

    on_paper: ClassVar[tuple[int, int]]
    """The fewest and the most players in a counter."""

    def menu(self) -> Json:
        """Return what the forms for a new table and a new counter need."""
        found = {"options": self.options(), "paper_options": self.paper_options()}
        return found | {
            "on_paper": self.on_paper,
            "usual": self.usual_rules,
            "guide": self.guide(load_game(self.kind.name)),
        }

    def paper_options(self) -> list[Json]:
        """Like `options`, for a counter, where the names give the number of players."""
        return [option for option in self.options() if option["name"] != "players"]

    def options(self, kind: type[Game] | None = None) -> list[Json]:
        """Describe each of the game's options for a form, or those of another kind of its rules."""
        return [
            {"name": option.name, "default": option.default, "choices": option.metadata.get("choices")}
            | {"range": self.ranges.get(option.name)}
            for option in dataclasses.fields(kind or self.kind)
        ]

    @abstractmethod
    def facts(self, position: Any) -> Json:
        """Return what everyone at the table knows of the contract. It must read nothing that is one seat's alone."""

    @abstractmethod
    def own_facts(self, view: Any) -> Json:
        """Return what a seat needs for its controls, besides its cards and its legal moves."""

    def sorted_as_trumps(self, view: Any) -> int:
        """Return the cards that a seat holds apart from their suits, as bits."""
        return narrator_of(view.game).trumps(view)

    @abstractmethod
    def outcome(self, deal: Any) -> Json:
        """Return what is told of a finished deal, besides its row of the sheet."""

    @abstractmethod
    def sheet_row(self, game: Any, row: SheetRow, names: Sequence[str]) -> Json:
        """Return the game's own columns of a score sheet's row."""

    @abstractmethod
    def guide(self, game: Any) -> Json:
        """Return the figures of the rules page, such as a worked score."""

    def counter_facts(self, game: Any) -> Json:
        """Return what the counter's form needs to know of some rules."""
        return {}

    def planned(self, game: Any, start: NextEntry) -> Json:
        """Return what that form needs to know of one deal in advance, so that it works without the server."""
        return {}

    def due_facts(self, tally: Any) -> Json:
        """Return what the entries so far mean for a counter's next deal, besides its `NextEntry`."""
        return {}
