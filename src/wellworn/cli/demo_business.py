"""Two made-up businesses, for the demo and the tutorial. Their drivers know what their requests do not say."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from wellworn.formats.base import Json
from wellworn.habits.businesses.roads import METRES, HiddenRoads, plan_by_eye
from wellworn.habits.likeness import legs_missed
from wellworn.problem.geometry import Floats
from wellworn.problem.plain import Routes

FORTNIGHT = 12
"""Working days, from Monday to Saturday. Days are numbered from 0, so this is also the Monday after."""

_FIRST_MONDAY = datetime.date(2026, 3, 2)
_MINUTE, _HOUR = 60, 3600
_CUSTOMERS, _VANS, _STOPS_A_ROUND = 72, 5, 18
_CHANCE_OF_AN_ORDER = 0.85
_SHIFT = 6 * _HOUR, 16 * _HOUR
_STATED_SPEED = 10
_STATED_SERVICE = 5 * _MINUTE
_RUSH_HOURS, _RUSH_PACE = (6.5, 7.5, 9, 10), (1, 1.5, 1.5, 1)
_METRES_A_DEGREE = 111_200, 69_700
_TOWN_CENTRE = 51.2194, 4.4025


class Outcome(NamedTuple):
    """Of a plan: the share of the drivers' own legs that it has, and its late stops if it is driven as it stands."""

    familiar: float
    late: int
    stops: int


@dataclass(frozen=True)
class DemoBusiness:
    """Its vans drive standing rounds. A stop's id is its place, and place 0 is the depot."""

    name: str
    story: str
    seed: int
    vans_take_turns: bool

    def request(self, day: int) -> Json:
        """The day's orders, with one speed for every road and one time for every visit."""
        stops = [
            {"id": place, "customer": f"shop {place}", "demand": 1, "service": _STATED_SERVICE}
            | self._coordinates(place)
            | {"window": [_SHIFT[0], int(self._deadlines[place])]}
            for place in sorted(place for route in self._habitual_routes(day) for place in route)
        ]
        week, weekday = divmod(day, FORTNIGHT // 2)
        return {
            "date": str(_FIRST_MONDAY + datetime.timedelta(weeks=week, days=weekday)),
            "depot": self._coordinates(0),
            "speed": _STATED_SPEED,
            "vehicles": [{"id": "van", "count": _VANS, "capacity": _STOPS_A_ROUND, "shift": list(_SHIFT)}],
            "stops": stops,
        }

    def driven(self, day: int) -> Json:
        """The request with what the vans recorded. The drivers keep to their rounds, whatever was planned."""
        rng = np.random.default_rng([self.seed, day, 1])
        routes = [
            {"vehicle": "van", "unit": unit} | self._drive(route, _SHIFT[0], rng)
            for unit, route in enumerate(self._habitual_routes(day), 1)
        ]
        return self.request(day) | {"routes": routes}

    def outcome(self, day: int, routes: Sequence[Json]) -> Outcome:
        rng = np.random.default_rng([self.seed, day, 2])
        late = 0
        for route in routes:
            arrivals = self._drive(route["stops"], route["start"], rng)["arrivals"]
            late += int((arrivals > self._deadlines[route["stops"]]).sum())
        planned = [route["stops"] for route in routes]
        return Outcome(1 - legs_missed(self._habitual_routes(day), planned), late, sum(map(len, planned)))

    def _habitual_routes(self, day: int) -> Routes:
        is_ordering = np.random.default_rng([self.seed, day]).random(_CUSTOMERS + 1) < _CHANCE_OF_AN_ORDER
        first = day % len(self._rounds) if self.vans_take_turns else 0
        rounds = self._rounds[first:] + self._rounds[:first]
        return [[place for place in one if is_ordering[place]] for one in rounds]

    def _drive(self, stops: Sequence[int], start: float, rng: Generator) -> Json:
        clock = start
        arrivals, departures = [], []
        for origin, place in pairwise([0, *stops]):
            pace = float(np.interp(clock / _HOUR, _RUSH_HOURS, _RUSH_PACE)) * rng.lognormal(0, 0.1)
            clock += pace * self._roads[origin, place] / _STATED_SPEED
            arrivals.append(round(clock))
            clock += self._visits[place] * rng.lognormal(0, 0.15)
            departures.append(round(clock))
        return {"stops": list(stops), "start": start, "arrivals": arrivals, "departures": departures}

    def _coordinates(self, place: int) -> Json:
        lat, lon = _TOWN_CENTRE + (self._points[place] - 0.5) * METRES / _METRES_A_DEGREE
        return {"lat": round(float(lat), 5), "lon": round(float(lon), 5)}

    @cached_property
    def _points(self) -> Floats:
        return np.vstack([[0.5, 0.5], np.random.default_rng(self.seed).uniform(0.2, 0.8, (_CUSTOMERS, 2))])

    @cached_property
    def _roads(self) -> Floats:
        return METRES * HiddenRoads(np.random.default_rng(self.seed), block=0.05).lengths(self._points)

    @cached_property
    def _visits(self) -> Floats:
        """One customer in ten takes three times as long as stated."""
        return _STATED_SERVICE * np.where(np.arange(_CUSTOMERS + 1) % 10 == 0, 3.0, 1.2)

    @cached_property
    def _rounds(self) -> Routes:
        rng = np.random.default_rng(self.seed)
        demands = np.sign(np.arange(_CUSTOMERS + 1))
        as_drivers_see_them = self._roads * rng.lognormal(0, 0.2, self._roads.shape)
        return plan_by_eye(as_drivers_see_them, [], rng, effort=20, demands=demands, capacity=_STOPS_A_ROUND)

    @cached_property
    def _deadlines(self) -> Floats:
        """A customer wants its order by the full hour after its round would bring it."""
        arrivals = np.zeros(_CUSTOMERS + 1)
        rng = np.random.default_rng(self.seed)
        for one in self._rounds:
            arrivals[one] = self._drive(one, _SHIFT[0], rng)["arrivals"]
        return _HOUR * np.ceil((arrivals + 10 * _MINUTE) / _HOUR)


BAKERY = DemoBusiness("bakery", "A bakery's vans drive the same rounds every morning.", seed=1, vans_take_turns=False)
LAUNDRY = DemoBusiness("laundry", "A laundry joins, whose vans take turns on its rounds.", seed=2, vans_take_turns=True)
BUSINESSES = {business.name: business for business in (BAKERY, LAUNDRY)}
