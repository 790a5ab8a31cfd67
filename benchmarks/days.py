"""Real geography, simulated days: small instances drawn from the stops of one large area."""

from functools import cache
from pathlib import Path

import numpy as np
import vrplib

from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance

FEWEST_STOPS, MOST_STOPS = 100, 200
DISTRICT_STOPS = 1000


@cache
def read_area(path: Path) -> PlainInstance:
    area = vrplib.read_instance(path, compute_edge_weights=False)
    geometry = Geometry("euclidean_rounded", area["node_coord"].astype(np.float64))
    return PlainInstance(geometry, area["demand"].astype(np.int64), int(area["capacity"]))


def area_days(path: Path, count: int, rng: np.random.Generator, district: bool) -> list[PlainInstance]:
    """Days that keep the area's depot and capacity, and draw their stops from all of it or from one district.

    A district is the 1,000 stops nearest to a random one; each call draws its own.
    """
    area = read_area(path)
    stops = np.arange(1, area.size + 1)
    if district:
        distances = area.geometry.between(rng.choice(stops), stops)
        stops = stops[np.argsort(distances, kind="stable")[:DISTRICT_STOPS]]
    sizes = rng.integers(FEWEST_STOPS, MOST_STOPS, size=count, endpoint=True)
    return [area.take(rng.choice(stops, size, replace=False)) for size in sizes]
