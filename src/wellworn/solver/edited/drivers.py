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


def on_vehicles_under_way(instance: Instance, routes: list[Hint]) -> Iterator[Hint]:
    """A route that does not name its unit is that of the vehicle under way whose stops it has, or which it names."""
    named = {(route.vehicle, route.unit) for route in routes}
    free = {(hint.vehicle, hint.unit): hint.progress for hint in instance.hints if hint.progress}
    free = {driver: progress for driver, progress in free.items() if driver not in named}
    driver_of = {stop: driver for driver, progress in free.items() for stop in progress.served}
    for driver, progress in free.items():
        driver_of |= dict.fromkeys(() if progress.is_broken else progress.present_trip, driver)
    for route in routes:
        drivers = [driver_of[stop] for stop in route.stops if stop in driver_of]
        if route.vehicle is not None and instance.vehicles[route.vehicle].count == 1:
            drivers.append((route.vehicle, 1))
        own = next((driver for driver in drivers if driver in free and route.vehicle in (None, driver[0])), None)
        if own is None or route.unit is not None:
            yield route
        else:
            del free[own]
            yield replace(route, vehicle=own[0], unit=own[1])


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


def fleet_violations(instance: Instance, driven: dict[int, Hint]) -> Iterator[Violation]:
    taken: set[tuple[int, int]] = set()
    for number, route in driven.items():
        kind, unit = route.vehicle or 0, route.unit or 1
        vehicle = instance.vehicles[kind]
        available = vehicle.stated_count or vehicle.count
        name = f"unit {unit:,}" + (f" of vehicle {vehicle.id!r}" if instance.has_fleet else "")
        if instance.problem == "tsp" and taken:
            yield Violation("vehicle_count", number, None, 1, "with no capacity and no vehicles, there is one route")
        elif instance.has_fleet and unit > available:
            message = f"it needs {name}, whose count is {available:,}"
            yield Violation("vehicle_count", number, None, unit - available, message)
        elif (kind, unit) in taken and (instance.has_fleet or instance.now is not None):
            yield Violation("vehicle_count", number, None, 1, f"{name} also drives an earlier route")
        taken.add((kind, unit))
