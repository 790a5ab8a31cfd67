"""What the customers of a generated day ask for: loads, visits and windows."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from wellworn.problem.geometry import Floats, Ints
from wellworn.sources.day_kinds import HOUR, MINUTE, DayKind
from wellworn.sources.towns import Town
from wellworn.sources.varied import varied_demands

_EARLIEST_OPENING = 8 * HOUR
_WINDOW_WIDTHS = {"tight": (10 * MINUTE, HOUR), "loose": (3 * HOUR, 8 * HOUR)}
_ANY_WIDTH = (20 * MINUTE, 8 * HOUR)


@dataclass(frozen=True, eq=False)
class Orders:
    """Each array has an entry for each stop. One without a window has the `opens` 0 and the `closes` inf."""

    demands: Ints
    visits: Floats
    opens: Floats
    closes: Floats
    opening_hours: tuple[float, float]
    """Every window lies within them. A vehicle that leaves at midnight reaches any stop before they begin."""


def draw_orders(kind: DayKind, town: Town, rng: Generator) -> Orders:
    stops = town.points[town.stops]
    in_unit_square = (stops - stops.min(axis=0)) / np.ptp(stops)
    demands = varied_demands(in_unit_square, rng)
    hours_to_farthest = np.ceil(town.durations[0].max() / HOUR)
    first_opening = max(_EARLIEST_OPENING, HOUR * hours_to_farthest)
    opens, closes = first_opening + _windows(kind, town.size, rng)
    has_no_window = (rng.random(town.size) < kind.share_without_window) | (kind.windows == "none")
    return Orders(
        demands=demands,
        visits=_visits(kind.visit, demands, rng),
        opens=np.where(has_no_window, 0, opens),
        closes=np.where(has_no_window, np.inf, closes),
        opening_hours=(float(first_opening), float(first_opening + kind.opening_time)),
    )


def _visits(mean: float, demands: Ints, rng: Generator) -> Floats:
    """The seconds at each stop. On one day they are all alike, or longer for a larger load, or scattered."""
    by_load = 0.5 + 0.5 * demands / demands.mean()
    scattered = rng.gamma(4, 1 / 4, len(demands))
    factors = [np.ones(len(demands)), by_load, scattered][rng.integers(3)]
    return np.round(mean * factors)


def _windows(kind: DayKind, size: int, rng: Generator) -> Floats:
    """[2, stops] of openings and closings, in whole minutes from the start of the opening hours."""
    if kind.windows == "slots":
        return _slots(kind, kind.slot, size, rng)
    if kind.windows == "overlapping_slots":
        return _slots(kind, kind.slot / 2, size, rng)
    if kind.windows == "deadlines":
        return np.array([np.zeros(size), kind.opening_time * rng.choice([0.25, 0.5, 1], size)])
    shortest, longest = _WINDOW_WIDTHS.get(kind.windows, _ANY_WIDTH)
    log_widths = rng.uniform(np.log(shortest), np.log(longest), size)
    widths = np.minimum(np.exp(log_widths), kind.opening_time)
    opens = rng.random(size) * (kind.opening_time - widths)
    minutes: Floats = np.array([opens, opens + widths]) / MINUTE
    return MINUTE * minutes.round()


def _slots(kind: DayKind, interval: float, size: int, rng: Generator) -> Floats:
    """A slot begins every `interval`. Some are more popular than others."""
    beginnings = np.arange(0, kind.opening_time - kind.slot + 1, interval)
    popularity = rng.dirichlet(np.full(len(beginnings), 4))
    opens = rng.choice(beginnings, size, p=popularity)
    return np.array([opens, opens + kind.slot])
