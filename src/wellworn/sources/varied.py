"""The broad mixture that base models learn from: many sizes, layouts, demands, route lengths and depot positions.

Depots, clusters and demands follow the recipe of Uchoa et al. (2017), with wider ranges.
"""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.sources.generators import DISTRIBUTIONS, PAPER_SIZES, GeneratedDays


@dataclass(frozen=True)
class VariedDays:
    """Plain days of every sort. Sizes are log-uniform within `sizes`.

    `paper_share` of the days come from the paper's six distributions. Of the others, `road_share` have an asymmetric
    matrix.
    """

    problem: Problem
    sizes: tuple[int, int] = (40, 300)
    road_share: float = 0.08
    paper_share: float = 0.3

    def sample(self, rng: Generator) -> PlainInstance:
        if rng.random() < self.paper_share:
            name = str(rng.choice(list(PAPER_SIZES)))
            return GeneratedDays(self.problem, name, PAPER_SIZES[name]).sample(rng)
        size = round(np.exp(rng.uniform(*np.log(self.sizes))))
        points = scatter(random_layout(rng), size + 1, rng)
        demands = np.zeros(size + 1, dtype=np.int64)
        capacity = None
        if self.problem == "cvrp":
            points[0] = _depot(rng)
            demands[1:] = varied_demands(points[1:], rng)
            stops_a_route = rng.triangular(2.5, 6, 27) if rng.random() < 0.92 else rng.uniform(25, 60)
            capacity = capacity_for(stops_a_route, demands[1:])
        geometry = _roads(points, rng) if rng.random() < self.road_share else Geometry("euclidean", points)
        return PlainInstance(geometry, demands, capacity)


def capacity_for(stops_a_load: float, demands: Ints) -> int:
    """Room for so many stops of mean demand, and at least for the largest."""
    usual_load = np.ceil(stops_a_load * demands.mean())
    return int(max(usual_load, demands.max()))


def _depot(rng: Generator) -> Floats:
    """Central, in a corner, anywhere, or out of town."""
    choices = [np.full(2, 0.5), np.zeros(2), rng.random(2), rng.uniform(-1, 2, 2)]
    return choices[rng.choice(4, p=[0.27, 0.27, 0.36, 0.1])]


def random_layout(rng: Generator) -> str:
    return str(rng.choice(["even", "clustered", "both", "streets", "paper"], p=[0.24, 0.26, 0.26, 0.12, 0.12]))


def scatter(kind: str, count: int, rng: Generator) -> Floats:
    """Points in about the unit square, in one of the layouts that `random_layout` names."""
    if kind == "paper":
        name = rng.choice(list(DISTRIBUTIONS))
        depot = rng.random(2)
        points, _ = DISTRIBUTIONS[name](count, depot, rng)
        return points
    if kind == "streets":
        return _streets(count, rng)
    clustered = {"even": 0, "clustered": count, "both": count // 2}[kind]
    return np.vstack([rng.random((count - clustered, 2)), _clusters(clustered, rng)])


def _clusters(count: int, rng: Generator) -> Floats:
    """The density falls exponentially around a few centres, and is folded back at the square's sides."""
    centres = rng.random((rng.integers(2, 10), 2))
    angles = rng.uniform(0, 2 * np.pi, count)
    spread = rng.uniform(0.02, 0.055)
    distances = rng.gamma(2, spread, count)
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    points = rng.choice(centres, count) + distances[:, None] * directions
    return np.asarray(1 - np.abs(1 - np.abs(points)))


def _streets(count: int, rng: Generator) -> Floats:
    """Rows of evenly spaced stops, along either axis."""
    spacing = rng.uniform(0.2, 0.6) / np.sqrt(count)
    streets = []
    placed = 0
    while placed < count:
        step = np.eye(2)[rng.integers(2)] * spacing
        first = np.round(rng.random(2) / spacing) * spacing
        stops = rng.geometric(0.15)
        streets.append(first + np.arange(stops)[:, None] * step)
        placed += stops
    return np.vstack(streets)[:count]


def varied_demands(points: Floats, rng: Generator) -> Ints:
    """One of eight kinds: uniform in one of six ranges, large in two opposite quadrants, or large at a few stops."""
    count = len(points)
    kind = rng.integers(8)
    if kind < 6:
        ranges = [(1, 1), (1, 10), (5, 10), (1, 100), (50, 100), (1, int(rng.integers(2, 30)))]
        low, high = ranges[kind]
        return rng.integers(low, high + 1, count)
    if kind == 6:
        is_large = (points[:, 0] < 0.5) == (points[:, 1] < 0.5)
        return np.where(is_large, rng.integers(51, 101, count), rng.integers(1, 51, count))
    is_large = rng.random(count) < rng.uniform(0.05, 0.3)
    return np.where(is_large, rng.integers(50, 101, count), rng.integers(1, 11, count))


def _roads(points: Floats, rng: Generator) -> Geometry:
    """A matrix like a town's: detours of every leg, and one-way streets that make the two directions differ."""
    offsets = points[:, None] - points
    lengths = np.linalg.norm(offsets, ord=rng.uniform(1, 2), axis=2)
    block = rng.uniform(0, 0.6) / np.sqrt(len(points))
    detours = np.minimum(lengths, block) * rng.exponential(size=lengths.shape)
    return Geometry("matrix", lengths * rng.uniform(1, 1.1, lengths.shape) + detours)
