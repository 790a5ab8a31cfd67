"""Loads as the search reads them: in 64 bits."""

from typing import NamedTuple

import numpy as np

from wellworn.problem.geometry import Ints
from wellworn.problem.loads import Loads, ceiling_quotient

_MOST = 2**60


class WholeLoads(NamedTuple):
    """Like `Loads`, in multiples of `units` of its own. What fits here also fits there."""

    demands: Ints
    collects: Ints | None
    capacities: Ints
    units: list[int]


def whole_loads(loads: Loads) -> WholeLoads:
    """Exact, unless a dimension's amounts span more than 18 digits. Its smallest are then rounded up."""
    places, dimensions = loads.demands.shape
    amounts = loads.demands if loads.collects is None else np.vstack([loads.demands, loads.collects])
    capacities = loads.capacities
    units = [1] * dimensions
    if amounts.dtype == object:
        units = [_unit_for(largest) for largest in capacities.max(axis=0)]
        scale = np.array(units, dtype=object)
        has_no_limit = capacities == amounts.sum(axis=0)
        amounts = np.minimum(ceiling_quotient(amounts, scale), 2 * _MOST)
        capacities = np.where(has_no_limit, amounts.sum(axis=0), capacities // scale)
    whole = np.ascontiguousarray(amounts, dtype=np.int64)
    collects = None if loads.collects is None else whole[places:]
    return WholeLoads(whole[:places], collects, capacities.astype(np.int64), units)


def _unit_for(capacity: int) -> int:
    """A unit in which the capacity is at most `_MOST`. It is a power of ten, which leaves the larger decimals exact."""
    if capacity <= _MOST:
        return 1
    excess_digits = len(str(capacity // _MOST))
    return int(10**excess_digits)
