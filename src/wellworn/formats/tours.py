"""A plan laid over its request: each route with the places that it passes. The writers start from here."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import Json, given
from wellworn.formats.clock import MINUTE, clock_span


@dataclass(frozen=True)
class Tour:
    """A route of the `/solve` response, numbered from 1. An open route has no `end`.

    `vehicle` is the request's entry, which is empty without a fleet. `name` is what people call the route. One that
    is under way starts where it is, and has its served stops in `done`.
    """

    number: int
    route: Json
    start: Json
    stops: list[Json]
    end: Json | None
    vehicle: Json
    name: str
    depot: Json
    done: list[Json]

    @property
    def is_driven(self) -> bool:
        """An edited plan may hold a route that has lost all its stops."""
        return bool(self.stops) or self.route.get("done") is not None

    @property
    def path(self) -> list[Json]:
        """It passes the depot at each reload, and has two places even if the vehicle goes nowhere."""
        places = list(self.stops)
        for reload in reversed(self.route.get("reloads") or ()):
            places.insert(reload["after"], self.depot)
        places += [] if self.end is None else [self.end]
        return [self.start, *(places or [self.start])]


def by_id(entries: list[Json]) -> dict[str, Json]:
    """A request's stops or vehicles by their ids as text. Each gains its `position` from 1, the default `id`."""
    found = {}
    for position, entry in enumerate(entries, 1):
        numbered = {"id": position} | given(entry) | {"position": position}
        found[str(numbered["id"])] = numbered
    return found


def tours(request: Json, plan: Json) -> list[Tour]:
    stops = by_id(request["stops"])
    vehicles = by_id(request.get("vehicles") or [])

    def tour(number: int, route: Json) -> Tour:
        vehicle = vehicles.get(str(route["vehicle"]), {})
        visited = [stops[str(name)] for name in route["stops"]]
        done = [stops.get(str(name), {"id": name}) for name in route.get("done") or ()]
        start = _position(request, route) or (done[-1] if done else start_of(request, vehicle))
        end = None if route.get("broken") else end_of(request, vehicle)
        name = route_name(request, vehicle, route, number)
        return Tour(number, route, start, visited, end, vehicle, name, depot_of(request, vehicle), done)

    return [tour(number, route) for number, route in enumerate(plan["routes"], 1)]


def route_name(request: Json, vehicle: Json, route: Json, number: int) -> str:
    """`vehicle` is as `by_id` gives it."""
    if not vehicle or request["vehicles"][vehicle["position"] - 1].get("id") is None:
        return f"Route {number}"
    return f"{vehicle['id']} #{route.get('unit', 1)}" if vehicle.get("count", 1) > 1 else str(vehicle["id"])


def depot_of(request: Json, vehicle: Json) -> Json:
    depot: Json = vehicle.get("depot", request.get("depot") or {})
    return depot


def start_of(request: Json, vehicle: Json) -> Json:
    start: Json = vehicle.get("start", depot_of(request, vehicle))
    return start


def end_of(request: Json, vehicle: Json) -> Json | None:
    end: Json = vehicle.get("end", depot_of(request, vehicle))
    return end if vehicle.get("return_to_depot", True) else None


def _position(request: Json, route: Json) -> Json | None:
    """Where the request has a vehicle that is under way. With no fleet, its route is known by its stops."""
    if route.get("done") is None:
        return None
    own_stops = {str(name) for name in (*route["done"], *route["stops"][:1])}
    for earlier in request.get("initial_routes") or ():
        if isinstance(earlier, dict) and earlier.get("position"):
            is_named = earlier.get("vehicle") is not None and earlier.get("unit") is not None
            is_its_unit = (str(earlier.get("vehicle")), earlier.get("unit")) == (
                str(route["vehicle"]),
                route.get("unit"),
            )
            if is_its_unit if is_named else own_stops.intersection(map(str, earlier["stops"])):
                return dict(earlier["position"])
    return route.get("position")


def left_out(request: Json, plan: Json) -> list[Json]:
    """The unassigned stops, each with its `reason` and `detail`."""
    stops = by_id(request["stops"])
    return [stops[str(entry["id"])] | entry for entry in plan["unassigned"]]


def windows_of(stop: Json) -> list[list[float]]:
    if stop.get("windows"):
        return list(stop["windows"])
    return [stop["window"]] if stop.get("window") else []


def arrival_range(route: Json, position: int) -> str:
    """Like "09:05–09:25", rounded outward. Empty unless the plan's site has recorded times."""
    if not route.get("arrival_ranges"):
        return ""
    earliest, latest = route["arrival_ranges"][position]
    return clock_span(math.floor(earliest / MINUTE) * MINUTE, math.ceil(latest / MINUTE) * MINUTE)


def note_names(stops: Iterable[Json]) -> list[str]:
    """The names of these stops' notes, in the order in which they first appear."""
    return list(dict.fromkeys(name for stop in stops for name in stop.get("notes") or ()))


def coordinates(request: Json) -> tuple[str, ...]:
    """The names of the request's coordinates, east first; none if it has only a matrix."""
    stops = request["stops"]
    place = stops[0] if stops else request.get("depot") or {}
    if place.get("lon") is not None:
        return "lon", "lat"
    return ("x", "y") if place.get("x") is not None else ()


def map_axes(request: Json) -> tuple[str, ...]:
    """The coordinates, which a map needs of every place. With a matrix, some places may have none."""
    axes = coordinates(request)
    own_places = [vehicle.get(side) for vehicle in request.get("vehicles") or [] for side in ("start", "end", "depot")]
    places = [request.get("depot") or {}, *(place for place in own_places if place is not None)]
    if not axes or any(place.get(axes[0]) is None for place in places):
        raise InputError("a map or a picture needs the coordinates of every place, and this file lacks them")
    return axes


def plain(value: float, decimals: int = 6) -> str:
    """A number with no exponent and no trailing zeros."""
    return f"{value:.{decimals}f}".rstrip("0").rstrip(".")


def headline(plan: Json) -> str:
    """Like "31 stops on 5 routes, distance 784"."""
    stops = sum(len(route["stops"]) for route in plan["routes"])
    text = f"{counted(stops, 'stop')} on {counted(len(plan['routes']), 'route')}, distance {length(plan, plan)}"
    if served := sum(len(route.get("done") or ()) for route in plan["routes"]):
        text += f", {served:,} served before"
    return text + (f", {len(plan['unassigned']):,} unassigned" if plan["unassigned"] else "")


def length(route: Json, plan: Json) -> str:
    """The distance of a route or a plan for people: in kilometres where the unit is known to be metres."""
    distance = route["distance"]
    if plan["metric"] in ("haversine", "road"):
        return f"{distance / 1000:,.1f} km"
    return plain(distance, 2 if distance >= 10 else 4)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
