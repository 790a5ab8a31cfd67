"""The `routes` of a driven day, with their recorded times."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.problem.fleet import Vehicle
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.given_routes import parse_routes
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, Instance, PlanWarning
from wellworn.problem.limits import Limits
from wellworn.problem.schema import InitialRoute
from wellworn.problem.validation import refusal
from wellworn.sites.driven import DrivenRoute
from wellworn.sites.recorded_times import days_apart, in_order, is_in_other_unit, is_in_other_zone

_TIMES = ("start", "end", "arrivals", "departures")
_LATEST_TIME = 1e14
"""Above milliseconds since 1970."""
_ANY_SPEED = 8
"""Metres a second, to tell the unit of the times where the request has none."""
_UNKNOWN = -1


class RouteReader:
    """`unlocated` are the places whose coordinates only stand in. Without `has_times`, so does the speed."""

    def __init__(self, instance: Instance, unlocated: list[int], *, has_times: bool) -> None:
        self._instance = instance
        self._unlocated = unlocated
        self._has_times = has_times
        self._place_of = {str(name): place for place, name in enumerate(instance.ids, 1)}
        self._fleet = {str(vehicle.id): vehicle for vehicle in instance.vehicles if instance.has_fleet}
        self._warned: Counter[str] = Counter()
        self.warnings: list[PlanWarning] = []

    def read(self, entries: Any, limits: Limits | None) -> tuple[DrivenRoute, ...]:
        is_list = isinstance(entries, list | tuple)
        orders = parse_routes([_without_times(entry) for entry in entries] if is_list else entries, limits)
        numbered = enumerate(zip(orders, entries, strict=True))
        routes = [self._route(f"routes[{number}]", order, entry) for number, (order, entry) in numbered]
        driven = tuple(route for route in routes if len(route.stops))
        if not driven:
            raise refusal("routes", "name none of the day's stops, so there is nothing to record")
        visited = {place for route in driven for place in route.path.tolist()}
        for place, name in enumerate(self._instance.ids, 1):
            if place not in visited:
                self._warn("not_visited", f"{name!r} is on no route", name)
        return driven

    def _route(self, field: str, order: InitialRoute, entry: Any) -> DrivenRoute:
        recorded = entry if isinstance(entry, Mapping) else {}
        count = len(order.stops)
        places = [self._place(field, name) for name in order.stops]
        depot_visits = [0, *(order.reloads or ()), count]
        path = np.insert(np.array(places, dtype=np.int64), depot_visits, 0)
        arrivals = np.insert(self._times(field, recorded, "arrivals", count), depot_visits, np.nan)
        departures = np.insert(self._times(field, recorded, "departures", count), depot_visits, np.nan)
        departures[0] = self._time(f"{field}.start", recorded.get("start"))
        arrivals[-1] = self._time(f"{field}.end", recorded.get("end"))
        name, unit = self._driver(order)
        legs = self._legs(path, self._fleet.get(name, Vehicle(None, 1)))
        route = DrivenRoute(name, unit, path, arrivals, departures, *legs).keeping(path != _UNKNOWN)
        arrivals, departures = self._believable_times(field, route).reshape(-1, 2).T
        return replace(route, arrivals=arrivals, departures=departures)

    def _place(self, field: str, name: str | int) -> int:
        place = self._place_of.get(str(name), _UNKNOWN)
        if place == _UNKNOWN:
            self._warn("unknown_stop", f"{field} names {name!r}, which is not a stop: it is passed over", name)
        return place

    def _driver(self, order: InitialRoute) -> tuple[str, int]:
        """A vehicle that is not in the fleet keeps its name: it may stand in for one that broke down."""
        only_vehicle = next(iter(self._fleet)) if len(self._fleet) == 1 else ""
        name = only_vehicle if order.vehicle is None else str(order.vehicle)
        vehicle = self._fleet.get(name)
        is_single = order.vehicle is not None if vehicle is None else vehicle.stated_count == 1
        return name, order.unit or int(is_single)

    def _times(self, field: str, recorded: Mapping[str, Any], name: str, count: int) -> Floats:
        times = recorded.get(name)
        if times is None:
            return np.full(count, np.nan)
        if not isinstance(times, Sequence) or isinstance(times, str) or len(times) != count:
            message = f"{field}.{name} is passed over: it must have a time or null for each of the {count} stops"
            self._warn("time_ignored", message)
            return np.full(count, np.nan)
        return np.array([self._time(f"{field}.{name}[{number}]", time) for number, time in enumerate(times)])

    def _time(self, field: str, time: Any) -> float:
        if isinstance(time, int | float) and not isinstance(time, bool) and 0 <= time <= _LATEST_TIME:
            return float(time)
        if time is not None:
            self._warn("time_ignored", f"{field} is passed over: it must be a number of seconds, or null")
        return np.nan

    def _believable_times(self, field: str, route: DrivenRoute) -> Floats:
        """Each arrival, and then the departure after it."""
        recorded = np.column_stack([route.arrivals, route.departures]).ravel()
        if np.isnan(recorded).all():
            return recorded
        times = in_order(recorded)
        if dropped := int(np.isfinite(recorded).sum() - np.isfinite(times).sum()):
            message = f"{field} has times that run backwards: {dropped:,} of them cannot be right, and are passed over"
            self._warn("time_ignored", message)
        instance = self._instance
        drives = route.seconds
        if not self._has_times and instance.metric in ("haversine", "road"):
            drives = route.beelines / _ANY_SPEED
        if is_in_other_unit(times, np.column_stack([drives, instance.services[route.path]]).ravel()):
            self._warn("time_ignored", f"the times of {field} are passed over: they cannot be seconds")
            return np.full(len(times), np.nan)
        windows = instance.windows[route.path]
        times -= days_apart(np.fmin(times[0::2], times[1::2]), windows)
        if is_in_other_zone(times[0::2], times[1::2], windows):
            message = f"the times of {field} are passed over: they miss its windows, as if from another time zone"
            self._warn("time_ignored", message)
            return np.full(len(times), np.nan)
        return times

    def _legs(self, path: Ints, vehicle: Vehicle) -> tuple[Floats, Floats, Floats]:
        """The seconds, the distance and the beeline of the drive to each entry of the path."""
        instance = self._instance
        ends = [_UNKNOWN if place is None else place for place in (vehicle.start, vehicle.end)]
        places = np.concatenate([ends[:1], path[1:-1], ends[1:]])
        is_known = ~np.isin(places, [_UNKNOWN, *self._unlocated])
        origins, destinations = places[:-1], places[1:]
        distances, seconds = instance.legs(origins, destinations)
        unknown = np.full(len(origins), np.nan)
        beelines = unknown if instance.coordinates is None else instance.coordinates.between(origins, destinations)
        seconds = seconds / vehicle.speed_factor if self._has_times else unknown

        def of_known_legs(values: Floats) -> Floats:
            return np.append(np.nan, np.where(is_known[:-1] & is_known[1:] & np.isfinite(values), values, np.nan))

        return of_known_legs(seconds), of_known_legs(distances), of_known_legs(beelines)

    def _warn(self, code: str, message: str, stop: str | int | None = None) -> None:
        self._warned[code] += 1
        if self._warned[code] <= MAX_WARNINGS_OF_A_KIND:
            self.warnings.append(PlanWarning(code, message, stop))


def _without_times(entry: Any) -> Any:
    if not isinstance(entry, Mapping):
        return entry
    return {field: value for field, value in entry.items() if field not in _TIMES}
