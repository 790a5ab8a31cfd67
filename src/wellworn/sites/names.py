"""Who a day's stops are, from day to day. Requests and driven days must agree on that."""

import math
from collections.abc import Mapping

import numpy as np

from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Instance


def customer_names(given: Mapping[int, str | int], coordinates: Floats) -> tuple[str, ...]:
    """For the depot and each stop, whose rows `coordinates` has. A stop that names none goes by its coordinates."""
    names = [""]
    for place, (first, second) in enumerate((coordinates[1:] + 0.0).tolist(), 1):  # Adding 0 turns -0 into 0.
        by_default = "" if math.isnan(first) else f"{first:.9g},{second:.9g}"
        names.append(str(given.get(place, "")) or by_default)
    return tuple(names)


def customers_of(instance: Instance) -> tuple[str, ...]:
    return customer_names(instance.customers, coordinates_of(instance))


def zone_names(given: Mapping[int, str], size: int) -> tuple[str, ...]:
    return tuple(given.get(place, "") for place in range(size + 1))


def coordinates_of(instance: Instance) -> Floats:
    """Of the depot and each stop, or NaN."""
    if instance.coordinates is None:
        return np.full((instance.size + 1, 2), np.nan)
    return instance.coordinates.values[: instance.size + 1].copy()
