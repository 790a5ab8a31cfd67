"""Why a stop was left out."""

from collections.abc import Sequence

from wellworn.instance.solution import Reason, Unassigned
from wellworn.search.search import Search

_DETAILS: dict[Reason, str] = {
    "no_vehicle": "no vehicle that may serve it has all its skills",
    "unreachable": "no road leads there and back, not even through other stops",
    "exceeds_capacity": "its load is above the capacity of every vehicle that could serve it",
    "time_window": "no vehicle that could serve it gets there before its window closes",
    "route_limit": "even alone, it would take each vehicle past one of its limits, its shift or one of its breaks",
    "fleet_full": "nothing rules it out by itself, but no room was found beside the other stops",
    "out_of_time": "nothing rules it out by itself, but time_limit ended the search for room: allow more time",
}
_OBSTACLES: tuple[Reason, ...] = ("no_vehicle", "unreachable", "exceeds_capacity", "time_window", "route_limit")
"""In the order of `Obstacle` in `native/search/obstacles.hpp`."""


def explain(search: Search, stops: Sequence[int], *, ran_out_of_time: bool) -> list[Unassigned]:
    """Why each of these unserved stops is so, judged by the stop taken alone."""
    if not stops:
        return []
    by_obstacle: list[Reason] = [*_OBSTACLES, "out_of_time" if ran_out_of_time else "fleet_full"]
    reasons = [by_obstacle[obstacle] for obstacle in search.prospects.obstacles[stops].tolist()]
    ids = search.instance.ids
    return [Unassigned(ids[stop - 1], reason, _DETAILS[reason]) for stop, reason in zip(stops, reasons, strict=True)]
