"""A whole given plan: its routes, its stops and its promises."""

import math
from collections.abc import Callable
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
from wellworn.search.search import Search
from wellworn.sites.history import History
from wellworn.sites.times.timing import with_learned_times
from wellworn.solver.allowances import with_allowances
from wellworn.solver.drivers import assignment_of
from wellworn.solver.edited.drivers import choose_units, choose_vehicles, fleet_violations, on_vehicles_under_way
from wellworn.solver.edited.promises import against_the_past, broken_promises
from wellworn.solver.punctuality import early_departures, with_arrival_ranges
from wellworn.solver.site_planning import summarise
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
    driven = _with_drivers(search if day is timing.instance else Search(timing.instance, is_cancelled), given)
    violations += fleet_violations(instance, driven)
    violations += against_the_past(instance, driven)

    ahead = {number: _on_the_day(rest, instance, route) for number, route in driven.items()}
    ahead = {number: route for number, route in ahead.items() if route.stops}
    violations += broken_promises(day, ahead)
    reported = [_empty_route(instance, route) for route in given]
    assignments = [assignment_of(search, route) for route in ahead.values()]
    checked = check_routes(search, assignments, early_departures(search, assignments, timing.variation))
    ranged = with_arrival_ranges(day, assignments, [each.route for each in checked], timing.variation)
    for number, timed_route, found in zip(ahead, ranged, checked, strict=True):
        reported[number] = rest.route_of(timed_route)
        violations += [replace(violation, route=number) for violation in found.violations]
    summary = None
    if instance.site is not None:
        summary = replace(summarise(day, history or History(instance.site), assignments), times=timing.source)

    served = {stop for route in ahead.values() for stop in route.stops}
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
        history=summary,
    )


def _with_drivers(search: Search, given: list[Hint]) -> dict[int, Hint]:
    """By their numbers, the routes that have stops or are under way, each with its vehicle and its unit."""
    instance = search.instance
    under_way = {(hint.vehicle, hint.unit) for hint in instance.hints if hint.progress}
    named = enumerate(on_vehicles_under_way(instance, given))
    driven = {number: route for number, route in named if route.stops or (route.vehicle, route.unit) in under_way}
    kinds = choose_vehicles(search, driven)
    units = choose_units(instance, driven, kinds)
    return {number: replace(route, vehicle=kinds[number], unit=units[number]) for number, route in driven.items()}


def _on_the_day(rest: RestOfDay, instance: Instance, route: Hint) -> Hint:
    """A unit that the fleet lacks is like the last one that it has."""
    vehicle = instance.vehicles[route.vehicle or 0]
    position = rest.instance.position_of(vehicle.id, min(route.unit or 1, vehicle.count))
    return rest.hint_of(replace(route, vehicle=position))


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
        kind = 0 if len(instance.vehicles) == 1 else kind
        if kind is None and route.unit is not None:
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
    return Route(None if route.vehicle is None else vehicle.id, [], load, distance=0, unit=route.unit, cost=0)
