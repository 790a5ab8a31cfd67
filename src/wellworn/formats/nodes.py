"""From a file's list of nodes, one of which is the depot, to the places and the fleet of a request."""

from dataclasses import dataclass

import numpy as np

from wellworn.errors import InputError
from wellworn.formats.base import Json, Line, given
from wellworn.problem.geometry import Floats

_COORDINATES = ("x", "y", "lat", "lon")


@dataclass(frozen=True)
class FileFleet:
    """Vehicles of one type. With no `count` there are as many as needed, or with no capacity either, one."""

    capacity: float | list[float] | None = None
    count: int | None = None
    max_distance: float | None = None
    max_duration: float | None = None
    fixed_cost: float | None = None
    distance_cost: float | None = None


def to_request(depot: Json, stops: list[Json], fleet: FileFleet) -> Json:
    """The depot is laid out like a stop. Its window is the vehicles' shift."""
    rules = {
        "count": fleet.count,
        "max_distance": fleet.max_distance,
        "max_duration": fleet.max_duration,
        "fixed_cost": fleet.fixed_cost,
        "distance_cost": fleet.distance_cost,
        "shift": depot.get("window"),
    }
    request = {"depot": place_of(depot), "stops": stops}
    capacity = given({"capacity": fleet.capacity})
    if not given(rules):
        return request | capacity
    default_count = max(1, len(stops)) if capacity else 1
    vehicle = {"count": default_count} | capacity | given(rules)
    return request | {"vehicles": [vehicle]}


def points_of(nodes: list[Json]) -> Floats:
    """[nodes, 2] of (x, y)."""
    return np.array([(node["x"], node["y"]) for node in nodes], dtype=np.float64)


def place_of(depot: Json) -> Json:
    for field in ("demand", "service", "release"):
        if depot.get(field):
            raise InputError(f"the depot has a {field} of {depot[field]}, which is not supported: make it 0")
    return {axis: depot[axis] for axis in _COORDINATES if axis in depot}


def has_times(nodes: list[Json]) -> bool:
    return any("window" in node or node.get("service") or node.get("release") for node in nodes)


def window(line: Line, earliest: float, latest: float) -> list[float]:
    if latest < earliest:
        raise line.error(f"the time window ends at {latest}, before it starts at {earliest}")
    return [earliest, latest]
