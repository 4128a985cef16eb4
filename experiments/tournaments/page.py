"""A tournament's result as HTML, for a file or a notebook. It loads nothing, runs nothing, and escapes all names."""

from __future__ import annotations

import base64
import io
from collections.abc import Iterable, Sequence
from html import escape
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from ..support.bands import draw_band
from .report import Table, heading, interval, line_ups_table, notes, summary_tables

if TYPE_CHECKING:
    from .result import TournamentResult

_MOST_CURVES = 10
_STYLE = """<style>
.tricklab { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 0 auto; padding: 0.5rem 1rem;
  color: #1c2330; background: #fff; overflow-wrap: anywhere }
.tricklab h2 { font-size: 1.3em; margin: 0.8em 0 0.3em } .tricklab h3 { font-size: 1.05em; margin: 1.6em 0 0.4em }
.tricklab .wide { overflow-x: auto } .tricklab img { max-width: 100% } .tricklab p, .tricklab small { color: #525c6b }
.tricklab table { border-collapse: collapse; font-variant-numeric: tabular-nums; overflow-wrap: normal }
.tricklab th, .tricklab td { padding: 0.25em 0.7em; text-align: right; border-bottom: 1px solid #dde1e7 }
.tricklab td, .tricklab small { white-space: nowrap } .tricklab .name { text-align: left }
.tricklab .matrix td, .tricklab .matrix th { padding: 0.2em 0.35em; font-size: 0.9em }
.tricklab .matrix .name { white-space: nowrap; max-width: 13em; overflow: hidden; font-weight: normal }
.tricklab img { margin-top: 1em } .tricklab table, .tricklab tr { color: #1c2330; background: #fff }
.tricklab pre { background: #f2f4f7; padding: 0.7em; white-space: pre-wrap; color: #1c2330 }
</style>"""


def _grid(header: Iterable[str], rows: Iterable[Iterable[str]], kind: str = "") -> str:
    """Return an HTML table from cells that are HTML already."""
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in (header, *rows))
    return f'<div class="wide"><table class="{kind}">{body}</table></div>'


def _cells(tag: str, texts: Iterable[str], labels: int) -> list[str]:
    return [f'<{tag} class="{"name" * (place < labels)}">{escape(text)}</{tag}>' for place, text in enumerate(texts)]


def _section(table: Table) -> str:
    rows = (_cells("td", row, table.labels) for row in table.rows)
    return f"<h3>{escape(table.title)}</h3>{_grid(_cells('th', table.header, table.labels), rows)}"


def picture_in_html(figure: Figure, description: str) -> str:
    """Return a figure as an image that needs no other file."""
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    svg = io.BytesIO()
    figure.savefig(svg, format="svg", metadata={"Date": None})
    return f'<img alt="{description}" src="data:image/svg+xml;base64,{base64.b64encode(svg.getvalue()).decode()}">'


def _shortened(name: str, longest: int) -> str:
    return name if len(name) <= longest else f"...{name[3 - longest :]}"


def _plotted(name: str) -> str:
    """Return a name for a plot: shortened, and without letters that its font may lack."""
    return "".join(letter if ord(letter) < 0x500 else "?" for letter in _shortened(name, 32)).replace("$", r"\$")


def _ratings_plot(result: TournamentResult) -> str:
    ratings = result.ratings
    figure = Figure((8, 0.9 + 0.26 * len(ratings)), layout="constrained")
    axes = figure.subplots()
    axes.errorbar(
        ratings.rating, range(len(ratings)), xerr=(ratings.high - ratings.rating).fillna(0), fmt="o", capsize=3
    )
    axes.set_yticks(range(len(ratings)), [_plotted(name) for name in ratings.agent])
    axes.set(ylim=(len(ratings) - 0.5, -0.5), xlabel="points per deal, with 95% intervals")
    return picture_in_html(figure, "The ratings with their intervals")


def _convergence_plot(result: TournamentResult) -> str:
    figure = Figure((8, 3.4), layout="constrained")
    axes, agents, lines = figure.subplots(), result.ratings.agent, list[Any]()
    shown = agents.iloc[np.unique(np.linspace(0, len(agents) - 1, _MOST_CURVES).round().astype(int))]
    for agent in shown:
        course = result.convergence[result.convergence.agent == agent]
        lines += axes.plot(course.deals, course.rating, marker=".", color=f"C{len(lines)}")
        draw_band(axes, course.deals, course.low, course.high, len(lines) - 1)
    axes.set(xscale="log", xlabel="deals", ylabel="rating, with its 95% interval")
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.xaxis.set_minor_formatter("")
    figure.legend(lines, [_plotted(name) for name in shown], loc="outside right upper", frameon=False)
    return picture_in_html(figure, "The ratings after more and more deals")


def _matrix(found: dict[str, Any]) -> str:
    agents, cells = [row["agent"] for row in found["ratings"]], {}
    largest = max(abs(pair["diff"]) for pair in found["pairs"]) or 1
    for pair, check in zip(found["pairs"], found["diagnostics"], strict=True):
        for a, b, sign in ((pair["a"], pair["b"], 1), (pair["b"], pair["a"], -1)):
            diff, ends = (
                sign * pair["diff"],
                [None if pair[end] is None else sign * pair[end] for end in ("low", "high")],
            )
            low, high = ends[::sign]
            colour = f"rgba({'33,113,181' if diff > 0 else '217,95,2'},{0.55 * abs(diff) / largest:.2f})"
            text = f"<b><u>{diff:+z.2f}</u></b>" if check["intransitive"] else f"{diff:+z.2f}"
            cells[a, b] = f'<td style="background:{colour}" title="{interval(low, high, "+z.2f")}">{text}</td>'
    rows = (
        [*_cells("th", [f"{place}. {_shortened(a, 22)}"], 1), *(cells.get((a, b), "<td></td>") for b in agents)]
        for place, a in enumerate(agents, 1)
    )
    note = "Each row's lead over the column's agent. An underlined one is clearly not what the ratings expect."
    header = _cells("th", ["", *map(str, range(1, len(agents) + 1))], 1)
    return f"<h3>Pairwise</h3><p>{note}</p>{_grid(header, rows, 'matrix')}"


def _breakdowns(found: dict[str, Any]) -> Iterable[str]:
    for way in dict.fromkeys(row["by"] for row in found["breakdown"]):
        rows = [row for row in found["breakdown"] if row["by"] == way]
        groups = list(dict.fromkeys(row["group"] for row in rows))
        cells = {
            (row["agent"], row["group"]): f'<td title="{row["seats"]:,} seats">{row["lead"]:+z.1f}<br>'
            f"<small>{interval(row['low'], row['high'], '+z.1f')}</small></td>"
            for row in rows
        }
        lines = (
            [*_cells("td", [row["agent"]], 1), *(cells.get((row["agent"], group), "<td></td>") for group in groups)]
            for row in found["ratings"]
        )
        yield f"<h3>Lead over the table, by {way}</h3>{_grid(_cells('th', ['agent', *groups], 1), lines)}"


def _article(result: TournamentResult, in_full: bool) -> str:
    found = result.to_dict()
    ratings, pairs, *others = map(_section, summary_tables(found))
    parts = [f"<h2>{escape(heading(result.game, found))}</h2>", *(f"<p>{escape(note)}</p>" for note in notes(found))]
    parts += [ratings, _ratings_plot(result), _matrix(found)]
    if in_full:
        parts += [pairs if len(found["pairs"]) <= 15 else f"<details><summary>All pairs</summary>{pairs}</details>"]
        parts += ["<h3>Convergence</h3>", _convergence_plot(result), *others, *_breakdowns(found)]
        parts += [_section(line_ups_table(found))] * (len(found["pairs"]) < len(found["line_ups"]) <= 30)
        software = [f"tricklab {version('tricklab')}", *(f"{name} {text}" for name, text in found["versions"].items())]
        parts += [f"<h3>To repeat it</h3><pre>{escape(result.command)}</pre>"]
        parts += [f"<p>{escape('; '.join(software))}</p>"]
    # A program's version is any text, even half of a surrogate pair, which no file can hold.
    return f'<div class="tricklab">{"".join(parts)}</div>'.encode(errors="backslashreplace").decode()


def tables_in_html(tables: Iterable[Table]) -> str:
    """Return some tables as HTML for a notebook."""
    return f'{_STYLE}<div class="tricklab">{"".join(map(_section, tables))}</div>'


def as_fragment(result: TournamentResult) -> str:
    """Return the gist of a result as HTML for a notebook."""
    return _STYLE + _article(result, in_full=False)


def as_page(results: Sequence[TournamentResult], title: str = "tournament", before: str = "") -> str:
    """Return some results in full, as one HTML document. `before` is HTML that comes first."""
    head = f'<meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>tricklab {title}</title>'
    body = before + "".join(_article(result, in_full=True) for result in results)
    return f'<!doctype html>\n<html lang="en"><head>{head}{_STYLE}</head><body>{body}</body></html>\n'
