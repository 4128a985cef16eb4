"""Reads the cells of .xlsx and .ods files, once it is sure that they fit in memory."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from .errors import InvalidInput

MAX_CELLS = 500_000  # from A1 to the last row and column that hold anything, over all sheets
_MAX_PARTS = 2000
_XML_PARTS = (".xml", ".rels", "mimetype")
_NO_VALUE = "a formula with no stored value"


class Fault(NamedTuple):
    """A cell that has no value, and that the library would read as empty or as 0."""

    row: int  # from 1
    column: int  # likewise
    what: str


class Worksheet(NamedTuple):
    """One sheet of a workbook."""

    rows: list[list[str]]
    is_hidden: bool
    faults: list[Fault]


class _Survey(NamedTuple):
    """What a sheet's XML tells before it is read."""

    cells: int
    faults: list[Fault]


def worksheets(content: bytes, max_bytes: int) -> dict[str, Worksheet]:
    """Return each worksheet by its name. The file may unpack to `max_bytes`, not counting pictures."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        copy, faults = _checked_copy(content, max_bytes)
        book = CalamineWorkbook.from_filelike(copy)
        return {
            sheet.name: Worksheet(
                [list(map(_as_typed, x)) for x in book.get_sheet_by_name(sheet.name).to_python(skip_empty_area=False)],
                sheet.visible != SheetVisibleEnum.Visible,
                faults.get(sheet.name, []),
            )
            for sheet in book.sheets_metadata
        }
    except InvalidInput:
        raise
    except (
        CalamineError,
        zipfile.BadZipFile,
        zlib.error,
        ElementTree.ParseError,
        EOFError,
        ValueError,
        RuntimeError,
    ) as error:
        raise InvalidInput(f"it is damaged, or no .xlsx or .ods file ({error}); open it, and save it as CSV") from None


def _as_typed(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _checked_copy(content: bytes, max_bytes: int) -> tuple[io.BytesIO, dict[str, list[Fault]]]:
    """Return the archive's XML parts, and each sheet's faults. A part may hold more than the archive says of it.

    The reader lays a sheet out as a full rectangle, and both formats can repeat a text or a cell in a few bytes. So
    what the cells come to is limited too.
    """
    copy, roots = io.BytesIO(), {}
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        parts = {part.filename: part for part in packed.infolist() if part.filename.lower().endswith(_XML_PARTS)}
        if len(parts) > _MAX_PARTS or sum(part.file_size for part in parts.values()) > max_bytes:
            raise InvalidInput(f"it unpacks to more than the limit of {max_bytes:,} bytes")
        for name, part in parts.items():
            with packed.open(part) as file:
                unpacked.writestr(name, data := file.read(part.file_size))
            if name != "mimetype" and data:
                roots[name] = ElementTree.fromstring(data)
    titles, surveys, longest = _xlsx_titles(roots), [], 1
    for name, root in roots.items():
        surveys += [(titles.get(posixpath.basename(name), ""), _survey_xlsx(x)) for x in _named(root, "sheetData")]
        surveys += [(_attribute(table, "name"), _survey_ods(table)) for table in _named(root, "table")]
        longest = max([longest, *map(_length, (*_named(root, "si"), *_named(root, "table-cell")))])
    cells = sum(survey.cells for _, survey in surveys)
    if cells > MAX_CELLS or cells * longest > 100 * max_bytes:
        raise InvalidInput(f"it spans more than the limit of {MAX_CELLS:,} cells, or they hold too much text")
    copy.seek(0)
    return copy, {title: survey.faults for title, survey in surveys if survey.faults}


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _named(element: Element, name: str) -> Iterator[Element]:
    return (found for found in element.iter() if _local(found.tag) == name)


def _attribute(element: Element, attribute: str) -> str:
    return next((value for name, value in element.items() if _local(name) == attribute), "")


def _number(element: Element, attribute: str) -> int:
    return max([1, *(int(value) for name, value in element.items() if _local(name) == attribute)])


def _length(text: Element) -> int:
    return sum(map(len, text.itertext())) + sum(_number(spaces, "c") for spaces in _named(text, "s"))


def _xlsx_titles(roots: Mapping[str, Element]) -> dict[str, str]:
    """Return each sheet's name by that of its part."""
    book, links = (roots.get(name, Element("")) for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))
    parts = {link.get("Id"): posixpath.basename(link.get("Target", "")) for link in links}
    return {parts.get(_attribute(sheet, "id"), ""): sheet.get("name", "") for sheet in _named(book, "sheet")}


def _survey_xlsx(sheet: Element) -> _Survey:
    rows = columns = row = 0
    faults = []
    for element in sheet:
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            column += 1
            if place := re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "").upper()):
                row, column = int(place[2]), sum((ord(x) - 64) * 26**at for at, x in enumerate(place[1][:9][::-1]))
            if parts := {_local(part.tag): part.text for part in cell}:  # a cell that is only formatted has none
                rows, columns = max(rows, row), max(columns, column)
                is_empty_text = cell.get("t") == "str" and "v" in parts
                if cell.get("t") == "e":
                    faults.append(Fault(row, column, f"the error {(parts.get('v') or '')[:20]!r}"))
                elif "f" in parts and not (parts.get("v") or "is" in parts or is_empty_text):
                    faults.append(Fault(row, column, _NO_VALUE))
    return _Survey(rows * columns, faults)


def _survey_ods(sheet: Element) -> _Survey:
    rows = columns = row = 0
    faults = []
    for element in _named(sheet, "table-row"):
        first_row, row, column = row + 1, row + _number(element, "number-rows-repeated"), 0
        for cell in element:
            first_column, column = column + 1, column + _number(cell, "number-columns-repeated")
            has_value = bool(len(cell)) or any(name.endswith("value") for name in cell.attrib)
            if has_value or _attribute(cell, "formula"):
                rows, columns = row, max(columns, column)
            if any(_local(name) == "value-type" and value == "error" for name, value in cell.items()):
                faults.append(Fault(first_row, first_column, f"the error {''.join(cell.itertext()).strip()[:20]!r}"))
            elif _attribute(cell, "formula") and not has_value:
                faults.append(Fault(first_row, first_column, _NO_VALUE))
    return _Survey(rows * columns, faults)
