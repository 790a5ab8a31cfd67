"""How far a plan is from what was driven. Routes are lists of places without the depot, and lower is nearer."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial import distance_matrix

from wellworn.problem.geometry import Floats

AnyRoutes = Sequence[Sequence[int]]


def legs_of(routes: AnyRoutes) -> set[tuple[int, int]]:
    return {leg for route in routes if len(route) for leg in pairwise([0, *route, 0])}


def legs_missed(driven: AnyRoutes, planned: AnyRoutes) -> float:
    """The share of the driven legs that the plan lacks."""
    legs = legs_of(driven)
    return len(legs - legs_of(planned)) / len(legs)


def on_another_route(driven: AnyRoutes, planned: AnyRoutes) -> float:
    """The share of the driven stops that the plan has on another route, once routes are paired by their overlap."""
    planned_route = {stop: number for number, route in enumerate(planned) for stop in route}
    overlaps = Counter(
        (number, planned_route[stop])
        for number, route in enumerate(driven)
        for stop in set(route)
        if stop in planned_route
    )
    paired: dict[int, int] = {}
    for (driven_number, planned_number), _ in overlaps.most_common():
        if driven_number not in paired and planned_number not in paired.values():
            paired[driven_number] = planned_number
    together = sum(overlaps[pair] for pair in paired.items())
    return 1 - together / len({stop for route in driven for stop in route})


def sequence_score(driven: Sequence[int], planned: Sequence[int], points: Floats) -> float:
    """Of two tours of the same stops: how shuffled the order is, times how far apart the stops in one position lie.

    It is the score of Amazon's Last Mile Routing Research Challenge, on straight lines and with no gaps allowed.
    """
    driven_order = np.asarray(driven)
    planned_order = np.asarray(planned)
    differs = driven_order != planned_order
    if not differs.any():
        return 0
    position = np.zeros(len(points), dtype=np.int64)
    position[driven_order] = np.arange(len(driven))
    jumps = np.abs(np.diff(position[planned_order])) - 1
    shuffle = 2 * jumps.sum() / (len(driven) * (len(driven) - 1))
    lengths = distance_matrix(points, points)
    return float(shuffle * lengths[driven_order, planned_order][differs].mean() / lengths.std())
