"""Ratings as tables of text. `found` is a result's `to_dict()`."""

from typing import Any

from rich.console import Group, RenderableType
from rich.text import Text

from ..support.terminal import table
from ..tournaments.report import interval

_FIGURE = "+z.1f"


def _shown(text: str) -> str:
    """Another program's record may have anything in a name, and a terminal would obey its control characters."""
    return text if text.isprintable() else text.encode("unicode_escape").decode()


def _figure(value: float, low: float | None, high: float | None) -> tuple[str, str]:
    return format(value, _FIGURE), interval(low, high, _FIGURE)


def _players_table(title: str, rows: list[dict[str, Any]], has_groups: bool) -> Group:
    cells = [
        [
            _shown(row["name"]),
            f"{row['deals']:,}",
            *_figure(row["rating"], row["low"], row["high"]),
            *_figure(row["raw"], row["raw_low"], row["raw_high"]),
            *[str(row["group"])] * has_groups,
        ]
        for row in rows
    ]
    return table(
        title, ["player", "deals", "rating", "95% interval", "raw", "95% interval", *["group"] * has_groups], cells
    )


def _pairs_table(rows: list[dict[str, Any]]) -> Group:
    def verdict(row: dict[str, Any]) -> str:
        if row["low"] is not None and (row["low"] > 0 or row["high"] < 0):
            return "settled"
        return "n/a" if row["deals_to_settle"] is None else f"about {row['deals_to_settle']:,}"

    cells = [[*map(_shown, (x["a"], x["b"])), *_figure(x["diff"], x["low"], x["high"]), verdict(x)] for x in rows]
    header = ["a", "b", "a's lead", "95% interval", "deals to settle"]
    return table("Comparisons, and the deals that it would take to show a true lead of this size", header, cells, 2)


def report(found: dict[str, Any]) -> Group:
    """Return all that the terminal shows of a result."""
    kind = "duplicate " * found["is_duplicate"] + "deal" + "s" * (found["deals"] != 1)
    heading = f"{found['game'].capitalize()}: {found['deals']:,} {kind}" + " without aids" * bool(found["aided"])
    has_groups = any(row["group"] > 1 for row in found["players"] + found["aided"])
    legend = ": rating is without the luck of the cards, and raw with it" * (not found["is_duplicate"])
    sections = {
        f"Leads in points a deal{legend}": [row for row in found["players"] if row["is_regular"]],
        "Players with few deals": [row for row in found["players"] if not row["is_regular"]],
        "Kept apart: the deals in which somebody had a hint, an undo or a stand-in": found["aided"],
    }
    parts: list[RenderableType] = [_players_table(title, rows, has_groups) for title, rows in sections.items() if rows]
    parts += [_pairs_table(found["pairs"])] if found["pairs"] else []
    notes = ["No common deals join one group to another, so their ratings can't be compared."] * has_groups
    if found["left_out"]:
        notes.append("Left out: " + "; ".join(f"{why}: {count:,}" for why, count in found["left_out"].items()) + ".")
    notes += found["remarks"]
    return Group(Text(heading, style="bold"), *parts, *(Text(f"\n{_shown(note)}") for note in notes))
