"""Which vehicle, and which unit of it, drives each route. A route that stays mostly the same stays with its own."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from wellworn.problem.fleet import Hint
from wellworn.problem.instance import Instance
from wellworn.search.search import Itinerary, Search

_ROUNDING = 1e-9


class Assignment(NamedTuple):
    """`vehicle` is a position in `Instance.vehicles`, and `unit` counts from 1."""

    vehicle: int
    unit: int
    route: Itinerary


def assignment_of(search: Search, hint: Hint) -> Assignment:
    """Of a route that names its vehicle."""
    vehicle = hint.vehicle or 0
    return Assignment(vehicle, hint.unit or 1, Itinerary(search.data.fleet.type_of[vehicle], hint.stops, hint.reloads))


class _Driver(NamedTuple):
    """Who drove an earlier route. It need not have named its `unit`."""

    vehicle: int
    unit: int | None


def assign(search: Search, routes: list[Itinerary]) -> list[Assignment]:
    """The routes, in the order of their vehicles and units."""
    instance = search.instance
    if not instance.has_fleet and len(instance.vehicles) == 1:
        return [Assignment(0, unit, route) for unit, route in enumerate(routes, 1)]
    type_of = search.data.fleet.type_of
    earlier = _earlier_drivers(instance, routes)
    earlier_types = {number: type_of[driver.vehicle] for number, driver in earlier.items()}
    routes = _on_earlier_types(search, routes, earlier_types)
    earlier = {number: driver for number, driver in earlier.items() if earlier_types[number] == routes[number].kind}

    taken = {driver for driver in earlier.values() if driver.unit is not None}
    free_units = [_units(vehicle.units, position, taken) for position, vehicle in enumerate(instance.vehicles)]
    assignments = [
        Assignment(vehicle, unit or next(free_units[vehicle]), routes[number])
        for number, (vehicle, unit) in earlier.items()
    ]
    vehicles_of: defaultdict[int, list[int]] = defaultdict(list)
    for vehicle, kind in enumerate(type_of):
        vehicles_of[kind].append(vehicle)
    free_drivers = {kind: _free_drivers(vehicles, free_units) for kind, vehicles in vehicles_of.items()}
    for number, route in enumerate(routes):
        if number not in earlier:
            vehicle, unit = next(free_drivers[route.kind])
            assignments.append(Assignment(vehicle, unit, route))
    return sorted(assignments)


def _free_drivers(vehicles: list[int], free_units: list[Iterator[int]]) -> Iterator[tuple[int, int]]:
    for vehicle in vehicles:
        for unit in free_units[vehicle]:
            yield vehicle, unit


def _units(units: range, vehicle: int, taken: set[_Driver]) -> Iterator[int]:
    return (unit for unit in units if (vehicle, unit) not in taken)


def _earlier_drivers(instance: Instance, routes: Sequence[Itinerary]) -> dict[int, _Driver]:
    """By a route's position, the vehicle and unit of the earlier route that shares most. Kept ones go first."""
    hints = instance.hints
    hint_of = {stop: number for number, hint in enumerate(hints) if hint.vehicle is not None for stop in hint.stops}
    if not hint_of:
        return {}
    route_of = {stop: number for number, route in enumerate(routes) for stop in route.stops}
    kept = [(route_of[hint.stops[0]], number) for number, hint in enumerate(hints) if hint.is_kept]
    shared = Counter((route_of[stop], number) for stop, number in hint_of.items() if stop in route_of)

    drivers: dict[int, _Driver] = {}
    matched_hints = set()
    used: Counter[int] = Counter()
    for route, number in [*kept, *(pair for pair, _ in shared.most_common())]:
        vehicle = hints[number].vehicle
        if route in drivers or number in matched_hints or vehicle is None:
            continue
        if used[vehicle] < instance.vehicles[vehicle].count:
            drivers[route] = _Driver(vehicle, hints[number].unit)
            matched_hints.add(number)
            used[vehicle] += 1
    return drivers


def _on_earlier_types(search: Search, routes: list[Itinerary], earlier: dict[int, int]) -> list[Itinerary]:
    """The search may have moved routes between types that drive them equally well. They move back where all can."""
    moved = [number for number, kind in earlier.items() if routes[number].kind != kind]
    if not moved:
        return routes
    costs = search.day.costs(routes)

    def suits(number: int, kind: int) -> bool:
        return search.day.costs([routes[number]._replace(kind=kind)])[0] <= costs[number] * (1 + _ROUNDING)

    wishes = {number: earlier[number] for number in moved if suits(number, earlier[number])}
    settled = {number for number, kind in earlier.items() if routes[number].kind == kind}
    while wishes:
        kinds = [wishes.get(number, route.kind) for number, route in enumerate(routes)]
        spare = Counter(dict(enumerate(search.data.fleet.counts)))
        spare.subtract(kinds)
        vacated = {routes[number].kind for number in wishes}
        # Where the wishes overbook a type, routes with no claim to it make way, onto a type that a wish has left.
        for number in range(len(routes)):
            if spare[kinds[number]] < 0 and number not in wishes and number not in settled:
                other = next((kind for kind in vacated if spare[kind] > 0 and suits(number, kind)), kinds[number])
                spare[kinds[number]] += 1
                spare[other] -= 1
                kinds[number] = other
        if min(spare.values()) >= 0:
            return [route._replace(kind=kind) for route, kind in zip(routes, kinds, strict=True)]
        wishes = {number: kind for number, kind in wishes.items() if spare[kind] >= 0}
    return routes
