"""From an earlier plan and the time to `initial_routes` that say what has happened since.

The day has gone as planned, but for what the plan's file or the dispatcher says. `wellworn solve --from` uses this.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wellworn.errors import InputError
from wellworn.formats.base import Json, given, listed, quoted
from wellworn.formats.clock import DAY, clock
from wellworn.formats.tours import by_id, depot_of, end_of, route_name, start_of
from wellworn.problem.geometry import Geometry

_AXES = ("lat", "lon", "x", "y")


@dataclass(frozen=True)
class News:
    """What a dispatcher knows of one vehicle. `last_served` is a stop's id, or `none`."""

    delay: float = 0
    position: Json | None = None
    last_served: str | None = None
    is_broken: bool = False


class _Call(NamedTuple):
    """A place on a route, and when the plan has the vehicle there."""

    place: Json
    arrival: float
    departure: float


def routes_under_way(request: Json, routes: list[Json], now: float, news: Iterable[tuple[str, Json]]) -> list[Json]:
    """`routes` are as in an answer. `news` has fields of `News`, each with a vehicle's name or its route's number."""
    routes = list(routes)
    news_of: dict[int, News] = {}
    for name, report in news:
        number = _number_of(name, request, routes)
        news_of[number] = replace(news_of.get(number, News()), **report)
    stops = by_id(request["stops"])
    vehicles = by_id(request.get("vehicles") or [])
    journeys = [_Journey(request, stops, vehicles, routes, number) for number in range(len(routes))]
    return [journey.at(now, news_of.get(number, News())) for number, journey in enumerate(journeys)]


def on_the_plans_day(now: float, routes: list[Json]) -> float:
    """For a plan from 22:00 to 06:00, 01:30 is on the next day."""
    timed = [route for route in routes if route.get("start") is not None]
    if not timed or now >= min(route["start"] for route in timed):
        return now
    return now + DAY if now + DAY <= max(route["start"] + route["duration"] for route in timed) else now


def _number_of(name: str, request: Json, routes: list[Json]) -> int:
    """The position of a vehicle's route. One that stands idle gets an empty route, since it too may break down."""
    vehicles = by_id(request.get("vehicles") or [])
    busy = {(str(route.get("vehicle")), route.get("unit", 1)) for route in routes}
    idle = [
        {"vehicle": vehicle["id"], "unit": unit, "stops": []}
        for key, vehicle in vehicles.items()
        for unit in range(1, min(vehicle.get("count", 1), len(request["stops"]) + len(routes)) + 1)
        if (key, unit) not in busy
    ]
    names = [
        route_name(request, vehicles.get(str(route.get("vehicle")), {}), route, number)
        for number, route in enumerate([*routes, *idle], 1)
    ]
    numbers = {str(number + 1): number for number in range(len(routes))}
    numbers |= {f"route{text}": number for text, number in numbers.items()}
    numbers |= {_key(text): number for number, text in enumerate(names)}
    if _key(name) not in numbers:
        raise InputError(f"{quoted(name)} is neither a route's number, nor one of {listed(names)}")
    number = numbers[_key(name)]
    if number >= len(routes):
        routes.append(idle[number - len(routes)])
        return len(routes) - 1
    return number


def _key(name: str) -> str:
    return "".join(name.casefold().replace("#", "").split())


class _Journey:
    """One route of the earlier plan. Its `marks`, from a CSV file, say which stops are served."""

    def __init__(
        self, request: Json, stops: dict[str, Json], vehicles: dict[str, Json], routes: list[Json], number: int
    ) -> None:
        self._request = request
        self._stops = stops
        self._routes = routes
        self._route = route = routes[number]
        self._vehicle = vehicles.get(str(route.get("vehicle")), {})
        self._name = route_name(request, self._vehicle, route, number + 1)
        self._ids = [str(name) for name in route["stops"]]
        self._starts: list[float | None] = route.get("service_starts") or [None] * len(self._ids)
        done = route.get("done")
        self._served_before = [name for name in done if str(name) not in self._ids] if isinstance(done, list) else []

    def at(self, now: float, news: News) -> Json:
        route = {field: value for field, value in self._route.items() if field != "marks"}
        if route.get("broken") and isinstance(route.get("done"), list) and not self._ids:
            return route | given({"position": news.position})
        time = now - news.delay
        marks = self._marks(news)
        has_left = route.get("done") is not None or (route.get("start") is not None and route["start"] <= time)
        is_broken = news.is_broken or bool(route.get("broken"))
        if not (has_left or is_broken or news.position or route.get("position") or any(marks.values())):
            if news.delay:
                raise InputError(
                    f"{self._name} has not left by {clock(now)}, so it cannot be late yet: start its shift later"
                )
            return route

        on_time = [start is not None and start <= time for start in self._starts]
        served = self._served(marks, on_time)
        passed = max((position for position, is_served in enumerate(served, 1) if is_served), default=0)
        loadings = list(self._loadings(passed))
        is_as_planned = served == [is_due or start is None for is_due, start in zip(on_time, self._starts, strict=True)]
        position = news.position or route.get("position")
        if position is None and is_as_planned and has_left:
            position = self._place_at(time, passed, loadings)
        return route | given(
            {
                "done": [
                    *self._served_before,
                    *(name for name, done in zip(route["stops"], served, strict=True) if done),
                ],
                "position": position,
                "breaks": [rest for rest in route.get("breaks") or () if rest["start"] < time],
                "reloaded": bool(loadings) and is_as_planned and all(call.departure <= time for call in loadings),
                "broken": is_broken,
            }
        )

    def _marks(self, news: News) -> dict[str, bool]:
        done = self._route.get("done")
        if news.last_served is not None:
            if news.last_served not in (*self._ids, "none", *map(str, self._served_before[-1:])):
                raise InputError(f"--served: {quoted(news.last_served)} is not a stop of {self._name}")
            done = self._ids.index(news.last_served) + 1 if news.last_served in self._ids else 0
        if isinstance(done, int):
            return {name: position < done for position, name in enumerate(self._ids)}
        named = {str(name) for name in done or ()}
        if named.intersection(self._ids):
            return {name: name in named for name in self._ids}
        return dict(self._route.get("marks") or {})

    def _served(self, marks: dict[str, bool], on_time: list[bool]) -> list[bool]:
        """A stop with no mark is served if a later one is. After the last served one, the first that is not ends it."""
        last_marked = max((position for position, name in enumerate(self._ids) if marks.get(name)), default=-1)
        served = [marks.get(name, True) for name in self._ids[: last_marked + 1]]
        is_going_on = True
        for name, is_due in zip(self._ids[last_marked + 1 :], on_time[last_marked + 1 :], strict=True):
            is_going_on = is_going_on and is_due and name not in marks
            served.append(is_going_on)
        return served

    def _loadings(self, passed: int) -> Iterator[_Call]:
        """The calls at the depot, and at broken vehicles, before the next stop."""
        for reload in self._route.get("reloads") or ():
            if isinstance(reload, dict) and reload["after"] == passed:
                arrival = reload["leaves"] - self._vehicle.get("reload_time", 0)
                yield _Call(depot_of(self._request, self._vehicle), arrival, reload["leaves"])
        for fetch in self._route.get("fetches") or ():
            if fetch["after"] == passed:
                driver = fetch["vehicle"], fetch["unit"]
                broken = (other for other in self._routes if (other["vehicle"], other.get("unit")) == driver)
                yield _Call(next(broken, {}).get("position") or {}, fetch["start"], fetch["start"])

    def _place_at(self, time: float, passed: int, loadings: list[_Call]) -> Json | None:
        """On the straight line of its leg. From its last stop, a vehicle that is nearly at the next would be late."""
        calls = [self._last_call(passed), *sorted(loadings, key=lambda call: call.arrival), *self._next_call(passed)]
        calls = [call for call in calls if _coordinates(call.place)]
        for origin, destination in pairwise(calls):
            if time < destination.departure:
                departure = origin.departure or destination.arrival - self._drive(origin.place, destination.place)
                whole = self._driving(departure, destination.arrival)
                share = (
                    min(1, max(0, self._driving(departure, time) / whole)) if whole > 0 else time >= destination.arrival
                )
                start, end = _coordinates(origin.place), _coordinates(destination.place)
                return {axis: round(start[axis] + share * (end[axis] - start[axis]), 7) for axis in start}
        return _coordinates(calls[-1].place) if calls else None

    def _last_call(self, passed: int) -> _Call:
        """Its departure is 0 if it lay before the earlier plan was made. Served orders may have left the file."""
        visits = [(str(name), None) for name in self._served_before] + [*zip(self._ids, self._starts, strict=True)][
            :passed
        ]
        for name, start in reversed(visits):
            if stop := self._stops.get(name):
                return _Call(stop, 0, 0 if start is None else start + stop.get("setup", 0) + stop.get("service", 0))
        was_under_way = self._route.get("done") is not None
        return _Call(start_of(self._request, self._vehicle), 0, 0 if was_under_way else self._route["start"])

    def _next_call(self, passed: int) -> list[_Call]:
        waits = self._route.get("waits") or [0] * len(self._ids)
        for name, start, wait in [*zip(self._ids, self._starts, waits, strict=True)][passed:]:
            if name in self._stops and start is not None:
                return [_Call(self._stops[name], start - wait, start)]
        end = self._route["start"] + self._route["duration"]
        return [_Call(place, end, end)] if (place := end_of(self._request, self._vehicle)) else []

    def _driving(self, since: float, until: float) -> float:
        """The seconds between, without those of breaks."""
        rules = by_id(self._vehicle.get("breaks") or [])
        seconds = until - since
        for rest in self._route.get("breaks") or ():
            rest_end = rest["start"] + rules.get(str(rest["id"]), {}).get("duration", 0)
            seconds -= max(0, min(until, rest_end) - max(since, rest["start"]))
        return seconds

    def _drive(self, origin: Json, destination: Json) -> float:
        """Seconds as the crow flies. Without a speed there are none, which keeps the vehicle at its origin."""
        speed = self._request.get("speed")
        ends = np.array([[*_coordinates(place).values()] for place in (origin, destination)], dtype=np.float64)
        beeline = Geometry("haversine" if "lat" in origin else "euclidean", ends).between([0], [1])[0]
        return float(beeline / speed / self._vehicle.get("speed_factor", 1)) if speed else 0


def _coordinates(place: Json) -> Json:
    return {axis: place[axis] for axis in _AXES if place.get(axis) is not None}
