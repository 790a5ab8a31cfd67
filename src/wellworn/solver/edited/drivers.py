"""The vehicle and the unit of each given route, also of those that name none."""

from collections import Counter
from collections.abc import Iterator
from itertools import count

import numpy as np

from wellworn.instance.checked_plan import Violation
from wellworn.instance.fleet import Hint
from wellworn.instance.instance import Instance
from wellworn.instance.validation import refusal
from wellworn.solver.course import Course
from wellworn.solver.edited.route import RouteChecker

_MOST_TRIED_VISITS = 200_000
_MOST_PAIRINGS = 2_000_000


def choose_vehicles(instance: Instance, checker: RouteChecker, routes: dict[int, Hint]) -> dict[int, int]:
    """Each route's position in the fleet. Those that name none share the free vehicles, so as to break least."""
    chosen = {number: route.vehicle or 0 for number, route in routes.items()}
    unnamed = {number: route for number, route in routes.items() if route.vehicle is None}
    if not unnamed or len(instance.vehicles) == 1:
        return chosen
    from scipy.optimize import linear_sum_assignment  # It is slow to load, and seldom needed.

    used = Counter(route.vehicle for route in routes.values())
    free_counts = [
        np.clip(vehicle.count - used[kind], 0, len(unnamed)) for kind, vehicle in enumerate(instance.vehicles)
    ]
    visits = len(instance.vehicles) * sum(len(route.stops) for route in unnamed.values())
    if visits > _MOST_TRIED_VISITS or len(unnamed) * sum(free_counts) > _MOST_PAIRINGS:
        raise refusal(f"routes[{next(iter(unnamed))}].vehicle", "is required with so many stops and vehicles")
    penalties = _penalties(instance, checker, list(unnamed.values()))
    kinds = penalties.argmin(axis=1)  # A route for which no vehicle is left has to share one.
    kind_of_free_unit = np.repeat(np.arange(len(instance.vehicles)), free_counts)
    matched, free_units = linear_sum_assignment(penalties[:, kind_of_free_unit])
    kinds[matched] = kind_of_free_unit[free_units]
    return chosen | dict(zip(unnamed, kinds.tolist(), strict=True))


def _penalties(instance: Instance, checker: RouteChecker, routes: list[Hint]) -> np.ndarray:
    """[routes, vehicles] of the number of violations, with the costs as a tie-break that sums to less than one."""
    fleet = list(enumerate(instance.vehicles))
    tried = checker.check([Course(*vehicle, route.stops, route.reloads) for route in routes for vehicle in fleet])
    violations = np.array([len(checked.violations) for checked in tried])
    costs = np.array([checked.route.cost for checked in tried])
    tie_breaks = costs / (costs.max() * 2 * len(routes) or 1)
    return np.reshape(violations + tie_breaks, (len(routes), len(fleet)))


def choose_units(routes: dict[int, Hint], kinds: dict[int, int]) -> dict[int, int]:
    """A route that names no unit gets the first of its vehicle's that is free."""
    named = {(kinds[number], route.unit) for number, route in routes.items()}

    def free_units(kind: int) -> Iterator[int]:
        return (unit for unit in count(1) if (kind, unit) not in named)

    free = {kind: free_units(kind) for kind in set(kinds.values())}
    return {number: route.unit or next(free[kinds[number]]) for number, route in routes.items()}


def fleet_violations(instance: Instance, kinds: dict[int, int], units: dict[int, int]) -> Iterator[Violation]:
    taken: set[tuple[int, int]] = set()
    for number, kind in kinds.items():
        vehicle, unit = instance.vehicles[kind], units[number]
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
