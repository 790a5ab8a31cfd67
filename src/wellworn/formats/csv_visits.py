"""Writes a plan for a spreadsheet: a row for each visit, then one for each unassigned stop."""

import csv
import io
import re
from collections.abc import Iterator
from typing import Any

from wellworn.formats.base import Json, tidy
from wellworn.formats.clock import clock, clock_spans
from wellworn.formats.plan_table import COLUMNS
from wellworn.formats.tours import Tour, arrival_range, coordinates, left_out, note_names, plain, tours, windows_of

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
    note_headings = [f"note: {name}" if name in fields or name.casefold() in COLUMNS else name for name in notes]
    writer.writerow([*fields, *map(_as_text, note_headings)])
    for row in _rows(request, plan):
        texts = row.get("notes") or {}
        row["date"] = request.get("date")
        cells = [_cell(field, row.get(field)) for field in fields]
        note_cells = [_as_text(texts.get(name, "")) for name in notes]
        writer.writerow(cells + note_cells)
    text = out.getvalue()
    # Excel takes a file for UTF-8 only if it starts with the mark, which other programs may trip over.
    return text if text.isascii() else "\N{BYTE ORDER MARK}" + text


def _fields(request: Json, plan: Json) -> list[str]:
    """A new column goes at the end, so that programs find the others where they were."""
    routes = plan["routes"]
    stops = request["stops"]
    is_timed = any(route.get("start") is not None for route in routes)
    axes = coordinates(request)
    fields = ["route"]
    if request.get("vehicles"):
        fields += ["vehicle", "unit"]
    fields += ["sequence", "id"]
    fields += ["lat", "lon"] if "lat" in axes else axes
    fields.append("demand")
    if is_timed:
        fields += ["service_start", "wait"]
    fields.append("unassigned")
    is_used = {
        "time": is_timed,
        "window": any(windows_of(stop) for stop in stops),
        "late": any(route.get("late") for route in routes),
        "trip": any(route.get("reloads") or route.get("done_reloads") for route in routes),
        "collect": any(stop.get("collect") is not None for stop in stops),
        "pickup_at": any(stop.get("pickup_at") is not None for stop in stops),
        "customer": any(stop.get("customer") is not None for stop in stops),
        "zone": any(stop.get("zone") is not None for stop in stops),
        "date": request.get("date") is not None,
        "route_start": is_timed,
        "route_end": is_timed,
        "trip_start": is_timed and any(route.get("reloads") for route in routes),
        "breaks": any(route.get("breaks") for route in routes),
        "done": any(route.get("done") is not None for route in routes),
        "broken": any(route.get("broken") for route in routes),
        "arrival_range": any(route.get("arrival_ranges") for route in routes),
    }
    return fields + [field for field in is_used if is_used[field]]


def _rows(request: Json, plan: Json) -> Iterator[Json]:
    for tour in tours(request, plan):
        whole_route = _of_the_route(tour)
        visits = [*_served_visits(tour), *(_visit(tour.route, position) for position in range(len(tour.stops)))]
        for sequence, (stop, visit) in enumerate(zip([*tour.done, *tour.stops], visits, strict=True), 1):
            yield stop | whole_route | visit | {"sequence": sequence, "window": clock_spans(windows_of(stop))}
        if tour.route.get("broken") and not visits:
            yield whole_route | {"route": None}
    for stop in left_out(request, plan):
        yield stop | {"unassigned": stop["reason"], "window": clock_spans(windows_of(stop))}


def _of_the_route(tour: Tour) -> Json:
    route = tour.route
    fields = {"route": tour.number, "vehicle": route["vehicle"], "unit": route.get("unit")}
    if route.get("start") is not None:
        fields |= {"route_start": round(route["start"], 3), "route_end": round(route["start"] + route["duration"], 3)}
    fields["breaks"] = "|".join(f"{rest['id']} at {plain(rest['start'], 3)}" for rest in route.get("breaks") or ())
    return fields | {"broken": "yes" if route.get("broken") else None}


def _served_visits(tour: Tour) -> Iterator[Json]:
    for position in range(len(tour.done)):
        earlier_trips = sum(after <= position for after in tour.route.get("done_reloads") or ())
        yield {"trip": earlier_trips + 1, "done": "yes"}


def _visit(route: Json, position: int) -> Json:
    reloads = [reload for reload in route.get("reloads") or () if reload["after"] <= position]
    visit: Json = {"trip": len(route.get("done_reloads") or ()) + len(reloads) + 1}
    visit["arrival_range"] = arrival_range(route, position)
    visit["trip_start"] = round(reloads[-1]["leaves"], 3) if reloads else None
    if route.get("service_starts"):
        start = route["service_starts"][position]
        visit |= {"service_start": round(start, 3), "wait": round(route["waits"][position], 3), "time": clock(start)}
        visit["late"] = round(route["late"][position], 3) if route.get("late") else 0
    return visit


def _cell(field: str, value: Any) -> Any:
    if field in ("id", "vehicle", "pickup_at", "customer", "zone", "breaks") and value is not None:
        return _as_text(str(value))
    if isinstance(value, list):
        return " ".join(map(plain, value))
    return tidy(value) if isinstance(value, float) else value


def _as_text(text: str) -> str:
    """An apostrophe goes before what a spreadsheet would run (`=1+1`) or change (`007`, `3-4`, `1E5`, `MAR1`).

    A spreadsheet that expects another separator ignores the quotes around a cell, and starts a new one within it.
    So a formula after any separator gets an apostrophe too.
    """
    at_risk = _FORMULA.match(text) or (_LIKE_A_VALUE.fullmatch(text) and not _SHORT_NUMBER.fullmatch(text))
    text = _BEFORE_INNER_FORMULA.sub("'", text)
    return f"'{text}" if at_risk else text
