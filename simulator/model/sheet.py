"""The score sheet of a match, whether it was simulated or played with real cards."""

from __future__ import annotations

import csv
import io
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import TYPE_CHECKING, Any

from ..support.errors import InvalidInput, quoted
from ..support.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

MAX_NAME_LENGTH = 100
_FORMULA_STARTS = ("=", "+", "-", "@")


def name_key(name: str) -> str:
    """Names that differ only in letter case, spacing or the coding of accents are one name."""
    return unicodedata.normalize("NFC", " ".join(name.split())).casefold()


def checked_names(names: Sequence[str]) -> tuple[str, ...]:
    if isinstance(names, str) or not isinstance(names, Sequence):
        raise InvalidInput(f"names must be a list of the players' names, not {quoted(names)}")
    seen = set()
    for name in names:
        is_text = isinstance(name, str) and all(unicodedata.category(c) not in ("Cc", "Cs") for c in name)
        if not is_text or not 0 < len(name.strip()) <= MAX_NAME_LENGTH:
            raise InvalidInput(f"a name must be 1 to {MAX_NAME_LENGTH} printable characters, not {quoted(name)}")
        if name_key(name) in seen:
            raise InvalidInput(f"two players are named {quoted(name)}")
        seen.add(name_key(name))
    return tuple(name.strip() for name in names)


@dataclass(frozen=True)
class SheetRow:
    about: dict[str, Any]  # of the deal as a whole
    scores: Sequence[int]  # by player
    by_player: dict[str, Sequence[int]] = field(default_factory=dict)  # such as the bets
    working: str | None = None  # how the score comes about


class ScoreSheet:
    """A row for each finished deal, with running totals. `print` shows it as a table."""

    def __init__(self, names: Sequence[str], rows: Sequence[SheetRow], is_finished: bool) -> None:
        self.names = tuple(names)
        self.is_finished = is_finished
        self._rows = tuple(rows)

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def totals(self) -> dict[str, int]:
        return {name: sum(row.scores[i] for row in self._rows) for i, name in enumerate(self.names)}

    @property
    def leaders(self) -> list[str]:
        """Those with the highest total so far."""
        totals = self.totals
        return [name for name, total in totals.items() if total == max(totals.values())]

    @property
    def winners(self) -> list[str]:
        """The leaders of a finished match. Ties share."""
        return self.leaders if self.is_finished else []

    def _with_totals(self) -> Iterator[tuple[SheetRow, list[int]]]:
        totals = [0] * len(self.names)
        for row in self._rows:
            totals = [total + score for total, score in zip(totals, row.scores, strict=True)]
            yield row, totals

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows as the DataFrame and the CSV have them. The last of a finished match names the winner."""
        records = []
        for row, totals in self._with_totals():
            record = dict(row.about) | ({} if row.working is None else {"working": row.working})
            for player, name in enumerate(self.names):
                for what, values in {**row.by_player, "score": row.scores, "total": totals}.items():
                    record[f"{name} {what}"] = values[player]
            records.append(record | {"winner": None})
        if records and self.is_finished:
            records[-1]["winner"] = ", ".join(self.winners)
        return records

    def to_dict(self) -> dict[str, Any]:
        summary = {"totals": self.totals, "finished": self.is_finished}
        return {**summary, "winners": self.winners, "leaders": self.leaders, "rows": self.rows}

    def to_frame(self) -> pd.DataFrame:
        import pandas as pd  # slow to import, and the simulator has no other use for it

        return pd.DataFrame(self.rows).convert_dtypes()

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """The sheet as CSV, also written to `path` if one is given (UTF-8 with a mark, for spreadsheets)."""
        rows, text = self.rows, io.StringIO()
        lines = [list(rows[0]), *(row.values() for row in rows)] if rows else []
        csv.writer(text).writerows([_as_text(cell) for cell in line] for line in lines)
        if path is not None:
            write_atomically(path, [text.getvalue().encode("utf-8-sig")])
        return text.getvalue()

    def __repr__(self) -> str:
        if not self._rows:
            return f"No deal has been finished yet. Players: {', '.join(self.names)}"
        first = self._rows[0]
        columns = [_column(name, [row.about[name] for row in self._rows]) for name in first.about]
        running = list(self._with_totals())
        for player, name in enumerate(self.names):
            calls = ["/".join(str(values[player]) for values in row.by_player.values()) for row in self._rows]
            scores = [f"{row.scores[player]:+}" if row.scores[player] else "" for row in self._rows]
            totals = [str(totals[player]) for _, totals in running]
            parts = [_aligned(part, right=True) for part in (calls, scores, totals) if any(part)]
            cells = _aligned([name, *(" ".join(part) for part in zip(*parts, strict=True))], right=True)
            columns.append([f"| {cell}" for cell in cells])
        if first.working is not None:
            columns.append([f"| {text}" for text in ("working", *(row.working for row in self._rows))])
        head, *body = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
        legend = ", ".join(filter(None, ["/".join(first.by_player), "score", "total"]))
        return "\n".join([head, "-" * _width(head), *body, "", f"Under each name: {legend}", self._verdict()])

    def _repr_html_(self) -> str:
        from ..drawing.sheet import draw_sheet  # which imports this module

        return draw_sheet(self)

    def _verdict(self) -> str:
        best = f"{' and '.join(self.leaders)} with {max(self.totals.values())}"
        return f"Winner: {best}" if self.is_finished else f"Unfinished. In the lead: {best}"


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _aligned(cells: Sequence[str], right: bool) -> list[str]:
    widest = max(map(_width, cells))
    gaps = [" " * (widest - _width(cell)) for cell in cells]
    return [gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True)]


def _column(name: str, values: Sequence[Any]) -> list[str]:
    cells = ["" if value is None else str(value) for value in values]
    return _aligned([name, *cells], right=not any(isinstance(value, str) for value in values))
