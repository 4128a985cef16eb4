"""What the pages need to know of a game, beyond what all games share."""

import dataclasses
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from tricklab.simulator import Game
from tricklab.simulator.drawing.scene import SheetRow

Json = dict[str, Any]
_NUMBER = re.compile(r"[-+]?\d+")


def steps_of(working: str | None) -> list[list[Any]]:
    """Split the working of a score into steps that a page can translate: a pattern with # for numbers, and those."""
    return [[_NUMBER.sub("#", step), *_NUMBER.findall(step)] for step in (working or "").split(", ") if step]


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
        return found | {"on_paper": self.on_paper, "usual": self.usual_rules}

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

    @abstractmethod
    def outcome(self, deal: Any) -> Json:
        """Return what is told of a finished deal, besides its row of the sheet."""

    @abstractmethod
    def sheet_row(self, game: Any, row: SheetRow, names: Sequence[str]) -> Json:
        """Return the game's own columns of a score sheet's row."""

    def counter_facts(self, options: Mapping[str, Any]) -> Json:
        """Return what the counter's form needs to know of some rules."""
        return {}
