"""Reads the cells of .xlsx and .ods files, once it is sure that they fit in memory."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from xml.etree import ElementTree

from .errors import InvalidInput

MAX_CELLS = 500_000  # from A1 to the last row and column that hold anything, over all sheets
_MAX_PARTS = 2000
_XML_PARTS = (".xml", ".rels", "mimetype")


def worksheets(content: bytes, max_bytes: int) -> dict[str, list[list[str]]]:
    """Return each worksheet's rows by its name. The file may unpack to `max_bytes`, not counting pictures."""
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        book = CalamineWorkbook.from_filelike(_checked_copy(content, max_bytes))
        sheets = {name: book.get_sheet_by_name(name).to_python(skip_empty_area=False) for name in book.sheet_names}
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
    return {name: [[_as_typed(cell) for cell in row] for row in rows] for name, rows in sheets.items()}


def _as_typed(cell: object) -> str:
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


def _checked_copy(content: bytes, max_bytes: int) -> io.BytesIO:
    """Return the archive's XML parts, unpacked here: a part may hold more than the archive says of it.

    The reader lays a sheet out as a full rectangle, and both formats can repeat a text or a cell in a few bytes. So
    what the cells come to is limited too.
    """
    copy, cells, longest = io.BytesIO(), 0, 1
    with zipfile.ZipFile(io.BytesIO(content)) as packed, zipfile.ZipFile(copy, "w") as unpacked:
        parts = {part.filename: part for part in packed.infolist() if part.filename.lower().endswith(_XML_PARTS)}
        if len(parts) > _MAX_PARTS or sum(part.file_size for part in parts.values()) > max_bytes:
            raise InvalidInput(f"it unpacks to more than the limit of {max_bytes:,} bytes")
        for name, part in parts.items():
            with packed.open(part) as file:
                unpacked.writestr(name, data := file.read(part.file_size))
            if name != "mimetype" and data:
                root = ElementTree.fromstring(data)
                cells += sum(map(_xlsx_cells, _named(root, "sheetData"))) + sum(map(_ods_cells, _named(root, "table")))
                longest = max([longest, *map(_length, (*_named(root, "si"), *_named(root, "table-cell")))])
    if cells > MAX_CELLS or cells * longest > 100 * max_bytes:
        raise InvalidInput(f"it spans more than the limit of {MAX_CELLS:,} cells, or they hold too much text")
    copy.seek(0)
    return copy


def _named(element: ElementTree.Element, name: str) -> Iterator[ElementTree.Element]:
    return (found for found in element.iter() if found.tag.rpartition("}")[2] == name)


def _number(element: ElementTree.Element, attribute: str) -> int:
    return max([1, *(int(value) for name, value in element.items() if name.rpartition("}")[2] == attribute)])


def _length(text: ElementTree.Element) -> int:
    return sum(map(len, text.itertext())) + sum(_number(spaces, "c") for spaces in _named(text, "s"))


def _xlsx_cells(sheet: ElementTree.Element) -> int:
    rows = columns = row = 0
    for element in sheet:
        row, column = int(element.get("r", row + 1)), 0
        for cell in element:
            column += 1
            if place := re.fullmatch(r"([A-Z]+)(\d+)", cell.get("r", "").upper()):
                row, column = int(place[2]), sum((ord(x) - 64) * 26**at for at, x in enumerate(place[1][:9][::-1]))
            if len(cell):  # a cell that is only formatted has no children
                rows, columns = max(rows, row), max(columns, column)
    return rows * columns


def _ods_cells(sheet: ElementTree.Element) -> int:
    rows = columns = row = 0
    for element in _named(sheet, "table-row"):
        row, column = row + _number(element, "number-rows-repeated"), 0
        for cell in element:
            column += _number(cell, "number-columns-repeated")
            if len(cell) or any(name.endswith(("value", "formula")) for name in cell.attrib):
                rows, columns = row, max(columns, column)
    return rows * columns
