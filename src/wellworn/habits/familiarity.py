"""How much of a plan its site has seen before."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wellworn.habits.memory import Driver, Memory
from wellworn.habits.vehicles import usual_drivers
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import NOBODY, keys_of
from wellworn.sites.history import History


class Familiarity(NamedTuple):
    """Shares: of the stops that were seen before, of those on their usual vehicle, and of legs driven before."""

    known_stops: float | None
    usual_vehicle: float | None
    usual_legs: float | None


class _Seen:
    """The keys of all customers and legs of a history, in rising order."""

    def __init__(self, history: History) -> None:
        paths = [np.concatenate([route.path for route in day.routes]) for day in history.days]
        path = np.concatenate(paths)
        keys = np.concatenate([day.customer_keys[own] for day, own in zip(history.days, paths, strict=True)])
        self.customers = np.sort(np.concatenate([day.customer_keys for day in history.days]))
        self.legs = np.sort(_leg_keys(path, keys))


def familiarity(memory: Memory, history: History, routes: Sequence[tuple[Driver, Ints]]) -> Familiarity:
    """Each route is its driver and its path, from place 0 to place 0. A share of nothing is None."""
    seen = history.derived(_Seen)
    keys = keys_of(memory.today.customers)
    is_known = _is_among(keys, seen.customers) & (keys != NOBODY)
    usual = usual_drivers(memory).tolist()
    known_drivers = memory.visits.known_drivers
    is_on_usual = [
        known_drivers[usual[stop]] in (driver, driver._replace(unit=0))
        for driver, path in routes
        for stop in path.tolist()
        if usual[stop] >= 0 and driver.vehicle
    ]
    path = np.concatenate([[0], *(path for _, path in routes)])
    is_driven = _is_among(_leg_keys(path, keys[path]), seen.legs)
    leg_count = int(np.count_nonzero(path[:-1] | path[1:]))
    return Familiarity(
        _share(is_known.sum(), memory.today.size),
        _share(sum(is_on_usual), len(is_on_usual)),
        _share(is_driven.sum(), leg_count),
    )


def _leg_keys(path: Ints, keys: Ints) -> Ints:
    """Of the legs whose ends are the depot or a named customer. The product may wrap around."""
    is_named = (keys != NOBODY) | (path == 0)
    is_leg = is_named[:-1] & is_named[1:] & (path[:-1] + path[1:] > 0)
    return np.extract(is_leg, keys[:-1] * 1_000_003 + keys[1:])


def _is_among(keys: Ints, rising: Ints) -> Bools:
    return np.asarray(np.searchsorted(rising, keys, "right") > np.searchsorted(rising, keys, "left"))


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole else None
