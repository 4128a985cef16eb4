"""A tournament's result as tables of text."""

from typing import Any, NamedTuple

from rich.console import Group
from rich.text import Text

from tricklab.simulator import Game

from ..support.terminal import table


class Table(NamedTuple):
    """A table of text, for the terminal or for HTML."""

    title: str
    header: list[str]
    rows: list[list[str]]
    labels: int = 1  # the columns of text, before those of numbers


def interval(low: float | None, high: float | None, spec: str) -> str:
    """Return an interval in words, or "n/a" if there is none."""
    return "n/a" if low is None else f"{low:{spec}} to {high:{spec}}"


def heading(game: Game, found: dict[str, Any]) -> str:
    """Return the line that says what was played. `found` is a result's `to_dict()`, as everywhere here."""
    deals = f"{found['deals']:,} deal{'s' * (found['deals'] > 1)}"
    if found["matches"]:
        deals = f"{found['matches']:,} match{'es' * (found['matches'] > 1)}, {deals} in all"
    cards = f" of {found['cards']} card{'s' * (found['cards'] > 1)}" if found["cards"] else ""
    tables = "mixed tables" if found["seating"] == "mixed" else "tables a pair"
    return f"{game!r}: {deals}{cards}, each at {found['tables']:,} {tables}, seed {found['seed']}"


def notes(found: dict[str, Any]) -> list[str]:
    """Return remarks on an early stop, on faults, and on ratings that are not transitive."""
    endings = {"decided": "It ended once every pair was decided.", "precise": "It ended once it was precise enough."}
    lines = [endings[found["stopped"]]] if found["stopped"] else []
    if any(row["verdict"] == "level" for row in found["diagnostics"]):
        lines += ["Level means that any lead is smaller than the gap that was asked for, which is 1 point by default."]
    lines += [f"It ran out of deals before it had {found['unmet']}."] * bool(found["unmet"])
    lines += [
        f"{agent} forfeited {seats:,} seat{'s' * (seats > 1)} by faults." for agent, seats in found["faults"].items()
    ]
    return lines + [
        f"Not transitive: the lead of {row['a']} over {row['b']} is {row['surplus']:+z.2f} off what the ratings expect."
        for row in sorted(
            (row for row in found["diagnostics"] if row["intransitive"]), key=lambda r: -abs(r["surplus"])
        )[:1]
    ]


def summary_tables(found: dict[str, Any]) -> list[Table]:
    """Return the tables of the ratings, the pairs, any matches, and the styles, in that order."""
    ratings = [
        [
            row["agent"],
            f"{row['rating']:+z.2f}",
            interval(row["low"], row["high"], "+z.2f"),
            f"{row['mean_score']:z.2f}",
            f"{row['ms_per_move']:.2f}" if row["ms_per_move"] >= 0.1 else f"{row['ms_per_move']:.4f}",
        ]
        for row in found["ratings"]
    ]
    header = ["agent", "rating", "95% interval", "mean score", "ms a move"]
    tables = [Table("Ratings, in points per deal", header, ratings), _pairs_table(found)]
    if found["matches"]:
        wins = [
            [row["agent"], f"{row['match_wins']:.1%}", interval(row["match_wins_low"], row["match_wins_high"], ".1%")]
            for row in found["ratings"]
        ]
        tables.append(Table("Matches", ["agent", "won", "95% interval"], wins))
    return [*tables, _style_table(found["style"])]


def _pairs_table(found: dict[str, Any]) -> Table:
    rows, has_verdicts = [], found["diagnostics"][0]["verdict"] is not None
    for pair, check in zip(found["pairs"], found["diagnostics"], strict=True):
        row = [pair["a"], pair["b"], f"{pair['diff']:+z.2f}", interval(pair["low"], pair["high"], "+z.2f")]
        verdict = {"a": "a is better", "b": "b is better"}.get(check["verdict"], check["verdict"])
        rows.append([*row, "-" if check["saving"] is None else f"{check['saving']:.1f} x", *[verdict] * has_verdicts])
    header = ["a", "b", "a's lead", "95% interval", "saving", *["verdict"] * has_verdicts]
    return Table("Pairs, and how many times the deals it would take without duplicate seating", header, rows, 2)


def line_ups_table(found: dict[str, Any]) -> Table:
    """Return the table of the pairs' leads by line-up."""
    rows = [
        [f"{row['a_seats']} x {row['a']}", f"{row['b_seats']} x {row['b']}", f"{row['diff']:+z.2f}", span]
        for row in found["line_ups"]
        for span in [interval(row["low"], row["high"], "+z.2f")]
    ]
    return Table("Pairs by line-up", ["a", "b", "a's lead", "95% interval"], rows, 2)


def report(game: Game, found: dict[str, Any]) -> Group:
    """Return all that the terminal shows of a result."""
    tables, remarks = (table(*parts) for parts in summary_tables(found)), [Text(f"\n{note}") for note in notes(found)]
    return Group(Text(heading(game, found), style="bold"), *tables, *remarks)


def _style_table(rows: list[dict[str, Any]]) -> Table:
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
    return Table(title, ["agent", *(name.replace("_", " ") for name in names)], cells)
