"""Orders on board are served whatever it takes. Where they cannot keep the rules, as little as possible gives.

Each vehicle that is in trouble gets the least late order of the stops that it is bound to. Its windows and limits are
then widened to just what that order needs, and stay hard: no other order may make it any later.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.selection import with_partners
from wellworn.search.search import Search
from wellworn.solver.drivers import assignment_of
from wellworn.solver.least_late import LeastLate, Trouble, least_late
from wellworn.solver.violations import check_routes

_ROUNDING = 1e-7


def with_allowances(day: Instance, is_cancelled: Callable[[], bool] | None = None) -> Instance:
    """`day` is a `RestOfDay.instance`. In the result, each vehicle's earlier route can serve what is on board."""
    troubles = list(_troubles(Search(day, is_cancelled))) if day.on_board else []
    if not troubles:
        return day
    found = least_late(day, troubles, is_cancelled)
    vehicles = list(day.vehicles)
    warnings = []
    for position in (trouble.vehicle for trouble in troubles if _is_cut_off(trouble, found)):
        vehicles[position] = replace(vehicles[position], end=None)
        message = (
            f"no open road takes {_name(vehicles[position])} through its present trip and home, so it ends earlier"
        )
        warnings.append(PlanWarning("no_road_home", message))
    if warnings:
        found = least_late(replace(day, vehicles=vehicles), troubles, is_cancelled)
    capacities = day.loads.capacities.copy()
    for position, best in found.items():
        is_overloaded = bool(np.greater(best.peaks, capacities[position]).any())
        warnings += _overruns(vehicles[position], best, is_overloaded)
        vehicles[position] = _widened(vehicles[position], best, is_overloaded)
        capacities[position] = np.maximum(capacities[position], best.peaks)
    return replace(
        day,
        vehicles=vehicles,
        loads=replace(day.loads, capacities=capacities),
        hints=[_reordered(hint, found[hint.vehicle].hint) if hint.vehicle in found else hint for hint in day.hints],
        deadlines={stop: time for best in found.values() for stop, time in _deadlines(day, best)},
        warnings=warnings,
    )


def _troubles(search: Search) -> Iterator[Trouble]:
    """The vehicles under way that break a rule with no stops but those on board and those that are kept."""
    day = search.instance
    under_way = [hint for hint in day.hints if day.vehicles[hint.vehicle or 0].outset == hint.stops[0]]
    kept = with_partners(day, [stop for hint in under_way for stop in hint.kept_stops])
    bound_stops = {*day.on_board, *kept.tolist()}
    bound = [hint.only(bound_stops) for hint in under_way]
    for hint, checked in zip(bound, check_routes(search, [assignment_of(search, hint) for hint in bound]), strict=True):
        if checked.violations:
            yield Trouble(hint, {violation.code for violation in checked.violations})


def _is_cut_off(trouble: Trouble, found: dict[int, LeastLate]) -> bool:
    placed = found[trouble.vehicle].hint.stops if trouble.vehicle in found else []
    return "closed_road" in trouble.codes and len(placed) < len(trouble.hint.stops)


def _name(vehicle: Vehicle) -> str:
    return f"unit {vehicle.first_unit}" + ("" if vehicle.id is None else f" of vehicle {vehicle.id!r}")


def _overruns(vehicle: Vehicle, best: LeastLate, is_overloaded: bool) -> list[PlanWarning]:
    stops = len(best.hint.stops)
    if stops == 1 and best.distance == 0:  # It is home, and may have been for hours.
        return []
    is_overrun = {
        "shift": best.end > vehicle.shift[1] + _ROUNDING,
        "max_duration": best.duration > vehicle.max_duration + _ROUNDING,
        "max_distance": best.distance > vehicle.max_distance + _ROUNDING,
        "max_stops": stops > (vehicle.max_stops or stops),
        "capacity": is_overloaded,
    }
    return [
        PlanWarning(f"{limit}_overrun", f"{_name(vehicle)} cannot finish its present trip within its {limit}")
        for limit in is_overrun
        if is_overrun[limit]
    ]


def _widened(vehicle: Vehicle, best: LeastLate, is_overloaded: bool) -> Vehicle:
    """One that is overloaded takes no further stop, since it would go by the larger capacity."""
    stops = len(best.hint.stops)
    return replace(
        vehicle,
        shift=(vehicle.shift[0], max(vehicle.shift[1], best.end + 2 * math.ulp(best.end))),
        max_duration=max(vehicle.max_duration, best.duration),
        max_distance=max(vehicle.max_distance, best.distance),
        max_stops=stops if is_overloaded else vehicle.max_stops and max(vehicle.max_stops, stops),
    )


def _deadlines(day: Instance, best: LeastLate) -> Iterator[tuple[int, float]]:
    for stop, begins in zip(best.hint.stops, best.service_starts, strict=True):
        if begins > day.windows[stop, 1] and stop not in day.late_costs:
            yield stop, begins + _ROUNDING + 2 * math.ulp(begins)


def _reordered(hint: Hint, bound: Hint) -> Hint:
    """The bound stops in their new order. The others follow, each trip of them as it was."""
    *earlier, last = bound.trips
    placed = set(bound.stops)
    present, *later = ([stop for stop in trip if stop not in placed] for trip in hint.trips)
    return hint.with_trips([*earlier, last + present, *later])
