"""The vehicles of a VRPLIB file: one kind, or with sections that have a row for each vehicle, several."""

from collections.abc import Callable, Iterator
from itertools import groupby

from wellworn.errors import TooLargeError
from wellworn.formats.base import Hints, Json, Line, given
from wellworn.formats.nodes import FileFleet, has_times, place_of, to_request
from wellworn.formats.vrplib_sections import Document
from wellworn.problem.limits import default_limits


def _as_amount(cell: Line, name: str) -> float:
    return cell.as_number(name, 0)


def _reloads_as_trips(cell: Line, name: str) -> int:
    return 1 + cell.as_whole(name)


_FIGURES: dict[str, tuple[str, Callable[[Line, str], float]]] = {
    "CAPACITY": ("capacity", Line.as_positive),
    "VEHICLES_MAX_DISTANCE": ("max_distance", _as_amount),
    "VEHICLES_MAX_DURATION": ("max_duration", _as_amount),
    "VEHICLES_FIXED_COST": ("fixed_cost", _as_amount),
    "VEHICLES_UNIT_DISTANCE_COST": ("distance_cost", _as_amount),
    "VEHICLES_MAX_RELOADS": ("max_trips", _reloads_as_trips),
}
"""For each keyword, the vehicle's field and its reader. A section of the same name gives it vehicle by vehicle."""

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
    entries = []
    own_places = []
    allowed_by: dict[int, list[int]] = {stop["id"]: [] for stop in stops}
    for first, count, vehicle in _runs_of_equals(vehicles):
        depot = vehicle.pop("depot")
        for number in vehicle.pop("allowed", ()):
            allowed_by[number].append(first)
        entry = {"id": first, "count": count} | vehicle
        entry |= given({"capacity": hints.capacity, "shift": depot.get("window")})
        if depot is not depots[0]:
            entry |= {"start": place_of(depot), "end": place_of(depot)}
            own_places += [depot, depot]
        entries.append(entry)
    if _ALLOWED in document.sections:
        stops = [_tied(document, stop, allowed_by[stop["id"]], len(entries)) for stop in stops]
    return {"depot": place_of(depots[0]), "stops": stops, "vehicles": entries}, own_places


def _shared_figures(document: Document, stops: list[Json]) -> Json:
    """The fields that keywords give for all vehicles.

    As in the CMT instances, DISTANCE counts service times. Where there are windows it limits driving only.
    """
    figures = {}
    for name, (field, read) in _FIGURES.items():
        if name in document.values:
            figures[field] = read(document.values[name], name)
    if distance := document.amount("DISTANCE"):
        counts_service = has_times(stops) and "TIME_WINDOW_SECTION" not in document.sections
        limit = "max_duration" if counts_service else "max_distance"
        figures[limit] = min(distance, figures.get(limit) or distance)
    return figures


def _each_vehicle(document: Document, shared: Json, depots: list[Json], stops: list[Json]) -> list[Json]:
    """Each has the fields of a request's vehicle, its `depot` as a node, and maybe the stops that are `allowed`."""
    count_line = document.value("VEHICLES")
    count = count_line.as_whole("VEHICLES", 1)
    limit = default_limits().max_stops
    if count > limit:
        raise TooLargeError(f"line {count_line.number}: the limit is {limit:,} vehicles")
    vehicles = [shared | {"depot": depots[0]} for _ in range(count)]
    for name, (field, read) in _FIGURES.items():
        for vehicle, cell in _rows(document, f"{name}_SECTION", vehicles):
            vehicle[field] = read(cell, name)
    _read_depots(document, vehicles, depots)
    _read_reloads(document, vehicles, depots[0], len(stops))
    _read_allowed(document, vehicles, stops)
    return vehicles


def _rows(document: Document, name: str, vehicles: list[Json]) -> Iterator[tuple[Json, Line]]:
    """Each vehicle with its row of the section, if the file has that section."""
    if name in document.sections:
        yield from zip(vehicles, document.sections[name].by_vehicle(len(vehicles)), strict=True)


def _read_depots(document: Document, vehicles: list[Json], depots: list[Json]) -> None:
    depot_of = {depot["id"]: depot for depot in depots}
    for vehicle, cell in _rows(document, _DEPOTS, vehicles):
        number = cell.as_whole("a depot")
        if number not in depot_of:
            raise cell.error(f"node {cell.text} is not in DEPOT_SECTION")
        vehicle["depot"] = depot_of[number]


def _read_reloads(document: Document, vehicles: list[Json], depot: Json, stop_count: int) -> None:
    """Only a vehicle with a depot to reload at keeps its `max_trips`. By default it may make a trip for each stop."""
    most_trips = [vehicle.pop("max_trips", max(1, stop_count)) for vehicle in vehicles]
    for position, (vehicle, cells) in enumerate(_rows(document, _RELOAD_DEPOTS, vehicles)):
        if _nodes_in(cells) - {depot["id"]}:
            raise cells.error(f"a vehicle can reload only at the first depot, node {depot['id']}")
        if cells.text:
            vehicle["max_trips"] = most_trips[position]


def _read_allowed(document: Document, vehicles: list[Json], stops: list[Json]) -> None:
    clients = {stop["id"] for stop in stops}
    for vehicle, cells in _rows(document, _ALLOWED, vehicles):
        vehicle["allowed"] = _nodes_in(cells)
        if unknown := vehicle["allowed"] - clients:
            raise cells.error(f"node {min(unknown)} is not a client")


def _nodes_in(cells: Line) -> set[int]:
    return {word.as_whole("a node number") for word in cells.split()}


def _runs_of_equals(vehicles: list[Json]) -> Iterator[tuple[int, int, Json]]:
    """For each run of equal vehicles: the number of the first, how many there are, and a copy of one."""
    first = 1
    for vehicle, equals in groupby(vehicles):
        count = len(list(equals))
        yield first, count, dict(vehicle)
        first += count


def _tied(document: Document, stop: Json, allowed: list[int], kinds: int) -> Json:
    """The stop with the ids of the vehicles that are `allowed` to serve it, unless all `kinds` are."""
    if not allowed:
        raise document.section(_ALLOWED).heading.error(f"no vehicle may serve node {stop['id']}")
    return stop if len(allowed) == kinds else stop | {"vehicles": allowed}
