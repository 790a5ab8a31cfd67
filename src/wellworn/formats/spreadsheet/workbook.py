"""The rows of each sheet of an .xlsx, .xls or .ods workbook."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from datetime import date, datetime, time, timedelta
from functools import partial
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import quoted, tidy
from wellworn.formats.clock import HOUR, MINUTE
from wellworn.formats.spreadsheet.cells import MAX_COLUMNS, Grid, Row, Stored, column_letters
from wellworn.formats.spreadsheet.markings import Markings, of_package, of_xls

MAX_UNPACKED_BYTES = 256 * 2**20
MAX_SHEETS = 200

# The library keeps every cell up to a sheet's last filled row and column, also the empty ones.
_FREE_CELLS = 2_000_000
_CELLS_FOR_EACH_FILLED = 5

_ZIP = b"PK\x03\x04"
_XLS = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_DAMAGE = CalamineError, zipfile.BadZipFile, zlib.error, ParseError, EOFError, LookupError, OSError, RuntimeError
_DAY_ZERO = datetime(1899, 12, 31)  # A time from 24:00 on is stored as a date in January 1900.
_ESCAPED_RETURN = re.compile(r"(?:_x000D_|\r)\n?")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _XLS))


def workbook_grids(data: bytes) -> list[Grid]:
    try:
        markings = _markings(data)
        _check_size(markings)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        return [
            Grid(
                partial(_rows, _load_sheet(book, index, markings[about.name]), markings[about.name]),
                sheet=about.name,
                is_hidden=about.visible != SheetVisibleEnum.Visible,
                hidden_rows=markings[about.name].hidden_rows,
            )
            for index, about in enumerate(book.sheets_metadata)
            if about.typ == SheetTypeEnum.WorkSheet
        ]
    except (*_DAMAGE, ValueError) as error:
        if isinstance(error, PasswordError) or _ENCRYPTED in data or "encrypted" in str(error):
            raise InputError("the workbook has a password: save a copy without one") from None
        raise InputError(f"this is no workbook, or a damaged one: {quoted(str(error))}") from error


def _markings(data: bytes) -> dict[str, Markings]:
    if data.startswith(_XLS):
        return of_xls(data)
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        if sum(part.file_size for part in package.infolist()) > MAX_UNPACKED_BYTES:
            raise TooLargeError(f"unpacked, the workbook is past the limit of {MAX_UNPACKED_BYTES:,} bytes")
        manifest = "META-INF/manifest.xml"
        if manifest in package.namelist() and b"encryption-data" in package.read(manifest):
            raise PasswordError
        return of_package(package)


def _check_size(sheets: dict[str, Markings]) -> None:
    if len(sheets) > MAX_SHEETS:
        raise TooLargeError(f"the workbook has more than the limit of {MAX_SHEETS} sheets")
    room = _FREE_CELLS + _CELLS_FOR_EACH_FILLED * sum(sheet.filled for sheet in sheets.values())
    for name, sheet in sorted(sheets.items(), key=lambda entry: entry[1].area):
        room -= sheet.area
        if room < 0 or sheet.rightmost[1] >= MAX_COLUMNS:
            corners = dict.fromkeys(
                f"{column_letters(column)}{row + 1}" for row, column in (sheet.rightmost, sheet.lowest)
            )
            detail = f"the sheet {quoted(name)} is nearly empty, but reaches to {' and '.join(corners)}"
            raise TooLargeError(f"{detail}: clear what has strayed there")


def _load_sheet(book: CalamineWorkbook, index: int, markings: Markings) -> CalamineSheet:
    """Completes its `markings`."""
    sheet = book.get_sheet_by_index(index, load_merged_cells=markings.lacks_merged)
    if markings.lacks_merged:
        markings.merged = {corner: bottom for corner, (bottom, _) in sheet.merged_cell_ranges}
    return sheet


def _rows(sheet: CalamineSheet, markings: Markings) -> Iterator[Row]:
    """A value that is merged over several rows stands in each of them."""
    if sheet.start is None:
        return
    margin = [""] * sheet.start[1]
    merged = markings.merged
    merged_columns = {column for _, column in merged if column <= markings.rightmost[1]}
    error_columns = {column for _, column in markings.errors}
    carried: dict[int, tuple[str, int]] = {}
    for row, values in enumerate(sheet.iter_rows()):
        cells = margin + ["" if value == "" else _text(value) for value in values]
        cells += [""] * (markings.rightmost[1] + 1 - len(cells))
        for column in error_columns:
            cells[column] = markings.errors.get((row, column), cells[column])
        is_filled = any(cells)
        carried = {column: (text, bottom) for column, (text, bottom) in carried.items() if bottom >= row}
        for column, (text, _) in carried.items():
            cells[column] = text
        carried |= {
            column: (cells[column], merged[row, column]) for column in merged_columns if (row, column) in merged
        }
        if is_filled:
            while cells and not cells[-1]:
                cells.pop()
            yield row + 1, cells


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
