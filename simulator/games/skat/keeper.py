"""Scores a typed Skat list. docs/score-sheets.md describes such files."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any

from ...model.comparison import Written, differences, in_order
from ...model.sheet import ScoreSheet
from ...model.stamp import read_stamp
from ...support.errors import InvalidInput, quoted
from ...support.files import FilePath
from ...support.names import checked_names, distinct_names, find_name, looks_misspelt, name_key
from ...support.typed_table import Column, TypedRow, as_number, folded, read_table
from .layouts import NEEDED, Layout, is_heading
from .outcome import WrittenOutcome
from .sheet import ListEntry
from .state import as_rules
from .tally import SkatTally
from .words import translated

_ASK_FOR_NAMES = "give the names (--players) clockwise, with the first dealer last"


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Skat list, and return it checked and scored."""
    layout = Layout(read_table(path, is_heading, NEEDED))
    stamped_options, stamped_names = read_stamp(layout.table.titles, "skat")
    options, names = {**stamped_options, **options}, stamped_names if names is None else names
    layout.table.assign({name: layout.columns[name] for name in ("dealer", "player") if name in layout.columns})
    if any(row.text("dealer") for row in layout.table.rows):  # a passed deal has a dealer, so dashes are a ruled line
        layout.table.rows[:] = [row for row in layout.table.rows if folded("".join(row.raw))]
    seatings = [(checked_names(names), True)] if names is not None else _seatings(layout)
    own = _own_columns(layout, seatings[0][0])
    layout.pass_over([column for _, column in own])
    errors = []
    for seated, knows_order in seatings:
        try:
            return _Scorer(layout, own, SkatTally(seated, options, knows_order)).sheet()
        except InvalidInput as error:
            errors.append(error)
    raise errors[-1]


def _seatings(layout: Layout) -> list[tuple[Sequence[str], bool]]:
    """Return the players in each order that they may sit in, and whether it is an order at all."""
    rows = [row for row in layout.table.rows if not row.is_total]
    typed = [
        name.strip()
        for row in rows
        for name in (row.text("dealer"), *row.text("player").split(" + "))
        if name.strip("- ")
    ]
    headed = distinct_names(name for name, _ in layout.own)
    if "player" in layout.columns:  # any other column of numbers might be anything
        headed = headed if set(map(name_key, typed)) <= set(map(name_key, headed)) else []
    if rows and rows[0].text("dealer"):
        if headed and len(headed) >= 3:
            with rows[0].blamed():
                after = find_name(rows[0].text("dealer"), headed) + 1
            return [(checked_names(headed[after:] + headed[:after]), True)]
        return [(_names_from_dealers(rows, typed), True)]
    if len(headed) >= 3:  # on a German list the first player deals first, but tables differ
        turns = [checked_names(headed[after:] + headed[:after]) for after in range(1, len(headed) + 1)]
        return [*((names, True) for names in turns), (turns[-1], False)]
    names = distinct_names(typed)
    for first, second in combinations(names[:20], 2):
        _check_spelling(first, second, typed, rows)
    if not 3 <= len(names) <= 6:
        raise InvalidInput(f"Skat is for 3 to 6, and the list names {len(names)}: {_ASK_FOR_NAMES}")
    layout.table.notes.append(f"the list names no dealers, so the table is taken to be its {len(names)} declarers")
    return [(checked_names(names), False)]


def _names_from_dealers(rows: Sequence[TypedRow], typed: Sequence[str]) -> Sequence[str]:
    """The deal goes round the table, so the first round's dealers are the players in their order."""
    dealers: list[str] = []
    last = max((row.number for row in rows if sum(map(bool, row.raw)) > 1), default=0)
    for row in rows[:8]:
        if not row.text("dealer") or len(distinct_names([*dealers, row.text("dealer")])) == len(dealers):
            break
        if len(dealers) >= 3:
            _check_spelling(dealers[0], row.text("dealer"), typed, rows)
        if row.number > last and typed.count(row.text("dealer")) == 1:
            raise InvalidInput(
                f"row {row.number} holds only {quoted(row.text('dealer'))}: take it out, or if that is a player, "
                f"{_ASK_FOR_NAMES}"
            )
        dealers.append(row.text("dealer"))
    # Early in a list, the one player who has not yet dealt can only be the next.
    waiting = [
        name
        for name in distinct_names([*dealers, *typed])[len(dealers) :]
        if not any(looks_misspelt(name, x) for x in dealers)
    ]
    if len(dealers) == len(rows) and len(waiting) == 1:
        dealers += waiting
    if not 3 <= len(dealers) <= 6:
        raise InvalidInput(
            f"Skat is for 3 to 6, and the dealer column doesn't show who they are: "
            f"fill it in for a whole round, or {_ASK_FOR_NAMES}"
        )
    return checked_names([*dealers[1:], dealers[0]])


def _check_spelling(first: str, second: str, typed: Sequence[str], rows: Sequence[TypedRow]) -> None:
    """Refuse two names that are nearly the same if one of them is written only once, since it would add a player."""
    counts = Counter(map(name_key, typed))
    rare, usual = sorted((second, first), key=lambda name: counts[name_key(name)])
    if counts[name_key(rare)] == 1 and looks_misspelt(rare, usual):
        row = next(row for row in rows if any(rare in cell for cell in row.raw))
        raise InvalidInput(
            f"row {row.number}: is {quoted(rare)} a slip for {quoted(usual)}? If they are two people, {_ASK_FOR_NAMES}"
        )


def _own_columns(layout: Layout, names: Sequence[str]) -> list[tuple[str, Column]]:
    found = []
    for name, column in layout.own:
        try:
            found.append((names[find_name(name, names)], column))
        except InvalidInput:
            if "player" not in layout.columns:
                raise
    return found


class _Scorer:
    """Feeds a list's rows to a tally, and compares the list's own numbers with it."""

    def __init__(self, layout: Layout, own: Sequence[tuple[str, Column]], tally: SkatTally) -> None:
        self.layout, self.tally, self.notes = layout, tally, list(layout.table.notes)
        self.written: dict[tuple[str, Column], list[Written]] = {column: [] for column in own}
        self.found: list[tuple[int, str]] = []

    def sheet(self) -> ScoreSheet:
        tally, rows = self.tally, list(self.layout.table.rows)
        if tally.limit is not None and not tally.knows_order and len(tally.names) > 3:
            raise InvalidInput(f"Bierlachs must know who sits out: {_ASK_FOR_NAMES}")
        # A form may number the deals that are still to come, and name their dealers.
        columns = [x for name, x in self.layout.columns.items() if name not in ("number", "dealer")] + [
            x for _, x in self.written
        ]
        last = max((row.number for row in rows if not row.is_total and any(map(row.at, columns))), default=0)
        for row in (row for row in rows if row.number <= last or row.is_total):
            if not row.is_total:
                self._enter(row)
            for (_, column), written in self.written.items():
                if (value := as_number(row.at(column))) is not None:
                    written.append(Written(row.number, len(tally.rows) - 1, value, row.is_total))
        classic = as_rules(replace(tally.game, scoring="classic"))  # a list adds Seeger's amounts only at its end
        for (name, _), written in self.written.items():
            player = tally.names.index(name)
            readings = [
                [row.scores[player] for row in tally.rows],
                [entry.scores(classic)[player] for entry in tally.entries],
            ]
            self.found += differences(name, written, *readings[: 1 + tally.game.seeger])
        return tally.sheet(self.notes, in_order(self.found))

    def _enter(self, row: TypedRow) -> None:
        tally, layout = self.tally, self.layout
        with row.blamed():
            row = replace(row, cells=layout.fields(row, tally.names))
            if "player" not in layout.columns:
                row.cells["player"] = self._declarer(row)
            due, bock = tally.next_entry(), layout.bock_in(row)
            value = as_number(row.text("value"))
            if value and value > 0 and "lost" in layout.columns and row.at(layout.columns["lost"]) == row.text("value"):
                row.cells["value"] = self._loss_as_written(row, value, bock)
            tally.take_row(row, bock)
        if "game" in layout.columns and not any(row.text(name) for name in ("player", "game", "extras")):
            self.notes.append(f"row {row.number} has no player and no game, and is taken as a passed deal")
        if due and tally.game.bock and bock is not None and bock != ("bock" in due.special):
            self.found.append(
                (
                    row.number,
                    f"the sheet has {'a' if bock else 'no'} Bock here, and the rules have {'none' if bock else 'one'}",
                )
            )
        if value is not None:
            self._compare_value(row, value, tally.entries[-1])

    def _declarer(self, row: TypedRow) -> str:
        """On a German list only the declarer's column is written in. Some carry the others' totals down too."""
        if "passed" in translated(f"{row.text('game')} {row.text('extras')}"):
            return ""
        cells = {name: as_number(row.at(column)) for name, column in self.written}
        filled = [name for name, value in cells.items() if value is not None]
        if len(filled) > 1:
            before = {name: written[-1].value if written else 0 for (name, _), written in self.written.items()}
            filled = [name for name in filled if cells[name] not in (0, before[name])] or [
                name for name in filled if cells[name] != before[name]
            ]
        if len(filled) != 1 and "ramsch" not in translated(f"{row.text('game')} {row.text('extras')}"):
            raise InvalidInput(
                "exactly one player's column must be written in, to show the declarer; or tick the deal as passed"
            )
        return " + ".join(filled)

    def _loss_as_written(self, row: TypedRow, value: int, bock: bool | None) -> str:
        """Under "lost" a list has the doubled value, but some leave that to the total. The total then decides."""
        fitting: list[tuple[bool, int, int]] = []
        for reading in (-value, value):
            with suppress(InvalidInput):
                entry = self.tally.read(replace(row, cells=row.cells | {"value": str(reading)}), bock)
                fitting.append((not self._fits_total(row, entry), len(fitting), reading))
        return str(min(fitting)[2] if fitting else -value)

    def _fits_total(self, row: TypedRow, entry: ListEntry) -> bool:
        scores = entry.scores(as_rules(replace(self.tally.game, scoring="classic")))
        return any(
            as_number(row.at(column)) == (written[-1].value if written else 0) + scores[self.tally.names.index(name)]
            for (name, column), written in self.written.items()
            if self.tally.names.index(name) in entry.scorers
        )

    def _compare_value(self, row: TypedRow, value: int, entry: ListEntry) -> None:
        """A list may write a game's value at any step of its working: before or after a loss, Kontra or the bonus."""
        rules = as_rules(self.tally.game)
        steps = entry.values(rules)
        if isinstance(entry.outcome, WrittenOutcome):
            if entry.kontras or entry.is_bock(rules):
                self.notes.append(f"the value {value} in row {row.number} is taken to be before Kontra and Bock")
        elif (abs(value) not in map(abs, steps)) or (value < 0 < steps[-1]):
            ours = (
                entry.scores(as_rules(replace(self.tally.game, scoring="classic")))[entry.scorers[0]]
                if entry.scorers
                else 0
            )
            self.found.append((row.number, f"the sheet gives the game {value}, and the rules give {ours}"))
