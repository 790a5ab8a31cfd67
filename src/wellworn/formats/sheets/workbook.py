"""Writes the drivers' sheets as an Excel workbook: a worksheet for each route, set up for printing."""

import io
import re
from typing import Any

from wellworn.formats.base import Json
from wellworn.formats.clock import DAY, MINUTE, clock
from wellworn.formats.sheets.itinerary import DriverSheet, Printing, Step, amounts, driver_sheets

_HEADINGS = {
    "number": "#",
    "time": "Time",
    "name": "Stop",
    "window": "Window",
    "stay": "Stay",
    "unload": "Unload",
    "load": "Load",
    "on_board": "On board",
    "remarks": "Remarks",
    "place": "Place",
}
_HEADER_ROW = 3
_MAX_WIDTH = 40  # Of a column, in characters.
_MAX_TAB_NAME = 31  # Excel's limit.
_MAX_NOTE_COLUMNS = 16_000  # Excel has 16,384 columns.
_NOT_IN_TAB_NAMES = re.compile(r"[\[\]:*?/\\'\x00-\x1f\ufffe\uffff]")


def write(request: Json, plan: Json, printing: Printing | None = None) -> bytes:
    from xlsxwriter import Workbook  # Only now, so that a command that writes another format starts sooner.

    out = io.BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        taken = {"history"}  # Excel keeps this name for itself.
        for sheet in driver_sheets(request, plan, printing):
            _fill(book, book.add_worksheet(_tab_name(sheet.name, taken)), sheet)
    return out.getvalue()


def _tab_name(name: str, taken: set[str]) -> str:
    """A name that Excel allows, and that is not yet `taken`."""
    allowed = _NOT_IN_TAB_NAMES.sub(" ", name).strip() or "Route"
    unique = allowed[:_MAX_TAB_NAME]
    copies = 1
    while unique.lower() in taken:
        copies += 1
        ending = f" ({copies})"
        unique = allowed[: _MAX_TAB_NAME - len(ending)] + ending
    taken.add(unique.lower())
    return unique


def _fill(book: Any, tab: Any, sheet: DriverSheet) -> None:
    _write_text(tab, 0, 0, sheet.name, book.add_format({"bold": True, "font_size": 16}))
    _write_text(tab, 1, 0, " · ".join(filter(None, (sheet.summary, sheet.origin))), None)
    _write_text(tab, 2, 0, sheet.caution, book.add_format({"bold": True}))
    ruled = {"valign": "top", "bottom": 1, "bottom_color": "#BBBBBB", "align": "left"}
    styles = {
        (is_stop, number_format): book.add_format(
            ruled | {"num_format": number_format, "text_wrap": True} | ({} if is_stop else {"bg_color": "#EEEEEE"})
        )
        for is_stop in (True, False)
        for number_format in ("@", "hh:mm", "General")
    }
    header_style = book.add_format({"bold": True, "bottom": 2})

    for column, (heading, values) in enumerate(_columns(sheet)):
        _write_text(tab, _HEADER_ROW, column, heading, header_style)
        for row, (step, value) in enumerate(zip(sheet.steps, values, strict=True), _HEADER_ROW + 1):
            is_stop = step.kind == "stop"
            if isinstance(value, str):
                _write_text(tab, row, column, value, styles[is_stop, "@"])
            else:
                tab.write_number(row, column, value, styles[is_stop, "hh:mm" if heading == "Time" else "General"])
        longest = max(len(value) if isinstance(value, str) else 6 for value in (heading, *values))
        tab.set_column(column, column, min(longest, _MAX_WIDTH) + 2)

    tab.freeze_panes(_HEADER_ROW + 1, 0)
    tab.repeat_rows(0, _HEADER_ROW)
    tab.set_landscape()
    tab.fit_to_pages(1, 0)


def _columns(sheet: DriverSheet) -> list[tuple[str, list[str | float]]]:
    """The heading and the values of each column that is not empty."""
    own = [(heading, [_value(step, name) for step in sheet.steps]) for name, heading in _HEADINGS.items()]
    note_names = list(dict.fromkeys(name for step in sheet.steps for name in step.notes))[:_MAX_NOTE_COLUMNS]
    notes: list[tuple[str, list[str | float]]] = [
        (name, [step.notes.get(name, "") for step in sheet.steps]) for name in note_names
    ]
    return [(heading, values) for heading, values in own + notes if any(value != "" for value in values)]


def _value(step: Step, name: str) -> str | float:
    """A time of the first day is a real time cell, and a load of one dimension a real number."""
    value = getattr(step, name)
    if value is None:
        return ""
    if name == "time":
        seconds: int = round(value / MINUTE) * MINUTE
        return seconds / DAY if seconds < DAY else clock(seconds)
    if name == "remarks":
        return "; ".join(value)
    if isinstance(value, tuple):
        return float(value[0]) if len(value) == 1 else amounts(value)
    return value if isinstance(value, str) else float(value)


def _write_text(tab: Any, row: int, column: int, text: str, style: Any) -> None:
    """Never as a formula, a number or a link. XlsxWriter takes `<r>...</r>` for markup, unless a space follows."""
    if text:
        tab.write_string(row, column, f"{text} " if text.endswith("</r>") else text, style)
    else:
        tab.write_blank(row, column, None, style)
