"""Puts the depot, the stops and the vehicles together, where one bears on the other."""

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given, quoted
from wellworn.formats.clock import DAY
from wellworn.formats.nodes import FileFleet, to_request
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.tours import windows_of


def match_names(table: Table, stops: list[Json], vehicles: list[Json]) -> None:
    """A stop's vehicles and skills get the fleet's spelling, as people are loose with capitals."""
    ids = {
        str(vehicle.get("id", position)).casefold(): vehicle.get("id", position)
        for position, vehicle in enumerate(vehicles, 1)
    }
    skills: dict[str, str] = {}
    for entry in *vehicles, *stops:
        if "skills" in entry:
            entry["skills"] = list(dict.fromkeys(skills.setdefault(name.casefold(), name) for name in entry["skills"]))
    for row, stop in enumerate(stops):
        if "vehicles" in stop:
            if unknown := [name for name in stop["vehicles"] if name.casefold() not in ids]:
                heading = quoted(table.columns_of("vehicles")[0].heading)
                table.fault(row, f"{quoted(unknown[0])} under {heading} is none of the vehicles")
            stop["vehicles"] = [ids.get(name.casefold(), name) for name in stop["vehicles"]]


def assemble(depot: Json, stops: list[Json], vehicles: list[Json], hints: Hints) -> Json:
    """The depot's window is the shift of the vehicles that have none, and limits the shifts of the others."""
    if isinstance(depot.get("demand"), list):
        depot = depot | {"demand": max(depot["demand"])}
    if "windows" in depot:
        raise InputError("the depot has several windows, but its window is the shift: give it one")
    request = to_request(depot, stops, FileFleet(hints.capacity))
    if vehicles:
        vehicles = with_capacity(vehicles, hints.capacity)
        if hours := depot.get("window"):
            for vehicle in (
                vehicle for vehicle in vehicles if vehicle.get("depot", request["depot"]) == request["depot"]
            ):
                vehicle["shift"] = within(vehicle.get("shift"), hours)
        request = {"depot": request["depot"], "stops": stops, "vehicles": vehicles}
    _move_past_midnight(stops, request.get("vehicles", []))
    return request


def with_capacity(vehicles: list[Json], capacity: float | list[float] | None) -> list[Json]:
    """The caller's capacity is for the vehicles that have none of their own."""
    own = [vehicle.get("capacity") for vehicle in vehicles]
    if capacity is not None and None not in own and own.count(capacity) < len(own):
        detail = "a capacity is given, but each vehicle has its own: leave out --capacity, or the vehicles' capacities"
        raise InputError(
            f"{detail}, as by giving their heading the field `ignore` with --column", code="needs_capacity"
        )
    return [vehicle | given({"capacity": capacity}) | given(vehicle) for vehicle in vehicles]


def within(shift: object, hours: list[float]) -> object:
    """What is no shift, or lies outside the depot's hours, is left for the request's own check or as it is."""
    match shift:
        case None:
            return list(hours)
        case [int(starts) | float(starts), int(ends) | float(ends)] if starts <= hours[1] and hours[0] <= ends:
            return [max(starts, hours[0]), min(ends, hours[1])]
    return shift


def _move_past_midnight(stops: list[Json], vehicles: list[Json]) -> None:
    """On a night shift from 22:00 to 06:00, a window or a break from 01:00 to 03:00 is on the next day."""
    shifts = []
    for vehicle in vehicles:
        match vehicle.get("shift"):
            case [int(starts) | float(starts), int(ends) | float(ends)] if starts < DAY < ends < starts + DAY:
                shifts.append((starts, ends))
                if isinstance(vehicle.get("breaks"), list):
                    vehicle["breaks"] = [_in_the_night(rest, starts, ends) for rest in vehicle["breaks"]]
    if not shifts or len(shifts) < len(vehicles):
        return
    first_start = min(starts for starts, _ in shifts)
    last_end = max(ends for _, ends in shifts)
    for stop in stops:
        for window in windows_of(stop):
            if window[1] < first_start and window[0] + DAY <= last_end:
                window[:] = window[0] + DAY, window[1] + DAY
        if "windows" in stop:
            stop["windows"].sort()


def _in_the_night(rest: Json, starts: float, ends: float) -> Json:
    match rest:
        case {"window": [int(opens) | float(opens), int(closes) | float(closes)]}:
            if closes < starts and opens + DAY <= ends:
                return rest | {"window": [opens + DAY, closes + DAY]}
    return rest
