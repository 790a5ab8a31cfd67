"""A business with regular customers: its planner adapts standing rounds, or an earlier plan, to each day's orders."""

from collections import Counter, deque
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree, distance_matrix

from wellworn.habits.businesses.roads import METRES, SPEED, HiddenRoads, log_uniform, place_of, plan_by_eye, sometimes
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.plain import Routes
from wellworn.sources.varied import random_layout, scatter

_MOST_CUSTOMERS = 700
_RECALLED_DAYS = 30
_HOUR = 3600
_SERVICE = 300

_Rota = tuple[int, int]
"""The week of a fortnight and the weekday, as far as the business tells them apart."""


class _Round(NamedTuple):
    driver: int
    customers: list[int]


class Rounds:
    """Customer 0 is the depot. Each habit has a strength of its own, and many businesses lack some."""

    def __init__(self, rng: Generator, stops: int | None) -> None:
        self._rng = rng
        size = stops or round(log_uniform(rng, 15, 70) if rng.random() < 0.55 else log_uniform(rng, 60, 220))
        self._size = size
        count = max(size + 5, min(_MOST_CUSTOMERS, round(size * log_uniform(rng, 1.15, 6))))
        self._points = scatter(random_layout(rng), count + 1, rng) + rng.normal(0, 1e-3, (count + 1, 2))
        self._points[0] = rng.normal(0.5, rng.choice([0.05, 0.2, 0.6]), 2)
        self._block = 0.6 / size**0.5
        self._has_coordinates = rng.random() < 0.95 or stops is not None
        self._zones = self._draw_zones()
        self._lengths = HiddenRoads(rng, self._block).lengths(self._points)
        self._lengths += sometimes(rng, 0.5, 0.5, 4) * self._block * (self._zones != self._zones[:, None])
        self._lengths *= rng.lognormal(0, sometimes(rng, 0.6, 0.1, 0.7), self._lengths.shape)

        self._weeks = 2 if rng.random() < 0.12 else 1
        self._weekday_kinds = np.arange(7) % rng.choice([1, 2, 3, 7], p=[0.35, 0.07, 0.08, 0.5])
        self._shares_rounds = rng.random() < 0.3
        self._order_chances = self._draw_order_chances()
        self._demands = np.append(0, rng.integers(1, rng.choice([2, 5, 12]), count))
        self._stops_a_route = size if rng.random() < 0.12 else min(size / 2, log_uniform(rng, 2.5, 30))
        self._is_tour = self._stops_a_route == size
        self._slack = rng.uniform(1, 1.7)
        self._windows = self._draw_windows() if not self._is_tour and rng.random() < 0.25 else None

        self._loyalty = 1 - log_uniform(rng, 0.02, 0.8) if rng.random() < 0.92 else 0
        self._territory = sometimes(rng, 0.6, 0.3, 4) * self._block
        self._copying = sometimes(rng, 0.7, 0.05, 1)
        self._noise = log_uniform(rng, 0.02, 0.4)
        self._load_noise = log_uniform(rng, 0.03, 0.6)
        self._reluctance = sometimes(rng, 0.6, 0.3, 3) * self._block
        self._change_chance = sometimes(rng, 0.5, 0.005, 0.04)
        self._stand_in_chance = rng.choice([0, 0.05, 0.2, 1], p=[0.35, 0.3, 0.2, 0.15])
        self._names_drivers = rng.random() < 0.8
        self._spare_vans = int(rng.choice([0, 1, 10]))
        self._recalling = sometimes(rng, 0.4, 0.2, 1)
        self._rounds: dict[_Rota, list[_Round]] = {}
        self._earlier_plans: deque[list[_Round]] = deque(maxlen=_RECALLED_DAYS)

    def drive(self, week: int, weekday: int) -> Iterator[dict[str, Any]]:
        rng = self._rng
        if rng.random() < self._change_chance:
            self._change()
        rota = (week % self._weeks, int(self._weekday_kinds[weekday]))
        is_ordering = rng.random(len(self._points)) < self._order_chances[rota] * rng.uniform(0.9, 1.1)
        is_ordering[[0, *rng.integers(len(is_ordering), size=2), -1]] = True
        places = np.flatnonzero(is_ordering)
        loads = self._demands[places] * rng.lognormal(0, self._load_noise, len(places))
        demands = loads.round().astype(np.int64).clip(1, self._capacity())
        demands[0] = 0

        standing = (0, 0) if self._shares_rounds else rota
        if standing not in self._rounds:
            self._rounds[standing] = self._first_rounds(standing)
        rounds = self._rounds[standing]
        if self._earlier_plans and rng.random() < self._recalling:
            rounds = _merged(self._likest_plan(places), rounds)
        routes = self._adapted(rounds, places, demands)
        driven = _with_drivers([places[route].tolist() for route in routes], rounds)
        self._earlier_plans.append(driven)
        if rng.random() < self._copying:
            self._rounds[standing] = _merged(driven, rounds)
        yield self._body(places, demands, self._with_stand_ins(driven))

    def _draw_zones(self) -> Ints:
        """All 0 for a business that has none."""
        count = max(3, self._size // int(self._rng.integers(3, 15))) if self._rng.random() < 0.3 else 1
        _, zones = KDTree(self._rng.choice(self._points, count, replace=False)).query(self._points)
        return np.asarray(zones)

    def _draw_order_chances(self) -> Floats:
        """[weeks, weekdays, customers]. Some order nearly always, some on their own weekdays, and some rarely."""
        rng = self._rng
        shape = (self._weeks, 7, len(self._points))
        eagerness = rng.normal(0, rng.uniform(0.2, 6), shape[-1]) + rng.normal(0, rng.uniform(0, 6), shape)
        if rng.random() < 0.2:  # Each weekday serves its own part of the town.
            eagerness += rng.normal(0, 8, (*shape[:2], 2)) @ self._points.T
        sizes = np.minimum(self._size * rng.uniform(0.75, 1.15, shape[:2]), shape[-1] - 1)
        thresholds = np.take_along_axis(-np.sort(-eagerness), sizes.astype(int)[..., None], axis=-1)
        chances: Floats = 1 / (1 + np.exp(thresholds - eagerness))
        chances *= sizes[..., None] / chances.sum(axis=-1, keepdims=True)
        return chances.clip(max=1)

    def _draw_windows(self) -> Floats:
        rng = self._rng
        opens = _HOUR * rng.integers(8, 15, len(self._points))
        windows = np.column_stack([opens, opens + _HOUR * rng.choice([1, 2, 4])]).astype(float)
        windows[rng.random(len(windows)) < rng.uniform(0, 0.5)] = windows[0] = 0, 24 * _HOUR
        return windows

    def _capacity(self) -> int:
        return int(max(self._demands.max(), self._slack * self._stops_a_route * self._demands.mean()))

    def _change(self) -> None:
        """Customers come and go, and the rounds are drawn anew."""
        rng = self._rng
        is_replaced = rng.random(len(self._points)) < rng.uniform(0, 0.4)
        self._order_chances[..., is_replaced] = rng.permutation(self._order_chances, axis=2)[..., is_replaced]
        self._lengths *= rng.lognormal(0, 0.2, self._lengths.shape)
        self._earlier_plans.clear()
        self._rounds = {rota: rounds for rota, rounds in self._rounds.items() if rng.random() < 0.3}

    def _first_rounds(self, rota: _Rota) -> list[_Round]:
        """For the likely customers, each with the load that is to be expected. Weekdays' rounds are related."""
        chances = self._order_chances.mean(axis=(0, 1)) if self._shares_rounds else self._order_chances[rota]
        places = np.append(0, 1 + np.flatnonzero(chances[1:] >= min(0.1, chances[1:].max())))
        expected = np.ceil(10 * chances[places] * self._demands[places]).astype(np.int64)
        expected[0] = 0
        costs = self._lengths[np.ix_(places, places)] * self._rng.lognormal(0, 0.2, (len(places), len(places)))
        capacity = None if self._is_tour else max(int(expected.max()), int(10 * self._capacity() / self._slack))
        routes = plan_by_eye(costs, [], self._rng, effort=8, demands=expected, capacity=capacity, **self._times(places))
        return _with_drivers([places[route].tolist() for route in routes], next(iter(self._rounds.values()), []))

    def _likest_plan(self, places: Ints) -> list[_Round]:
        """Of a recent day on which much the same customers ordered."""
        today = set(places.tolist())

        def differences(plan: list[_Round]) -> float:
            customers = (customer for one in plan for customer in one.customers)
            return len(today.symmetric_difference(customers)) * self._rng.uniform(1, 1.5)

        return min(self._earlier_plans, key=differences)

    def _adapted(self, rounds: list[_Round], places: Ints, demands: Ints) -> Routes:
        """Today's plan. To the planner, the rounds' legs seem short, and those between two rounds long."""
        place_of_customer = {customer: place for place, customer in enumerate(places.tolist())}
        draft = [[place_of_customer[each] for each in one.customers if each in place_of_customer] for one in rounds]
        costs = self._lengths[np.ix_(places, places)] * self._rng.lognormal(0, self._noise, (len(places), len(places)))
        costs += self._reluctance
        round_of = np.full(len(places), np.nan)
        for number, route in enumerate(draft):
            round_of[route] = number
            costs[[0, *route], [*route, 0]] *= 1 - self._loyalty
        costs += self._territory * (np.abs(round_of - round_of[:, None]) > 0)
        capacity = None if self._is_tour else self._capacity()
        effort = 4 if self._loyalty else 12
        return plan_by_eye(
            costs, draft, self._rng, effort=effort, demands=demands, capacity=capacity, **self._times(places)
        )

    def _times(self, places: Ints) -> dict[str, Any]:
        if self._windows is None:
            return {}
        drives = distance_matrix(self._points[places], self._points[places]) * METRES / SPEED
        return {"windows": self._windows[places], "seconds": drives + _SERVICE * (drives > 0)}

    def _with_stand_ins(self, driven: list[_Round]) -> list[_Round]:
        drivers = np.array([one.driver for one in driven])
        swaps = self._rng.random(len(driven)) < self._stand_in_chance
        drivers[swaps] = self._rng.permutation(drivers[swaps])
        return [one._replace(driver=driver) for one, driver in zip(driven, drivers.tolist(), strict=True)]

    def _body(self, places: Ints, demands: Ints, driven: list[_Round]) -> dict[str, Any]:
        loads = zip(places[1:].tolist(), demands[1:].tolist(), strict=True)
        room = int(demands.sum()) if self._is_tour else self._capacity()
        vans = 1 if self._is_tour else 1 + max(one.driver for one in driven) + self._spare_vans
        body: dict[str, Any] = {
            "stops": [self._stop(customer, demand) for customer, demand in loads],
            "vehicles": [{"id": "van", "count": vans, "capacity": room}],
            "routes": [
                {"vehicle": "van", "unit": one.driver + 1, "stops": one.customers}
                if self._names_drivers
                else one.customers
                for one in driven
            ],
        }
        if self._windows is not None:
            body["speed"] = SPEED
        if self._has_coordinates:
            return body | {"depot": place_of(self._points[0])}
        return body | {"matrix": (METRES * distance_matrix(self._points[places], self._points[places])).tolist()}

    def _stop(self, customer: int, demand: int) -> dict[str, Any]:
        stop: dict[str, Any] = {"id": customer, "customer": customer, "demand": demand}
        if self._has_coordinates:
            stop |= place_of(self._points[customer])
        if self._zones.any():
            stop["zone"] = str(4000 + 7 * self._zones[customer])
        if self._windows is not None:
            stop |= {"window": self._windows[customer].tolist(), "service": _SERVICE}
        return stop


def _with_drivers(routes: Routes, rounds: list[_Round]) -> list[_Round]:
    """Each route goes to the driver who knows most of it, if that one is free."""
    driver_of = {customer: one.driver for one in rounds for customer in one.customers}
    known = Counter(
        (number, driver_of[customer])
        for number, route in enumerate(routes)
        for customer in route
        if customer in driver_of
    )
    drivers: dict[int, int] = {}
    for (number, driver), _ in known.most_common():
        if number not in drivers and driver not in drivers.values():
            drivers[number] = driver
    free = iter(sorted(set(range(len(routes))) - set(drivers.values())))
    return [_Round(drivers[number] if number in drivers else next(free), route) for number, route in enumerate(routes)]


def _merged(driven: list[_Round], rounds: list[_Round]) -> list[_Round]:
    """Today's plan becomes the standing one. Who did not order today keeps the place after the same customer."""
    merged = {one.driver: list(one.customers) for one in driven}
    driver_of = {customer: one.driver for one in driven for customer in one.customers}
    for one in rounds:
        for previous, customer in pairwise([0, *one.customers]):
            if customer not in driver_of:
                driver_of[customer] = driver_of.get(previous, one.driver)
                route = merged.setdefault(driver_of[customer], [])
                route.insert(route.index(previous) + 1 if previous else 0, customer)
    return [_Round(driver, customers) for driver, customers in merged.items()]
