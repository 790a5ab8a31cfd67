"""Where the places of a generated day are, and the roads between them."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellworn.problem.geometry import Floats
from wellworn.sources.day_kinds import DayKind
from wellworn.sources.varied import scatter

SPEED = 10.0
"""Metres a second."""


@dataclass(frozen=True, eq=False)
class Town:
    """The depot, `size` stops, and then any further depots. Coordinates and `lengths` are whole metres."""

    size: int
    points: Floats
    lengths: Floats
    durations: Floats

    @property
    def stops(self) -> slice:
        """The stops' rows."""
        return slice(1, self.size + 1)

    @property
    def further_depots(self) -> range:
        return range(self.size + 1, len(self.points))

    def place(self, row: int) -> dict[str, float]:
        x, y = self.points[row].tolist()
        return {"x": x, "y": y}


def draw_town(kind: DayKind, size: int, rng: Generator) -> Town:
    bearing = rng.uniform(0, 2 * np.pi)
    depot = 0.5 + kind.depot_offset * np.array([np.cos(bearing), np.sin(bearing)])
    further_count = rng.integers(1, 4) if "depots" in kind.further_rules else 0
    further_depots = rng.random((further_count, 2))
    in_unit_square = np.vstack([depot, scatter(kind.layout, size, rng), further_depots])
    points = np.round(in_unit_square * kind.crossing * SPEED)
    x, y = points.T
    east = np.abs(x[:, None] - x)
    north = np.abs(y[:, None] - y)
    straight = np.sqrt(east**2 + north**2)
    if kind.roads == "straight":
        return Town(size, points, straight, straight / SPEED)
    lengths = _road_lengths(straight, east + north, rng)
    return Town(size, points, lengths, _road_times(lengths, rng))


def _road_lengths(straight: Floats, along_grid: Floats, rng: Generator) -> Floats:
    """Roads partly follow a grid, and one-way streets add a detour of a block or two that differs by direction."""
    grid_share = rng.uniform(0.1, 0.8)
    block = rng.uniform(50, 500)
    detours = np.minimum(straight, block) * rng.random(straight.shape)
    return np.round((1 - grid_share) * straight + grid_share * along_grid + detours)


def _road_times(lengths: Floats, rng: Generator) -> Floats:
    """A drive begins and ends in slow streets, whose length differs from place to place, and is quick in between."""
    mean_slow_metres = rng.uniform(100, 1000)
    way_out, way_in = rng.exponential(mean_slow_metres, (2, len(lengths)))
    slow_metres = np.minimum(lengths, way_out[:, None] + way_in)
    slow_speed = 0.6 * SPEED
    quick_speed = rng.uniform(1.1, 1.8) * SPEED
    seconds: Floats = slow_metres / slow_speed + (lengths - slow_metres) / quick_speed
    return seconds.round()
