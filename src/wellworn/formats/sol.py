"""Plans as CVRPLIB publishes its solutions.

Customers are numbered by position, after the depots, which count from 0: one less than their node numbers. A 0 within
a route is a reload. For a VRPLIB fleet of several kinds, route k is that of vehicle k, and may be empty.
"""

import re
from typing import NamedTuple

from wellworn.errors import InputError
from wellworn.formats.base import Json, Line, check_size, filled_lines, given, quoted
from wellworn.formats.tours import Tour, by_id, left_out, plain, tours
from wellworn.problem.limits import default_limits

SIGNATURE = re.compile(r"^[ \t]*+Route[ \t]*+#?[ \t]*+([0-9]++)[ \t]*+:(.*)", re.I | re.M)


class _Driver(NamedTuple):
    vehicle: int
    unit: int


def write(request: Json, plan: Json) -> str:
    offset = _further_depots(request)
    driven = tours(request, plan)
    routes = [_visits(tour, offset) for tour in driven]
    if drivers := _numbered_drivers(request):
        driven_by = [(tour.route["vehicle"], tour.route["unit"]) for tour in driven]
        route_of = dict(zip(driven_by, routes, strict=True))
        routes = [route_of.get(driver, []) for driver in drivers]
    lines = [_line(f"Route #{number}:", customers) for number, customers in enumerate(routes, 1)]
    if unassigned := left_out(request, plan):
        lines.append(_line("Unassigned:", [stop["position"] + offset for stop in unassigned]))
    cost = plan["distance"] if plan.get("cost") is None else plan["cost"]
    return "\n".join([*lines, f"Cost {plain(cost)}", ""])


def read_routes(text: str, request: Json) -> list[Json]:
    """The routes, in the form of `initial_routes`. They name vehicles only if there is a line for every vehicle."""
    offset = _further_depots(request)
    id_of = {stop["position"] + offset: stop["id"] for stop in by_id(request["stops"]).values()}
    routes: dict[int, Json] = {}
    for line in filled_lines(text):
        if found := SIGNATURE.match(line.text):
            check_size(line, len(routes))
            number = Line(line.number, found[1]).as_whole("a route's number")
            if number in routes:
                raise line.error(f"route {number} is given twice")
            routes[number] = _route(Line(line.number, found[2]), id_of)
        elif line.text[0].isdigit() or line.text.lower().startswith("route "):
            raise line.error(f"expected 'Route #1: 5 3 7', not {quoted(line.text)}")
    if not routes:
        raise InputError("the file has no line like 'Route #1: 5 3 7'")
    drivers = _numbered_drivers(request)
    if sorted(routes) == list(range(1, len(drivers) + 1)):
        return [drivers[number - 1]._asdict() | route for number, route in routes.items() if route["stops"]]
    return [route for route in routes.values() if route["stops"]]


def _line(heading: str, customers: list[int]) -> str:
    return " ".join([heading, *map(str, customers)])


def _route(customers: Line, id_of: dict[int, str | int]) -> Json:
    stops: list[str | int] = []
    returns = set()
    for word in customers.split():
        check_size(customers, len(stops))
        number = word.as_whole("a customer")
        if number == 0:
            returns.add(len(stops))
        elif number in id_of:
            stops.append(id_of[number])
        else:
            raise customers.error(f"there is no customer {number}: is this the plan of another file?")
    reloads = sorted(returns - {0, len(stops)})
    return given({"stops": stops, "reloads": reloads or None})


def _visits(tour: Tour, offset: int) -> list[int]:
    numbers = [stop["position"] + offset for stop in tour.stops]
    for reload in reversed(tour.route.get("reloads") or []):
        numbers.insert(reload["after"], 0)
    return numbers


def _numbered_drivers(request: Json) -> list[_Driver]:
    """Every vehicle in order, if the fleet has several kinds whose ids are the numbers of their first vehicles."""
    entries = request.get("vehicles") or []
    if len(entries) < 2:
        return []
    drivers: list[_Driver] = []
    for entry in entries:
        count = entry.get("count", 1)
        if entry.get("id") != len(drivers) + 1 or len(drivers) + count > default_limits().max_stops:
            return []
        drivers += [_Driver(entry["id"], unit) for unit in range(1, count + 1)]
    return drivers


def _further_depots(request: Json) -> int:
    """How many depots follow the first, if the stops' ids are the node numbers that come after them all."""
    ids = [stop.get("id") for stop in request["stops"]]
    has_own_places = any(entry.get("start") is not None for entry in request.get("vehicles") or [])
    if not (ids and isinstance(ids[0], int) and has_own_places and _numbered_drivers(request)):
        return 0
    first = ids[0]
    are_consecutive = ids == list(range(first, first + len(ids)))
    return max(0, first - 2) if are_consecutive else 0  # After a single depot, the first stop is node 2.
