"""A request's `initial_routes`, as hints for the search.

A day changes after it was planned, so a stop or a vehicle that has gone is a warning. Only what is asked to be kept
can be refused.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, PlanWarning
from wellworn.problem.schema import InitialRoute, Request
from wellworn.problem.stops import Stops
from wellworn.problem.validation import refusal


def read_initial_routes(
    request: Request, stops: Stops, vehicles: list[Vehicle]
) -> tuple[list[Hint], list[PlanWarning]]:
    """The routes, without unknown stops and without a stop's second visit. A kept route always has its vehicle."""
    if not request.initial_routes:
        return [], []
    routes = checked_routes("initial_routes", request.initial_routes)
    kept_at = _kept_positions(routes, stops)  # A kept visit counts, even where the stop is also listed earlier.
    drivers = _Drivers(vehicles)
    hints = []
    visited: set[int] = set()
    unknown_stops: dict[str | int, None] = {}
    for number, route in enumerate(routes):
        places = {}
        for position, name in enumerate(route.stops):
            place = stops.place_of.get(str(name))
            if place is None:
                unknown_stops[name] = None
                continue
            is_kept_elsewhere = place in kept_at and kept_at[place] != (number, position)
            if place not in visited and not is_kept_elsewhere:
                visited.add(place)
                places[position] = place
        remaining = list(places)
        keep_first = bisect_left(remaining, route.keep_first)
        is_kept = bool(places) and (route.keep_order or keep_first > 0)
        vehicle, unit = drivers.of(f"initial_routes[{number}]", route, is_kept=is_kept)
        if places:
            reloads = remaining_reloads(route, remaining)
            hints.append(Hint(vehicle, list(places.values()), unit, reloads, route.keep_order, keep_first, number))
    warnings = [
        PlanWarning("unknown_initial_stop", f"initial_routes names {name!r}, which is not a stop: it is dropped", name)
        for name in list(unknown_stops)[:MAX_WARNINGS_OF_A_KIND]
    ]
    for message in list(drivers.missing)[:MAX_WARNINGS_OF_A_KIND]:
        warnings.append(PlanWarning("unknown_initial_vehicle", message))
    return hints, warnings


def checked_routes(field: str, entries: Sequence[list[str | int] | InitialRoute]) -> list[InitialRoute]:
    """Each route as an object, whose counts of stops are within its stops."""
    routes = [entry if isinstance(entry, InitialRoute) else InitialRoute(stops=entry) for entry in entries]
    for number, route in enumerate(routes):
        size = len(route.stops)
        if route.keep_first > size:
            raise refusal(f"{field}[{number}].keep_first", f"is {route.keep_first}, but the route has {size} stops")
        reloads = route.reloads or []
        if reloads != sorted(set(reloads)) or (reloads and reloads[-1] >= size):
            message = f"must be rising counts of stops, each below the {size} that the route has"
            raise refusal(f"{field}[{number}].reloads", message)
    return routes


def remaining_reloads(route: InitialRoute, positions: Sequence[int]) -> tuple[int, ...]:
    """The route's reloads once only the stops at these rising positions are left. A trip with none left goes."""
    counts = {bisect_left(positions, after) for after in route.reloads or ()}
    return tuple(sorted(counts - {0, len(positions)}))


def _kept_positions(routes: list[InitialRoute], stops: Stops) -> dict[int, tuple[int, int]]:
    """For each kept stop, the number of its route and its position there."""
    kept_at: dict[int, tuple[int, int]] = {}
    for number, route in enumerate(routes):
        kept = route.stops if route.keep_order else route.stops[: route.keep_first]
        for position, name in enumerate(kept):
            place = stops.place_of.get(str(name))
            if place in kept_at:
                message = f"is already kept on initial_routes[{kept_at[place][0]}]"
                raise refusal(f"initial_routes[{number}].stops[{position}]", message, name)
            if place is not None:
                kept_at[place] = (number, position)
    return kept_at


class _Drivers:
    """Finds each route's vehicle and unit, and remembers which are taken."""

    def __init__(self, vehicles: list[Vehicle]) -> None:
        self._vehicles = vehicles
        self._position_of = {str(vehicle.id): k for k, vehicle in enumerate(vehicles) if vehicle.id is not None}
        self._field_of_unit: dict[tuple[int, int], str] = {}
        self._kept_routes: Counter[int] = Counter()
        self.missing: dict[str, None] = {}
        """A message for each vehicle or unit that is named, but not in the fleet."""

    def of(self, field: str, route: InitialRoute, *, is_kept: bool) -> tuple[int | None, int | None]:
        vehicle = self._vehicle(field, route, is_kept=is_kept)
        if vehicle is None:
            return None, None
        count = self._vehicles[vehicle].count
        self._kept_routes[vehicle] += is_kept
        if self._kept_routes[vehicle] > count:
            raise refusal(f"{field}.vehicle", f"has more kept routes than its count of {count}")
        if route.unit is None or self._vehicles[vehicle].id is None:
            return vehicle, None
        if route.unit > count:
            self._lacks(f"{field}.unit", f"unit {route.unit} of {self._vehicles[vehicle].id!r}", is_kept=is_kept)
            return vehicle, None
        earlier = self._field_of_unit.setdefault((vehicle, route.unit), field)
        if earlier != field:
            raise refusal(f"{field}.unit", f"also drives {earlier}")
        return vehicle, route.unit

    def _vehicle(self, field: str, route: InitialRoute, *, is_kept: bool) -> int | None:
        if route.vehicle is not None:
            vehicle = self._position_of.get(str(route.vehicle))
            if vehicle is None:
                self._lacks(f"{field}.vehicle", f"the vehicle {route.vehicle!r}", is_kept=is_kept)
            return vehicle
        if not is_kept and route.unit is None:
            return None
        if len(self._vehicles) > 1:
            raise refusal(f"{field}.vehicle", "is required with unit, keep_order or keep_first")
        return 0

    def _lacks(self, field: str, what: str, *, is_kept: bool) -> None:
        if is_kept:
            raise refusal(field, f"{what} is not in the fleet, so it cannot keep its stops")
        self.missing[f"initial_routes names {what}, which is not in the fleet"] = None
