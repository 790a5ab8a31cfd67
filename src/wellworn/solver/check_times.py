"""The check of a route's times. It follows them as they are stated: each must leave room for what comes before it."""

import math
import operator
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from wellworn.problem.fleet import Span
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Route, TakenBreak
from wellworn.solver.course import Cargo, Course

TOLERANCE = 1e-6
_ROUNDING_ULPS = 4
_MISSTATED = "a route misstates its schedule"


def time_tolerance(route: Route) -> float:
    """In Unix time, a float's last digit is a quarter of a microsecond."""
    return TOLERANCE + _ROUNDING_ULPS * math.ulp((route.start or 0) + (route.duration or 0))


class _Roads:
    """Drives through a request's `traffic`."""

    def __init__(self, traffic: Sequence[tuple[float, float]]) -> None:
        self._changes = [*(begins for begins, _ in traffic), math.inf]
        self._factors = [1, *(factor for _, factor in traffic)]

    def drive(self, clock: float, seconds: float, until: float) -> tuple[float, float]:
        """The time at which so many seconds on free roads are over, or else `until`; and the seconds that are left."""
        period = bisect_right(self._changes, clock)
        while clock < until:
            limit = min(until, self._changes[period])
            arrival = clock + seconds * self._factors[period]
            if arrival <= limit:
                return arrival, 0
            seconds -= (limit - clock) / self._factors[period]
            clock = limit
            period += 1
        return clock, seconds

    def arrival(self, clock: float, seconds: float) -> float:
        return self.drive(clock, seconds, math.inf)[0]


def time_faults(instance: Instance, cargo: Cargo, course: Course, route: Route) -> Iterator[str]:
    vehicle = course.vehicle
    tolerance = time_tolerance(route)
    start = route.start
    duration = route.duration
    begins = route.service_starts
    waits = route.waits
    if start is None or not start >= vehicle.shift[0] - tolerance:
        yield "a route has no start within its shift"
        return
    if duration is None or begins is None or waits is None or not len(begins) == len(waits) == len(course.stops):
        yield _MISSTATED
        return
    if not math.isfinite(start + duration + sum(begins) + sum(waits)):
        yield _MISSTATED
    end = start + duration
    if vehicle.breaks or route.breaks:
        yield from _break_faults(cargo, course, route.breaks or [], (start, end), tolerance)
    yield from _visit_faults(instance, course, route, [start, *begins, end], waits)
    if instance.releases:
        departures = [start, *(reload.leaves for reload in route.reloads or ())]
        for trip, leaves in zip(course.trips, departures, strict=True):
            if any(instance.releases.get(stop, 0) > leaves + tolerance for stop in trip):
                yield "a trip leaves before its goods are released"
    if end > vehicle.shift[1] + tolerance:
        yield "a route ends after its shift"
    summed_tolerance = tolerance + len(course.drives) * math.ulp(duration)
    if duration > vehicle.max_duration + summed_tolerance:
        yield "a route takes longer than its max_duration"
    if sum(course.drives) > vehicle.max_driving + summed_tolerance:
        yield "a route drives for longer than it may"


def _break_faults(
    cargo: Cargo, course: Course, taken: list[TakenBreak], hours: Span, tolerance: float
) -> Iterator[str]:
    due = {rest.id: rest for rest in course.vehicle.breaks}
    for stated in taken:
        rest = due.pop(stated.id, None)
        if rest is None or not 0 <= stated.after <= len(course.stops):
            yield "a route takes a break that it does not have"
            return
        if not _is_within(stated.start, rest.windows, tolerance):
            yield "a break starts outside its window"
        if rest.max_load is not None:
            on_board = cargo.on_leg(course, stated.after)
            if any(load > most for load, most in zip(on_board, rest.max_load, strict=True)):
                yield "a break is taken with more than its max_load"
    start, end = hours
    if any(rest.always or start + tolerance < rest.windows[-1][1] < end - tolerance for rest in due.values()):
        yield "a route skips a break"


def _visit_faults(
    instance: Instance, course: Course, route: Route, times: list[float], waits: list[float]
) -> Iterator[str]:
    """`times` are the route's start, each start of service, and its end."""
    tolerance = time_tolerance(route)
    windows = instance.windows[course.stops].tolist()
    stated_late = route.late or [0] * len(course.stops)
    if len(stated_late) != len(course.stops):
        yield "a route misstates how late it is"
    # When each leg begins, and when it is done if the vehicle never waits on it.
    free_times = [times[0], *map(operator.add, times[1:-1], course.visits)]
    roads = _Roads(instance.traffic)
    ready_times = list(map(roads.arrival if instance.traffic else operator.add, free_times, course.drives))
    earliest_times = ready_times.copy()
    for leg in {*course.reloads, *(taken.after for taken in route.breaks or ())}:
        yield from _interruption_faults(roads, course, route, leg, free_times[leg])
        ready_times[leg], earliest_times[leg] = _interrupted_arrival(roads, course, route, leg, free_times[leg])

    visits = zip(course.stops, windows, times[1:], earliest_times, stated_late, strict=False)
    for stop, (opens, closes), begins, earliest, late in visits:
        if begins < earliest - tolerance:
            yield _MISSTATED
        spans = instance.several_windows.get(stop)
        latest = math.inf if stop in instance.late_costs else instance.deadlines.get(stop, closes)
        if not opens - tolerance <= begins <= latest + tolerance:
            yield "a route misses a window"
        if spans and begins < closes and not _is_within(begins, spans, tolerance):
            yield "a route misses a window"
        if begins > earliest + tolerance:
            openings = [opening for opening, _ in spans] if spans else [opens]
            if all(abs(begins - opening) > tolerance for opening in openings):
                yield "a route waits for no reason"
        if (late or begins > closes) and not abs(late - max(0, begins - closes)) <= tolerance:
            yield "a route misstates how late it is"
    for leg, (wait, begins, ready) in enumerate(zip(waits, times[1:], ready_times, strict=False)):
        # Around a reload, a vehicle may also wait at the depot, which is not a wait at the stop.
        is_short = wait < (0 if leg in course.drives_to_depot else begins - ready) - tolerance
        if is_short or wait > begins - ready + tolerance:
            yield _MISSTATED
    if abs(times[-1] - earliest_times[-1]) > tolerance:
        yield _MISSTATED


def _interruption_faults(roads: _Roads, course: Course, route: Route, leg: int, free: float) -> Iterator[str]:
    tolerance = time_tolerance(route)
    for reload in route.reloads or ():
        if reload.after == leg:
            loaded = roads.arrival(free, course.drives_to_depot[leg]) + course.vehicle.reload_time
            if not reload.leaves >= loaded - tolerance:
                yield "a trip leaves before it is loaded"
    for start, end in _rests(course, route, leg):
        if start < free - tolerance:
            yield "a break starts before the vehicle is free"
        free = end


def _interrupted_arrival(roads: _Roads, course: Course, route: Route, leg: int, clock: float) -> tuple[float, float]:
    """When a leg with breaks or a reload would end if the vehicle never waited on it, and when it can end."""
    to_depot = course.drives_to_depot.get(leg, 0)
    onward = course.drives[leg] - to_depot
    reloading = course.vehicle.reload_time if leg in course.drives_to_depot else 0
    paces = (roads, _Roads(()), roads)
    left = [to_depot, reloading, onward]
    idle = 0.0
    for start, end in [*_rests(course, route, leg), (math.inf, math.inf)]:
        for part, pace in enumerate(paces):
            clock, left[part] = pace.drive(clock, left[part], start)
        if start < math.inf:
            idle += start - clock
            clock = end
    rests = _rests(course, route, leg)
    from_depot = (
        _arrival(roads, reload.leaves, onward, rests) for reload in route.reloads or () if reload.after == leg
    )
    return clock - idle, max([clock, *from_depot])


def _arrival(roads: _Roads, clock: float, seconds: float, rests: list[Span]) -> float:
    """Of a drive that the breaks which are not over yet interrupt."""
    for start, end in rests:
        clock, seconds = roads.drive(clock, seconds, start)
        clock = max(clock, end)
    return roads.arrival(clock, seconds)


def _rests(course: Course, route: Route, leg: int) -> list[Span]:
    durations = {rest.id: rest.duration for rest in course.vehicle.breaks}
    return [(taken.start, taken.start + durations[taken.id]) for taken in route.breaks or () if taken.after == leg]


def _is_within(time: float, spans: Sequence[Span], tolerance: float) -> bool:
    return any(opens - tolerance <= time <= closes + tolerance for opens, closes in spans)
