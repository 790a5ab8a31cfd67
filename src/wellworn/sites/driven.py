"""A day with the routes that were really driven. It holds customers, zones and vehicles, but no order ids or notes."""

import datetime
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools, Instance

_LARGE_PRIME = 1_000_003
NOBODY = 0
"""The key of the empty name: that of the depot, of a stop with no zone, and of a customer who is not known."""


@lru_cache(maxsize=1 << 16)
def key_of(name: str) -> int:
    """A name as a 64-bit number, so that the names of many days can be matched in arrays."""
    if not name:
        return NOBODY
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest(), "little", signed=True)


def keys_of(names: Iterable[str]) -> Ints:
    return np.fromiter(map(key_of, names), dtype=np.int64)


def joint_keys(first: Ints, second: Ints) -> Ints:
    """A key for each ordered pair."""
    return first * _LARGE_PRIME + second


@dataclass(frozen=True, eq=False)
class DrivenRoute:
    """`path` has the places in the order of driving. It begins and ends with 0, and each 0 between is a reload.

    A place may come twice, or on several routes. The other arrays have an entry for each of `path`, and NaN where
    nothing is known. So `departures[0]` is the route's start, and `arrivals[-1]` its end.
    """

    vehicle: str
    """Its id as text, or empty where it is not known."""
    unit: int
    """From 1, or 0 where it is not known."""
    path: Ints
    arrivals: Floats
    departures: Floats
    seconds: Floats
    """What the drive to the place takes by the request's own times, with no `traffic`."""
    distances: Floats
    """Its length by the request's own roads."""
    beelines: Floats
    """Its length in a straight line."""

    @property
    def stops(self) -> Ints:
        return self.path[self.path > 0]

    def keeping(self, is_kept: Bools) -> "DrivenRoute":
        """Only these entries of `path`. Of a leg that now passes over a visit, no length or time is known."""
        follows_gap = np.append(False, ~is_kept[:-1])

        def of_legs(values: Floats) -> Floats:
            return np.where(follows_gap, np.nan, values)[is_kept]

        return replace(
            self,
            path=self.path[is_kept],
            arrivals=self.arrivals[is_kept],
            departures=self.departures[is_kept],
            seconds=of_legs(self.seconds),
            distances=of_legs(self.distances),
            beelines=of_legs(self.beelines),
        )


@dataclass(frozen=True, eq=False)
class DrivenDay:
    """Place 0 is the depot, and places 1 to `size` are the stops. Names and arrays have an entry for each place."""

    date: datetime.date
    customers: tuple[str, ...]
    zones: tuple[str, ...]
    coordinates: Floats
    """(x, y), or (lat, lon) if `is_on_globe`. NaN where they are not known."""
    is_on_globe: bool
    loads: Floats
    """See `handled_loads`."""
    services: Floats
    """The stated seconds of `service`."""
    setups: Floats
    windows: Floats
    """From the first opening to the last closing."""
    speed: float | None
    """The request's, if its travel times come from one."""
    routes: tuple[DrivenRoute, ...]

    @property
    def size(self) -> int:
        """The number of stops."""
        return len(self.customers) - 1

    @cached_property
    def customer_keys(self) -> Ints:
        return keys_of(self.customers)

    @cached_property
    def zone_keys(self) -> Ints:
        return keys_of(self.zones)

    @cached_property
    def has_times(self) -> bool:
        return any(np.isfinite(route.arrivals).any() for route in self.routes)

    def without(self, customer: str) -> "DrivenDay":
        """The day as if the customer's stops had not been in it."""
        stays = np.array([name != customer for name in self.customers])
        stays[0] = True
        places = np.flatnonzero(stays)
        new_place = np.cumsum(stays) - 1
        shortened = (route.keeping(stays[route.path]) for route in self.routes)
        return replace(
            self,
            customers=tuple(self.customers[place] for place in places),
            zones=tuple(self.zones[place] for place in places),
            coordinates=self.coordinates[places],
            loads=self.loads[places],
            services=self.services[places],
            setups=self.setups[places],
            windows=self.windows[places],
            routes=tuple(replace(route, path=new_place[route.path]) for route in shortened if len(route.stops)),
        )


def handled_loads(instance: Instance) -> Floats:
    """For the depot and each stop, what is put down or taken on there, in the first dimension."""
    loads = instance.loads
    units = loads.demands[:, 0] + (0 if loads.collects is None else loads.collects[:, 0])
    units[list(instance.pickups.values())] += loads.demands[list(instance.pickups), 0]
    return np.asarray(units[: instance.size + 1] / loads.scales[0], dtype=np.float64)
