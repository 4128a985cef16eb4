"""Positions and score sheets as plain text."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from .scene import Scene, SheetScene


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


def sheet_as_text(sheet: SheetScene) -> str:
    """Return a table with a line for each deal and a column for each player."""
    rows = sheet.rows
    if not rows:
        return sheet.verdict
    columns = [_column(name, [row.about[name] for row in rows]) for name in rows[0].about]
    for player, name in enumerate(sheet.names):
        calls = ["/".join(str(values[player]) for values in row.by_player.values()) for row in rows]
        scores = [f"{row.scores[player]:+}" if row.scores[player] else "" for row in rows]
        totals = [str(totals[player]) for totals in sheet.totals]
        parts = [_aligned(part, right=True) for part in (calls, scores, totals) if any(part)]
        cells = _aligned([name, *(" ".join(part) for part in zip(*parts, strict=True))], right=True)
        columns.append([f"| {cell}" for cell in cells])
    if rows[0].working is not None:
        columns.append([f"| {text}" for text in ("working", *(row.working for row in rows))])
    head, *body = ("  ".join(cells).rstrip() for cells in zip(*columns, strict=True))
    legend = ", ".join(filter(None, ["/".join(rows[0].by_player), "score", "total"]))
    return "\n".join([head, "-" * _width(head), *body, "", f"Under each name: {legend}", sheet.verdict])


def _width(text: str) -> int:
    return sum(0 if unicodedata.combining(c) else 1 + (unicodedata.east_asian_width(c) in "WF") for c in text)


def _aligned(cells: Sequence[str], right: bool) -> list[str]:
    widest = max(map(_width, cells))
    gaps = [" " * (widest - _width(cell)) for cell in cells]
    return [gap + cell if right else cell + gap for gap, cell in zip(gaps, cells, strict=True)]


def _column(name: str, values: Sequence[Any]) -> list[str]:
    cells = ["" if value is None else str(value) for value in values]
    return _aligned([name, *cells], right=not any(isinstance(value, str) for value in values))
