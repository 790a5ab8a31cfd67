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
        for vehicle in vehicles:
            vehicle |= given({"capacity": hints.capacity})
            if hours := depot.get("window"):
                vehicle["shift"] = _within(vehicle.get("shift"), hours)
        request = {"depot": request["depot"], "stops": stops, "vehicles": vehicles}
    _move_past_midnight(stops, request.get("vehicles", []))
    return request


def _within(shift: object, hours: list[float]) -> object:
    """What is no shift, or lies outside the depot's hours, is left for the request's own check or as it is."""
    match shift:
        case None:
            return list(hours)
        case [int(starts) | float(starts), int(ends) | float(ends)] if starts <= hours[1] and hours[0] <= ends:
            return [max(starts, hours[0]), min(ends, hours[1])]
    return shift


def _move_past_midnight(stops: list[Json], vehicles: list[Json]) -> None:
    """On a night shift from 22:00 to 06:00, a window from 01:00 to 03:00 is on the next day."""
    shifts = []
    for vehicle in vehicles:
        match vehicle.get("shift"):
            case [int(starts) | float(starts), int(ends) | float(ends)] if starts < DAY < ends < starts + DAY:
                shifts.append((starts, ends))
            case _:
                return
    if not shifts:
        return
    first_start = min(starts for starts, _ in shifts)
    last_end = max(ends for _, ends in shifts)
    for stop in stops:
        for window in windows_of(stop):
            if window[1] < first_start and window[0] + DAY <= last_end:
                window[:] = window[0] + DAY, window[1] + DAY
        if "windows" in stop:
            stop["windows"].sort()
