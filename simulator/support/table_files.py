"""Finds a typed table in a file as a spreadsheet saved it: CSV with any separator, .xlsx or .ods."""

import csv
import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from .errors import InvalidInput, quoted
from .files import FilePath, file_as_text, read_bytes
from .spreadsheet_text import unescaped
from .typed_table import Column, Table, TypedRow, as_number, column_letters, folded
from .workbooks import MAX_CELLS, Fault, Worksheet, worksheets

MAX_TABLE_BYTES = 5_000_000
MAX_COLUMNS = 200
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50
_END = "\ue000"  # follows a CSV file's last line; it lands inside a cell if a quote was left open
# What Excel and LibreOffice write for an error in English, French and German, and a formula that was saved as text.
_ERROR = re.compile(
    r"#(DIV/0|VALUE|VALEUR|WERT|REF|BEZUG|NUM|NOMBRE|ZAHL|NULL?|SPILL)!|#(NAME|NOM) ?\?|#N/A|#NV|(Err|Fehler) ?:\d{3}"
)
_FORMULA = re.compile(r"=.*([A-Z]\$?\d|\d ?[-+*/])")

Grid = list[list[str]]
IsHeading = Callable[[str], bool]


def read_table(path: FilePath, is_heading: IsHeading, needed: str) -> Table:
    """Find the header among a file's first rows, and return the table under it.

    The header is the row with the most cells that `is_heading` knows, under whichever separator or in whichever
    visible worksheet. `needed` says what it should have, in case there is none.
    """
    content, notes, delimiter = read_bytes(path, MAX_TABLE_BYTES), list[str](), None
    if content.startswith(b"PK\3\4"):
        grid, _, faults = _chosen_worksheet(content, path, is_heading, notes)
    else:
        text = file_as_text(content, path)
        starts = {mark: list(map(_cleaned, islice(_split(text, mark), _MOST_TITLE_ROWS + 2))) for mark in _DELIMITERS}
        delimiter = max(starts, key=lambda mark: _header_in(starts[mark], is_heading)[0])
        grid, faults = _csv_rows(text, delimiter), []
    known, at = _header_in(grid, is_heading)
    if not known:
        raise InvalidInput(f"there is no header; {needed}" + "".join(f"; {note}" for note in notes[:3]))
    for row, column, what in sorted(fault for fault in (*faults, *_written_faults(grid)) if fault.row > at):
        raise InvalidInput(
            f"row {row}: cell {column_letters(column - 1)}{row} holds {what}; "
            "type its value, or let a spreadsheet work it out and save the file again"
        )
    grid = [list(map(unescaped, cells)) for cells in grid]
    at, columns = _columns(grid, at, is_heading)
    for number, cells in enumerate(grid[at + 1 :], at + 2):
        if delimiter and any(cells[len(columns) :]):
            raise InvalidInput(
                f"row {number} has more cells than the header; put quotes around any {delimiter!r} in a cell"
            )
    if not (rows := _body(grid, at, is_heading, notes)):
        raise InvalidInput(f"there are no rows under the header in row {at + 1}")
    return Table(at + 1, columns, rows, notes, [cell for cells in grid[:at] for cell in cells if cell])


def _chosen_worksheet(content: bytes, path: FilePath, is_heading: IsHeading, notes: list[str]) -> Worksheet:
    """Return the visible worksheet with the fullest header, and add the others to the notes."""
    try:
        sheets = worksheets(content, MAX_TABLE_BYTES)
    except InvalidInput as error:
        raise InvalidInput(f"cannot use {os.fspath(path)}: {error}") from None
    visible = {name: x._replace(rows=list(map(_cleaned, x.rows))) for name, x in sheets.items() if not x.is_hidden}
    chosen = max(visible, key=lambda name: _header_in(visible[name].rows, is_heading)[0], default="")
    for name in (name for name, sheet in sheets.items() if sheet.rows and name != chosen):
        notes.append(f"the {'hidden ' * (name not in visible)}worksheet {quoted(name)} was passed over")
    return visible.get(chosen, Worksheet([], False, []))


def _written_faults(grid: Grid) -> Iterator[Fault]:
    for row, cells in enumerate(grid, 1):
        for column, cell in enumerate(cells, 1):
            if _ERROR.fullmatch(cell):
                yield Fault(row, column, f"the error {quoted(cell)}")
            elif _FORMULA.match(cell[:200]):
                yield Fault(row, column, f"the formula {quoted(cell)}, and no value")


def _cleaned(cells: Sequence[str]) -> list[str]:
    return [" ".join(cell.replace("\ufeff", "").replace("\u200b", "").split()) for cell in cells[: MAX_COLUMNS + 1]]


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


def _header_in(grid: Grid, is_heading: IsHeading) -> tuple[int, int]:
    """Return the most headings that one of the first rows has, and the first row that has them."""
    counts = [sum(map(is_heading, cells)) for cells in grid[: _MOST_TITLE_ROWS + 1]] or [0]
    return max(counts), counts.index(max(counts))


def _columns(grid: Grid, at: int, is_heading: IsHeading) -> tuple[int, list[Column]]:
    """Return the header's last row and its columns. A header may take two rows, with groups above their parts.

    Only a heading that several columns have needs a group. So a title with a date beside it is never taken for one.
    """
    below = [cell for cells in grid[at + 1 : at + 2] for cell in cells if cell]
    at += len(below) > 1 and all(map(is_heading, below))
    above = grid[at - 1] if at and sum(map(bool, grid[at - 1])) > 1 else []
    width = max(len(above), len(grid[at]))
    if any(any(cells[MAX_COLUMNS:]) for cells in grid):
        raise InvalidInput(f"the table has more than the limit of {MAX_COLUMNS} columns")
    columns, group, uses = [], "", Counter(map(folded, grid[at]))
    for index, (own, upper) in enumerate(
        zip(*([*cells, *[""] * width][:width] for cells in (grid[at], above)), strict=True)
    ):
        group = upper or group
        columns.append(Column(index, own or upper, group if own and uses[folded(own)] > 1 else ""))
    return at, columns


def _body(grid: Grid, at: int, is_heading: IsHeading, notes: list[str]) -> list[TypedRow]:
    """Return the rows under the header, but for empty ones, the header again, and a title right above that."""
    headers = [[folded(cell) for cell in cells if cell] for cells in grid[max(at - 1, 0) : at + 1]]
    filled = [TypedRow(number, cells) for number, cells in enumerate(grid[at + 1 :], at + 2) if any(cells)]
    # A title is words that stand nowhere else. A lone dealer's name or round's number is a row.
    in_full_rows = {folded(cell) for row in filled if sum(map(bool, row.raw)) > 2 for cell in row.raw}
    rows: list[TypedRow] = []
    for row in filled:
        if not _repeats(row.raw, headers, is_heading):
            rows.append(row)
            continue
        while rows and len(words := list(filter(None, rows[-1].raw))) <= 2:
            if any(is_heading(x) or as_number(x) is not None or folded(x) in in_full_rows for x in words):
                break
            notes.append(f"row {rows.pop().number}, {quoted(words[0])}, is taken as a title")
    return rows


def _repeats(cells: Sequence[str], headers: Sequence[Sequence[str]], is_heading: IsHeading) -> bool:
    """Tell whether a row is a part of the header again, as at the top of a second page."""
    words = [folded(cell) for cell in cells if cell]
    return words in headers or (
        len(words) > 2 and set(words) <= set(headers[-1]) and all(map(is_heading, filter(None, cells)))
    )
