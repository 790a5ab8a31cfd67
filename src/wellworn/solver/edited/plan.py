"""A whole given plan: its routes, its stops and its promises."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from wellworn.problem.checked_plan import CheckedPlan, Unplanned, Violation
from wellworn.problem.fleet import Hint
from wellworn.problem.given_routes import parse_routes
from wellworn.problem.initial_routes import hint_of
from wellworn.problem.instance import Instance
from wellworn.problem.rest_of_day import OwnStop, RestOfDay
from wellworn.problem.schema import InitialRoute
from wellworn.problem.solution import Route
from wellworn.problem.validation import refusal
from wellworn.search.search import Itinerary, Search
from wellworn.sites.history import History
from wellworn.sites.times.timing import with_learned_times
from wellworn.solver.allowances import with_allowances
from wellworn.solver.drivers import Assignment
from wellworn.solver.edited.drivers import choose_units, choose_vehicles, fleet_violations, on_vehicles_under_way
from wellworn.solver.violations import check_routes
from wellworn.solver.warnings import far_places


def check_plan(
    instance: Instance, routes: Any, is_cancelled: Callable[[], bool] | None = None, history: History | None = None
) -> CheckedPlan:
    """`routes` are whatever `parse_routes` takes. A stop that is unknown, or comes again, is reported and left out."""
    if instance.metric == "road" and instance.durations is None:
        raise refusal("metric", "road needs an OSRM server")
    given, violations = _as_places(instance, parse_routes(routes))
    timing = with_learned_times(instance, history)
    rest = RestOfDay(timing.instance)
    day = with_allowances(rest.instance, is_cancelled)
    search = Search(day, is_cancelled)
    under_way = {(hint.vehicle, hint.unit) for hint in instance.hints if hint.progress}
    named = on_vehicles_under_way(instance, dict(enumerate(given)))
    driven = {
        number: route for number, route in named.items() if route.stops or (route.vehicle, route.unit) in under_way
    }
    kinds = choose_vehicles(search if day is timing.instance else Search(timing.instance, is_cancelled), driven)
    units = choose_units(instance, driven, kinds)
    violations += fleet_violations(instance, kinds, units)

    left = {}
    for number, route in driven.items():
        name = instance.vehicles[kinds[number]].id
        position = day.position_of(name, min(units[number], instance.vehicles[kinds[number]].count))
        left[number] = rest.hint_of(replace(route, vehicle=position))
    left = {number: route for number, route in left.items() if route.stops}
    violations += _broken_promises(day, left)
    reported = [_empty_route(instance, route) for route in given]
    type_of = search.data.fleet.type_of
    assignments = [
        Assignment(
            route.vehicle or 0, units[number], Itinerary(type_of[route.vehicle or 0], route.stops, route.reloads)
        )
        for number, route in left.items()
    ]
    for number, checked in zip(left, check_routes(search, assignments), strict=True):
        reported[number] = rest.route_of(checked.route)
        violations += [replace(violation, route=number) for violation in checked.violations]

    served = {stop for route in left.values() for stop in route.stops}
    left_out = [place for place, name in enumerate(day.ids, 1) if place not in served and not isinstance(name, OwnStop)]
    for name in (day.ids[place - 1] for place in left_out if place in day.on_board):
        violations.append(Violation("on_board", None, name, None, f"stop {name!r} is on board, and on no route"))
    return CheckedPlan(
        routes=reported,
        unassigned=[Unplanned(day.ids[place - 1]) for place in left_out],
        violations=sorted(violations, key=lambda violation: -1 if violation.route is None else violation.route),
        distance=math.fsum(route.distance for route in reported),
        cost=math.fsum(route.cost or 0 for route in reported) + day.skip_cost_of(left_out),
        metric=instance.metric,
        problem=instance.problem,
        warnings=instance.warnings + far_places(instance) + (day.warnings if day.now is not None else []),
    )


def _as_places(instance: Instance, routes: list[InitialRoute]) -> tuple[list[Hint], list[Violation]]:
    place_of = {str(name): place for place, name in enumerate(instance.ids, 1)}
    kind_of = {str(vehicle.id): kind for kind, vehicle in enumerate(instance.vehicles) if vehicle.id is not None}
    given = []
    violations = []
    visited = set()
    for number, route in enumerate(routes):
        kind = None if route.vehicle is None else kind_of.get(str(route.vehicle))
        if kind is None and route.vehicle is not None:
            raise refusal(f"routes[{number}].vehicle", f"no vehicle has the id {route.vehicle!r}")
        if kind is None and route.unit is not None and len(instance.vehicles) > 1:
            raise refusal(f"routes[{number}].vehicle", "is required with unit")
        places = {}
        for position, name in enumerate(route.stops):
            place = place_of.get(str(name))
            if place is None:
                violations.append(Violation("unknown_stop", number, name, None, f"{name!r} is not a stop"))
            elif place in visited:
                message = f"stop {name!r} comes again, and only its first visit counts"
                violations.append(Violation("repeated_stop", number, instance.ids[place - 1], None, message))
            else:
                visited.add(place)
                places[position] = place
        hint = hint_of(route, places, place_of)
        reloads_first = (0,) if (route.reloads or ())[:1] == [0] and places else ()
        given.append(replace(hint, vehicle=kind, unit=route.unit, reloads=reloads_first + hint.reloads))
    return given, violations


def _empty_route(instance: Instance, route: Hint) -> Route:
    vehicle = instance.vehicles[route.vehicle or 0]
    dimensions = len(instance.loads.scales)
    load: float | list[float] = [0] * dimensions if vehicle.load_is_list or dimensions > 1 else 0
    is_known = route.vehicle is not None or len(instance.vehicles) == 1
    return Route(vehicle.id if is_known else None, [], load, distance=0, unit=route.unit, cost=0)


def _broken_promises(instance: Instance, driven: dict[int, Hint]) -> Iterator[Violation]:
    """For each of the `initial_routes` that keeps stops, the first stop that is not kept."""
    number_of = {stop: number for number, route in driven.items() for stop in route.stops}
    kept_routes = [
        hint
        for hint in instance.hints
        if not all(isinstance(instance.ids[stop - 1], OwnStop) for stop in hint.kept_stops)
    ]
    for kept in kept_routes:
        number = number_of.get(kept.stops[0])
        stops = []
        if number is not None and driven[number].vehicle == kept.vehicle:
            is_on_another_unit = None not in (kept.unit, driven[number].unit) and kept.unit != driven[number].unit
            stops = [] if is_on_another_unit else driven[number].stops
        promised = set(kept.stops)
        promises = [("keep_first", "among the first stops", kept.stops[: kept.keep_first], stops)]
        if kept.keep_order:
            as_driven = [stop for stop in stops if stop in promised]
            promises.append(("keep_order", "in the order", kept.stops, as_driven))
        for code, where, expected, found in promises:
            moved = _first_out_of_place(expected, found)
            if moved is not None:
                name = instance.ids[moved - 1]
                message = f"stop {name!r} is not {where} that initial_routes keeps for its vehicle"
                yield Violation(code, number_of.get(moved), name, None, message)


def _first_out_of_place(expected: list[int], found: list[int]) -> int | None:
    for position, stop in enumerate(expected):
        if position >= len(found) or found[position] != stop:
            return stop
    return None
