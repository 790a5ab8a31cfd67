"""A plan laid over its request: each route with the places that it passes. The writers start from here."""

from collections.abc import Iterable
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import Json, given


@dataclass(frozen=True)
class Tour:
    """A route of the `/solve` response, numbered from 1. An open route has no `end`.

    `vehicle` is the request's entry, which is empty without a fleet. `name` is what people call the route.
    """

    number: int
    route: Json
    start: Json
    stops: list[Json]
    end: Json | None
    vehicle: Json
    name: str
    depot: Json

    @property
    def path(self) -> list[Json]:
        """It passes the depot at each reload."""
        places = list(self.stops)
        for reload in reversed(self.route.get("reloads") or ()):
            places.insert(reload["after"], self.depot)
        return [self.start, *places, *([] if self.end is None else [self.end])]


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
    depot = request.get("depot") or {}

    def tour(number: int, route: Json) -> Tour:
        vehicle = vehicles[str(route["vehicle"])] if vehicles else {}
        end = vehicle.get("end", depot) if vehicle.get("return_to_depot", True) else None
        visited = [stops[str(id_)] for id_ in route["stops"]]
        start = vehicle.get("start", depot)
        return Tour(number, route, start, visited, end, vehicle, name(number, route, vehicle), depot)

    def name(number: int, route: Json, vehicle: Json) -> str:
        if not vehicle or request["vehicles"][vehicle["position"] - 1].get("id") is None:
            return f"Route {number}"
        return f"{vehicle['id']} #{route['unit']}" if vehicle.get("count", 1) > 1 else str(vehicle["id"])

    return [tour(number, route) for number, route in enumerate(plan["routes"], 1)]


def left_out(request: Json, plan: Json) -> list[Json]:
    """The unassigned stops, each with its `reason` and `detail`."""
    stops = by_id(request["stops"])
    return [stops[str(entry["id"])] | entry for entry in plan["unassigned"]]


def windows_of(stop: Json) -> list[list[float]]:
    if stop.get("windows"):
        return list(stop["windows"])
    return [stop["window"]] if stop.get("window") else []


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
    own_places = [vehicle.get(side) for vehicle in request.get("vehicles") or [] for side in ("start", "end")]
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
    return text + (f", {len(plan['unassigned']):,} unassigned" if plan["unassigned"] else "")


def length(route: Json, plan: Json) -> str:
    """The distance of a route or a plan for people: in kilometres where the unit is known to be metres."""
    distance = route["distance"]
    if plan["metric"] in ("haversine", "road"):
        return f"{distance / 1000:,.1f} km"
    return plain(distance, 2 if distance >= 10 else 4)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
