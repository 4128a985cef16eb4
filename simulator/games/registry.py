"""The one table of games. Shared code finds a game here by its name, and never imports its folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..model.game import Game
from ..model.replayed import ReplayedGame
from ..model.sheet import ScoreSheet
from ..model.tally import Tally
from ..support.errors import InvalidInput, unknown
from ..support.files import FilePath
from .ascenseur import keeper as ascenseur_keeper
from .ascenseur.game import Ascenseur
from .ascenseur.tally import AscenseurTally
from .skat import keeper as skat_keeper
from .skat.game import Skat
from .skat.iss_reader import IssReader, is_iss_record
from .skat.tally import SkatTally

LineReader = Callable[[int, str], ReplayedGame]
"""Replays one line of a file, given its number."""


@dataclass(frozen=True)
class GameEntry:
    """What the registry holds of a game."""

    kind: type[Game]
    keep_score: Callable[[FilePath, Mapping[str, Any], Sequence[str] | None], ScoreSheet] | None = None
    """Reads a typed score sheet, given the game's options and perhaps the players' names."""
    tally: type[Tally] | None = None
    """Keeps the score of a match with real cards, an entry at a time."""
    foreign_records: Mapping[Callable[[str], bool], Callable[[], LineReader]] = field(default_factory=dict)
    """For other programs' formats: a function that tells a line of one, and a function that makes its reader."""
    unusual_rules: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """Options that lie far from the defaults, by a few words for them. An agent's check plays those too."""


GAMES: dict[str, GameEntry] = {}


def register_game(entry: GameEntry) -> None:
    """Make a game known by its name: to records, rule files, environments and the command line."""
    GAMES[entry.kind.name] = entry


def game_class(name: object) -> type[Game]:
    """Return the class of the game with this name, in any letter case, or raise InvalidInput."""
    if not isinstance(name, str) or name.lower() not in GAMES:
        raise InvalidInput(unknown("game", name, GAMES))
    return GAMES[name.lower()].kind


_ALL_HOUSE_RULES = {name: True for name, value in vars(Skat()).items() if value is False} | {"players": 4, "length": 4}
_VARIANTS = {"players": 7, "indian": True, "must_trump": True, "no_trump_at_max": True}

register_game(
    GameEntry(
        Skat,
        skat_keeper.keep_score,
        SkatTally,
        {is_iss_record: lambda: IssReader().read},
        {"for four with house rules": _ALL_HOUSE_RULES},
    )
)
register_game(
    GameEntry(Ascenseur, ascenseur_keeper.keep_score, AscenseurTally, {}, {"for seven with variants": _VARIANTS})
)
