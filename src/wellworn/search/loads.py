"""Loads as the search reads them: in 64 bits."""

from typing import NamedTuple

import numpy as np

from wellworn.problem.geometry import Ints
from wellworn.problem.loads import Loads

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
    capacities, units = loads.capacities, [1] * dimensions
    if amounts.dtype == object:
        # Powers of ten leave the larger decimals exact.
        units = [10 ** len(str(largest // _MOST)) if largest > _MOST else 1 for largest in capacities.max(axis=0)]
        scale = np.array(units, dtype=object)
        has_no_limit = capacities == amounts.sum(axis=0)
        amounts = np.minimum(-(-amounts // scale), 2 * _MOST)
        capacities = np.where(has_no_limit, amounts.sum(axis=0), capacities // scale)
    whole = np.ascontiguousarray(amounts, dtype=np.int64)
    collects = None if loads.collects is None else whole[places:]
    return WholeLoads(whole[:places], collects, capacities.astype(np.int64), units)
