"""What the library that reads a workbook's values does not tell: error cells, hidden rows, and how far a sheet reaches.

An error that passed for an empty cell would be an order with no load or no window.
"""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import unescape
from pathlib import PurePosixPath
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

from wellworn.errors import InputError
from wellworn.formats.spreadsheet.cells import MAX_COLUMNS

Position = tuple[int, int]
"""A cell's row and column, from 0."""

_XLSX_ROW = re.compile(rb"""<(?:\w+:)?row\s(?=[^<>]*\bhidden=["'][1t])[^<>]*\br=["'](\d{1,9})""")
_XLSX_CELL = re.compile(
    rb"""<(?:\w+:)?c\s(?=[^<>]*\br=["']([A-Z]{1,7})(\d{1,9}))([^<>]*+)(?<!/)>
    \s*+(<(?:\w+:)?f\b[^<>]*+(?:(?<=/)>|>[^<>]*+</[^<>]*+>))?
    \s*+(?:<(?:\w+:)?v\b[^<>]*+>([^<>]*+))?""",
    re.X,
)
_NO_RESULT = "#formula with no saved result"
_MOST_REPEATS = 100_000


@dataclass
class Markings:
    """Of one sheet. `lowest` and `rightmost` are filled cells."""

    filled: int = 0
    lowest: Position = (0, 0)
    rightmost: Position = (0, 0)
    errors: dict[Position, str] = field(default_factory=dict)
    merged: dict[Position, int] = field(default_factory=dict)
    """The last row of each merged cell."""
    hidden_rows: set[int] = field(default_factory=set)
    """By their numbers, from 1."""
    lacks_merged: bool = True
    """The library finds the merged cells of all but an .ods sheet."""

    def fill(self, row: int, column: int) -> None:
        self.filled += 1
        if row > self.lowest[0]:
            self.lowest = row, column
        if column > self.rightmost[1]:
            self.rightmost = row, column

    @property
    def area(self) -> int:
        return (self.lowest[0] + 1) * (self.rightmost[1] + 1)


def of_package(package: ZipFile) -> dict[str, Markings]:
    """By the sheet's name, for an .xlsx or .ods file."""
    if "xl/workbook.bin" in package.namelist():
        raise InputError("an .xlsb workbook cannot be read: save it as .xlsx")
    return dict(_of_xlsx(package) if "xl/workbook.xml" in package.namelist() else _of_ods(package))


def of_xls(data: bytes) -> dict[str, Markings]:
    import xlrd

    try:
        book = xlrd.open_workbook(file_contents=data, formatting_info=True, ragged_rows=True, logfile=io.StringIO())
    except Exception as error:  # The library has no one error for a damaged file.
        raise ValueError(str(error)) from error
    sheets = {}
    for sheet in book.sheets():
        markings = sheets[sheet.name] = Markings()
        markings.hidden_rows = {row + 1 for row, about in sheet.rowinfo_map.items() if about.hidden}
        for row in range(sheet.nrows):
            for column, kind in enumerate(sheet.row_types(row)):
                if kind not in (xlrd.XL_CELL_EMPTY, xlrd.XL_CELL_BLANK):
                    markings.fill(row, column)
                if kind == xlrd.XL_CELL_ERROR:
                    markings.errors[row, column] = xlrd.error_text_from_code.get(sheet.cell_value(row, column), "#N/A")
    return sheets


def _of_xlsx(package: ZipFile) -> Iterator[tuple[str, Markings]]:
    parts = {name.lower(): name for name in package.namelist()}
    targets = {
        link.get("Id"): link.get("Target", "") for link in fromstring(package.read("xl/_rels/workbook.xml.rels"))
    }
    for sheet in fromstring(package.read("xl/workbook.xml")).iterfind("{*}sheets/{*}sheet"):
        target = next((targets[link] for name, link in sheet.items() if name.endswith("}id")), "")
        path = str(PurePosixPath("/xl", target.removeprefix("xl/"))).lower().removeprefix("/")
        yield sheet.get("name", ""), _of_xlsx_sheet(package.read(parts[path]))


def _of_xlsx_sheet(content: bytes) -> Markings:
    markings = Markings(hidden_rows=set(map(int, _XLSX_ROW.findall(content))))
    for cell in _XLSX_CELL.finditer(content):
        letters, number, attributes, formula, value = cell.groups()
        column = 0
        for letter in letters:  # A is 1, Z is 26, and AA is 27.
            column = 26 * column + letter - ord("A") + 1
        position = int(number) - 1, column - 1
        markings.fill(*position)
        if b't="e"' in attributes:
            markings.errors[position] = unescape((value or b"#N/A").decode())
        elif formula and not value and b'tr"' not in attributes:  # The types `str` and `inlineStr` may be empty.
            markings.errors[position] = _NO_RESULT
    return markings


def _of_ods(package: ZipFile) -> Iterator[tuple[str, Markings]]:
    markings = Markings(lacks_merged=False)
    row = 0
    for _, element in iterparse(package.open("content.xml")):
        if element.tag.endswith("}table-row"):
            rows = range(row, row + int(_attributes(element).get("number-rows-repeated", 1)))
            _mark_ods_rows(markings, element, rows)
            row = rows.stop
            element.clear()
        elif element.tag.endswith("}table"):
            yield _attributes(element).get("name", ""), markings
            markings = Markings(lacks_merged=False)
            row = 0


def _mark_ods_rows(markings: Markings, cells: Element, rows: range) -> None:
    """One element stands for all equal rows that follow each other, and likewise for cells."""
    filled_before = markings.filled
    column = 0
    for cell in cells:
        about = _attributes(cell)
        repeats = int(about.get("number-columns-repeated", 1))
        has_value = "value-type" in about or len(cell) > 0
        if has_value or "formula" in about:
            markings.fill(rows[-1], column + repeats - 1)
            if not has_value or any(name.endswith("value-type") and kind == "error" for name, kind in cell.items()):
                for repeat in range(column, min(column + repeats, MAX_COLUMNS)):
                    markings.errors[rows[0], repeat] = "".join(cell.itertext()) or _NO_RESULT
        if (height := int(about.get("number-rows-spanned", 1))) > 1:
            markings.merged[rows[0], column] = rows[0] + height - 1
        column += repeats
    if markings.filled > filled_before and _attributes(cells).get("visibility") in ("filter", "collapse"):
        markings.hidden_rows.update(row + 1 for row in rows[:_MOST_REPEATS])


def _attributes(element: Element) -> dict[str, str]:
    """By their names without a namespace."""
    return {name.rpartition("}")[2]: value for name, value in element.items()}
