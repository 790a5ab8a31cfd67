"""Joins visits into routes, and routes into days."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from datetime import date
from itertools import pairwise
from typing import TypeVar

from wellworn.formats.base import Json, given
from wellworn.formats.clock import DAY, HOUR
from wellworn.formats.driven.visits import Visit
from wellworn.formats.spreadsheet.depot import given_place
from wellworn.formats.spreadsheet.table import Table

_Key = TypeVar("_Key", bound=Hashable)

_AXES = ("lat", "lon", "x", "y")
_LONGEST_PAUSE = 4 * HOUR
"""A visit after midnight belongs to the route of the evening, if no more than this lies between."""


def days_of(table: Table, visits: list[Visit]) -> list[Json]:
    """Rows that cannot be placed, or that repeat another, become the table's faults."""
    for own in _grouped(visits, lambda visit: (visit.vehicle, visit.unit, visit.route)).values():
        _fill_in_days(own)
        _join_nights(own)
    for visit in visits:
        if visit.day is None:
            table.fault(visit.row, "it has no date")
    depot = _depot(table, visits)
    days = [_day(table, day, own, depot) for day, own in _grouped(visits, lambda visit: visit.day).items() if day]
    return [day for day in days if day["stops"]]


def _grouped(visits: Iterable[Visit], key: Callable[[Visit], _Key]) -> dict[_Key, list[Visit]]:
    groups = defaultdict(list)
    for visit in visits:
        groups[key(visit)].append(visit)
    return groups


def _fill_in_days(visits: list[Visit]) -> None:
    """A vehicle's row with no date has that of its rows before and after, if they agree."""
    dated = [(position, visit) for position, visit in enumerate(visits) if visit.day]
    for (first, before), (last, after) in pairwise(dated):
        if before.day == after.day:
            for visit in visits[first + 1 : last]:
                visit.day = before.day


def _join_nights(visits: list[Visit]) -> None:
    stamped = [(visit.day, visit.time, visit) for visit in visits if visit.day and visit.time is not None]
    stamped.sort(key=lambda entry: entry[:2])
    for (_, _, before), (day, time, visit) in pairwise(stamped):
        is_next_day = before.day is not None and (day - before.day).days == 1 and not visit.is_day_stated
        if is_next_day and time < DAY / 2 and time + DAY - (before.time or 0) <= _LONGEST_PAUSE:
            visit.day = before.day
            _move_to_the_next_day(visit)


def _move_to_the_next_day(visit: Visit) -> None:
    if visit.arrival is not None:
        visit.arrival += DAY
    if visit.departure is not None:
        visit.departure += DAY


def _depot(table: Table, visits: list[Visit]) -> Json | None:
    """Where the caller says, or else at the depot's first row that has coordinates."""
    wanted = table.hints.depot
    at_depot = [visit for visit in visits if visit.is_depot]
    if wanted is not None and not any(wanted in (visit.order, visit.stop.get("customer")) for visit in at_depot):
        return given_place(table, wanted)
    return next(filter(None, (_place(visit) for visit in at_depot)), None)


def _place(visit: Visit) -> Json:
    return {axis: visit.stop[axis] for axis in _AXES if axis in visit.stop}


def _day(table: Table, day: date, visits: list[Visit], depot: Json | None) -> Json:
    by_route = _grouped(visits, lambda visit: (visit.vehicle or "", visit.unit or 0, visit.route or ""))
    stops: dict[str, Json] = {}
    routes = [_route(_without_repeats(table, _in_order(by_route[key])), stops) for key in sorted(by_route)]
    routes = [route for route in routes if route["stops"]]
    counts = {route["vehicle"]: route.get("unit", 1) for route in routes if "vehicle" in route}
    vehicles = [{"id": name, "count": count} for name, count in counts.items()]
    return given(
        {
            "date": str(day),
            "depot": depot,
            "stops": list(stops.values()),
            "vehicles": vehicles or None,
            "routes": routes,
        }
    )


def _in_order(visits: list[Visit]) -> list[Visit]:
    """By their times, which say what happened, or else by their sequence. One with no time stays behind its row."""
    if all(visit.sequence is not None or visit.is_depot for visit in visits):
        visits = _sorted_with_gaps(visits, lambda visit: visit.sequence)
    times = [visit.time for visit in visits if visit.time is not None]
    if sum(later < earlier for earlier, later in pairwise(times)) > max(1, len(times) / 2):
        visits = visits[::-1]  # The export has the newest first.
    gaps = [(later - earlier, later) for earlier, later in pairwise(sorted(times))]
    gap, evening = max(gaps, default=(0, 0))
    is_night = gap > DAY / 2 and max(times) < DAY and visits[0].is_day_stated
    for visit in visits:
        if is_night and visit.time is not None and visit.time < evening:
            _move_to_the_next_day(visit)
        if visit.arrival is not None and visit.departure is not None and visit.arrival - visit.departure > DAY / 2:
            visit.departure += DAY
    return _sorted_with_gaps(visits, lambda visit: visit.time)


def _sorted_with_gaps(visits: list[Visit], key: Callable[[Visit], float | None]) -> list[Visit]:
    ranks = {}
    rank = float("-inf")
    for visit in visits:
        own = key(visit)
        rank = ranks[visit.row] = rank if own is None else own
    return sorted(visits, key=lambda visit: ranks[visit.row])


def _without_repeats(table: Table, visits: list[Visit]) -> list[Visit]:
    """A stop in two rows that follow each other is one visit, as when the engine was started in between."""
    kept = visits[:1]
    for visit in visits[1:]:
        before = kept[-1]
        if _name(visit) != _name(before) or visit.is_depot:
            kept.append(visit)
            continue
        table.fault(visit.row, f"it repeats {table.where(before.row)}, so the two are one visit")
        before.departure = max(filter(None, (before.departure, visit.departure)), default=None)
    return kept


def _name(visit: Visit) -> str:
    """Rows with one name are one stop."""
    return visit.order or visit.stop.get("customer") or ",".join(map(str, _place(visit).values()))


def _route(visits: list[Visit], stops: dict[str, Json]) -> Json:
    """Adds its stops to the day's."""
    served: list[Visit] = []
    reloads = set()
    for visit in visits:
        if visit.is_depot or (served and visit.trip != served[-1].trip):
            reloads.add(len(served))
        if not visit.is_depot:
            served.append(visit)
            stops.setdefault(_name(visit), {"id": _name(visit)} | visit.stop)
    first = next((position for position, visit in enumerate(visits) if not visit.is_depot), 0)
    last = max((position for position, visit in enumerate(visits) if not visit.is_depot), default=len(visits))
    arrivals = [visit.arrival for visit in served]
    departures = [visit.departure for visit in served]
    route = {
        "vehicle": visits[0].vehicle,
        "unit": visits[0].unit,
        "stops": [_name(visit) for visit in served],
        "reloads": sorted(reloads - {0, len(served)}) or None,
        "start": visits[first - 1].departure if first else None,
        "end": visits[last + 1].arrival if last + 1 < len(visits) else None,
        "arrivals": arrivals if any(arrivals) else None,
        "departures": departures if any(departures) else None,
    }
    return given(route)
