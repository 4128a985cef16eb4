"""A tournament's result as tables for a terminal."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING, Any

from rich.console import Console, Group
from rich.text import Text

from ..terminal import table

if TYPE_CHECKING:
    from .result import TournamentResult


def _interval(low: float | None, high: float | None, spec: str) -> str:
    return "n/a" if low is None else f"{low:{spec}} to {high:{spec}}"


def _heading(found: dict[str, Any], result: TournamentResult) -> str:
    deals = f"{found['deals']:,} deal{'s' * (found['deals'] > 1)}"
    if found["matches"]:
        deals = f"{found['matches']:,} match{'es' * (found['matches'] > 1)}, {deals} in all"
    cards = f" of {found['cards']} card{'s' * (found['cards'] > 1)}" if found["cards"] else ""
    return f"{result.game!r}: {deals}{cards}, each at {len(result._plan.tables)} tables a pair, seed {found['seed']}"


def report(result: TournamentResult) -> Group:
    found = result.to_dict()
    ratings = [
        [
            row["agent"],
            f"{row['rating']:+.2f}",
            _interval(row["low"], row["high"], "+.2f"),
            f"{row['mean_score']:.2f}",
            f"{row['ms_per_move']:.2f}" if row["ms_per_move"] >= 0.1 else f"{row['ms_per_move']:.4f}",
        ]
        for row in found["ratings"]
    ]
    pairs = [[p["a"], p["b"], f"{p['diff']:+.2f}", _interval(p["low"], p["high"], "+.2f")] for p in found["pairs"]]
    tables = [
        table("Ratings, in points per deal", ["agent", "rating", "95% interval", "mean score", "ms a move"], ratings),
        table("Pairs", ["a", "b", "a's lead", "95% interval"], pairs, labels=2),
    ]
    if found["matches"]:
        wins = [
            [row["agent"], f"{row['match_wins']:.1%}", _interval(row["match_wins_low"], row["match_wins_high"], ".1%")]
            for row in found["ratings"]
        ]
        tables.append(table("Matches", ["agent", "won", "95% interval"], wins))
    return Group(Text(_heading(found, result), style="bold"), *tables, _style_table(found["style"]))


def _style_table(rows: list[dict[str, Any]]) -> Group:
    """A share and the share of it that was won stand in one cell, to keep the table narrow."""

    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.1%}" if 0 < share < 0.095 else f"{share:.0%}"

    names = [name for name in rows[0] if name != "agent" and not name.endswith("_won")]
    cells = [
        [row["agent"]]
        + [
            percent(row[n]) + (f" ({percent(row[f'{n}_won'])})" if row.get(f"{n}_won") is not None else "")
            for n in names
        ]
        for row in rows
    ]
    title = "Style" + ": kinds as shares of the games declared (and won)" * any(n.endswith("_won") for n in rows[0])
    return table(title, ["agent", *(name.replace("_", " ") for name in names)], cells)


def as_text(result: TournamentResult) -> str:
    text = io.StringIO()
    Console(file=text, width=200, force_jupyter=False, color_system=None).print(report(result))
    return "\n".join(line.rstrip() for line in text.getvalue().splitlines())
