"""Why a stop was left out."""

from collections.abc import Sequence

import numpy as np

from wellworn.problem.instance import Instance
from wellworn.problem.solution import Reason, Unassigned
from wellworn.search.search import Search

_DETAILS: dict[Reason, str] = {
    "no_vehicle": "no vehicle that may serve it has all its skills",
    "unreachable": "no road leads there and back, not even through other stops",
    "exceeds_capacity": "its load is above the capacity of every vehicle that could serve it",
    "time_window": "no vehicle that could serve it gets there before its window closes",
    "route_limit": "even alone, it would take each vehicle past one of its limits, its shift or one of its breaks",
    "fleet_full": "nothing rules it out by itself, but no room was found beside the other stops",
    "out_of_time": "nothing rules it out by itself, but time_limit ended the search for room: allow more time",
    "not_worth_it": "serving it would cost more than its skip_cost, or take the room of other stops",
}
_OBSTACLES: tuple[Reason, ...] = ("no_vehicle", "unreachable", "exceeds_capacity", "time_window", "route_limit")
"""In the order of `Obstacle` in `native/search/obstacles.hpp`."""


def explain(search: Search, stops: Sequence[int], *, ran_out_of_time: bool) -> list[Unassigned]:
    """Why each of these unserved stops is so, judged by the stop taken alone."""
    if not stops:
        return []
    by_obstacle: list[Reason] = [*_OBSTACLES, "out_of_time" if ran_out_of_time else "fleet_full"]
    reasons = [by_obstacle[obstacle] for obstacle in search.prospects.obstacles[stops].tolist()]
    for position, stop in enumerate(stops):
        is_cut_off = stop in search.instance.on_board  # Nothing but a closed road keeps such a stop from being served.
        if is_cut_off or (reasons[position] not in _OBSTACLES and _is_dead_end(search.instance, stop)):
            reasons[position] = "unreachable"
        elif reasons[position] not in _OBSTACLES and search.data.stops.skip_costs[stop] < np.inf:
            reasons[position] = "not_worth_it"
    ids = search.instance.ids
    return [Unassigned(ids[stop - 1], reason, _DETAILS[reason]) for stop, reason in zip(stops, reasons, strict=True)]


def _is_dead_end(instance: Instance, stop: int) -> bool:
    """Whether the only way to the stop and the only way on lead through one other stop, which is visited only once."""
    if instance.geometry.kind != "matrix" or any(vehicle.end is None for vehicle in instance.vehicles):
        return False
    lengths = instance.geometry.values
    is_joined = np.isfinite(lengths[stop]) | np.isfinite(lengths[:, stop])
    is_joined[stop] = False
    joined = np.flatnonzero(is_joined)
    return len(joined) == 1 and 1 <= int(joined[0]) <= instance.size
