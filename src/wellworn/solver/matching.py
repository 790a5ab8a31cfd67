"""Shares a fleet's free vehicles among routes that name none."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from wellworn.problem.geometry import Floats

MOST_TRIED_VISITS = 200_000
"""The routes' stops times the kinds of vehicle."""

MOST_PAIRINGS = 2_000_000
"""The routes times the free vehicles."""


def penalties_of(faults: ArrayLike, costs: Floats) -> Floats:
    """[routes, kinds] of the number of faults, with the costs as a tie-break that sums to less than one."""
    tie_breaks = costs / (costs.max() * 2 * len(costs) or 1)
    return np.asarray(np.add(faults, tie_breaks))


def match_vehicles(penalties: Floats, free_counts: Sequence[int]) -> dict[int, int]:
    """By a route's row, its kind of vehicle, with the least sum of penalties. A route is missing if none is left."""
    from scipy.optimize import linear_sum_assignment  # It is slow to load, and seldom needed.

    kind_of_free_unit = np.repeat(np.arange(len(free_counts)), free_counts)
    rows, free_units = linear_sum_assignment(penalties[:, kind_of_free_unit])
    return dict(zip(rows.tolist(), kind_of_free_unit[free_units].tolist(), strict=True))
