"""A parcel carrier: most addresses are new each day, and a driver works through zones in their usual order."""

from collections.abc import Iterator
from string import ascii_uppercase
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy.spatial import KDTree, distance_matrix

from wellworn.habits.businesses.roads import HiddenRoads, log_uniform, place_of, plan_by_eye, sometimes
from wellworn.problem.geometry import Floats, Ints
from wellworn.sources.varied import random_layout, scatter

_ADDRESSES_A_STREET = 12


class Parcels:
    """Zones are numbered in the order in which they are usually driven. A tour takes a stretch of them."""

    def __init__(self, rng: Generator, stops: int | None) -> None:
        self._rng = rng
        self._tours_a_date = int(rng.integers(1, 5))
        self._is_one_fleet = rng.random() < 0.25
        size = stops or log_uniform(rng, 30, 190)
        self._tour_size = size / self._tours_a_date if self._is_one_fleet else size
        self._zones_a_tour = max(3, round(self._tour_size / rng.uniform(3, 12)))
        self._has_territories = rng.random() < 0.3
        area = 1 if self._has_territories else log_uniform(rng, 1.3, 6)
        zone_count = round(self._zones_a_tour * self._tours_a_date * area) + 1

        centres = scatter(random_layout(rng), zone_count, rng) + rng.normal(0, 0.1 / zone_count**0.5, (zone_count, 2))
        self._centres = centres[self._usual_order(centres)]
        self._order_chance = log_uniform(rng, 0.01, 0.7)
        self._addresses = self._draw_addresses()
        self._depot = rng.uniform(-0.3, 1.3, 2)
        self._roads = HiddenRoads(rng, self._zone_radius() * (self._zones_a_tour / self._tour_size) ** 0.5)
        self._blur = sometimes(rng, 0.4, 0.01, 0.1) * self._zone_radius()

        self._names = _ZoneNames(rng)
        self._renaming_chance = sometimes(rng, 0.4, 0.02, 0.6)
        self._first_name = 0
        self._discipline = log_uniform(rng, 0.3, 15)
        self._reversing_chance = sometimes(rng, 0.65, 0.02, 0.4)
        self._detours = sometimes(rng, 0.8, 0, 0.2)
        self._noise = log_uniform(rng, 0.02, 0.3)

    def drive(self, week: int, weekday: int) -> Iterator[dict[str, Any]]:
        rng = self._rng
        if rng.random() < self._renaming_chance:
            self._first_name = int(rng.integers(2 * self._zones_a_tour))
        stretch = len(self._centres) // self._tours_a_date
        tours = []
        for number in range(self._tours_a_date):
            wanted = stretch if self._has_territories else round(self._zones_a_tour * rng.uniform(0.75, 1.25))
            length = min(stretch, wanted)
            first = number * stretch + rng.integers(stretch - length + 1)
            tours.append(self._tour(np.arange(first, first + length)))
        for together in [tours] if self._is_one_fleet else [[tour] for tour in tours]:
            yield self._body(together)

    def _usual_order(self, centres: Floats) -> Ints:
        """A fair way through all zones, but not the shortest."""
        count = len(centres)
        costs = distance_matrix(centres, centres) * self._rng.lognormal(
            0, log_uniform(self._rng, 0.1, 1.5), (count, count)
        )
        (tour,) = plan_by_eye(costs, [], self._rng, effort=10)
        return np.array([0, *tour])

    def _zone_radius(self) -> float:
        gaps, _ = KDTree(self._centres).query(self._centres, 2)
        return float(np.median(gaps[:, 1]))

    def _draw_addresses(self) -> Floats:
        """[zones, addresses, 2], in rows along short streets."""
        rng = self._rng
        zone_count = len(self._centres)
        addresses = self._tour_size / self._zones_a_tour / self._order_chance
        streets = max(1, round(addresses / _ADDRESSES_A_STREET))
        radius = self._zone_radius() * log_uniform(rng, 0.3, 1.5)
        middles = self._centres[:, None, None] + rng.normal(0, 0.6 * radius, (zone_count, streets, 1, 2))
        directions = rng.normal(0, radius, (zone_count, streets, 1, 2))
        along = rng.uniform(-0.5, 0.5, (zone_count, streets, _ADDRESSES_A_STREET, 1))
        return np.asarray(middles + along * directions).reshape(zone_count, -1, 2)

    def _todays_order(self, zones: Ints) -> Ints:
        """The driver may go the other way, turn a part around, or leave a zone for later."""
        rng = self._rng
        order = zones.tolist()
        if rng.random() < self._reversing_chance:
            order.reverse()
        for _ in range(rng.poisson(self._detours * len(order))):
            first = rng.integers(len(order))
            last = first + 1 + rng.geometric(0.35)
            part = order[first:last]
            order[first:last] = part[::-1] if rng.random() < 0.6 else part[1:] + part[:1]
        return np.array(order)

    def _tour(self, zones: Ints) -> list[dict[str, Any]]:
        """The stops of these zones, as they are driven."""
        rng = self._rng
        zones = self._todays_order(zones)
        address_count = self._addresses.shape[1]
        chances = self._tour_size / self._zones_a_tour / address_count * rng.gamma(4, 0.25, (len(zones), 1))
        is_ordering = rng.random((len(zones), address_count)) < chances
        is_ordering[0, rng.integers(address_count)] = True
        turns, addresses = np.nonzero(is_ordering)
        points = self._addresses[zones[turns], addresses]

        _, turns_taken = np.unique(turns, return_inverse=True)
        steps = np.append(-1, turns_taken) - np.append(-1, turns_taken)[:, None]
        steps[1:, 0] = turns_taken.max() + 1 - turns_taken
        disorder = np.select([steps == 0, steps == 1], [0, 0.5], 1.5)
        lengths = self._roads.lengths(np.vstack([self._depot, points]))
        costs = lengths * rng.lognormal(0, self._noise, lengths.shape)
        costs += self._discipline * self._zone_radius() * disorder
        (tour,) = plan_by_eye(costs, [list(range(1, len(points) + 1))], rng, effort=8)

        reported = points + rng.normal(0, self._blur, points.shape)
        names = [self._names.of(self._first_name + zone) for zone in zones[turns].tolist()]
        return [place_of(reported[stop - 1]) | names[stop - 1] for stop in tour]

    def _body(self, tours: list[list[dict[str, Any]]]) -> dict[str, Any]:
        ids = iter(self._rng.permutation(sum(map(len, tours))).tolist())
        numbered = [[{"id": next(ids), "demand": 1, **stop} for stop in tour] for tour in tours]
        room = max(map(len, tours))
        return {
            "depot": place_of(self._depot),
            "stops": sorted((stop for tour in numbered for stop in tour), key=lambda stop: stop["id"]),
            "vehicles": [{"id": "van", "count": len(tours), "capacity": room}],
            "routes": [
                {"vehicle": "van", "unit": unit, "stops": [stop["id"] for stop in tour]}
                for unit, tour in enumerate(numbered, 1)
            ],
        }


class _ZoneNames:
    """Zones may have no names, names that say nothing, or names that count along the usual order in some way."""

    def __init__(self, rng: Generator) -> None:
        self._kind = rng.choice(["none", "postcodes", "counted", "grid"], p=[0.12, 0.18, 0.2, 0.5])
        self._shuffled = rng.permutation(9000) + 1000
        self._columns = int(rng.integers(2, 6))
        self._rows = int(rng.integers(2, 9))
        self._winds = rng.random() < 0.7
        self._has_letter_first = rng.random() < 0.5
        self._direction = int(rng.choice([-1, 1]))

    def of(self, number: int) -> dict[str, str]:
        if self._kind == "none":
            return {}
        if self._kind == "postcodes":
            return {"zone": str(self._shuffled[number])}
        number = 4000 + self._direction * number
        if self._kind == "counted":
            return {"zone": f"Z{number}"}
        line, column = divmod(number, self._columns)
        district, row = divmod(line, self._rows)
        if self._winds and line % 2:
            column = self._columns - 1 - column
        if self._winds and district % 2:
            row = self._rows - 1 - row
        letter = ascii_uppercase[row]
        return {"zone": f"N{district}/{letter}{column}" if self._has_letter_first else f"N{district}/{column}{letter}"}
