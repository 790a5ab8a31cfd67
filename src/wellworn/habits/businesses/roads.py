"""The roads that only a business's drivers know, and how those drivers plan on them."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance, Routes
from wellworn.search.fleet import NONE
from wellworn.search.search import Itinerary, Search, itineraries
from wellworn.search.settings import SearchBudget

METRES = 20_000
"""Across the unit square in which a business is drawn."""

SPEED = 10.0


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def sometimes(rng: Generator, chance: float, low: float, high: float) -> float:
    """The strength of a habit that only some businesses have."""
    return rng.uniform(low, high) if rng.random() < chance else 0


class HiddenRoads:
    """A grid, a river with few bridges, one-way streets, and short cuts. `block` is the usual gap between stops."""

    def __init__(self, rng: Generator, block: float) -> None:
        self._block = block
        self._grid_share = rng.uniform(0, 0.8)
        self._grid_turn = np.exp(1j * rng.uniform(0, np.pi))
        self._river_bank = rng.uniform(0.3, 0.7)
        self._river_detour = sometimes(rng, 0.4, 1, 5) * block
        self._one_way = sometimes(rng, 0.7, 0.1, 0.7)
        self._flow_waves = rng.normal(0, 1 / (block * log_uniform(rng, 1, 10)), (2, 4))
        self._short_cuts = log_uniform(rng, 0.02, 0.3)

    def lengths(self, points: Floats) -> Floats:
        """[places, places], row = from. Two places have the same road on every day."""
        places = points @ np.array([1, 1j])
        legs = places - places[:, None]
        straight = np.abs(legs)
        on_grid = legs * self._grid_turn
        lengths = straight + self._grid_share * (np.abs(on_grid.real) + np.abs(on_grid.imag) - straight)

        flow = np.exp(2j * np.sin(points @ self._flow_waves).sum(axis=1))
        with_flow = (legs * np.conj(flow + flow[:, None])).real / (2 * straight + 1e-12)
        lengths -= self._one_way * with_flow * np.minimum(straight, 4 * self._block)

        is_beyond = points[:, 0] + 0.1 * np.sin(9 * points[:, 1]) > self._river_bank
        lengths += self._river_detour * (is_beyond != is_beyond[:, None])
        quirks = points @ np.array([731.0, 977.0])
        return np.asarray(lengths * np.exp(self._short_cuts * np.sin(quirks * quirks[:, None])))


def plan_by_eye(
    costs: Floats,
    draft: Routes,
    rng: Generator,
    *,
    effort: float,
    demands: Ints | None = None,
    capacity: int | None = None,
    windows: Floats | None = None,
    seconds: Floats | None = None,
) -> Routes:
    """A draft, completed and touched up by someone to whom the legs cost this much. With no capacity it is a tour."""
    np.fill_diagonal(costs, 0)
    loads = np.zeros(len(costs), dtype=np.int64) if demands is None or capacity is None else demands
    instance = Instance.from_plain(PlainInstance(Geometry("matrix", costs), loads, capacity))
    if windows is not None:
        instance = replace(instance, windows=windows, durations=seconds)
    search = Search(instance)
    seed = int(rng.integers(2**32))
    start = search.construct([Itinerary(NONE, route) for route in draft if route], seed).outcome
    budget = SearchBudget.of(instance.size, effort=effort, seconds=None)
    result = search.improve(start, search.fixed_stages(effort, warmth=0.3), budget, seed)
    return [list(route.stops) for route in itineraries(result.outcome)]


def place_of(point: Floats) -> dict[str, float]:
    x, y = np.round(point * METRES).tolist()
    return {"x": x, "y": y}
