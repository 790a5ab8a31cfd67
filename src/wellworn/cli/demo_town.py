"""The demo's made-up town. Each pattern draws one day's `/solve` request."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellworn.formats.base import Json
from wellworn.problem.geometry import Floats, Ints
from wellworn.sources.generators import PAPER_SIZES, GeneratedDays
from wellworn.sources.ruled import pattern_request

_DEPOT = np.zeros(2)
_TOWERS = np.random.default_rng(3).uniform([8, -4], [16, 4], (14, 2))


@dataclass(frozen=True)
class DemoPattern:
    name: str
    story: str
    day: Callable[[Generator], Json]


def _villages(rng: Generator) -> Json:
    """One of the base model's own tasks, so that the service knows it from the start."""
    source = GeneratedDays("cvrp", "gaussian_mixture", PAPER_SIZES["gaussian_mixture"])
    day = source.sample(rng)
    places = day.geometry.values
    return _request(places[0], places[1:], day.demands[1:], day.capacity)


def _tower_blocks(rng: Generator) -> Json:
    count = rng.integers(70, 91)
    places = rng.normal(rng.choice(_TOWERS, count), 0.02)
    return _request(_DEPOT, places, np.ones(count, dtype=np.int64), 8)


def _ring_road(rng: Generator) -> Json:
    count = rng.integers(70, 91)
    angles = rng.uniform(0, 2 * np.pi, count)
    radii = rng.normal(5, 0.2, (count, 1))
    places = radii * np.column_stack([np.cos(angles), np.sin(angles)])
    return _request(_DEPOT, places, np.ones(count, dtype=np.int64), 10)


def _repair_visits(rng: Generator) -> Json:
    """With no search, as a booking desk would ask. On days this small a search leaves an update little to gain."""
    request = pattern_request("tight_windows", int(rng.integers(70, 91)), rng)
    request["options"]["effort"] = 0
    return request


def _request(depot: Floats, places: Floats, demands: Ints, capacity: int | None) -> Json:
    stops = [{"x": x, "y": y, "demand": load} for (x, y), load in zip(places.tolist(), demands.tolist(), strict=True)]
    depot_x, depot_y = depot.tolist()
    return {"depot": {"x": depot_x, "y": depot_y}, "stops": stops, "capacity": capacity}


VILLAGES = DemoPattern("villages", "Parcels go to five villages, as they always have.", _villages)
TOWER_BLOCKS = DemoPattern(
    "tower blocks", "A new contract: groceries for tower blocks, far from the depot.", _tower_blocks
)
RING_ROAD = DemoPattern("ring road", "Another: kiosks along the ring road, ten crates to a van.", _ring_road)
REPAIR_VISITS = DemoPattern(
    "repair visits", "A third: repairs by appointment, planned as customers book.", _repair_visits
)
