"""The vehicles of a VRPLIB file: one kind, or with sections that have a row for each vehicle, several."""

from collections.abc import Callable, Iterator
from itertools import groupby

from wellworn.errors import TooLargeError
from wellworn.formats.base import Hints, Json, Line, given
from wellworn.formats.nodes import FileFleet, has_times, place_of, to_request
from wellworn.formats.vrplib_sections import Document
from wellworn.problem.limits import default_limits

_FIGURES: dict[str, tuple[str, Callable[[Line, str], float]]] = {
    "CAPACITY": ("capacity", Line.as_positive),
    "VEHICLES_MAX_DISTANCE": ("max_distance", lambda cell, name: cell.as_number(name, 0)),
    "VEHICLES_MAX_DURATION": ("max_duration", lambda cell, name: cell.as_number(name, 0)),
    "VEHICLES_FIXED_COST": ("fixed_cost", lambda cell, name: cell.as_number(name, 0)),
    "VEHICLES_UNIT_DISTANCE_COST": ("distance_cost", lambda cell, name: cell.as_number(name, 0)),
    "VEHICLES_MAX_RELOADS": ("max_trips", lambda cell, name: 1 + cell.as_whole(name)),
}
"""Each is given for all vehicles by its keyword, or for each by a section of that name."""

_DEPOTS = "VEHICLES_DEPOT_SECTION"
_RELOAD_DEPOTS = "VEHICLES_RELOAD_DEPOT_SECTION"
_ALLOWED = "VEHICLES_ALLOWED_CLIENTS_SECTION"
_SECTIONS = {*(f"{name}_SECTION" for name in _FIGURES), _DEPOTS, _RELOAD_DEPOTS, _ALLOWED}
KEYWORDS = {"VEHICLES", "DISTANCE", *_FIGURES, *_SECTIONS}


def with_fleet(document: Document, depots: list[Json], stops: list[Json], hints: Hints) -> tuple[Json, list[Json]]:
    """The request, without its distances; and the depots that are its vehicles' own places, in matrix order."""
    if len(depots) > 1 and _DEPOTS not in document.sections:
        raise document.section("DEPOT_SECTION").heading.error(f"a second depot needs a {_DEPOTS}")
    shared = _shared_figures(document, stops) | given({"capacity": hints.capacity})
    if not _SECTIONS & document.sections.keys():
        shared.pop("max_trips", None)  # There is no depot to reload at.
        count = document.values["VEHICLES"].as_whole("VEHICLES", 1) if "VEHICLES" in document.values else None
        return to_request(depots[0], stops, FileFleet(count=count, **shared)), []

    vehicles = _each_vehicle(document, shared, depots, stops)
    entries, own_places, allowed_by = [], [], {stop["id"]: list[int]() for stop in stops}
    for first, count, vehicle in _runs_of_equals(vehicles):
        depot = vehicle.pop("depot")
        for number in vehicle.pop("allowed", ()):
            allowed_by[number].append(first)
        entry = (
            {"id": first, "count": count} | vehicle | given({"capacity": hints.capacity, "shift": depot.get("window")})
        )
        if depot is not depots[0]:
            entry |= {"start": place_of(depot), "end": place_of(depot)}
            own_places += [depot, depot]
        entries.append(entry)
    if _ALLOWED in document.sections:
        stops = [_tied(document, stop, allowed_by[stop["id"]], len(entries)) for stop in stops]
    return {"depot": place_of(depots[0]), "stops": stops, "vehicles": entries}, own_places


def _shared_figures(document: Document, stops: list[Json]) -> Json:
    """As in the CMT instances, DISTANCE counts service times. Where there are windows it limits driving only."""
    figures = {
        field: read(document.values[name], name) for name, (field, read) in _FIGURES.items() if name in document.values
    }
    if distance := document.amount("DISTANCE"):
        counts_service = has_times(stops) and "TIME_WINDOW_SECTION" not in document.sections
        limit = "max_duration" if counts_service else "max_distance"
        figures[limit] = min(distance, figures.get(limit) or distance)
    return figures


def _each_vehicle(document: Document, shared: Json, depots: list[Json], stops: list[Json]) -> list[Json]:
    """Each has the fields of a request's vehicle, its `depot` as a node, and maybe the stops that are `allowed`."""
    count = document.value("VEHICLES").as_whole("VEHICLES", 1)
    if count > (limit := default_limits().max_stops):
        raise TooLargeError(f"line {document.value('VEHICLES').number}: the limit is {limit:,} vehicles")
    vehicles = [shared | {"depot": depots[0]} for _ in range(count)]

    def rows(name: str) -> Iterator[tuple[Json, Line]]:
        if name in document.sections:
            yield from zip(vehicles, document.sections[name].by_vehicle(count), strict=True)

    for name, (field, read) in _FIGURES.items():
        for vehicle, cell in rows(f"{name}_SECTION"):
            vehicle[field] = read(cell, name)
    depot_of = {depot["id"]: depot for depot in depots}
    for vehicle, cell in rows(_DEPOTS):
        vehicle["depot"] = depot_of.get(cell.as_whole("a depot"))
        if vehicle["depot"] is None:
            raise cell.error(f"node {cell.text} is not in DEPOT_SECTION")
    most_trips = [vehicle.pop("max_trips", max(1, len(stops))) for vehicle in vehicles]
    for (vehicle, cells), max_trips in zip(rows(_RELOAD_DEPOTS), most_trips, strict=False):
        if _nodes_in(cells) - {depots[0]["id"]}:
            raise cells.error(f"a vehicle can reload only at the first depot, node {depots[0]['id']}")
        vehicle |= {"max_trips": max_trips} if cells.text else {}
    numbers = {stop["id"] for stop in stops}
    for vehicle, cells in rows(_ALLOWED):
        vehicle["allowed"] = _nodes_in(cells)
        if strangers := vehicle["allowed"] - numbers:
            raise cells.error(f"node {min(strangers)} is not a client")
    return vehicles


def _nodes_in(cells: Line) -> set[int]:
    return {Line(cells.number, word).as_whole("a node number") for word in cells.text.split()}


def _runs_of_equals(vehicles: list[Json]) -> Iterator[tuple[int, int, Json]]:
    """The number of a run's first vehicle, its length, and that vehicle."""
    first = 1
    for vehicle, equals in groupby(vehicles):
        count = len(list(equals))
        yield first, count, dict(vehicle)
        first += count


def _tied(document: Document, stop: Json, allowed: list[int], kinds: int) -> Json:
    if not allowed:
        raise document.section(_ALLOWED).heading.error(f"no vehicle may serve node {stop['id']}")
    return stop if len(allowed) == kinds else stop | {"vehicles": allowed}
