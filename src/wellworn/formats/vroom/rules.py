"""VROOM's rules for one route, in VROOM's own arithmetic."""

from collections.abc import Iterator

from wellworn.formats.vroom.parts import TICKS, fits
from wellworn.formats.vroom.schedule import schedule
from wellworn.formats.vroom.trip import Trip


def faults_of(trip: Trip) -> Iterator[str]:
    """The rules that a trip breaks, each worded to follow "the route"."""
    vehicle = trip.van.entry
    on_board = set()
    for task in trip.tasks:
        if not task.skills.issubset(vehicle.skills):
            yield f"lacks the skills for {task.kind} {task.entry.id}"
        if task.kind == "pickup":
            on_board.add(task.place)
        if task.kind == "delivery":
            if task.place - 1 not in on_board:
                yield f"has delivery {task.entry.id} without its pickup before it"
            on_board.discard(task.place - 1)
    for task in trip.tasks:
        if task.place in on_board:
            yield f"has pickup {task.entry.id} without its delivery after it"
    if not all(fits(load, vehicle.capacity) for load in trip.loads):
        yield "is over its capacity"
    if vehicle.max_tasks is not None and len(trip.tasks) > vehicle.max_tasks:
        yield "is over its max_tasks"
    if vehicle.max_travel_time is not None and sum(trip.durations) * trip.van.pace > vehicle.max_travel_time * TICKS:
        yield "is over its max_travel_time"
    if vehicle.max_distance is not None and sum(trip.distances) > vehicle.max_distance:
        yield "is over its max_distance"
    if schedule(trip) is None:
        yield "cannot keep its time windows and breaks"
