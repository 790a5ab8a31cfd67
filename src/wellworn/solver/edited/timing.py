"""The times of a given route, valid or not. After a late stop the clock runs on."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from wellworn.problem.fleet import Break
from wellworn.problem.instance import Instance
from wellworn.problem.solution import TakenBreak
from wellworn.search.search import Itinerary, Search
from wellworn.solver.check_times import TOLERANCE
from wellworn.solver.course import Course


@dataclass(frozen=True)
class Timing:
    """`leaves` has the departure from the depot after each reload."""

    start: float
    duration: float
    service_starts: list[float]
    waits: list[float]
    breaks: list[TakenBreak]
    leaves: list[float]

    @property
    def end(self) -> float:
        return self.start + self.duration


def best_timing(search: Search, course: Course) -> Timing | None:
    """The times that a solve would give the route; None if none keep the rules of time."""
    data = search.data
    (schedule,) = search.day.schedules([Itinerary(data.fleet.type_of[course.kind], course.stops, course.reloads)])
    if schedule is None:
        return None
    breaks = zip(course.vehicle.breaks, schedule.breaks, strict=False)
    return Timing(
        start=data.origin + schedule.start,
        duration=schedule.duration,
        service_starts=[data.origin + begins for begins in schedule.service_starts],
        waits=schedule.waits,
        breaks=[TakenBreak(rest.id, after, data.origin + begins) for rest, (after, begins) in breaks],
        leaves=[data.origin + leaves for leaves in schedule.reload_departures],
    )


def time_as_driven(instance: Instance, course: Course) -> Timing:
    """For a route that may be late: each visit as early as it can be.

    The breaks go where they cause the least lateness. The departure is put off as far as that spares waiting and
    harms nothing.
    """
    drive = _Drive(instance, course)
    start = max(course.vehicle.shift[0], drive.releases[0])
    earliest = drive.best_from(start)
    if delay := min(earliest.idle, earliest.slack):
        later = drive.best_from(start + delay)
        rounding = TOLERANCE + len(course.drives) * math.ulp(later.free)
        if later.lateness <= earliest.lateness + rounding and later.free <= earliest.free + rounding:
            return _timing(start + delay, later)
    return _timing(start, earliest)


class _Progress(NamedTuple):
    """A route up to the end of a visit, or to its own end, and the leg that led there."""

    free: float
    breaks_taken: int = 0
    lateness: float = 0
    """Seconds by which breaks and stops with no `late_cost` are late, summed."""
    idle: float = 0
    slack: float = math.inf
    """By how much the departure could be put off before anything is later than it may be."""
    before: "_Progress | None" = None
    leaves: float | None = None
    breaks: tuple[TakenBreak, ...] = ()
    begins: float = 0
    wait: float = 0


class _Drive:
    def __init__(self, instance: Instance, course: Course) -> None:
        self._instance = instance
        self._course = course
        self._breaks = course.vehicle.breaks
        self.releases = [max(instance.releases.get(stop, 0) for stop in trip) for trip in course.trips]
        self._release_on_leg = dict(zip(course.reloads, self.releases[1:], strict=True))

    def best_from(self, start: float) -> _Progress:
        """Of the runs that have taken equally many breaks, only the best goes on to the next stop."""
        runs = [_Progress(start)]
        for leg in range(len(self._course.stops)):
            longer = [visit for run in runs for visit in self._visits(run, leg)]
            worst_first = sorted(longer, key=self._rank, reverse=True)
            runs = list({run.breaks_taken: run for run in worst_first}.values())
        return min((ending for run in runs for ending in self._endings(run)), key=self._rank)

    def _rank(self, run: _Progress) -> tuple[float, float, int]:
        return round(run.lateness, 5), run.free, run.breaks_taken

    def _visits(self, run: _Progress, leg: int) -> Iterator[_Progress]:
        stop = self._course.stops[leg]
        windows = self._instance.windows_of(stop)
        due = self._breaks[run.breaks_taken :]
        for count in range(len(due) + 1):
            arrived = self._travel(run, leg, due[:count])
            still_open = (span for span in windows if arrived.free <= span[1] + TOLERANCE)
            opens, closes = next(still_open, windows[-1])
            begins = max(arrived.free, opens)
            free = begins + self._course.visits[leg]
            if count < len(due) and free > due[count].windows[-1][1] + TOLERANCE:
                continue
            wait = begins - arrived.free
            idle = arrived.idle + wait
            late = 0 if stop in self._instance.late_costs else max(0, begins - closes)
            yield arrived._replace(
                free=free,
                lateness=arrived.lateness + late,
                idle=idle,
                slack=min(arrived.slack, idle + max(0, closes - begins)),
                begins=begins,
                wait=arrived.wait + wait,
            )

    def _endings(self, run: _Progress) -> Iterator[_Progress]:
        """The last leg, with the breaks that are always taken and so many of the others that none is skipped."""
        due = self._breaks[run.breaks_taken :]
        for count in range(len(due) + 1):
            taken = [*due[:count], *(rest for rest in due[count:] if rest.always)]
            ended = self._travel(run, len(self._course.stops), taken)
            if all(rest.always or ended.free <= rest.windows[-1][1] + TOLERANCE for rest in due[count:]):
                yield ended

    def _travel(self, run: _Progress, leg: int, breaks: Sequence[Break]) -> _Progress:
        """The run at its arrival. The vehicle drives on while it waits for a break to open."""
        drive = self._course.drives[leg]
        reload_time = self._course.vehicle.reload_time
        busy = drive
        leaves = None
        with_goods = 0.0
        if leg in self._release_on_leg:
            to_depot = self._course.drives_to_depot[leg]
            leaves = max(run.free + to_depot + reload_time, self._release_on_leg[leg])
            with_goods = leaves + drive - to_depot
            busy += reload_time
        rested_until = run.free
        lateness = run.lateness
        slack = run.slack
        taken = []
        rested = 0.0
        for rest in breaks:
            opens = rest.windows[0][0]
            closes = rest.windows[-1][1]
            start = max(rested_until, opens)
            lateness += max(0, start - closes)
            slack = min(slack, run.idle + max(0, closes - (run.free + rested)))
            taken.append(TakenBreak(rest.id, leg, start))
            rested_until = start + rest.duration
            rested += rest.duration
        busy += rested
        ready = max(run.free + busy, with_goods)
        arrival = max(ready, rested_until)
        idle = run.idle + (arrival - (run.free + busy))
        breaks_taken = run.breaks_taken + len(taken)
        return _Progress(
            free=arrival,
            breaks_taken=breaks_taken,
            lateness=lateness,
            idle=idle,
            slack=slack,
            before=run,
            leaves=leaves,
            breaks=tuple(taken),
            wait=arrival - ready,
        )


def _timing(start: float, ending: _Progress) -> Timing:
    legs = []
    run = ending
    while run.before is not None:
        legs.append(run)
        run = run.before
    legs.reverse()
    return Timing(
        start=start,
        duration=ending.free - start,
        service_starts=[leg.begins for leg in legs[:-1]],
        waits=[leg.wait for leg in legs[:-1]],
        breaks=[taken for leg in legs for taken in leg.breaks],
        leaves=[leg.leaves for leg in legs if leg.leaves is not None],
    )
