"""Reads a plan back from the CSV of its visits, after someone has edited it in a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator
from statistics import mode
from typing import NamedTuple

from wellworn.errors import InputError
from wellworn.formats.base import Json, Line, check_size, given, quoted
from wellworn.formats.spreadsheet.cells import CellError, Grid
from wellworn.formats.spreadsheet.csv_rows import csv_grids
from wellworn.formats.spreadsheet.header import first_rows
from wellworn.formats.spreadsheet.names import yes_or_no
from wellworn.formats.tours import by_id


class _Visit(NamedTuple):
    """Its cells as they are written. One whose column the file lacks is empty."""

    route: Line
    id: Line
    sequence: Line
    vehicle: Line
    unit: Line
    trip: Line
    service_start: Line
    wait: Line
    route_start: Line
    route_end: Line
    trip_start: Line
    breaks: Line
    done: Line
    broken: Line


COLUMNS = _Visit._fields


def read_routes(text: str, request: Json, *, with_times: bool = False) -> list[Json]:
    """A route's stops are in the order of `sequence`, or without it, of their rows. A row with no route is left out.

    `with_times`, a route also has what the file holds of an answer's times, and `marks` from the column `done`.
    """
    visits_of = defaultdict(list)
    for count, visit in enumerate(_visits(text), 1):
        check_size(visit.route, count)
        if with_times and visit.broken.text:
            raise visit.broken.error("a CSV file does not hold where a broken vehicle's load is: use the plan as JSON")
        if visit.route.text:
            visits_of[visit.route.as_whole("route", 1)].append(visit)
    stops = by_id(request["stops"])
    vehicles = by_id(request.get("vehicles") or [])
    # A route that has lost all its stops stays as an empty one, so that the others keep their numbers.
    last = max(visits_of, default=0)
    if last:
        check_size(visits_of[last][0].route, last)
    return [_route(visits_of[number], stops, vehicles, with_times) for number in range(1, last + 1)]


def _visits(text: str) -> Iterator[_Visit]:
    for grid in csv_grids(text):
        for header, headings in first_rows(grid):
            names = [heading.casefold() for heading in headings]
            if {"route", "id"} <= set(names):
                return _visits_below(header, names, grid)
    raise InputError(
        "a plan must be JSON with routes, a CSV file with the columns 'route' and 'id', or a .sol file with lines "
        "like 'Route #1: 5 3 7'"
    )


def _visits_below(header: int, names: list[str], grid: Grid) -> Iterator[_Visit]:
    """`header` is the number of the line that has the columns' `names`."""
    for column in COLUMNS:
        if names.count(column) > 1:
            raise Line(header, "").error(f"only one column may be called {column!r}")
    for line, row in grid.rows():
        if line > header:
            by_column = dict(zip(names, row, strict=False))
            cells = [Line(line, by_column.get(column, "")) for column in COLUMNS]
            yield _Visit(*cells)


def _route(visits: list[_Visit], stops: dict[str, Json], vehicles: dict[str, Json], with_times: bool) -> Json:
    if any(visit.sequence.text for visit in visits):
        visits = sorted(visits, key=lambda visit: _number(visit.sequence, "sequence"))
    trips = [visit.trip.as_whole("trip", 1) if visit.trip.text else 1 for visit in visits]
    reloads = [after for after in range(1, len(visits)) if trips[after] != trips[after - 1]]
    vehicle = _shared("vehicle", [visit.vehicle for visit in visits])
    unit = _shared("unit", [visit.unit for visit in visits])
    route = {
        "stops": [_id(visit.id, stops) for visit in visits],
        "vehicle": vehicle and _id(vehicle, vehicles),
        "unit": unit and unit.as_whole("unit", 1),
        "reloads": reloads or None,
    }
    if with_times and visits:
        route |= _times(visits, trips, stops)
    return given(route)


def _times(visits: list[_Visit], trips: list[int], stops: dict[str, Json]) -> Json:
    """A row that was moved here has another route's times, so the route's own are those that most rows have."""
    marks = {_id(visit.id, stops): _is_yes(visit.done) for visit in visits if visit.done.text}
    timed = [visit for visit in visits if visit.route_start.text]
    if not timed:
        return {"marks": marks}
    usual_start = mode(visit.route_start.text for visit in timed)
    own = next(visit for visit in timed if visit.route_start.text == usual_start)
    start = _number(own.route_start, "route_start")
    reloads = [
        {"after": after, "leaves": _number(visit.trip_start, "trip_start") if visit.trip_start.text else 0}
        for after, (visit, trip, trip_before) in enumerate(zip(visits, trips, [1, *trips], strict=False))
        if trip != trip_before
    ]
    breaks = []
    for rest in filter(None, own.breaks.text.removeprefix("'").split("|")):
        name, _, time = rest.rpartition(" at ")
        breaks.append({"id": name, "start": _number(Line(own.breaks.number, time), "a break's start")})
    return {
        "marks": marks,
        "start": start,
        "duration": _number(own.route_end, "route_end") - start,
        "service_starts": [
            _number(visit.service_start, "service_start") if visit.service_start.text else None for visit in visits
        ],
        "waits": [_number(visit.wait, "wait") if visit.wait.text else 0 for visit in visits],
        "reloads": reloads or None,
        "breaks": breaks or None,
    }


def _is_yes(cell: Line) -> bool:
    try:
        return yes_or_no(cell.text)
    except CellError as error:
        raise cell.error(f"{quoted(cell.text)} under 'done' {error}") from None


def _number(cell: Line, column: str) -> float:
    """With a decimal point or comma. A sequence of 2.5 puts a stop between two others."""
    return Line(cell.number, cell.text.replace(",", ".")).as_number(column)


def _shared(column: str, cells: list[Line]) -> Line | None:
    filled = [cell for cell in cells if cell.text]
    for cell in filled:
        if cell.text != filled[0].text:
            other = f"{quoted(filled[0].text)} in line {filled[0].number}"
            raise cell.error(f"the {column} is {quoted(cell.text)}, but the same route has {other}")
    return filled[0] if filled else None


def _id(cell: Line, known: dict[str, Json]) -> str:
    """An id that a spreadsheet would have changed was written after an apostrophe."""
    if not cell.text:
        raise cell.error("it has a route, but no id")
    return cell.text if cell.text in known else cell.text.removeprefix("'")
