"""A table that a person typed, read as a spreadsheet saved it: CSV with any separator, .xlsx or .ods."""

import csv
import difflib
import io
import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from .errors import InvalidInput, quoted, unknown, whole_number
from .files import FilePath, as_text, read_bytes
from .workbooks import MAX_CELLS, worksheets

MAX_TABLE_BYTES = 5_000_000
MAX_COLUMNS = 200
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50
_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,9})([.,]0{0,2})?")  # 1.000 may be a thousand
_WITH_EXPONENT = re.compile(r"[-+]?\d([.,]\d{1,9})?E\+0\d")
_END = "\ue000"  # follows a CSV file's last line; it lands inside a cell if a quote was left open
_TICKS = {"x", "1", "yes", "y", "true", "oui", "o", "vrai", "ja", "j", "wahr", *"✓✔✗✘☑☒✅*+\u00d7"}
_NO_TICKS = {"", "0", "-", "no", "n", "false", "non", "faux", "nein", "falsch", "☐", "\N{EN DASH}"}

Grid = list[list[str]]


@lru_cache(maxsize=4096)
def folded(text: str) -> str:
    """Return text as words are compared: in lower case, without accents, and with single spaces for punctuation."""
    letters = unicodedata.normalize("NFKD", text[:1000].casefold().replace("œ", "oe").replace("°", "o"))
    return " ".join(re.findall(r"[^\W_]+", "".join(letter for letter in letters if not unicodedata.combining(letter))))


def vocabulary(spellings: Mapping[str, str]) -> dict[str, str]:
    """Return our word for each spelling, from a string of them for each word. The word itself is one."""
    return {folded(text): word for word, texts in spellings.items() for text in (word, *texts.split(",")) if text}


TOTAL_WORDS = vocabulary(
    {
        "total": "totals, totaux, sum, subtotal, sous total, somme, cumul, running total, final, total general, summe, "
        "gesamt, gesamtpunkte, gesamtsumme, zwischensumme, endstand, stand, zwischenstand, insgesamt, Σ"
    }
)


class Column(NamedTuple):
    """A column's heading."""

    place: int
    label: str
    group: str  # in a header of two rows, the heading above it or the nearest to the left of that

    def __str__(self) -> str:
        letters = chr(64 + self.place // 26) * (self.place >= 26) + chr(65 + self.place % 26)
        return f"the column {quoted(self.label)}" if self.label else f"the unnamed column {letters}"


@dataclass
class TypedRow:
    """One row of a table. `cells` holds those that have been given a meaning."""

    number: int  # as the spreadsheet shows it
    raw: Sequence[str] = ()
    cells: dict[str, str] = field(default_factory=dict)

    def at(self, column: Column) -> str:
        """Return the cell in a column."""
        return self.raw[column.place] if column.place < len(self.raw) else ""

    def text(self, name: str) -> str:
        """Return a cell, or "" if the row has none of that name."""
        return self.cells.get(name, "")

    def whole(self, name: str, low: int, high: int) -> int | None:
        """Return a cell as a whole number from `low` to `high`, or None if it is empty."""
        text = self.text(name)
        if not text:
            return None
        number = as_number(text)
        return whole_number(name, text if number is None else number, low, high)

    @property
    def is_total(self) -> bool:
        """Whether the row's first word says that it holds totals."""
        return folded(next(filter(None, self.raw), "")) in TOTAL_WORDS

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the row and its player in front of any complaint."""
        try:
            yield
        except InvalidInput as error:
            player = f", player {quoted(self.text('player'))}" if self.text("player") else ""
            raise InvalidInput(f"row {self.number}{player}: {error}") from None


class Table(NamedTuple):
    """The rows under a header, without the empty ones, and remarks on what was left out."""

    header_row: int
    columns: list[Column]
    rows: list[TypedRow]
    notes: list[str]
    titles: list[str]  # the cells above the header

    def values(self, column: Column) -> list[str]:
        """Return a column's cells that are not empty, but for those in rows of totals."""
        return [row.at(column) for row in self.rows if row.at(column) and not row.is_total]

    def assign(self, columns: Mapping[str, Column]) -> None:
        """Give some columns' cells their names in every row."""
        for row in self.rows:
            row.cells |= {name: row.at(column) for name, column in columns.items()}

    def lack(self, missing: Sequence[str], needed: str) -> InvalidInput:
        """Return the error for a header that lacks some columns."""
        return InvalidInput(f"the header in row {self.header_row} lacks {', '.join(missing)}; {needed}")

    def pass_over(self, used: Collection[Column], absent: Mapping[str, str], counts: Callable[[str], bool]) -> None:
        """Note each other column that holds anything, and refuse one that may bear on the score.

        It may if its heading is nearly one of the `absent` columns' spellings, or if `counts` says so of a cell.
        """
        for column in (column for column in self.columns if column not in used and self.values(column)):
            if near := difflib.get_close_matches(folded(column.label), absent, n=1, cutoff=0.8):
                raise InvalidInput(f"row {self.header_row}: {unknown('column', folded(column.label), near)}")
            for row in (row for row in self.rows if not row.is_total and counts(row.at(column))):
                raise InvalidInput(
                    f"row {row.number}: {column} holds {quoted(row.at(column))}, which may bear on the score: "
                    "give the column one of our names, or move those words to one"
                )
            self.notes.append(f"{column} was passed over")


def as_number(text: str) -> int | None:
    """Parse a whole number as a spreadsheet may have written it, or return None."""
    plain = text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-").lstrip("'")
    if _WITH_EXPONENT.fullmatch(plain):
        plain = str(float(plain.replace(",", ".")))
    found = _WHOLE_NUMBER.fullmatch(re.sub(r"(?<=[-+]) | (?=\d{3}\b)", "", plain))
    return int(found[1]) if found else None


def as_tick(text: str) -> bool | None:
    """Tell whether a cell is ticked, or return None if it holds something else."""
    mark = text.casefold().removesuffix("\ufe0f")
    return True if mark in _TICKS else False if mark in _NO_TICKS else None


def read_table(path: FilePath, is_heading: Callable[[str], bool], needed: str) -> Table:
    """Find the header among a file's first rows, and return the table under it.

    The header is the row with the most cells that `is_heading` knows, under whichever separator or in whichever
    worksheet. `needed` says what it should have, in case there is none.
    """
    content, notes = read_bytes(path, MAX_TABLE_BYTES), []
    if content.startswith(b"PK\3\4"):
        try:
            sheets = {name: list(map(_cleaned, rows)) for name, rows in worksheets(content, MAX_TABLE_BYTES).items()}
        except InvalidInput as error:
            raise InvalidInput(f"cannot use {os.fspath(path)}: {error}") from None
        chosen = max(sheets, key=lambda name: _header_in(sheets[name], is_heading)[0], default="")
        notes = [
            f"the worksheet {quoted(name)} was passed over" for name, rows in sheets.items() if rows and name != chosen
        ]
        grid, delimiter = sheets.get(chosen, []), None
    else:
        text = as_text(content, path)
        starts = {mark: list(map(_cleaned, islice(_split(text, mark), _MOST_TITLE_ROWS + 2))) for mark in _DELIMITERS}
        delimiter = max(starts, key=lambda mark: _header_in(starts[mark], is_heading)[0])
        grid = _csv_rows(text, delimiter)
    known, at = _header_in(grid, is_heading)
    if not known:
        raise InvalidInput(f"there is no header; {needed}")
    at, columns = _columns(grid, at, is_heading)
    headers = [[folded(cell) for cell in cells if cell] for cells in grid[max(at - 1, 0) : at + 1]]
    rows = []
    for number, cells in enumerate(grid[at + 1 :], at + 2):
        if delimiter and any(cells[len(columns) :]):
            raise InvalidInput(
                f"row {number} has more cells than the header; put quotes around any {delimiter!r} in a cell"
            )
        if any(cells) and not _repeats(cells, headers, is_heading):
            rows.append(TypedRow(number, cells))
    if not rows:
        raise InvalidInput(f"there are no rows under the header in row {at + 1}")
    return Table(at + 1, columns, rows, notes, [cell for cells in grid[:at] for cell in cells if cell])


def _cleaned(cells: Sequence[str]) -> list[str]:
    """Also takes off the apostrophe that keeps a spreadsheet from reading a name as a formula."""
    plain = (" ".join(cell.replace("\ufeff", "").replace("\u200b", "").split()) for cell in cells[: MAX_COLUMNS + 1])
    return [re.sub(r"^'(?=[=+@-])", "", cell) if cell else "" for cell in plain]


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InvalidInput(
            f"the file can't be read as CSV, perhaps for a quote that is never closed: {error}"
        ) from None


def _csv_rows(text: str, delimiter: str) -> Grid:
    """Split a file, and refuse a stray quote that has swallowed the rows after it."""
    if text.count(delimiter) + text.count("\n") + text.count("\r") > MAX_CELLS:
        raise InvalidInput(f"the file has more than the limit of {MAX_CELLS:,} cells")
    rows = list(_split(f"{text}\n{_END}", delimiter))
    seen = {(place, cell.strip()) for cells in rows for place, cell in enumerate(cells) if cell.strip()}
    for number, cells in enumerate(rows, 1):
        for cell in (cell for cell in cells if "\n" in cell or "\r" in cell):
            later = [line for line in cell.removesuffix(_END).splitlines()[1:] if line.strip(delimiter + " ")]
            like_rows = (
                sum((at, x.strip()) in seen for at, x in enumerate(line.split(delimiter))) > 1 for line in later
            )
            if later and (cell.endswith(_END) or any(like_rows)):
                raise InvalidInput(
                    f"row {number}: a quote opens before {quoted(cell.splitlines()[0])} and is not closed"
                )
    return [_cleaned([cell.removesuffix(_END) for cell in cells]) for cells in rows]


def _header_in(grid: Grid, is_heading: Callable[[str], bool]) -> tuple[int, int]:
    """Return the most headings that one of the first rows has, and the first row that has them."""
    counts = [sum(map(is_heading, cells)) for cells in grid[: _MOST_TITLE_ROWS + 1]] or [0]
    return max(counts), counts.index(max(counts))


def _columns(grid: Grid, at: int, is_heading: Callable[[str], bool]) -> tuple[int, list[Column]]:
    """Return the header's last row and its columns. A header may take two rows, with groups above their parts."""
    below = [cell for cells in grid[at + 1 : at + 2] for cell in cells if cell]
    at += len(below) > 1 and all(map(is_heading, below))
    above = grid[at - 1] if at and sum(map(bool, grid[at - 1])) > 1 else []
    width = max(len(above), len(grid[at]))
    if any(any(cells[MAX_COLUMNS:]) for cells in grid):
        raise InvalidInput(f"the table has more than the limit of {MAX_COLUMNS} columns")
    columns, group = [], ""
    for index, (own, upper) in enumerate(
        zip(*([*cells, *[""] * width][:width] for cells in (grid[at], above)), strict=True)
    ):
        group = upper or group
        columns.append(Column(index, own or upper, group if own else ""))
    return at, columns


def _repeats(cells: Sequence[str], headers: Sequence[Sequence[str]], is_heading: Callable[[str], bool]) -> bool:
    """Tell whether a row is a part of the header again, as at the top of a second page."""
    words = [folded(cell) for cell in cells if cell]
    return words in headers or (
        len(words) > 2 and set(words) <= set(headers[-1]) and all(map(is_heading, filter(None, cells)))
    )
