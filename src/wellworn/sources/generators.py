"""The six distributions of the LLR-BC paper (Pei et al., arXiv 2509.21765), in the unit square."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellworn.errors import Fault, InputError
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.plain import PlainInstance, Problem

Stops = tuple[Floats, Floats]
"""Coordinates [stops, 2], and demands [stops] that are still to be rounded and held within 1 to 10."""

_CLUSTERS = 5
_CLEARED_REACH = 0.3
"""How far from its centre an explosion, and from its line a compression, moves the stops."""

_CAPACITY_AT_SIZE = {10: 20, 20: 30, 50: 40, 100: 50, 1000: 200}


def _uniform(size: int, depot: Floats, rng: Generator) -> Stops:
    points = rng.random((size, 2))
    demands = rng.uniform(0.5, 10.5, size)
    return points, demands


def _gaussian_mixture(size: int, depot: Floats, rng: Generator) -> Stops:
    """Tight clusters. Demands rise with the distance from a cluster's centre."""
    offsets = rng.normal(size=(size, 2))
    centres = rng.uniform(0, 50, (_CLUSTERS, 2))
    cluster_of = rng.integers(_CLUSTERS, size=size)
    points = _stretch(centres[cluster_of] + offsets)
    demands = 1 + 9 * _stretch(np.linalg.norm(offsets, axis=1))
    return points, demands


def _explosion(size: int, depot: Floats, rng: Generator) -> Stops:
    """Uniform, but the stops within a circle are thrown just beyond its edge."""
    points = rng.random((size, 2))
    centre = rng.random(2)
    distances = np.linalg.norm(points - centre, axis=1, keepdims=True)
    directions = (points - centre) / distances
    new_distances = _CLEARED_REACH + rng.exponential(1 / 40, (size, 1))
    thrown = centre + directions * new_distances
    points = np.where(distances < _CLEARED_REACH, thrown, points)
    demands = rng.normal(5, 1, size)
    return points.clip(0, 1), demands


def _compression(size: int, depot: Floats, rng: Generator) -> Stops:
    """Uniform, but the stops near a line are pressed onto it, and a little beyond."""
    points = rng.random((size, 2))
    on_line, further_on = rng.random((2, 2))
    along = further_on - on_line
    across = np.array([-along[1], along[0]]) / np.linalg.norm(along)
    offsets = ((points - on_line) @ across)[:, None]
    overshoots = np.abs(rng.normal(0, 0.1, (size, 1)))
    pressed = points - across * offsets * (1 + overshoots)
    points = np.where(np.abs(offsets) < _CLEARED_REACH, pressed, points)
    demands = 10 - rng.normal(5, 1, size)
    return points.clip(0, 1), demands


def _grid(size: int, depot: Floats, rng: Generator) -> Stops:
    """A lattice in a band across the square, lying or upright. Demands rise with the distance from the depot."""
    height = rng.uniform(0.2, 0.8)
    bottom = rng.uniform(0, 1 - height)
    columns = int(np.ceil(np.sqrt(size / height)))
    row, column = np.divmod(np.arange(size), columns)
    x = column / (columns - 1)
    y = height * row / max(row[-1], 1) + bottom
    axis_order = rng.permutation(2)
    points = np.column_stack([x, y])[:, axis_order]
    return points, _by_distance(points, depot, rng)


def _ring(size: int, depot: Floats, rng: Generator) -> Stops:
    """A flattened ring around the middle. Demands fall with the distance from the depot."""
    angles = rng.uniform(0, 2 * np.pi, size)
    radii = rng.uniform(0.3, 0.4, size) + rng.normal(0, 0.05, size)
    flattening = rng.uniform(0.2, 0.8)
    axes = rng.permutation([1, flattening])
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    points = 0.5 + axes * radii[:, None] * directions
    return points, 11 - _by_distance(points, depot, rng)


def _by_distance(points: Floats, depot: Floats, rng: Generator) -> Floats:
    """Demands from 1 to 10 that rise with the distance from the depot, with much noise."""
    distances = np.linalg.norm(points - depot, axis=1)
    noise = rng.random(len(points))
    return 1 + 9 * _stretch(distances + noise)


def _stretch(values: Floats) -> Floats:
    """Each column, scaled to run from 0 to 1."""
    extents = np.maximum(np.ptp(values, axis=0), 1e-12)
    return np.asarray((values - values.min(axis=0)) / extents)


DISTRIBUTIONS: dict[str, Callable[[int, Floats, Generator], Stops]] = {
    "uniform": _uniform,
    "gaussian_mixture": _gaussian_mixture,
    "explosion": _explosion,
    "compression": _compression,
    "grid": _grid,
    "ring": _ring,
}

PAPER_SIZES = {"uniform": 20, "ring": 20, "explosion": 50, "grid": 50, "gaussian_mixture": 100, "compression": 100}


@dataclass(frozen=True)
class GeneratedDays:
    """Days of `size` stops (a TSP's depot is one of them, as in the paper). The capacity follows the size."""

    problem: Problem
    distribution: str
    size: int

    def __post_init__(self) -> None:
        if self.distribution not in DISTRIBUTIONS:
            raise InputError(faults=[Fault("generator.distribution", f"must be one of {', '.join(DISTRIBUTIONS)}")])
        if self.size < 4:
            raise InputError(faults=[Fault("generator.size", "must be at least 4")])

    def sample(self, rng: Generator) -> PlainInstance:
        depot = rng.random(2)
        points, demands = DISTRIBUTIONS[self.distribution](self.size, depot, rng)
        if self.problem == "tsp":
            return PlainInstance(Geometry("euclidean", points), np.zeros(self.size, dtype=np.int64), None)
        capacity = round(np.interp(self.size, list(_CAPACITY_AT_SIZE), list(_CAPACITY_AT_SIZE.values())))
        loads = np.concatenate([[0], demands.round().clip(1, 10)]).astype(np.int64)
        return PlainInstance(Geometry("euclidean", np.vstack([depot, points])), loads, capacity)
