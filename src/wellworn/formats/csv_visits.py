"""Writes a plan for a spreadsheet: a row for each visit, then one for each unassigned stop."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from wellworn.formats.base import Json, tidy
from wellworn.formats.clock import clock, clock_spans
from wellworn.formats.tours import coordinates, left_out, note_names, plain, tours, windows_of

_SIGN = r"[-=+@\uff0d\uff1d\uff0b\uff20]"  # What starts a formula, also in full-width forms.
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r\n]")
_BEFORE_INNER_FORMULA = re.compile(rf'(?<=[;|\t\r\n])(?=(?:"|[^\S\t\r\n])*+{_SIGN})')
_SHORT_NUMBER = re.compile(r"0|[1-9][0-9]{0,10}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?"
_LIKE_A_VALUE = re.compile(rf"true|false|#.*|(?=\D*\d)(?:[-+\d\s.,:/%()$€£]|(?<=\d)[et]|[ap]m|{_MONTH})++", re.I)


def write(request: Json, plan: Json) -> str:
    fields = _fields(request, plan)
    notes = note_names(request["stops"])
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow([*fields, *(_as_text(f"note: {name}" if name in fields else name) for name in notes)])
    for row in _rows(request, plan):
        texts = row.get("notes") or {}
        writer.writerow([*(_cell(field, row.get(field)) for field in fields), *(_note(texts, name) for name in notes)])
    # Excel takes a file for UTF-8 only if it starts with the mark, which other programs may trip over.
    return out.getvalue() if out.getvalue().isascii() else "\N{BYTE ORDER MARK}" + out.getvalue()


def _fields(request: Json, plan: Json) -> list[str]:
    """A new column goes at the end, so that programs find the others where they were."""
    timed = any(route.get("service_starts") for route in plan["routes"])
    axes = coordinates(request)
    return [
        "route",
        *(["vehicle", "unit"] if request.get("vehicles") else []),
        "sequence",
        "id",
        *(reversed(axes) if "lat" in axes else axes),
        "demand",
        *(["service_start", "wait"] if timed else []),
        "unassigned",
        *(["time"] if timed else []),
        *(["window"] if any(map(windows_of, request["stops"])) else []),
        *(["late"] if any(route.get("late") for route in plan["routes"]) else []),
        *(["trip"] if any(route.get("reloads") for route in plan["routes"]) else []),
        *(field for field in ("collect", "pickup_at") if any(s.get(field) is not None for s in request["stops"])),
    ]


def _rows(request: Json, plan: Json) -> Iterator[Json]:
    for tour in tours(request, plan):
        for position, stop in enumerate(tour.stops):
            yield stop | _visit(tour.route, position) | {"route": tour.number, "window": clock_spans(windows_of(stop))}
    for stop in left_out(request, plan):
        yield stop | {"unassigned": stop["reason"], "window": clock_spans(windows_of(stop))}


def _visit(route: Json, position: int) -> Json:
    earlier_trips = sum(reload["after"] <= position for reload in route.get("reloads") or ())
    visit = {"vehicle": route["vehicle"], "unit": route.get("unit"), "sequence": position + 1}
    visit["trip"] = earlier_trips + 1
    if route.get("service_starts"):
        start = route["service_starts"][position]
        visit |= {"service_start": round(start, 3), "wait": round(route["waits"][position], 3), "time": clock(start)}
        visit["late"] = round(route["late"][position], 3) if route.get("late") else 0
    return visit


def _cell(field: str, value: Any) -> Any:
    if field in ("id", "vehicle", "pickup_at") and value is not None:
        return _as_text(str(value))
    if isinstance(value, list):
        return " ".join(map(plain, value))
    return tidy(value) if isinstance(value, float) else value


def _note(notes: Json, name: str) -> str:
    return _as_text(notes.get(name, ""))


def _as_text(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run (`=1+1`) or change (`007`, `3-4`, `1E5`, `MAR1`).

    A spreadsheet that expects another separator ignores the quotes around a cell, and starts a new one within it.
    So a formula after any separator gets an apostrophe too.
    """
    at_risk = _FORMULA.match(text) or (_LIKE_A_VALUE.fullmatch(text) and not _SHORT_NUMBER.fullmatch(text))
    text = _BEFORE_INNER_FORMULA.sub("'", text)
    return f"'{text}" if at_risk else text
