"""The columns of a typed Skat list, and how each layout's cells become the FIELDS of a deal."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

from ...support.errors import InvalidInput, quoted
from ...support.names import find_name
from ...support.typed_table import PENALTY_WORDS, TOTAL_WORDS, Column, Table, TypedRow, as_number, as_tick, folded
from .cards import KIND_NAMES, TOTAL_POINTS
from .moves import NULL_VALUES, declaration_words
from .typed_deal import FIELDS
from .words import COLUMNS, SCORING_WORDS, bears_on_score, translated

NEEDED = "the columns must include player, game and result, or player and value, or be those of a German list"

_SIGNS = {"+": "won", "-": "lost", "\N{EN DASH}": "lost", "\N{MINUS SIGN}": "lost", "#": "number"}
_BASES = {9 + suit: KIND_NAMES[suit] for suit in range(4)} | {24: "grand", 20: "grand", 36: "grand ouvert"}
_BASES |= {value: declaration_words(*game) for game, value in NULL_VALUES.items()}
_NUMBERS = ("base", "with", "without", "points", "card_points", "number")
_OUTCOMES = {"result", "value", "won", "lost", "card_points", "points"}
_UNDER_A_NAME = ("points", "value", "won", "lost")  # a form counts each player's games too
_GROUPS = {"gewinnstufen", "stufen", "levels", "niveaux"}  # over the columns of ticks
_NOT_NAMES = {"date", "datum", "time", "zeit", "uhrzeit", "heure", "table", "tisch", "round", "runde", "tour", "liste"}
_NOT_NAMES |= {*TOTAL_WORDS, *PENALTY_WORDS}


def _meaning(label: str) -> str | None:
    return _SIGNS.get(label) or COLUMNS.get(folded(label))


def is_heading(label: str) -> bool:
    """Tell whether a cell could stand in the header."""
    return _meaning(label) is not None or folded(label) in TOTAL_WORDS


class Layout:
    """What each column of a list means.

    Attributes:
        columns: By our name for each. "points" and "result" may yet prove to be values: see `numbers`.
        own: The columns that may belong to a player, with the name that they stand under.
        own_kinds: What their headings say that they hold: "total", "value", or neither.
        counts: Those that count a player's games won and lost, which bear on no score.
    """

    def __init__(self, table: Table) -> None:
        self.table, self.columns = table, dict[str, Column]()
        self.own: list[tuple[str, Column]] = []
        self.own_kinds: set[str | None] = set()
        self.counts: list[Column] = []
        for column in table.columns:
            self._place(column)
        told, has_own = self.columns.keys(), len(self.own) >= 3
        has = {
            "player": "player" in told or has_own,
            "game": told & {"game", "base", "value", "won", "lost", "points"} or has_own or self._has_numeric_result,
            "result": told & _OUTCOMES or has_own,
        }
        if missing := [name for name, is_there in has.items() if not is_there]:
            raise table.lack(missing, NEEDED)

    @property
    def has_outcomes(self) -> bool:
        """Whether a column tells how the games went. If none does, only the players' own columns do."""
        return bool(self.columns.keys() & _OUTCOMES)

    @property
    def _has_numeric_result(self) -> bool:
        return "result" in self.columns and self._holds_numbers(self.columns["result"])

    def _add_own(self, name: str, column: Column, heading: str = "") -> None:
        self.own.append((name, column))
        self.own_kinds.add("total" if folded(heading) in TOTAL_WORDS else _meaning(heading))

    def _place(self, column: Column) -> None:
        meaning, words = _meaning(column.label), column.label.rsplit(None, 1)
        is_under_name = bool(column.group) and not is_heading(column.group) and folded(column.group) not in _GROUPS
        if meaning == "announced":  # it follows the level that it is about
            before = next((name for name, found in self.columns.items() if found.place == column.place - 1), None)
            if before not in ("schneider", "schwarz"):
                raise InvalidInput(f"row {self.table.header_row}: {column} must follow the column schneider or schwarz")
            meaning = f"announced {before}"
        if meaning == "game" and self._counts_up(column):
            meaning = "number"
        if meaning in ("won", "lost") and (meaning in self.columns or (is_under_name and self.own)):
            self.counts.append(column)
        elif is_under_name and (meaning in _UNDER_A_NAME[:2] or folded(column.label) in TOTAL_WORDS):
            self._add_own(column.group, column, column.label)
        elif meaning is not None:
            if self.columns.setdefault(meaning, column) != column:
                raise InvalidInput(f"the header in row {self.table.header_row} has the column {meaning} twice")
        elif len(words) == 2 and _meaning(words[1]) in ("won", "lost"):
            self.counts.append(column)
        elif len(words) == 2 and (_meaning(words[1]) in _UNDER_A_NAME[:2] or folded(words[1]) in TOTAL_WORDS):
            self._add_own(words[0], column, words[1])
        elif column.label and folded(column.label) not in _NOT_NAMES and self._holds_numbers(column):
            self._add_own(column.label, column)

    def _holds_numbers(self, column: Column) -> bool:
        return all(as_number(cell) is not None or as_tick(cell) is False for cell in self.table.values(column))

    def _counts_up(self, column: Column) -> bool:
        """Tell whether a column numbers the deals. A second evening may begin at 1 again."""
        numbers = [as_number(cell.rstrip(".")) or 0 for cell in self.table.values(column)]
        return bool(numbers) and all(number in (1, before + 1) for before, number in pairwise([0, *numbers]))

    def pass_over(self, used: Sequence[Column]) -> None:
        """Note the columns that are neither ours nor `used`, and refuse any that may bear on the score."""
        taken = {*self.columns, *(COLUMNS.get(folded(column.label)) for column in self.table.columns)}
        absent = {text: word for text, word in COLUMNS.items() if word not in taken and len(text) > 3}
        self.table.pass_over([*self.columns.values(), *self.counts, *used], absent, bears_on_score)

    def fields(self, row: TypedRow, names: Sequence[str]) -> dict[str, str]:
        """Return a row's FIELDS, with what its ticks and its other columns say put into them."""
        cells = {name: row.at(column) for name, column in self.columns.items()}
        fields = {name: cells[name] for name in FIELDS if name in cells}
        words = []
        for name, cell in cells.items():
            if name in ("won", "lost") and abs(as_number(cell) or 0) > 1:
                words.append(name)
                fields["value"] = fields.get("value") or cell
            elif name in ("with", "without") and as_tick(cell) is not False:
                beside = as_number(cells.get("matadors", "")) or cells.get("matadors", "")
                count = as_number(cell) or beside
                if fields.get("matadors") and (beside != count or fields["matadors"] != cells["matadors"]):
                    raise InvalidInput("the matadors are given twice")
                fields["matadors"] = f"{name} {count}"
            elif name not in (*FIELDS, *_NUMBERS) and name != "bock":
                words += _ticked(name, cell, names)
        if base := cells.get("base"):
            if as_number(base) is not None and as_number(base) not in _BASES:
                raise InvalidInput(f"{quoted(base)} is the base value of no game")
            fields["game"] = fields.get("game") or _BASES.get(as_number(base) or 0, base)
        if as_tick(counted := cells.get("card_points", "")) is not False or as_number(counted) == 0:
            if (points := as_number(counted)) is None or not 0 <= points <= TOTAL_POINTS:
                raise InvalidInput(f"card points must be a number from 0 to {TOTAL_POINTS}, not {quoted(counted)}")
            if as_number(fields.get("result", "")) is None:
                fields["result"] = f"{fields.get('result', '')} {points}".strip()
        if words:
            fields["extras"] = " ".join([fields.get("extras", ""), *words])
        if self.columns.keys() & {"won", "lost"}:
            fields.setdefault("result", "")
        return fields

    def bock_in(self, row: TypedRow) -> bool | None:
        """Tell whether a deal is ticked as Bock, or return None if the list ticks none."""
        return bool(_ticked("bock", row.at(self.columns["bock"]), ())) if self._ticks_bock else None

    @cached_property
    def _ticks_bock(self) -> bool:
        cells = self.table.values(self.columns["bock"]) if "bock" in self.columns else []
        return any(as_tick(cell) is not False for cell in cells)


def _ticked(name: str, cell: str, names: Sequence[str]) -> list[str]:
    """Return the words that a cell in a column of ticks stands for. It may also hold them, or who said Kontra."""
    own = " ".join(reversed(name.split())).split()
    if (is_ticked := as_tick(cell)) is not None:
        return own * is_ticked
    if name == "push" and (pushes := as_number(cell) or 0) in (2, 3):
        return own * pushes
    if (words := translated(cell)) and set(words) <= SCORING_WORDS:
        return own + words if words == ["announced"] else [*own, *(word for word in words if word not in own)]
    try:
        find_name(cell, names if name in ("kontra", "re") else ())
    except InvalidInput:
        raise InvalidInput(f"{quoted(cell)} under {' '.join(own)} is neither a tick, such as x, nor empty") from None
    return own
