"""What `rate` found."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from scipy.special import ndtri

from tricklab.simulator.support.formats import Format

from ..support.terminal import as_text
from ..tournaments.ratings import NORMAL_QUANTILE
from .report import report

if TYPE_CHECKING:
    import pandas as pd

RATINGS_FORMAT = Format("tricklab-ratings", 1)
PLAYER_COLUMNS = "name", "deals", "raw", "raw_low", "raw_high", "rating", "low", "high", "group", "is_regular"
PAIR_COLUMNS = "a", "b", "diff", "low", "high", "deals_to_settle"
_POWER = 0.8

Rows = list[dict[str, Any]]


def pair_row(a: str, b: str, lead: tuple[float, float, float], deals: int) -> dict[str, Any]:
    """Return the row for a's lead over b, whose interval rests on so many deals.

    `deals_to_settle` is the length of a trial that would show a true lead of this size four times in five.
    """
    diff, low, high = lead
    wanted = (high - diff) * (1 + float(ndtri(_POWER)) / NORMAL_QUANTILE)
    needed = deals * (wanted / diff) ** 2 if abs(diff) > 1e-6 else math.nan
    rounded = math.nan if math.isnan(needed) else int(float(f"{math.ceil(needed):.1e}"))  # to two digits
    return dict(zip(PAIR_COLUMNS, (a, b, diff, low, high, rounded), strict=True))


def _frame(rows: Rows, columns: tuple[str, ...]) -> pd.DataFrame:
    import pandas as pd  # slow to import, and the command line does without it

    return pd.DataFrame(rows, columns=list(columns))


@dataclass(frozen=True, repr=False)
class Ratings:
    """What `rate` has found. `print` shows it as tables.

    Ratings are in points per deal, and the difference of two is how much one player is expected to outscore the other.
    `low` and `high` are the ends of 95% intervals. docs/reference/tournaments.md lists the columns of each table.

    Attributes:
        game: The name of the game.
        deals: How many deals the ratings of `players` come from.
        is_duplicate: Whether the deals come from a tournament, whose duplicate seating has already cancelled the luck.
        left_out: How many records were not counted, by the reason.
        remarks: What else a reader of the figures should know.
    """

    game: str
    deals: int
    _players: Rows
    _pairs: Rows
    _aided: Rows = field(default_factory=list)
    is_duplicate: bool = False
    left_out: dict[str, int] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)

    @property
    def players(self) -> pd.DataFrame:
        """A row for each player, best first. `rating` has the luck of the cards taken out, and `raw` has it left in."""
        return _frame(self._players, PLAYER_COLUMNS)

    @property
    def pairs(self) -> pd.DataFrame:
        """A row for each comparison of two players. `diff` is the rating of `a` less that of `b`."""
        return _frame(self._pairs, PAIR_COLUMNS)

    @property
    def aided(self) -> pd.DataFrame:
        """Like `players`, but from the deals in which somebody had a hint or an undo, or let a bot play for them."""
        return _frame(self._aided, PLAYER_COLUMNS)

    def to_dict(self) -> dict[str, Any]:
        """Return what `tricklab rate --json` prints. An undefined figure, such as one deal's interval, is None."""
        found = {name: getattr(self, name) for name in ("game", "deals", "is_duplicate", "left_out", "remarks")}
        return (RATINGS_FORMAT.stamp() | found) | {
            name: [{k: None if isinstance(v, float) and math.isnan(v) else v for k, v in row.items()} for row in rows]
            for name, rows in {"players": self._players, "pairs": self._pairs, "aided": self._aided}.items()
        }

    def __rich__(self) -> Any:
        return report(self.to_dict())

    def __repr__(self) -> str:
        return as_text(self.__rich__())
