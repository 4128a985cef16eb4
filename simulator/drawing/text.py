"""Positions and score sheets as plain text."""

import textwrap
import unicodedata
from collections.abc import Sequence
from functools import partial
from typing import Any

from .scene import Scene, SheetRow, SheetScene

_NARROW_NAME = 12


def table_as_text(scene: Scene) -> str:
    """Return a line for each seat, with ">" at the one that is to move, and then the latest trick."""
    hands = [" ".join(card or ".." for card in seat.cards) for seat in scene.seats]
    lines = [scene.heading]
    for number, seat in enumerate(scene.seats):
        mark, hand = ">" if number == scene.to_move else " ", hands[number].ljust(max(map(len, hands)))
        lines.append(f"{mark} {scene.title_of(number):<16}  {hand}  {seat.note}".rstrip())
    called, trick = scene.latest_trick
    if trick:
        lines.append(f"{called}: {', '.join(f'{card} from {scene.seats[seat].name}' for seat, card in trick.items())}")
    return "\n".join(lines)


def sheet_as_text(sheet: SheetScene, width: int | None = None) -> str:
    """Return a table with a line for each deal and a column for each player.

    If that is wider than `width`, what is said of each deal goes on lines of its own. If the players still don't fit,
    their scores are left to the totals, and then they are split over several tables.
    """
    rows, everyone, fold = sheet.rows, range(len(sheet.names)), partial(_folded, width=width)
    footer = [line for text in sheet.footer for line in fold(text)]
    if not rows:
        return "\n".join(footer)
    about = [_column(name, [row.about[name] for row in rows]) for name in rows[0].about]
    working = [] if rows[0].working is None else [["| working", *(f"| {row.working}" for row in rows)]]
    players = [[f"| {cell}" for cell in _player_column(sheet, player, True)] for player in everyone]
    lines, has_scores = _ruled([*about, *players, *working]), True
    if width is not None and max(map(_width, lines)) > width:
        first = _aligned(["#", *(cell.strip() for cell in about[0][1:])], right=True)
        has_scores = _width(_ruled([first, *(_player_column(sheet, player, True) for player in everyone)])[0]) <= width
        blocks: list[list[list[str]]] = [[]]
        for column in (_player_column(sheet, player, has_scores, _NARROW_NAME) for player in everyone):
            if blocks[-1] and _width(_ruled([first, *blocks[-1], column])[0]) > width:
                blocks.append([])
            blocks[-1].append(column)
        head, rule, *body = _ruled([first, *blocks[0]])
        indent = " " * (len(first[0]) + 2)
        lines = [head, rule]
        for row, line in zip(rows, body, strict=True):
            lines += [line, *(part for text in _remarks(row, width - len(indent)) for part in fold(text, indent))]
        lines += [line for block in blocks[1:] for line in ("", *_ruled([first, *block]))]
    legend = ", ".join(filter(None, ["/".join(rows[0].by_player), "score" * has_scores, "total"]))
    return "\n".join([*lines, "", f"Under each name: {legend}", *footer])


def _player_column(sheet: SheetScene, player: int, has_scores: bool, longest_name: int = 1000) -> list[str]:
    rows, name = sheet.rows, sheet.names[player]
    calls = [_calls(row, player) for row in rows]
    scores = [f"{row.scores[player]:+}" if row.scores[player] and has_scores else "" for row in rows]
    totals = [str(totals[player]) for totals in sheet.totals]
    parts = [_aligned(part, right=True) for part in (calls, scores, totals) if any(part)]
    name = name if len(name) <= longest_name else name[: longest_name - 1] + "…"
    return _aligned([name, *(" ".join(part) for part in zip(*parts, strict=True))], right=True)


def _calls(row: SheetRow, player: int) -> str:
    """Return a player's own columns of a row. One who did not play has none, and one that is not known shows as "?"."""
    values = [by[player] for by in row.by_player.values()]
    return "" if values[:1] == [None] else "/".join("?" if value is None else str(value) for value in values)


def _ruled(columns: Sequence[Sequence[str]]) -> list[str]:
    head, *body = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    return [head, "-" * _width(head), *body]


def _remarks(row: SheetRow, width: int) -> list[str]:
    """Return the columns that describe a deal, but for its number, and its working: as one line, if they fit."""
    told = ", ".join(f"{name} {value}" for name, value in list(row.about.items())[1:] if value is not None)
    parts = [part for part in (told, row.working) if part]
    return [": ".join(parts)] if _width(": ".join(parts)) <= width else parts


def _folded(text: str, indent: str = "", *, width: int | None) -> list[str]:
    if width is None:
        return [text]
    return textwrap.wrap(
        text, max(width - _width(text) + len(text), width // 2), initial_indent=indent, subsequent_indent=indent
    )


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _aligned(cells: Sequence[str], right: bool) -> list[str]:
    widest = max(map(_width, cells))
    gaps = [" " * (widest - _width(cell)) for cell in cells]
    return [gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True)]


def _column(name: str, values: Sequence[Any]) -> list[str]:
    cells = ["" if value is None else str(value) for value in values]
    return _aligned([name, *cells], right=not any(isinstance(value, str) for value in values))
