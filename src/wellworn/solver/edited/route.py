"""One given route on one vehicle: its figures, and the rules that it breaks."""

import math
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from wellworn.formats.clock import MINUTE, lasting
from wellworn.problem.checked_plan import Violation
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Reload, Route
from wellworn.search.search import Search
from wellworn.solver.check_times import TOLERANCE
from wellworn.solver.course import Cargo, Course, measure
from wellworn.solver.edited.timing import Timing, best_timing, time_as_driven
from wellworn.solver.report import without_rounding


class CheckedRoute(NamedTuple):
    """The route has no `unit` yet, and its violations no `route`."""

    route: Route
    violations: list[Violation]


class RouteChecker:
    def __init__(self, instance: Instance) -> None:
        self._instance = instance
        self._search = Search(instance)
        self._cargo = Cargo(instance)
        self._tied_to = [frozenset(vehicle.tied) for vehicle in instance.vehicles]

    def check(self, courses: list[Course]) -> list[CheckedRoute]:
        """Each course must have stops."""
        measure(self._instance, courses)
        return [self._check(course) for course in courses]

    def _check(self, course: Course) -> CheckedRoute:
        violations = list(self._closed_roads(course))
        is_drivable = not violations and len(course.reloads) < course.vehicle.max_trips
        if violations:
            course = _without_closed_roads(course)
        violations += self._permissions(course)
        violations += self._pairs(course)
        violations += self._overloads(course)
        violations += _route_limits(course)
        route = self._untimed_route(course)
        if not self._instance.is_timed:
            return CheckedRoute(route, violations)
        timing = best_timing(self._search, course) if is_drivable else None
        timing = timing or time_as_driven(self._instance, course)
        route = self._with_times(route, course, timing)
        return CheckedRoute(route, [*violations, *self._lateness(course, route), *_time_limits(course, timing)])

    def _untimed_route(self, course: Course) -> Route:
        most_by_trip = [self._cargo.most(trip) for trip in course.trips]
        most = [max(loads) for loads in zip(*most_by_trip, strict=True)]
        load = self._instance.loads.amounts(most)
        return Route(
            vehicle=course.vehicle.id,
            stops=[self._name(stop) for stop in course.stops],
            load=load if course.vehicle.load_is_list or len(load) > 1 else load[0],
            distance=course.distance,
            cost=course.price(0),
            reloads=[Reload(after, 0) for after in course.reloads] or None,
        )

    def _with_times(self, route: Route, course: Course, timing: Timing) -> Route:
        closings = self._instance.windows[course.stops, 1].tolist()
        delays = (begins - closes for begins, closes in zip(timing.service_starts, closings, strict=True))
        tolerance = _tolerance(course, timing)
        late = [delay if delay > tolerance else 0 for delay in delays]
        prices = (self._instance.late_costs.get(stop, 0) for stop in course.stops)
        cost_of_lateness = sum(price * seconds for price, seconds in zip(prices, late, strict=True))
        return replace(
            route,
            start=timing.start,
            service_starts=timing.service_starts,
            waits=without_rounding(timing.waits),
            duration=timing.duration,
            cost=course.price(timing.duration) + cost_of_lateness,
            breaks=timing.breaks or None,
            reloads=list(map(Reload, course.reloads, timing.leaves)) or None,
            late=late if any(late) else None,
        )

    def _closed_roads(self, course: Course) -> Iterator[Violation]:
        for leg, length in enumerate(course.lengths):
            if length == math.inf or (course.drives and course.drives[leg] == math.inf):
                direction = "to" if leg < len(course.stops) else "from"
                name = self._name(course.stops[min(leg, len(course.stops) - 1)])
                yield violation("closed_road", f"the way {direction} stop {name!r} is closed, and counts as 0", name)

    def _permissions(self, course: Course) -> Iterator[Violation]:
        instance = self._instance
        vehicle = course.vehicle
        for stop in course.stops:
            name = self._name(stop)
            if instance.is_tied[stop] and stop not in self._tied_to[course.kind]:
                yield violation("vehicle_not_allowed", f"stop {name!r} does not allow vehicle {vehicle.id!r}", name)
            if lacking := instance.skills.get(stop, frozenset()) - vehicle.skills:
                listed = ", ".join(sorted(map(repr, lacking)))
                yield violation("skills", f"stop {name!r} needs skills that the vehicle lacks: {listed}", name)

    def _pairs(self, course: Course) -> Iterator[Violation]:
        for trip in course.trips:
            for stop in self._cargo.broken_pairs(trip):
                name = self._name(stop)
                pickup = self._instance.pickups.get(stop)
                if pickup is not None:
                    message = f"stop {name!r} needs its pickup at {self._name(pickup)!r} earlier on the same trip"
                else:
                    message = f"what is picked up at stop {name!r} is not delivered on the same trip"
                yield violation("pair", message, name)

    def _overloads(self, course: Course) -> Iterator[Violation]:
        """One for each trip and dimension. It names a stop if the load grows past the capacity there."""
        loads = self._instance.loads
        stated = course.vehicle.stated_capacity
        if stated is None:
            return
        capacities = stated if isinstance(stated, list) else [stated]
        for number, trip in enumerate(course.trips, 1):
            for dimension, on_board in enumerate(self._cargo.along(trip)):
                room = int(loads.capacities[course.kind, dimension])
                if max(on_board) <= room:
                    continue
                visits = next(visits for visits, load in enumerate(on_board) if load > room)
                name = self._name(trip[visits - 1]) if visits else None
                peak = Decimal(max(on_board)) / loads.scales[dimension]
                capacity = capacities[dimension]
                message = f"it carries {_figure(float(peak))}, and the capacity is {_figure(capacity)}"
                message += f" in dimension {dimension + 1}" if len(capacities) > 1 else ""
                message += f", on trip {number}" if course.reloads else ""
                yield violation("capacity", message, name, float(peak - Decimal(repr(capacity))))

    def _lateness(self, course: Course, route: Route) -> Iterator[Violation]:
        for stop, name, late in zip(course.stops, route.stops, route.late or (), strict=False):
            if late and stop not in self._instance.late_costs:
                yield violation("time_window", f"stop {name!r} is reached {_lasting(late)} late", name, late)

    def _name(self, stop: int) -> str | int:
        return self._instance.ids[stop - 1]


def violation(code: str, message: str, stop: str | int | None = None, amount: float | None = None) -> Violation:
    return Violation(code, None, stop, amount, message)


def _without_closed_roads(course: Course) -> Course:
    def finite(value: float) -> float:
        return 0 if value == math.inf else value

    drives = list(map(finite, course.drives))
    to_depot = {leg: min(seconds, drives[leg]) for leg, seconds in course.drives_to_depot.items()}
    return replace(course, lengths=list(map(finite, course.lengths)), drives=drives, drives_to_depot=to_depot)


def _route_limits(course: Course) -> Iterator[Violation]:
    vehicle = course.vehicle
    stops = len(course.stops)
    trips = len(course.reloads) + 1
    if vehicle.max_stops is not None and stops > vehicle.max_stops:
        message = f"it has {stops:,} stops, and max_stops is {vehicle.max_stops:,}"
        yield violation("max_stops", message, amount=stops - vehicle.max_stops)
    if trips > vehicle.max_trips:
        message = f"it has {trips:,} trips, and max_trips is {vehicle.max_trips:,}"
        yield violation("max_trips", message, amount=trips - vehicle.max_trips)
    excess = course.distance - vehicle.max_distance
    if excess > TOLERANCE + stops * math.ulp(course.distance):
        message = f"it is {_figure(course.distance)} long, and max_distance is {_figure(vehicle.max_distance)}"
        yield violation("max_distance", message, amount=excess)


def _time_limits(course: Course, timing: Timing) -> Iterator[Violation]:
    vehicle = course.vehicle
    tolerance = _tolerance(course, timing)
    closing_of = {rest.id: rest.windows[-1][1] for rest in vehicle.breaks}
    for taken in timing.breaks:
        late = taken.start - closing_of[taken.id]
        if late > tolerance:
            yield violation("break", f"break {taken.id!r} starts {_lasting(late)} late", amount=late)
    overtime = timing.end - vehicle.shift[1]
    if overtime > tolerance:
        yield violation("shift", f"it ends {_lasting(overtime)} after its shift", amount=overtime)
    excess = timing.duration - vehicle.max_duration
    if excess > tolerance:
        yield violation("max_duration", f"it takes {_lasting(excess)} longer than its max_duration", amount=excess)


def _tolerance(course: Course, timing: Timing) -> float:
    """In Unix time, each leg can be rounded by a quarter of a microsecond."""
    return TOLERANCE + 2 * len(course.drives) * math.ulp(timing.end)


def _figure(value: float) -> str:
    return f"{value:,.10g}"


def _lasting(seconds: float) -> str:
    """As on the sheets, but a hundredth of a second is not rounded to nothing."""
    return f"{seconds:.3g} s" if seconds < MINUTE else lasting(seconds)
