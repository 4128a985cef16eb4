"""The score sheet of a match, whether it was simulated or played with real cards."""

from __future__ import annotations

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np

from ..drawing.scene import SheetRow, SheetScene
from ..drawing.sheet import draw_sheet
from ..drawing.text import sheet_as_text
from ..support.files import write_atomically
from ..support.spreadsheet_text import escaped

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class NextEntry:
    """The entry that a `ScoreKeeper` expects next, with what the players need to know for it. `str` puts it in words.

    Attributes:
        asks: The kind of entry that is due: "bet" or "tricks" in Ascenseur, and "result" in Skat.
        number: The number of the deal or round, counted from 1.
        cards: How many cards each player is dealt.
        dealer: The dealer's name. It is None if the sheet came from a file that doesn't give the order of the players.
        playing: The names of those who get cards, starting with the first to bet or to lead.
        sitting_out: The names of those who get no cards.
        player: The name of the player who is to bet, if a bet is due.
        bets: The bets made so far in this round, by name.
        forbidden_bet: The bet that the dealer may not make, once all others have bet.
        weight: Once all have bet, "heavy" if the bets add up to more than the tricks, "light" if to fewer, or "even".
        penalties: The penalty points that each player has been given in this round so far, by name.
        special: What is special about this deal: "bock" or "schieberamsch" in Skat, and "no trumps" or "indian" in
            Ascenseur.
    """

    asks: str
    number: int
    cards: int
    dealer: str | None
    playing: tuple[str, ...] = ()
    sitting_out: tuple[str, ...] = ()
    player: str | None = None
    bets: dict[str, int] = field(default_factory=dict)
    forbidden_bet: int | None = None
    weight: str | None = None
    special: tuple[str, ...] = ()
    penalties: dict[str, int] = field(default_factory=dict)

    def __str__(self) -> str:
        is_deal = self.asks == "result"
        about = (
            [f"deal {self.number}"]
            if is_deal
            else [f"round {self.number}", f"{self.cards} card{'s' * (self.cards > 1)}"]
        )
        about += [*self.special, *[f"{self.dealer} deals"] * bool(self.dealer)]
        if self.sitting_out:
            about.append(f"{' and '.join(self.sitting_out)} sit{'s' * (len(self.sitting_out) == 1)} out")
        parts = [f"Next: {', '.join(about)}"]
        if self.bets:
            parts.append(f"Bets: {', '.join(f'{name} {bet}' for name, bet in self.bets.items())}")
        if self.penalties:
            parts.append(f"Penalties: {', '.join(f'{name} {points}' for name, points in self.penalties.items())}")
        if self.player:
            parts.append(
                f"{self.player} bets" + f", and may not say {self.forbidden_bet}" * (self.forbidden_bet is not None)
            )
        if self.weight:
            parts.append(f"The round is {self.weight}, and its tricks are due")
        return ". ".join(parts) + "."


class ScoreSheet:
    """A row for each finished deal, with running totals, from `Match.sheet` or `read_sheet`. `print` shows a table.

    Attributes:
        names: The players' names, clockwise.
        is_finished: Whether the match is over.
        counts_losses: Whether it is the lowest total that matters, as in Bierlachs.
        next_entry: For an unfinished match with real cards, the entry that is due next. Otherwise it is None.
        notes: Remarks on what was skipped or assumed when the sheet was read from a file.
        differences: A remark for each score or total in that file which differs from what the rules give.
    """

    def __init__(
        self,
        names: Sequence[str],
        rows: Sequence[SheetRow],
        is_finished: bool,
        next_entry: NextEntry | None = None,
        notes: Sequence[str] = (),
        differences: Sequence[str] = (),
    ) -> None:
        self.names = tuple(names)
        self.is_finished, self.next_entry = is_finished, next_entry
        self.counts_losses = False
        self.notes, self.differences = list(notes), list(differences)
        self._rows = tuple(rows)

    @cached_property
    def _running_totals(self) -> list[list[int]]:
        return np.cumsum([row.scores for row in self._rows], axis=0).tolist()

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def totals(self) -> dict[str, int]:
        """Each player's total so far, by name."""
        return dict(zip(self.names, self._running_totals[-1] if self._rows else [0] * len(self.names), strict=True))

    @property
    def leaders(self) -> list[str]:
        """The names of those with the highest total so far."""
        totals = self.totals
        return [name for name, total in totals.items() if total == max(totals.values())]

    @property
    def winners(self) -> list[str]:
        """The names of those with the highest total if the match is over, and otherwise an empty list."""
        return self.leaders if self.is_finished else []

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A dict for each deal, with the columns of `to_frame`. The last row of a finished match names the winner."""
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
        remarks = {"notes": self.notes, "differences": self.differences}
        upcoming = None if self.next_entry is None else asdict(self.next_entry)
        return {
            **summary,
            "winners": self.winners,
            "leaders": self.leaders,
            "rows": self.rows,
            "next": upcoming,
            **remarks,
        }

    def to_frame(self) -> pd.DataFrame:
        """Return the `rows` as a DataFrame."""
        import pandas as pd  # slow to import, and the simulator has no other use for it

        return pd.DataFrame(self.rows).convert_dtypes()

    def to_csv(self, path: str | PathLike[str] | None = None) -> str:
        """Return the `rows` as CSV text, and with a `path` also write them there.

        The file is UTF-8 with a byte order mark, by which spreadsheets recognise the encoding.
        """
        return as_csv(self.rows, path)

    def to_text(self, width: int | None = None, last: int | None = None) -> str:
        """Return the table that `print` shows.

        Args:
            width: The most characters for a line. A table that is wider is spread over more lines. By default there is
                no limit.
            last: How many of the latest deals to show; all by default.
        """
        scene, shown = self._scene(), slice(-last if last else None, None)
        return sheet_as_text(scene._replace(rows=scene.rows[shown], totals=scene.totals[shown]), width)

    def to_html(self) -> str:
        """Return the sheet as the HTML table that a notebook shows."""
        return draw_sheet(self._scene())

    _repr_html_ = to_html

    def __repr__(self) -> str:
        return self.to_text()

    def _scene(self) -> SheetScene:
        best = f"{' and '.join(self.leaders)} with {max(self.totals.values())}"
        verdict = f"Winner: {best}" if self.is_finished else f"Unfinished. In the lead: {best}"
        if self.counts_losses:
            least = min(self.totals.values())
            last = " and ".join(name for name, total in self.totals.items() if total == least)
            verdict = f"{'Loser' if self.is_finished else 'Unfinished. Last'}: {last} with {least}"
        if not self._rows:
            verdict = f"No deal has been finished yet. Players: {', '.join(self.names)}"
        remarks = [f"Note: {note}." for note in self.notes] + [f"Differs in {found}." for found in self.differences]
        upcoming = [str(self.next_entry)] if self.next_entry else []
        return SheetScene(self.names, self._rows, self._running_totals, [verdict, *upcoming, *remarks])


def as_csv(rows: Sequence[Mapping[str, Any]], path: str | PathLike[str] | None, title: str | None = None) -> str:
    """Return rows as CSV under their header and any title. With a `path`, also write them there."""
    text, lines = io.StringIO(), [list(rows[0]), *(row.values() for row in rows)] if rows else []
    for line in [[title]] * bool(title) + lines:
        csv.writer(text).writerow(escaped(cell) if isinstance(cell, str) else cell for cell in line)
    if path is not None:
        write_atomically(path, [text.getvalue().encode("utf-8-sig")])
    return text.getvalue()
