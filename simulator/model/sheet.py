"""The score sheet of a match, whether it was simulated or played with real cards."""

from __future__ import annotations

import csv
import io
from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ..drawing.scene import SheetRow, SheetScene
from ..drawing.sheet import draw_sheet
from ..drawing.text import sheet_as_text
from ..support.files import write_atomically

if TYPE_CHECKING:
    import pandas as pd

_FORMULA_STARTS = ("=", "+", "-", "@")


class ScoreSheet:
    """A row for each finished deal, with running totals, from `Match.sheet` or `read_sheet`. `print` shows a table.

    Attributes:
        names: Of the players, clockwise.
        is_finished: Whether the match is over.
    """

    def __init__(self, names: Sequence[str], rows: Sequence[SheetRow], is_finished: bool) -> None:
        self.names = tuple(names)
        self.is_finished = is_finished
        self._rows = tuple(rows)
        self._running_totals = np.cumsum([row.scores for row in rows], axis=0).tolist()

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def totals(self) -> dict[str, int]:
        """Each player's total so far, by name."""
        return {name: sum(row.scores[i] for row in self._rows) for i, name in enumerate(self.names)}

    @property
    def leaders(self) -> list[str]:
        """The names of those with the highest total so far."""
        totals = self.totals
        return [name for name, total in totals.items() if total == max(totals.values())]

    @property
    def winners(self) -> list[str]:
        """The leaders if the match is over, and otherwise nobody. Ties share."""
        return self.leaders if self.is_finished else []

    @property
    def rows(self) -> list[dict[str, Any]]:
        """The rows as the DataFrame and the CSV have them. The last of a finished match names the winner."""
        records = []
        for row, totals in zip(self._rows, self._running_totals, strict=True):
            record = dict(row.about) | ({} if row.working is None else {"working": row.working})
            for player, name in enumerate(self.names):
                for what, values in {**row.by_player, "score": row.scores, "total": totals}.items():
                    record[f"{name} {what}"] = values[player]
            records.append(record | {"winner": None})
        if records and self.is_finished:
            records[-1]["winner"] = ", ".join(self.winners)
        return records

    def to_dict(self) -> dict[str, Any]:
        """Return what `tricklab sheet --json` prints."""
        summary = {"totals": self.totals, "finished": self.is_finished}
        return {**summary, "winners": self.winners, "leaders": self.leaders, "rows": self.rows}

    def to_frame(self) -> pd.DataFrame:
        """Return the `rows` as a DataFrame."""
        import pandas as pd  # slow to import, and the simulator has no other use for it

        return pd.DataFrame(self.rows).convert_dtypes()

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """Return the `rows` as CSV. With a `path`, also write them there, in UTF-8 with a mark for spreadsheets."""
        rows, text = self.rows, io.StringIO()
        lines = [list(rows[0]), *(row.values() for row in rows)] if rows else []
        csv.writer(text).writerows([_as_text(cell) for cell in line] for line in lines)
        if path is not None:
            write_atomically(path, [text.getvalue().encode("utf-8-sig")])
        return text.getvalue()

    def to_html(self) -> str:
        """Return the sheet as the HTML table that a notebook shows."""
        return draw_sheet(self._scene())

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return sheet_as_text(self._scene())

    def _scene(self) -> SheetScene:
        best = f"{' and '.join(self.leaders)} with {max(self.totals.values())}"
        verdict = f"Winner: {best}" if self.is_finished else f"Unfinished. In the lead: {best}"
        if not self._rows:
            verdict = f"No deal has been finished yet. Players: {', '.join(self.names)}"
        return SheetScene(self.names, self._rows, self._running_totals, verdict)


def _as_text(cell: Any) -> Any:
    """Keep a spreadsheet from running a user's text as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
