"""When a trip leaves and where it takes its breaks, as VROOM wants it: end as early as can be, then leave as late.

Times are ticks. They are whole numbers, or infinite where no window is left.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wellworn.formats.vroom.parts import TICKS, Rest, Window
from wellworn.formats.vroom.trip import Trip


@dataclass(frozen=True)
class VroomSchedule:
    """`rests` has the breaks that are taken on each leg."""

    departure: int
    rests: list[Sequence[Rest]]


def schedule(trip: Trip) -> VroomSchedule | None:
    """None if the trip cannot keep its windows, wherever its breaks go."""
    end = _earliest_end(trip)
    if end > trip.van.shift[1] * TICKS:
        return None
    return _latest_departure(trip, end)


def first_start(windows: Sequence[Window], ready: float) -> float:
    """The earliest time in a window that is not before `ready`."""
    return next((max(ready, opens * TICKS) for opens, closes in windows if ready <= closes * TICKS), math.inf)


def end_of_rests(rests: Sequence[Rest], clock: float) -> float:
    """When these breaks are over, if each is taken as soon as it may be."""
    for rest in rests:
        clock = first_start(rest.windows, clock) + rest.entry.service * TICKS
    return clock


def _last_start(windows: Sequence[Window], due: float) -> float:
    """The latest time in a window that is not after `due`."""
    return next((min(due, closes * TICKS) for opens, closes in reversed(windows) if opens * TICKS <= due), -math.inf)


def _earliest_end(trip: Trip) -> float:
    """`clocks[n]` is the earliest time at which the vehicle can set out on the next leg with n breaks behind it."""
    rests = trip.van.rests
    clocks: list[float] = [trip.van.shift[0] * TICKS, *[math.inf] * len(rests)]
    for leg in range(len(trip.tasks) + 1):
        arrivals = [math.inf] * len(clocks)
        for first, last in _choices(trip, leg):
            taken = rests[first:last]
            arrival = max(clocks[first] + _busy(trip, leg, taken), end_of_rests(taken, clocks[first]))
            arrivals[last] = min(arrivals[last], arrival)
        clocks = arrivals
        if leg < len(trip.tasks):
            clocks = [first_start(trip.tasks[leg].windows, arrival) + _on_site(trip, leg) for arrival in arrivals]
    return clocks[-1]


def _latest_departure(trip: Trip, end: float) -> VroomSchedule:
    """`dues[n]` is the latest time at which the vehicle may finish a leg with n breaks behind it."""
    rests = trip.van.rests
    dues = [*[-math.inf] * len(rests), end]
    best_lasts: list[dict[int, int]] = []
    for leg in reversed(range(len(trip.tasks) + 1)):
        if leg < len(trip.tasks):
            dues = [_last_start(trip.tasks[leg].windows, due - _on_site(trip, leg)) for due in dues]
        departures = [-math.inf] * len(dues)
        best_last = {}
        for first, last in _choices(trip, leg):
            taken = rests[first:last]
            departure = min(dues[last] - _busy(trip, leg, taken), _start_of_rests(taken, dues[last]))
            if departure > departures[first]:
                departures[first] = departure
                best_last[first] = last
        best_lasts.append(best_last)
        dues = departures

    on_legs: list[Sequence[Rest]] = []
    first = 0
    for best_last in reversed(best_lasts):
        on_legs.append(rests[first : best_last[first]])
        first = best_last[first]
    return VroomSchedule(int(dues[0]), on_legs)


def _choices(trip: Trip, leg: int) -> Iterator[tuple[int, int]]:
    """Each slice of the vehicle's breaks that the load on this leg allows, the shortest first."""
    rests = trip.van.rests
    for first in range(len(rests) + 1):
        yield first, first
        for last in range(first, len(rests)):
            if not rests[last].allows(trip.loads[leg]):
                break
            yield first, last + 1


def _start_of_rests(rests: Sequence[Rest], due: float) -> float:
    """The latest time at which these breaks can begin, and be over by `due`."""
    for rest in reversed(rests):
        due = _last_start(rest.windows, due - rest.entry.service * TICKS)
    return due


def _busy(trip: Trip, leg: int, rests: Sequence[Rest]) -> int:
    """A leg's drive and its breaks, which may interrupt it."""
    return trip.travel(leg) + sum(rest.entry.service for rest in rests) * TICKS


def _on_site(trip: Trip, task: int) -> int:
    return (trip.setups[task] + trip.services[task]) * TICKS
