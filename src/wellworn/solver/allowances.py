"""Orders on board are served whatever it takes. Where they cannot keep the rules, this finds how little must give.

Each vehicle that is in trouble gets the least late order of the stops that it is bound to. Its windows and limits are
then widened to just what that order needs, and stay hard: no other order may make it any later.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.selection import select_stops, with_partners
from wellworn.problem.solution import Route
from wellworn.search.search import Itinerary, KeptStopsError, Search, itineraries
from wellworn.search.settings import SearchBudget
from wellworn.solver.drivers import Assignment
from wellworn.solver.report import evaluate_routes, peak_loads
from wellworn.solver.violations import CheckedRoute, check_routes

_PRICE_OF_A_LATE_SECOND = 1e4  # In seconds of driving.
_EFFORT = 6
_LEAST_ITERATIONS = 300
_ROUNDING = 1e-7

Visits = list[tuple[int, bool]]
"""Stops, each with whether the vehicle reloads on its way there."""


def with_allowances(day: Instance, is_cancelled: Callable[[], bool] | None = None) -> Instance:
    """`day` is a `RestOfDay.instance`. In the result, each vehicle's earlier route can serve what is on board."""
    if not day.on_board:
        return day
    day = replace(day, hints=[_with_own_load(day, hint) for hint in day.hints])
    day = replace(day, hints=[hint for hint in day.hints if hint.stops])
    bound = [_bound_part(day, hint) for hint in day.hints if day.vehicles[hint.vehicle or 0].outset == hint.stops[0]]
    search = Search(day, is_cancelled)
    checked = check_routes(search, [_assignment(search, hint) for hint in bound])
    troubled = {hint.vehicle or 0: found for hint, found in zip(bound, checked, strict=True) if found.violations}
    if not troubled:
        return day
    vehicles = [
        _unlimited(vehicle) if position in troubled else vehicle for position, vehicle in enumerate(day.vehicles)
    ]
    overloaded = [position for position, found in troubled.items() if _is_overloaded(found)]
    capacities = day.loads.capacities.copy()
    capacities[overloaded] = day.loads.demands.sum(axis=0) + (
        0 if day.loads.collects is None else day.loads.collects.sum(axis=0)
    )
    lenient = replace(
        day,
        vehicles=vehicles,
        loads=replace(day.loads, capacities=capacities),
        hints=[hint if hint.vehicle in troubled else _outset_alone(hint) for hint in bound],
        late_costs=dict.fromkeys(day.stops.tolist(), _PRICE_OF_A_LATE_SECOND) | dict.fromkeys(day.late_costs, 1),
        skip_costs={},
        options=day.options.model_copy(update={"objective": "cost", "move_cost": 0}),
    )
    return _widened(day, _least_late(lenient, set(troubled), is_cancelled))


def _visits(hint: Hint) -> Visits:
    return [(stop, position in hint.reloads) for position, stop in enumerate(hint.stops)]


def _with_visits(hint: Hint, visits: Visits) -> Hint:
    reloads = tuple(position for position, (_, is_reloading) in enumerate(visits) if is_reloading and position)
    return replace(hint, stops=[stop for stop, _ in visits], reloads=reloads)


def _only(visits: Visits, is_wanted: Callable[[int], bool]) -> Visits:
    """A reload before a stop that goes passes on to the next that stays."""
    staying = []
    reloads = False
    for stop, is_reloading in visits:
        reloads |= is_reloading
        if is_wanted(stop):
            staying.append((stop, reloads))
            reloads = False
    return staying


def _with_own_load(day: Instance, hint: Hint) -> Hint:
    """The route with all that its vehicle has on board, and with nothing that another has."""
    vehicle = day.vehicles[hint.vehicle or 0]
    own = [stop for stop in vehicle.tied if stop in day.on_board] if vehicle.outset == hint.stops[0] else []
    is_own = set(own).__contains__
    visits = _only(_visits(hint), lambda stop: stop not in day.on_board or is_own(stop))
    staying = {stop for stop, _ in visits}
    first_trip = next((position for position, (_, is_reloading) in enumerate(visits) if is_reloading), len(visits))
    visits[first_trip:first_trip] = [(stop, False) for stop in own if stop not in staying]
    keep_first = len(staying.intersection(hint.stops[: hint.keep_first]))
    return replace(_with_visits(hint, visits), keep_first=keep_first)


def _bound_part(day: Instance, hint: Hint) -> Hint:
    bound = {*day.on_board, *with_partners(day, hint.kept_stops).tolist()}
    return _with_visits(hint, _only(_visits(hint), bound.__contains__))


def _outset_alone(hint: Hint) -> Hint:
    return replace(hint, stops=hint.stops[:1], reloads=(), keep_first=1)


def _assignment(search: Search, hint: Hint) -> Assignment:
    vehicle = hint.vehicle or 0
    return Assignment(vehicle, hint.unit or 1, Itinerary(search.data.fleet.type_of[vehicle], hint.stops, hint.reloads))


def _is_overloaded(found: CheckedRoute) -> bool:
    return any(violation.code == "capacity" for violation in found.violations)


def _unlimited(vehicle: Vehicle) -> Vehicle:
    """It pays for its driving, and for overrunning its hours as for lateness."""
    left, ends = vehicle.shift
    return replace(
        vehicle,
        shift=(left, math.inf),
        max_duration=math.inf,
        max_distance=math.inf,
        max_stops=None,
        distance_cost=0,
        time_cost=0,
        driving_cost=1,
        overtime_after=max(0, min(ends - left, vehicle.max_duration)),
        overtime_cost=_PRICE_OF_A_LATE_SECOND,
    )


def _least_late(
    lenient: Instance, troubled: set[int], is_cancelled: Callable[[], bool] | None
) -> dict[int, tuple[Visits, Route, list[int]]]:
    """For each of these vehicles: its stops, its route, and the most that it carries."""
    places = [stop for hint in lenient.hints for stop in hint.stops]
    part = select_stops(lenient, places)
    places = with_partners(lenient, places).tolist()
    vehicles = [
        vehicle if position in troubled else _unlimited(replace(vehicle, count=1))
        for position, vehicle in enumerate(part.vehicles)
    ]
    hints = part.hints
    own_stops = {hint.vehicle: tuple(hint.stops) for hint in hints}
    vehicles = [replace(vehicle, tied=own_stops.get(position, ())) for position, vehicle in enumerate(vehicles)]
    search = Search(replace(part, vehicles=vehicles), is_cancelled)
    try:
        start = search.construct([_assignment(search, hint).route for hint in hints], seed=0).outcome
    except KeptStopsError:  # Planning the day itself names the route and the rule.
        return {}
    stops = max(1, search.movable)
    effort = max(_EFFORT, min(_LEAST_ITERATIONS, 20 * stops**2) / stops)
    budget = SearchBudget.of(stops, effort=effort, seconds=None)
    routes = itineraries(search.improve(start, search.fixed_stages(effort), budget, seed=0).outcome)
    owner_of = {hint.stops[0]: hint.vehicle or 0 for hint in hints}
    assignments = [
        Assignment(owner_of[route.stops[0]], 1, route) for route in routes if owner_of.get(route.stops[0]) in troubled
    ]
    found = {}
    for (vehicle, _, route), (reported, evaluation) in zip(
        assignments, evaluate_routes(search, assignments), strict=True
    ):
        visits = [(places[stop - 1], position in route.reloads) for position, stop in enumerate(route.stops)]
        peaks: Sequence[list[int]] = peak_loads(search, route, evaluation)
        found[vehicle] = visits, reported, [max(loads) for loads in zip(*peaks, strict=True)]
    return found


def _widened(day: Instance, least_late: dict[int, tuple[Visits, Route, list[int]]]) -> Instance:
    vehicles = list(day.vehicles)
    capacities = day.loads.capacities.copy()
    deadlines = {}
    warnings = []
    for position, (visits, route, peaks) in least_late.items():
        assert route.start is not None and route.duration is not None and route.service_starts is not None
        for (stop, _), begins, late in zip(visits, route.service_starts, route.late or (), strict=False):
            if late and stop not in day.late_costs:
                deadlines[stop] = begins + _ROUNDING + 2 * math.ulp(begins)
        vehicle = vehicles[position]
        end = route.start + route.duration
        most_stops = vehicle.max_stops or len(visits)
        is_overloaded = bool(np.greater(peaks, capacities[position]).any())
        is_overrun = {
            "shift": end > vehicle.shift[1] + _ROUNDING,
            "max_duration": route.duration > vehicle.max_duration + _ROUNDING,
            "max_distance": route.distance > vehicle.max_distance + _ROUNDING,
            "max_stops": len(visits) > most_stops,
            "capacity": is_overloaded,
        }
        name = "the vehicle" if vehicle.id is None else f"unit {vehicle.first_unit} of vehicle {vehicle.id!r}"
        for limit in filter(is_overrun.get, is_overrun):
            warnings.append(
                PlanWarning(f"{limit}_overrun", f"{name} cannot finish its present trip within its {limit}")
            )
        capacities[position] = np.maximum(capacities[position], peaks)
        vehicles[position] = replace(
            vehicle,
            shift=(vehicle.shift[0], max(vehicle.shift[1], end + 2 * math.ulp(end))),
            max_duration=max(vehicle.max_duration, route.duration),
            max_distance=max(vehicle.max_distance, route.distance),
            max_stops=len(visits) if is_overloaded or len(visits) > most_stops else vehicle.max_stops,
        )

    def reordered(hint: Hint) -> Hint:
        if hint.vehicle not in least_late:
            return hint
        visits, _, _ = least_late[hint.vehicle or 0]
        placed = {stop for stop, _ in visits}
        return _with_visits(hint, visits + _only(_visits(hint), lambda stop: stop not in placed))

    return replace(
        day,
        vehicles=vehicles,
        loads=replace(day.loads, capacities=capacities),
        hints=[reordered(hint) for hint in day.hints],
        deadlines=deadlines,
        warnings=warnings,
    )
