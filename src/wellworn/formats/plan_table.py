"""Reads a plan back from the CSV of its visits, after someone has edited it in a spreadsheet."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from wellworn.errors import InputError
from wellworn.formats.base import Json, Line, check_size, given, quoted
from wellworn.formats.spreadsheet.cells import Grid
from wellworn.formats.spreadsheet.csv_rows import csv_grids
from wellworn.formats.spreadsheet.header import first_rows
from wellworn.formats.tours import by_id

_COLUMNS = "route", "id", "sequence", "vehicle", "unit", "trip"


class _Visit(NamedTuple):
    """Its cells as they are written. One whose column the file lacks is empty."""

    route: Line
    id: Line
    sequence: Line
    vehicle: Line
    unit: Line
    trip: Line


def read_routes(text: str, request: Json) -> list[Json]:
    """A route's stops are in the order of `sequence`, or without it, of their rows. A row with no route is left out."""
    visits_of = defaultdict(list)
    for count, visit in enumerate(_visits(text), 1):
        check_size(visit.route, count)
        if visit.route.text:
            visits_of[visit.route.as_whole("route", 1)].append(visit)
    stops = by_id(request["stops"])
    vehicles = by_id(request.get("vehicles") or [])
    # A route that has lost all its stops stays as an empty one, so that the others keep their numbers.
    last = max(visits_of, default=0)
    if last:
        check_size(visits_of[last][0].route, last)
    return [_route(visits_of[number], stops, vehicles) for number in range(1, last + 1)]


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
    for column in _COLUMNS:
        if names.count(column) > 1:
            raise Line(header, "").error(f"only one column may be called {column!r}")
    for line, row in grid.rows():
        if line > header:
            by_column = dict(zip(names, row, strict=False))
            cells = [Line(line, by_column.get(column, "")) for column in _COLUMNS]
            yield _Visit(*cells)


def _route(visits: list[_Visit], stops: dict[str, Json], vehicles: dict[str, Json]) -> Json:
    if any(visit.sequence.text for visit in visits):
        visits = sorted(visits, key=lambda visit: _position(visit.sequence))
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
    return given(route)


def _position(cell: Line) -> float:
    """2.5, or 2,5, puts a stop between two others."""
    return Line(cell.number, cell.text.replace(",", ".")).as_number("sequence")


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
