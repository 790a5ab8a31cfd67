"""A request's `initial_routes`, as hints for the search.

A day changes after it was planned, so a stop or a vehicle that has gone is a warning. Only what is asked to be kept
can be refused.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, PlanWarning
from wellworn.problem.places import Places
from wellworn.problem.progress import RouteUnderWay, refuse_vain_fetches, served_stops
from wellworn.problem.schema import InitialRoute, Request
from wellworn.problem.stops import Stops
from wellworn.problem.validation import refusal


def read_initial_routes(
    request: Request, stops: Stops, vehicles: list[Vehicle], places: Places
) -> tuple[list[Hint], list[PlanWarning]]:
    """The routes, without unknown stops, served stops and a stop's second visit.

    A kept route always has its vehicle. One that is under way, or whose stops have a `move_cost`, has its unit too.
    """
    if not request.initial_routes:
        return [], []
    routes = checked_routes("initial_routes", request.initial_routes)
    served = served_stops(routes, stops, request.now)
    drivers = _Drivers(vehicles, routes, needs_units=request.options.move_cost > 0)
    hints = []
    for number, left in _visits_that_count(routes, stops, served).items():
        route = routes[number]
        field = f"initial_routes[{number}]"
        hint = hint_of(route, left, stops.place_of)
        vehicle, unit = drivers.of(field, route, is_kept=hint.is_kept or route.is_under_way)
        hint = replace(hint, vehicle=vehicle, unit=unit, position=number)
        if route.is_under_way:
            assert vehicle is not None and request.now is not None
            under_way = RouteUnderWay(field, route, stops, vehicles[vehicle], request.now)
            hints.append(under_way.ahead(hint, list(left), places.rows.get(f"{field}.position")))
        elif left:
            hints.append(hint)
    refuse_vain_fetches(hints, stops, served)
    missing = list(drivers.missing)[:MAX_WARNINGS_OF_A_KIND]
    warnings = [PlanWarning("unknown_initial_vehicle", message) for message in missing]
    return hints, _unknown_stops(routes, stops, hints) + warnings


def _visits_that_count(routes: list[InitialRoute], stops: Stops, served: set[int]) -> dict[int, dict[int, int]]:
    """By a route's number and a position in it, the place. Routes that are under way come first.

    A stop that is listed twice counts where it is kept, or else on a broken vehicle, or else on one under way.
    """
    visit_of = _kept_positions(routes, stops)
    for number in sorted(range(len(routes)), key=lambda k: (not routes[k].broken, not routes[k].is_under_way)):
        for position, name in enumerate(routes[number].stops):
            if place := stops.place_of.get(str(name)):
                visit_of.setdefault(place, (number, position))
    visits: dict[int, dict[int, int]] = {
        number: {} for number in sorted(range(len(routes)), key=lambda k: not routes[k].is_under_way)
    }
    for place in sorted(visit_of.keys() - served, key=visit_of.__getitem__):
        number, position = visit_of[place]
        visits[number][position] = place
    return visits


def _unknown_stops(routes: list[InitialRoute], stops: Stops, hints: list[Hint]) -> list[PlanWarning]:
    """A served stop may well have left the request."""
    done = {str(name) for hint in hints if hint.progress for name in hint.progress.done}
    names = dict.fromkeys(name for route in routes for name in route.stops)
    unknown = [name for name in names if str(name) not in stops.place_of and str(name) not in done]
    return [
        PlanWarning("unknown_initial_stop", f"initial_routes names {name!r}, which is not a stop: it is dropped", name)
        for name in unknown[:MAX_WARNINGS_OF_A_KIND]
    ]


def hint_of(route: InitialRoute, left: dict[int, int], place_of: dict[str, int]) -> Hint:
    """The route with no vehicle. `left` has the place of each stop that stays, by its position in the route."""
    positions = list(left)
    fetches = []
    for fetch in route.fetches or ():
        goods = tuple(place_of[str(name)] for name in fetch.stops if str(name) in place_of)
        fetches.append((bisect_left(positions, fetch.after), goods))
    return Hint(
        vehicle=None,
        stops=list(left.values()),
        reloads=remaining_reloads(route, positions),
        keep_order=route.keep_order and bool(left),
        keep_first=bisect_left(positions, route.keep_first),
        fetches=tuple(fetches),
    )


def checked_routes(field: str, entries: Sequence[list[str | int] | InitialRoute]) -> list[InitialRoute]:
    """Each route as an object, whose counts of stops are within its stops."""
    routes = [entry if isinstance(entry, InitialRoute) else InitialRoute(stops=entry) for entry in entries]
    for number, route in enumerate(routes):
        size = len(route.stops)
        for name, counted in ("keep_first", route.keep_first), ("done", route.done):
            if isinstance(counted, int) and counted > size:
                raise refusal(f"{field}[{number}].{name}", f"is {counted}, but the route has {size} stops")
        reloads = route.reloads or []
        least = 0 if route.is_under_way or field == "routes" else 1
        if reloads != sorted(set(reloads)) or (reloads and not least <= reloads[0] <= reloads[-1] < size):
            message = f"must be rising counts of stops, from {least} and below the {size} that the route has"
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

    def __init__(self, vehicles: list[Vehicle], routes: list[InitialRoute], *, needs_units: bool) -> None:
        self._vehicles = vehicles
        self._needs_units = needs_units
        self._named_units = {(str(route.vehicle) if len(vehicles) > 1 else "", route.unit) for route in routes}
        self._position_of = {str(vehicle.id): k for k, vehicle in enumerate(vehicles) if vehicle.id is not None}
        self._field_of_unit: dict[tuple[int, int], str] = {}
        self._untried_units = [count(1) for _ in vehicles]
        self._kept_routes: Counter[int] = Counter()
        self.missing: dict[str, None] = {}
        """A message for each vehicle or unit that is named, but not in the fleet."""

    def of(self, field: str, route: InitialRoute, *, is_kept: bool) -> tuple[int | None, int | None]:
        vehicle = self._vehicle(field, route, is_kept=is_kept)
        if vehicle is None:
            return None, None
        units = self._vehicles[vehicle].count
        self._kept_routes[vehicle] += is_kept
        if self._kept_routes[vehicle] > units:
            raise refusal(f"{field}.vehicle", f"has more kept routes than its count of {units}")
        if route.unit is None or self._vehicles[vehicle].id is None:
            return vehicle, self._free_unit(field, vehicle, route) if route.is_under_way or self._needs_units else None
        if route.unit > units:
            self._lacks(f"{field}.unit", f"unit {route.unit} of {self._vehicles[vehicle].id!r}", is_kept=is_kept)
            return vehicle, None
        earlier = self._field_of_unit.setdefault((vehicle, route.unit), field)
        if earlier != field:
            raise refusal(f"{field}.unit", f"also drives {earlier}")
        return vehicle, route.unit

    def _free_unit(self, field: str, vehicle: int, route: InitialRoute) -> int | None:
        entry = self._vehicles[vehicle]
        name = str(entry.id) if len(self._vehicles) > 1 else ""
        untried = self._untried_units[vehicle]
        unit = next(unit for unit in untried if entry.id is None or (name, unit) not in self._named_units)
        if unit > entry.count:
            self._lacks(f"{field}.vehicle", f"a further unit of {entry.id!r}", is_kept=route.is_under_way)
            return None
        return unit

    def _vehicle(self, field: str, route: InitialRoute, *, is_kept: bool) -> int | None:
        if route.vehicle is not None:
            vehicle = self._position_of.get(str(route.vehicle))
            if vehicle is None:
                self._lacks(f"{field}.vehicle", f"the vehicle {route.vehicle!r}", is_kept=is_kept)
            return vehicle
        if not is_kept and route.unit is None and not self._needs_units:
            return None
        if len(self._vehicles) > 1:
            raise refusal(f"{field}.vehicle", "is required with unit, keep_order, keep_first, done or move_cost")
        return 0

    def _lacks(self, field: str, what: str, *, is_kept: bool) -> None:
        if is_kept:
            raise refusal(field, f"{what} is not in the fleet, so it cannot keep its stops")
        self.missing[f"initial_routes names {what}, which is not in the fleet"] = None
