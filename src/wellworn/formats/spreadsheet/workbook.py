"""The rows of each sheet of an .xlsx, .xlsb, .xls or .ods workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, PasswordError, SheetVisibleEnum

from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import quoted, tidy
from wellworn.formats.clock import HOUR, MINUTE
from wellworn.formats.spreadsheet.cells import Grid, Row, Stored

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_SHEETS = 200
MAX_CELLS = 50_000_000
"""From a sheet's first cell to its last filled row and column. The library keeps them all, also the empty ones."""

_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_DAY_ZERO = datetime(1899, 12, 31)  # A time from 24:00 on is stored as a date in January 1900.
_ERROR_CELL = re.compile(rb'(<(?:\w+:)?c\s[^<>]*?\bt=)"e"')
_NO_RESULT = re.compile(
    rb"(<c\b[^<>]*?\br=\"\w+\")(?![^<>]*\bt=\"str\")[^<>]*><f\b[^<>]*(?:/>|>[^<>]*</f>)(?:<v ?/>|<v></v>)?</c>"
)
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>')
_ESCAPED_RETURN = re.compile(r"(?:_x000D_|\r)\n?")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def workbook_grids(data: bytes) -> list[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(_repacked(data) if data.startswith(_ZIP) else data))
        if len(book.sheet_names) > MAX_SHEETS:
            raise TooLargeError(f"the workbook has more than the limit of {MAX_SHEETS} sheets")
        return [
            Grid(
                partial(_rows, book.get_sheet_by_index(index)),
                sheet=about.name,
                is_hidden=about.visible != SheetVisibleEnum.Visible,
            )
            for index, about in enumerate(book.sheets_metadata)
        ]
    except PasswordError:
        raise InputError("the workbook has a password: save a copy without one") from None
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError(f"this is no workbook, or a damaged one: {quoted(str(error))}") from error


def _repacked(data: bytes) -> bytes:
    """The same workbook, held to the limits, and with text in the cells that the library would give as empty.

    Those are errors such as #N/A, and formulas whose result was never saved. As empty cells, they would pass for an
    order with no load or no window.
    """
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as packed, zipfile.ZipFile(out, "w") as repacked:
        if sum(part.file_size for part in packed.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"unpacked, the workbook is past the limit of {MAX_UNPACKED_BYTES:,} bytes")
        for name in set(packed.namelist()):
            content = packed.read(name)
            if "worksheets/" in name and name.endswith(".xml"):
                _check_extent(content)
                content = _ERROR_CELL.sub(rb'\1"str"', content)
                content = _NO_RESULT.sub(rb'\1 t="str"><v>#formula with no saved result</v></c>', content)
            repacked.writestr(name, content)
    return out.getvalue()


def _check_extent(sheet: bytes) -> None:
    last_letters = b"A"
    last_row = 0
    for cell in _FILLED_CELL.finditer(sheet):
        if (len(cell[1]), cell[1]) > (len(last_letters), last_letters):
            last_letters = cell[1]
        last_row = max(last_row, int(cell[2]))
    columns = 0
    for letter in last_letters:  # A is 1, Z is 26, and AA is 27.
        columns = 26 * columns + letter - ord("A") + 1
    if columns * last_row > MAX_CELLS:
        corner = f"column {last_letters.decode()} and row {last_row}"
        raise TooLargeError(f"a sheet reaches to {corner}, past the limit of {MAX_CELLS:,} cells: clear stray cells")


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    """A value that is merged over several rows stands in each of them."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merged: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        merged.setdefault(top, []).append((left, bottom))
    carried: dict[int, tuple[str, int]] = {}
    for index, values in enumerate(sheet.iter_rows()):
        cells = margin + ["" if value == "" else _text(value) for value in values]
        is_filled = any(cells)
        carried = {column: (text, bottom) for column, (text, bottom) in carried.items() if bottom >= index}
        for column, (text, _) in carried.items():
            cells[column] = text
        carried |= {left: (cells[left], bottom) for left, bottom in merged.get(index, ()) if left < len(cells)}
        if is_filled:
            while cells and not cells[-1]:
                cells.pop()
            yield index + 1, cells


def _text(value: Any) -> str:
    if isinstance(value, str):
        return _ESCAPED_RETURN.sub("\n", value).strip()
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return Stored(tidy(value) if abs(value) < 2**53 and value == int(value) else f"{value:.15g}")
    if isinstance(value, time):
        return _clock(datetime.combine(_DAY_ZERO, value) - _DAY_ZERO)
    if isinstance(value, timedelta):
        return _clock(value)
    return _dated(value)


def _dated(value: date) -> str:
    moment = value if isinstance(value, datetime) else datetime.combine(value, time())
    if moment.year <= 1900:
        return _clock(moment - _DAY_ZERO)
    since_midnight = moment - datetime.combine(moment, time())
    return Stored(f"{moment.date()} {_clock(since_midnight)}" if since_midnight else moment.date())


def _clock(length: timedelta) -> str:
    hours, rest = divmod(round(length.total_seconds()), HOUR)
    minutes, seconds = divmod(rest, MINUTE)
    return Stored(f"{hours:02}:{minutes:02}" + (f":{seconds:02}" if seconds else ""))
