"""A table that a person typed: its columns and rows, and the numbers and ticks in its cells."""

import difflib
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from .errors import InvalidInput, quoted, unknown, whole_number

DASHES = ("-", "\N{EN DASH}", "\N{EM DASH}")  # written for "none"
_WHOLE_NUMBER = re.compile(r"([-+]?\d{1,9})([.,]0{0,2})?")  # 1.000 may be a thousand
_WITH_EXPONENT = re.compile(r"[-+]?\d([.,]\d{1,9})?E\+0\d")
_TICKS = {"x", "1", "yes", "y", "true", "oui", "o", "vrai", "ja", "j", "wahr", *"✓✔✗✘☑☒✅*+\u00d7"}
_NO_TICKS = {"", "0", "-", "no", "n", "false", "non", "faux", "nein", "falsch", "☐", "\N{EN DASH}"}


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
PENALTY_WORDS = vocabulary(
    {"penalty": "penalties, fine, malus, pénalité, pénalités, amende, strafe, strafen, strafpunkte"}
)
_EXTRA_POINTS = {*PENALTY_WORDS, "bonus", "bonuspunkte", "prime", "correction", "korrektur", "adjustment"}


def column_letters(place: int) -> str:
    """Return the name that a spreadsheet gives a column. The first has the place 0."""
    return (column_letters(place // 26 - 1) if place >= 26 else "") + chr(65 + place % 26)


class Column(NamedTuple):
    """A column's heading."""

    place: int
    label: str
    group: str  # for a heading that several columns have: the one above it, or the nearest to the left of that

    def __str__(self) -> str:
        return f"the column {quoted(self.label)}" if self.label else f"the unnamed column {column_letters(self.place)}"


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

        It may if its heading is nearly one of the `absent` columns' spellings, if it gives or takes points by its
        heading, or if `counts` says so of a cell.
        """
        for column in (column for column in self.columns if column not in used and self.values(column)):
            if near := difflib.get_close_matches(folded(column.label), absent, n=1, cutoff=0.8):
                raise InvalidInput(f"row {self.header_row}: {unknown('column', folded(column.label), near)}")
            bears = as_number if _EXTRA_POINTS & set(folded(column.label).split()) else counts
            for row in (row for row in self.rows if not row.is_total and bears(row.at(column))):
                raise InvalidInput(
                    f"row {row.number}: {column} holds {quoted(row.at(column))}, which may bear on the score: "
                    "give the column a heading that tricklab knows, move this to such a column, or take it out"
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
    mark = text.casefold().removesuffix("\ufe0f") if (number := as_number(text)) is None else str(number)
    return True if mark in _TICKS else False if mark in _NO_TICKS else None
