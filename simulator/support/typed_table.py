"""A table that a person typed, read as a spreadsheet saved it."""

import csv
import difflib
import io
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from .errors import InvalidInput, quoted, unknown, whole_number
from .files import FilePath, read_text

MAX_TABLE_BYTES = 5_000_000
_DELIMITERS = ",;\t|"
_MOST_TITLE_ROWS = 50
_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,9})([.,]0{0,2})?")  # 1.000 may be a thousand


@dataclass(frozen=True)
class TypedRow:
    """One row of a table, with its cells by column."""

    number: int  # as the spreadsheet shows it
    cells: Mapping[str, str]

    def text(self, column: str) -> str:
        """Return a cell, or "" if the row has none in that column."""
        return self.cells.get(column, "")

    def whole(self, column: str, low: int, high: int) -> int | None:
        """Return a cell as a whole number from `low` to `high`, or None if it is empty."""
        text = self.text(column)
        if not text:
            return None
        number = as_number(text)
        return whole_number(column, text if number is None else number, low, high)

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """Put the row and its player in front of any complaint."""
        try:
            yield
        except InvalidInput as error:
            player = f", player {quoted(self.text('player'))}" if self.text("player") else ""
            raise InvalidInput(f"row {self.number}{player}: {error}") from None


def as_number(text: str) -> int | None:
    """Parse a whole number as a spreadsheet may have written it, or return None."""
    found = _WHOLE_NUMBER.fullmatch(text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-").lstrip("'"))
    return int(found[1]) if found else None


def _cleaned(cell: str) -> str:
    return " ".join(cell.replace("\ufeff", "").replace("\u200b", "").split())


def _column_name(cell: str) -> str:
    return re.sub(r"[ -]", "_", _cleaned(cell).lower())


def _split(text: str, delimiter: str) -> Iterator[list[str]]:
    try:
        yield from csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    except csv.Error as error:
        raise InvalidInput(f"the file can't be read as CSV: {error}") from None


def read_table(path: FilePath, required: Sequence[str], optional: Sequence[str] = ()) -> list[TypedRow]:
    """The rows under the header that has the required columns. Empty rows and other columns are passed over."""
    text, known = read_text(path, MAX_TABLE_BYTES), [*required, *optional]
    found, delimiter, header_row, header = -1, ",", 0, [""]
    for candidate in _DELIMITERS:
        for number, cells in zip(range(1, _MOST_TITLE_ROWS + 2), _split(text, candidate), strict=False):
            names = [_column_name(cell) for cell in cells]
            if sum(name in names for name in required) > found:
                found, delimiter, header_row, header = sum(name in names for name in required), candidate, number, names
    if missing := [name for name in required if name not in header]:
        lack = f"the header in row {header_row} lacks {', '.join(missing)}" if found > 0 else "there is no header"
        raise InvalidInput(f"{lack}; the columns must include {', '.join(required)}")
    _check_header(header, header_row, known)

    rows = []
    for number, cells in enumerate(_split(text, delimiter), 1):
        if number <= header_row:
            continue
        row = TypedRow(
            number, {name: _cleaned(cell) for name, cell in zip(header, cells, strict=False) if name in known}
        )
        if any(map(_cleaned, cells[len(header) :])):
            raise InvalidInput(
                f"row {number} has more cells than the header; put quotes around any {delimiter!r} in a cell"
            )
        if any(row.cells.values()) and any(_column_name(cell) != name for name, cell in row.cells.items()):
            rows.append(row)  # and not the header again, as at the top of a second page
    if not rows:
        raise InvalidInput(f"there are no rows under the header in row {header_row}")
    return rows


def _check_header(header: Sequence[str], number: int, known: Sequence[str]) -> None:
    absent = [name for name in known if name not in header]
    for name in header:
        if name in known and header.count(name) > 1:
            raise InvalidInput(f"the header in row {number} has the column {name} twice")
        # Passing over a misspelt column would silently drop its Kontras or bids.
        if name not in known and difflib.get_close_matches(name[:60], absent, cutoff=0.8):
            raise InvalidInput(f"row {number}: {unknown('column', name, known)}")
