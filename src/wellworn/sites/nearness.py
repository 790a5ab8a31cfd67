"""How near a plan came to what was then driven."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from wellworn.archive import pack, unpack
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Route
from wellworn.sites.driven import NOBODY, DrivenDay, key_of, keys_of
from wellworn.sites.names import customers_of

_KIND = "outline of a plan"
_LEAST_OVERLAP = 0.5
"""A plan is a driven day's if it has this share of the day's customers."""


@dataclass(frozen=True)
class Nearness:
    """Shares of the driven legs that the plan lacks, and of the customers whom another vehicle served.

    Only customers who are in both count. `other_vehicle` is None where the driven routes name no vehicle.
    """

    legs_missed: float
    other_vehicle: float | None


@dataclass(frozen=True, eq=False)
class Outline:
    """For each visit in the order of the routes, the keys of its customer and its driver, and its route's number."""

    customers: Ints
    drivers: Ints
    routes: Ints

    @classmethod
    def of_plan(cls, instance: Instance, routes: Sequence[Route]) -> Self:
        customer_of = dict(zip(instance.ids, customers_of(instance)[1:], strict=True))
        customers = [keys_of(customer_of[stop] for stop in route.stops) for route in routes]
        return cls._of(customers, [_driver(route.vehicle, route.unit) for route in routes])

    @classmethod
    def of_driven(cls, day: DrivenDay) -> Self:
        customers = [day.customer_keys[route.stops] for route in day.routes]
        return cls._of(customers, [_driver(route.vehicle, route.unit) for route in day.routes])

    @classmethod
    def _of(cls, customers: list[Ints], drivers: list[int]) -> Self:
        routes = np.repeat(np.arange(len(customers)), [len(keys) for keys in customers])
        return cls(np.concatenate(customers), np.array(drivers, dtype=np.int64)[routes], routes)

    def to_bytes(self) -> bytes:
        return pack(_KIND, {}, vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        return cls(**unpack(_KIND, data)[1])

    def among(self, customers: Ints) -> "Outline":
        """Only the visits of these customers."""
        stays = np.isin(self.customers, customers) & (self.customers != NOBODY)
        return Outline(self.customers[stays], self.drivers[stays], self.routes[stays])

    def legs(self) -> set[tuple[int, int]]:
        """From customer to customer. The depot is `NOBODY`."""
        route_starts = 1 + np.flatnonzero(np.diff(self.routes))
        path = [NOBODY, *np.insert(self.customers, route_starts, NOBODY).tolist(), NOBODY]
        return {(origin, destination) for origin, destination in pairwise(path) if origin != destination}

    def services(self) -> set[tuple[int, int]]:
        """Each customer with its driver, where that is known."""
        pairs = zip(self.customers.tolist(), self.drivers.tolist(), strict=True)
        return {(customer, driver) for customer, driver in pairs if driver != NOBODY}


def nearness(plans: Iterable[Outline], driven: Outline) -> Nearness | None:
    """Of the plan that has the most customers in common with the day; of several, the first. None if none has half."""

    def overlap(plan: Outline) -> float:
        return len(driven.among(plan.customers).customers) / len(driven.customers)

    plan = max(plans, key=overlap, default=None)
    if plan is None or overlap(plan) < _LEAST_OVERLAP:
        return None
    planned = plan.among(driven.customers)
    real = driven.among(plan.customers)
    legs = real.legs()
    services = real.services()
    return Nearness(
        legs_missed=len(legs - planned.legs()) / len(legs),
        other_vehicle=len(services - planned.services()) / len(services) if services else None,
    )


def _driver(vehicle: str | int | None, unit: int | None) -> int:
    return key_of(f"{vehicle}/{unit}") if vehicle not in (None, "") and unit else NOBODY
