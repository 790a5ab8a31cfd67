"""The last word on every plan. It reads the answer as the caller will, and shares no code with the search."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from wellworn.errors import WellwornError
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Route, Solution
from wellworn.solver.check_times import TOLERANCE, time_faults, time_tolerance
from wellworn.solver.course import Cargo, Course, measure


def check(instance: Instance, solution: Solution) -> None:
    """Raises if the plan breaks a rule or misstates a figure. That is a fault of Wellworn's, never the caller's."""
    if fault := next(_faults(instance, solution), None):
        raise WellwornError(f"the plan failed its check, and is withheld: {fault}", code="invalid_plan")


def _faults(instance: Instance, solution: Solution) -> Iterator[str]:
    """Only the first fault is meaningful. No message names a customer's id or place, since it may be logged."""
    routes = solution.routes
    listed = [stop for route in routes for stop in route.stops] + [stop.id for stop in solution.unassigned]
    place_of = {name: place for place, name in enumerate(instance.ids, 1)}
    if len(listed) != len(place_of) or set(listed) != place_of.keys():
        yield "it does not list every stop once"
    courses = []
    for route in routes:
        kind = instance.position_of(route.vehicle, route.unit)
        if kind is None or (instance.has_fleet and route.unit is None):
            yield "it uses a vehicle or a unit that the fleet does not have"
            return
        stops = [place_of[stop] for stop in route.stops]
        reloads = [reload.after for reload in route.reloads or ()]
        course = Course(kind, instance.vehicles[kind], stops, reloads)
        courses.append(course)
        yield from _shape_faults(course)
    if any(used > instance.vehicles[kind].count for kind, used in Counter(course.kind for course in courses).items()):
        yield "it uses vehicles that the fleet does not have"
    if instance.has_fleet and len({(route.vehicle, route.unit) for route in routes}) < len(routes):
        yield "it uses a vehicle twice"
    measure(instance, courses)
    yield from _permission_faults(instance, courses)
    yield from _route_faults(instance, courses, routes)
    yield from _kept_faults(instance, courses, routes)
    is_dropped = any(place_of[stop.id] in instance.on_board for stop in solution.unassigned)
    if is_dropped and np.isfinite(instance.geometry.values).all():
        yield "it drops an order that is on board, though no road is closed"

    if not math.isclose(solution.distance, math.fsum(route.distance for route in routes)):
        yield "its distance is not the sum of its routes'"
    skipped = math.fsum(instance.skip_costs.get(place_of[stop.id], 0) for stop in solution.unassigned)
    if solution.cost is not None and not math.isclose(
        solution.cost, skipped + math.fsum(route.cost or 0 for route in routes)
    ):
        yield "its cost is not the sum of its routes' and of the stops that it leaves out"


def _shape_faults(course: Course) -> Iterator[str]:
    vehicle = course.vehicle
    size = len(course.stops)
    if not size:
        yield "a route is empty"
    if vehicle.max_stops is not None and size > vehicle.max_stops:
        yield "a route has more than its max_stops"
    if len(course.reloads) >= vehicle.max_trips:
        yield "a route has more than its max_trips"
    if course.reloads and course.reloads != sorted(set(course.reloads) & set(range(1, size))):
        yield "a route has a reload that is not between two of its stops"


def _permission_faults(instance: Instance, courses: list[Course]) -> Iterator[str]:
    if instance.is_tied.any():
        is_tied = instance.is_tied.tolist()
        tied_to = {kind: set(instance.vehicles[kind].tied) for kind in {course.kind for course in courses}}
        for course in courses:
            if not tied_to[course.kind].issuperset(stop for stop in course.stops if is_tied[stop]):
                yield "a vehicle serves a stop that it may not"
    if not instance.skills:
        return
    for course in courses:
        needs = (instance.skills[stop] for stop in course.stops if stop in instance.skills)
        if not all(needed <= course.vehicle.skills for needed in needs):
            yield "a vehicle lacks a skill"


def _route_faults(instance: Instance, courses: list[Course], routes: list[Route]) -> Iterator[str]:
    cargo = Cargo(instance)
    for course, route in zip(courses, routes, strict=True):
        yield from _distance_faults(course, route)
        yield from _load_faults(instance, cargo, course, route)
        if course.drives:
            yield from time_faults(instance, cargo, course, route)
        if route.cost is not None:
            yield from _cost_faults(instance, course, route, route.cost)


def _distance_faults(course: Course, route: Route) -> Iterator[str]:
    length = course.distance
    if length == math.inf or math.inf in course.drives:
        yield "a route uses a closed road"
    if not math.isclose(length, route.distance):
        yield "a route misstates its distance"
    if length > course.vehicle.max_distance + TOLERANCE + len(course.stops) * math.ulp(length):
        yield "a route is longer than its max_distance"


def _load_faults(instance: Instance, cargo: Cargo, course: Course, route: Route) -> Iterator[str]:
    trips = course.trips
    if instance.pickups and any(any(cargo.broken_pairs(trip)) for trip in trips):
        yield "a pickup and its delivery are not on one trip, in that order"
    if course.vehicle.outset is not None:
        single = [[stop for stop in trip if not cargo.is_paired(stop)] for trip in trips]
        if not all(stop in instance.on_board or stop in instance.needs_no_goods for stop in single[0]):
            yield "a vehicle delivers what it has not loaded"
        if any(stop in instance.on_board for trip in single[1:] for stop in trip):
            yield "a vehicle does not serve what is on board before its next reload"
    most = [max(loads) for loads in zip(*map(cargo.most, trips), strict=True)]
    rooms = instance.loads.capacities[course.kind].tolist()
    if any(load > room for load, room in zip(most, rooms, strict=True)):
        yield "a route is overloaded"
    if instance.loads.amounts(most) != (route.load if isinstance(route.load, list) else [route.load]):
        yield "a route misstates its load"


def _cost_faults(instance: Instance, course: Course, route: Route, stated: float) -> Iterator[str]:
    cost = course.price(route.duration or 0)
    per_second = course.vehicle.time_cost + course.vehicle.overtime_cost
    if instance.late_costs and route.service_starts:
        for stop, begins in zip(course.stops, route.service_starts, strict=True):
            if stop in instance.late_costs:
                cost += instance.late_costs[stop] * max(0, begins - float(instance.windows[stop, 1]))
                per_second += instance.late_costs[stop]
    tolerance = per_second * time_tolerance(route) if per_second else 0
    if not math.isclose(cost, stated, abs_tol=tolerance):
        yield "a route misstates its cost"


def _kept_faults(instance: Instance, courses: list[Course], routes: list[Route]) -> Iterator[str]:
    kept = [hint for hint in instance.hints if hint.is_kept]
    if not kept:
        return
    number_of = {stop: number for number, course in enumerate(courses) for stop in course.stops}
    for hint in kept:
        number = number_of.get(hint.stops[0])
        if number is None or courses[number].kind != hint.vehicle or hint.unit not in (None, routes[number].unit or 1):
            yield "a kept route is not on its vehicle"
            return
        stops = courses[number].stops
        earlier = set(hint.stops)
        if stops[: hint.keep_first] != hint.stops[: hint.keep_first]:
            yield "a route does not keep its first stops"
        if hint.keep_order and [stop for stop in stops if stop in earlier] != hint.stops:
            yield "a route does not keep its stops in order"
