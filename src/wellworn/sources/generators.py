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


def _uniform(size: int, depot: Floats, rng: Generator) -> Stops:
    return rng.random((size, 2)), rng.uniform(0.5, 10.5, size)


def _gaussian_mixture(size: int, depot: Floats, rng: Generator) -> Stops:
    offsets = rng.normal(size=(size, 2))
    centres = rng.uniform(0, 50, (5, 2))[rng.integers(5, size=size)]
    return _stretch(centres + offsets), 1 + 9 * _stretch(np.linalg.norm(offsets, axis=1))


def _explosion(size: int, depot: Floats, rng: Generator) -> Stops:
    points, centre = rng.random((size, 2)), rng.random(2)
    distance = np.linalg.norm(points - centre, axis=1, keepdims=True)
    thrown = centre + (points - centre) / distance * (0.3 + rng.exponential(1 / 40, (size, 1)))
    return np.where(distance < 0.3, thrown, points).clip(0, 1), rng.normal(5, 1, size)


def _compression(size: int, depot: Floats, rng: Generator) -> Stops:
    points, (on_line, further_on) = rng.random((size, 2)), rng.random((2, 2))
    along = further_on - on_line
    normal = np.array([-along[1], along[0]]) / np.linalg.norm(along)
    offset = ((points - on_line) @ normal)[:, None]
    pressed = points - normal * offset * (1 + np.abs(rng.normal(0, 0.1, (size, 1))))
    return np.where(np.abs(offset) < 0.3, pressed, points).clip(0, 1), 10 - rng.normal(5, 1, size)


def _grid(size: int, depot: Floats, rng: Generator) -> Stops:
    height = rng.uniform(0.2, 0.8)
    columns = int(np.ceil(np.sqrt(size / height)))
    row, column = np.divmod(np.arange(size), columns)
    lattice = np.column_stack([column / (columns - 1), height * row / max(row[-1], 1) + rng.uniform(0, 1 - height)])
    points = lattice[:, rng.permutation(2)]
    return points, _by_distance(points, depot, rng)


def _ring(size: int, depot: Floats, rng: Generator) -> Stops:
    angle, radius = rng.uniform(0, 2 * np.pi, size), rng.uniform(0.3, 0.4, size) + rng.normal(0, 0.05, size)
    axes = rng.permutation([1, rng.uniform(0.2, 0.8)])
    points = 0.5 + axes * radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return points, 11 - _by_distance(points, depot, rng)


def _by_distance(points: Floats, depot: Floats, rng: Generator) -> Floats:
    return 1 + 9 * _stretch(np.linalg.norm(points - depot, axis=1) + rng.random(len(points)))


def _stretch(values: Floats) -> Floats:
    """Each column, scaled to run from 0 to 1."""
    return np.asarray((values - values.min(axis=0)) / np.maximum(np.ptp(values, axis=0), 1e-12))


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
    """Instances of `size` stops (a TSP's depot is one of them, as in the paper). The capacity follows the size."""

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
        capacity = round(np.interp(self.size, [10, 20, 50, 100, 1000], [20, 30, 40, 50, 200]))
        loads = np.concatenate([[0], demands.round().clip(1, 10)]).astype(np.int64)
        return PlainInstance(Geometry("euclidean", np.vstack([depot, points])), loads, capacity)
