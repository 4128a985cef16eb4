"""Scores a typed Skat list. docs/reference/score-sheets.md describes such files."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from ...model.comparison import Written, differences, in_order
from ...model.readings import Reading, only_sheet
from ...model.sheet import ScoreSheet
from ...model.stamp import read_stamp
from ...support.errors import InvalidInput
from ...support.files import FilePath
from ...support.names import checked_names, find_name
from ...support.table_files import read_table
from ...support.typed_table import Column, TypedRow, as_number, folded
from .layouts import NEEDED, Layout, is_heading
from .numbers import settle_numbers
from .outcome import WrittenOutcome
from .seatings import ASK_FOR_NAMES, seatings
from .sheet import ListEntry
from .state import as_rules
from .tally import SkatTally
from .words import translated

OwnColumns = Sequence[tuple[str, Column]]


def keep_score(path: FilePath, options: Mapping[str, Any], names: Sequence[str] | None) -> ScoreSheet:
    """Read a typed Skat list, and return it checked and scored."""
    layout = Layout(read_table(path, is_heading, NEEDED))
    stamped_options, stamped_names = read_stamp(layout.table.titles, "skat")
    options, names = {**stamped_options, **options}, stamped_names if names is None else names
    layout.table.assign({name: layout.columns[name] for name in ("dealer", "player") if name in layout.columns})
    if any(row.text("dealer") for row in layout.table.rows):  # a passed deal has a dealer, so dashes are a ruled line
        layout.table.rows[:] = [row for row in layout.table.rows if folded("".join(row.raw))]
    orders = [(checked_names(names), True)] if names is not None else seatings(layout)
    first = SkatTally(orders[0][0], options)
    if stamped_names is None:  # in a keeper's own file, a result is card points
        settle_numbers(layout, first.game, first.names)
    own = _own_columns(layout, first.names)
    if not layout.has_outcomes and len(own) < len(first.names):
        raise layout.table.lack(["result"], NEEDED)
    layout.pass_over([column for _, column in own])

    def scored(seated: Sequence[str], knows_order: bool) -> ScoreSheet:
        def score(is_running: bool) -> ScoreSheet:
            return _Scorer(layout, own, SkatTally(seated, options, knows_order), is_running).sheet()

        return only_sheet("the players' columns", _own_readings(layout, own, score))

    if first.limit is not None and len(first.names) > 3 and len(orders) > 1:  # who sits out bears on the totals
        remedy = "add a dealer column"
        turns = [Reading(f"a game that {x[-1]} dealt first", remedy, partial(scored, x, True)) for x, _ in orders[:-1]]
        return only_sheet("the list", turns)
    for seated, knows_order in orders[:-1]:
        with suppress(InvalidInput):
            return scored(seated, knows_order)
    return scored(*orders[-1])


def _own_columns(layout: Layout, names: Sequence[str]) -> OwnColumns:
    found = []
    for name, column in layout.own:
        try:
            found.append((names[find_name(name, names)], column))
        except InvalidInput:
            if "player" not in layout.columns:
                raise
    return found


def _own_readings(layout: Layout, own: OwnColumns, score: Any) -> Iterator[Reading]:
    """Yield the ways of reading the players' own columns, where those tell the declarer or the value."""
    name, told = own[0][0] if own else "", set() if layout.has_outcomes else layout.own_kinds
    if told != {"total"}:
        yield Reading("each deal's scores", f"head them '{name} score' and so on", partial(score, False))
    if told != {"value"} and not ("player" in layout.columns and layout.has_outcomes):
        yield Reading("running totals", f"head them '{name} total' and so on", partial(score, True))


class _Scorer:
    """Feeds a list's rows to a tally, and compares the list's own numbers with it.

    `is_running` says that the players' own columns hold running totals, and not each deal's scores.
    """

    def __init__(self, layout: Layout, own: OwnColumns, tally: SkatTally, is_running: bool) -> None:
        self.layout, self.tally, self.is_running, self.notes = layout, tally, is_running, list(layout.table.notes)
        self.written: dict[tuple[str, Column], list[Written]] = {column: [] for column in own}
        self.found: list[tuple[int, str]] = []
        self.classic = as_rules(replace(tally.game, scoring="classic"))  # a list adds Seeger's amounts only at its end
        self.doubles_losses = self._totals_double_every_loss()

    def sheet(self) -> ScoreSheet:
        tally, rows = self.tally, list(self.layout.table.rows)
        if tally.limit is not None and not tally.knows_order and len(tally.names) > 3:
            raise InvalidInput(f"Bierlachs must know who sits out: {ASK_FOR_NAMES}")
        # A form may number the deals that are still to come, and name their dealers.
        columns = [x for name, x in self.layout.columns.items() if name not in ("number", "dealer")]
        columns += [x for _, x in self.written]
        last = max((row.number for row in rows if not row.is_total and any(map(row.at, columns))), default=0)
        named_totals: dict[str, list[Written]] = {name: [] for name in tally.names}
        for row in (row for row in rows if row.number <= last or row.is_total):
            if not row.is_total:
                self._enter(row)
            elif (name := self._player_in(row)) and (value := as_number(self._cell(row, "value"))) is not None:
                named_totals[name].append(Written(row.number, len(tally.rows) - 1, value, True))
            for (_, column), written in self.written.items():
                if (value := as_number(row.at(column))) is not None:
                    written.append(Written(row.number, len(tally.rows) - 1, value, row.is_total))
        for name, written in (*((name, x) for (name, _), x in self.written.items()), *named_totals.items()):
            player = tally.names.index(name)
            readings = [[row.scores[player] for row in tally.rows]]
            readings += [[row.source.scores(self.classic)[player] for row in tally.rows]] if tally.game.seeger else []
            self.found += differences(name, written, *readings)
        for name in self.layout.columns.keys() & {"value", "won", "lost"}:
            self._compare_sums(self.layout.columns[name])
        return tally.sheet(self.notes, in_order(self.found))

    def _cell(self, row: TypedRow, name: str) -> str:
        return row.at(self.layout.columns[name]) if name in self.layout.columns else ""

    def _player_in(self, row: TypedRow) -> str | None:
        """Return the player whom a row of totals names, if it names one."""
        with suppress(InvalidInput):
            return self.tally.names[find_name(row.text("player"), self.tally.names)]
        return None

    def _enter(self, row: TypedRow) -> None:
        tally, layout = self.tally, self.layout
        with row.blamed():
            row = replace(row, cells=layout.fields(row, tally.names))
            if "player" not in layout.columns:
                row.cells["player"] = self._declarer(row)
            if not layout.has_outcomes:
                self._read_own_score(row)
            due, bock = tally.next_entry(), layout.bock_in(row)
            value = as_number(row.text("value"))
            if value and value > 0 and self._cell(row, "lost") == row.text("value") and not self.doubles_losses:
                row.cells["value"] = str(-value)
            tally.take_row(row, bock)
        if "game" in layout.columns and not any(row.text(name) for name in ("player", "game", "extras")):
            self.notes.append(f"row {row.number} has no player and no game, and is taken as a passed deal")
        if due and tally.game.bock and bock is not None and bock != ("bock" in due.special):
            theirs, ours = ("a", "none") if bock else ("no", "one")
            self.found.append((row.number, f"the sheet has {theirs} Bock here, and the rules have {ours}"))
        if value is not None:
            self._compare_value(row, value, tally.rows[-1].source)

    def _changes(self, row: TypedRow) -> dict[str, int]:
        """Return what a row adds to each player whose column is written in."""
        return {
            name: value - (written[-1].value if written and self.is_running else 0)
            for (name, column), written in self.written.items()
            if (value := as_number(row.at(column))) is not None
        }

    def _declarer(self, row: TypedRow) -> str:
        """On a German list only the declarer's column is written in. Some carry the others' totals down too."""
        words, changes = translated(f"{row.text('game')} {row.text('extras')}"), self._changes(row)
        if "passed" in words or (changes and not any(changes.values()) and not words and not row.text("value")):
            return ""
        filled = [name for name, change in changes.items() if change or len(changes) == 1]
        if len(filled) != 1 and "ramsch" not in words:
            raise InvalidInput(
                "exactly one player's column must be written in, to show the declarer; or tick the deal as passed"
            )
        return " + ".join(filled)

    def _read_own_score(self, row: TypedRow) -> None:
        """Take a game's value from its declarer's column, in a list that has it nowhere else."""
        if (name := self._player_in(row)) and (score := self._changes(row).get(name)):
            row.cells["value"] = f"{score:+}"

    def _totals_double_every_loss(self) -> bool:
        """Under "lost" a list has what the loss costs. Some have half of that, and the players' columns show it."""
        rows = [row for row in self.layout.table.rows if not row.is_total]
        changes: dict[int, set[int]] = {row.number: set() for row in rows}
        for _, column in self.written:
            cells = [(row.number, value) for row in rows if (value := as_number(row.at(column))) is not None]
            for (_, before), (number, value) in pairwise([(0, 0), *cells]):
                changes[number] |= {value, value - before}
        losses = [(row.number, lost) for row in rows if (lost := as_number(self._cell(row, "lost")) or 0) > 1]
        return all(-2 * lost in changes[number] and -lost not in changes[number] for number, lost in losses)

    def _compare_value(self, row: TypedRow, value: int, entry: ListEntry) -> None:
        """A list may write a game's value at any step of its working: before or after a loss, Kontra or the bonus."""
        rules = as_rules(self.tally.game)
        steps = entry.values(rules)
        if isinstance(entry.outcome, WrittenOutcome):
            if entry.kontras or entry.is_bock(rules):
                self.notes.append(f"the value {value} in row {row.number} is taken to be before Kontra and Bock")
        elif (abs(value) not in map(abs, steps)) or (value < 0 < steps[-1]):
            ours = entry.scores(self.classic)[entry.scorers[0]] if entry.scorers else 0
            self.found.append((row.number, f"the sheet gives the game {value}, and the rules give {ours}"))

    def _compare_sums(self, column: Column) -> None:
        """A total under the values may add up the cells or the scores, from the top or since the last total."""
        deals, sums, before = iter(self.tally.rows), [0, 0], [0, 0]
        for row in self.layout.table.rows:
            value = as_number(row.at(column))
            if not row.is_total:
                deal = next(deals, None)
                sums = [sums[0] + (value or 0), sums[1] + (sum(deal.scores) if deal and value else 0)]
            elif value is not None and not self._player_in(row):
                if abs(value) not in {
                    abs(x) for now, then in zip(sums, before, strict=True) for x in (now, now - then)
                }:
                    self.found.append((row.number, f"the sheet's total of {column} is {value}, and not {sums[0]}"))
                before = sums
