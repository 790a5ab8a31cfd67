"""The vehicle and the unit of each given route, also of those that name none."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import count

import numpy as np

from wellworn.problem.checked_plan import Violation
from wellworn.problem.fleet import Hint
from wellworn.problem.instance import Instance
from wellworn.problem.validation import refusal
from wellworn.search.search import Itinerary, Search
from wellworn.solver.drivers import Assignment
from wellworn.solver.matching import MOST_PAIRINGS, MOST_TRIED_VISITS, match_vehicles, penalties_of
from wellworn.solver.violations import check_routes


def on_vehicles_under_way(instance: Instance, routes: dict[int, Hint]) -> dict[int, Hint]:
    """A route that does not name its unit is that of the vehicle under way whose stops it has, or which it names."""
    under_way = [hint for hint in instance.hints if hint.progress and not hint.progress.is_broken]
    free = [
        hint
        for hint in under_way
        if all((route.vehicle, route.unit) != (hint.vehicle, hint.unit) for route in routes.values())
    ]
    named = dict(routes)
    for hint in free:
        assert hint.progress is not None
        own_stops = {*hint.progress.on_board, *hint.progress.trips[-1]}
        is_only_unit = instance.vehicles[hint.vehicle or 0].count == 1
        for number, route in named.items():
            may_be_own = route.unit is None and route.vehicle in (None, hint.vehicle)
            if may_be_own and (own_stops.intersection(route.stops) or (is_only_unit and route.vehicle is not None)):
                named[number] = replace(route, vehicle=hint.vehicle, unit=hint.unit)
                break
    return named


def choose_vehicles(search: Search, routes: dict[int, Hint]) -> dict[int, int]:
    """Each route's position in the fleet. Those that name none share the free vehicles, so as to break least."""
    instance = search.instance
    chosen = {number: route.vehicle or 0 for number, route in routes.items()}
    unnamed = {number: route for number, route in routes.items() if route.vehicle is None}
    if not unnamed or len(instance.vehicles) == 1:
        return chosen
    used = Counter(route.vehicle for route in routes.values() if route.unit is None)
    used.update(vehicle for vehicle, _ in _named_units(instance, routes))
    free_counts = [
        np.clip(vehicle.count - used[kind], 0, len(unnamed)) for kind, vehicle in enumerate(instance.vehicles)
    ]
    visits = len(instance.vehicles) * sum(len(route.stops) for route in unnamed.values())
    if visits > MOST_TRIED_VISITS or len(unnamed) * sum(free_counts) > MOST_PAIRINGS:
        raise refusal(f"routes[{next(iter(unnamed))}].vehicle", "is required with so many stops and vehicles")
    penalties = _penalties(search, list(unnamed.values()))
    matched = match_vehicles(penalties, free_counts)
    shared = penalties.argmin(axis=1).tolist()  # A route for which no vehicle is left has to share one.
    return chosen | {number: matched.get(row, shared[row]) for row, number in enumerate(unnamed)}


def _penalties(search: Search, routes: list[Hint]) -> np.ndarray:
    fleet = list(enumerate(search.data.fleet.type_of))
    trials = [
        Assignment(vehicle, 1, Itinerary(kind, route.stops, route.reloads))
        for route in routes
        for vehicle, kind in fleet
    ]
    tried = check_routes(search, trials)
    shape = len(routes), len(fleet)
    violations = np.reshape([len(checked.violations) for checked in tried], shape)
    costs = np.array([checked.route.cost for checked in tried], dtype=float).reshape(shape)
    return penalties_of(violations, costs)


def _named_units(instance: Instance, routes: dict[int, Hint]) -> set[tuple[int, int]]:
    claims = [*routes.values(), *(hint for hint in instance.hints if hint.progress)]
    return {(claim.vehicle or 0, claim.unit) for claim in claims if claim.unit is not None}


def choose_units(instance: Instance, routes: dict[int, Hint], kinds: dict[int, int]) -> dict[int, int]:
    """A route that names no unit gets the first of its vehicle's that is free."""
    named = _named_units(instance, routes)

    def free_units(kind: int) -> Iterator[int]:
        return (unit for unit in count(1) if (kind, unit) not in named)

    free = {kind: free_units(kind) for kind in set(kinds.values())}
    return {number: route.unit or next(free[kinds[number]]) for number, route in routes.items()}


def fleet_violations(instance: Instance, kinds: dict[int, int], units: dict[int, int]) -> Iterator[Violation]:
    taken: set[tuple[int, int]] = set()
    for number, kind in kinds.items():
        vehicle = instance.vehicles[kind]
        unit = units[number]
        available = vehicle.stated_count or vehicle.count
        if not instance.has_fleet:
            if instance.problem == "tsp" and taken:
                yield Violation(
                    "vehicle_count", number, None, 1, "with no capacity and no vehicles, there is one route"
                )
        elif unit > available:
            message = f"it needs unit {unit:,} of vehicle {vehicle.id!r}, whose count is {available:,}"
            yield Violation("vehicle_count", number, None, unit - available, message)
        elif (kind, unit) in taken:
            message = f"unit {unit:,} of vehicle {vehicle.id!r} also drives an earlier route"
            yield Violation("vehicle_count", number, None, 1, message)
        taken.add((kind, unit))
