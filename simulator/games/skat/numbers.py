"""Whether a column of "points", or of numbers under "result", holds card points or the games' values.

A reading is taken only if every row fits it. A majority never decides: it can only be a reason to refuse the list.
"""

import copy
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...model.readings import in_doubt
from ...support.errors import InvalidInput
from ...support.typed_table import Column, TypedRow, as_number
from .cards import TOTAL_POINTS, is_null
from .game import Skat
from .layouts import Layout
from .outcome import Outcome
from .sheet import ListEntry
from .state import as_rules
from .typed_deal import Contradiction, TypedDeal
from .values import base_value
from .words import translated

_NO_DECLARER = {"ramsch", "schieberamsch", "durchmarsch", "passed"}  # such a row reads alike either way


class _Fit(NamedTuple):
    """How one row's number can be read."""

    row: TypedRow
    is_value: bool
    is_multiple: bool  # of its game's base value
    is_card_points: bool
    scores_alike: bool


def settle_numbers(layout: Layout, game: Skat, names: Sequence[str]) -> None:
    """Give those columns their meanings in `layout.columns`, or raise InvalidInput if that is in doubt."""
    columns = layout.columns
    for name, as_points in (("result", "result"), ("points", "card_points")):
        if name not in columns:
            continue
        if name == "result" and None in map(as_number, layout.table.values(columns[name])):
            continue  # words such as "won" stand among card points, and never among values
        if "card_points" in columns or not columns.keys() & {"game", "base"}:
            is_value = bool(layout.table.values(columns[name]))
        else:
            is_value = _holds_values(layout, game, names, name, as_points)
        layout.columns = columns = _renamed(layout, name, "value" if is_value else as_points).columns


def _renamed(layout: Layout, name: str, meaning: str) -> Layout:
    """Return the layout with another meaning for a column. If a column has that already, this one is passed over."""
    other = copy.copy(layout)
    other.columns = {meaning: layout.columns[name]} | {x: column for x, column in layout.columns.items() if x != name}
    return other


def _holds_values(layout: Layout, game: Skat, names: Sequence[str], name: str, as_points: str) -> bool:
    column, readings = layout.columns[name], [_renamed(layout, name, meaning) for meaning in ("value", as_points)]
    rows = (row for row in layout.table.rows if not row.is_total and as_number(row.at(column)) is not None)
    fits = [
        _fit(row, column, game, *(_entry(reading, row, game, names) for reading in readings))
        for row in rows
        if not _NO_DECLARER & _words_of(layout, row, names)
    ]
    misfits = [fit for fit in fits if not fit.is_value]
    # Under "points", values whose levels nobody noted would differ from ours, and still be multiples of their bases.
    if not fits or (2 * len(misfits) > len(fits) and not (name == "points" and all(fit.is_multiple for fit in fits))):
        return False  # a row that can't be card points either is refused when it is scored
    if all(fit.is_card_points for fit in fits):
        if all(fit.scores_alike for fit in fits):
            return False
        needs = "" if layout.columns.keys() & {"matadors", "with", "without"} else ", and add the missing matadors"
        raise in_doubt(
            f"row {layout.table.header_row}: {column}",
            ("card points", f"head it 'card points' or 'Augen'{needs}"),
            ("the games' values", "head it 'value' or 'Wert'"),
        )
    for fit in misfits:
        raise InvalidInput(
            f"row {fit.row.number}: {column} holds neither card points nor the games' values in every row, since "
            f"{fit.row.at(column)} is not this game's value. If they are values, head it 'value' or 'Wert'"
        )
    return True


def _words_of(layout: Layout, row: TypedRow, names: Sequence[str]) -> set[str]:
    try:
        fields = layout.fields(row, names)
    except InvalidInput:
        return set()
    return {word for name in ("game", "result", "extras") for word in translated(fields.get(name, ""))}


def _entry(layout: Layout, row: TypedRow, game: Skat, names: Sequence[str]) -> ListEntry | InvalidInput:
    """Read a row alone, as if the first player had declared."""
    try:
        told = TypedRow(row.number, cells=layout.fields(row, names) | {"player": names[0]})
        return TypedDeal(game, names, [0], told, ListEntry(0, 0)).entry()
    except InvalidInput as error:
        return error


def _fit(
    row: TypedRow, column: Column, game: Skat, as_value: ListEntry | InvalidInput, as_points: ListEntry | InvalidInput
) -> _Fit:
    number, rules = as_number(row.at(column)) or 0, as_rules(game)
    values = [] if isinstance(as_value, InvalidInput) else as_value.values(rules)
    is_value = any(abs(number) == abs(value) * bock for value in values for bock in (1, 1 + game.bock))
    # Card points that lack only their matadors, or the tricks for schwarz, are card points all the same.
    is_card_points = 0 <= number <= TOTAL_POINTS and not row.at(column).startswith("+")
    is_card_points &= not isinstance(as_points, Contradiction)
    scores = [entry.scores(rules) for entry in (as_value, as_points) if isinstance(entry, ListEntry)]
    told: Any = as_value.outcome if isinstance(as_value, ListEntry) else None
    has_base = isinstance(told, Outcome) and not is_null(told.kind)
    is_multiple = is_value or (has_base and not number % base_value(rules, told.kind, told.terms))
    return _Fit(row, is_value, is_multiple, is_card_points, len(scores) == 2 and scores[0] == scores[1])
