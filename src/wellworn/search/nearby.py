"""On a large day with coordinates, the stops among which each stop's neighbours are looked for."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from wellworn import cores
from wellworn.problem.geometry import Geometry

Nearby = NDArray[np.int32]

_WIDTH = 48
_WIDTH_WITH_WINDOWS = 128  # With windows, the nearest in space are not all near in time.
_PAIRS_A_NEIGHBOUR = 8  # So many pairs are compared in the time in which a tree finds one neighbour.


def nearby_stops(geometry: Geometry, size: int, movable: int, *, has_windows: bool) -> Nearby | None:
    """[places, width], nearest first. None where it is quicker to compare all pairs, or there is no other way."""
    width = _WIDTH_WITH_WINDOWS if has_windows else _WIDTH
    if geometry.kind == "matrix" or movable <= _PAIRS_A_NEIGHBOUR * width:
        return None
    points = geometry.points[1 : size + 1]
    points = points - np.median(points, axis=0)
    # Many stops at one address would all get the same few neighbours. A slight scatter gives each its own.
    scatter = 1e-9 * (float(np.abs(points).mean()) or 1)
    points += np.random.default_rng(0).uniform(-scatter, scatter, points.shape)
    with cores.claim(size // cores.STOPS_A_THREAD) as threads:
        _, nearest = KDTree(points).query(points, width + 1, workers=threads)
    nearby = np.zeros((size + 1, width), dtype=np.int32)
    nearby[1:] = 1 + nearest[:, 1:]  # Each stop is its own nearest.
    return nearby
