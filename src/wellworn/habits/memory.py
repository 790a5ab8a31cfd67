"""A site's earlier routes, cut down to what recurs today. The memory is data: the network only learns to read it."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wellworn.habits.steps import Features
from wellworn.habits.today import Points, Today
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Bools
from wellworn.sites.driven import NOBODY, DrivenDay, keys_of
from wellworn.sites.history import History

DATES = 64
"""The memory reads so many dates: the latest, and before those the ones on today's weekday."""

_LATEST_DATES = 42

LONG, RECENT, WEEKDAY, ALIKE, LATEST, LATEST_WEEKDAY, SAME_COMPANY, SAME_LOADS = range(8)
"""The views: ways to weigh the earlier dates and their trips."""

_TRIP_POWERS = 1, 2, 2, 2, 1, 1, 6, 3
"""In each view, a trip counts by the share of it that recurs today, to this power."""

GROUP_VIEWS = 3
"""Zones and squares are read in the first views only."""

_SQUARES = (1.5, 5)
"""The sides of the small and the large squares, in gaps between stops."""

_ROWS_AT_ONCE = 64  # So many stops' comparisons fit the processor's cache.
_UNSEEN = -1
_TINY = np.float32(1e-36)
_Number = TypeVar("_Number", bound=np.generic)


class Driver(NamedTuple):
    """A vehicle's id as text, and its unit. A unit of 0 stands for any."""

    vehicle: str
    unit: int


class Visits:
    """Every visit of the remembered dates, in the order of driving. Date 0 is the latest. A reload ends a trip."""

    def __init__(self, dates: Sequence[Sequence[DrivenDay]]) -> None:
        self._days = [day for days in dates for day in days]
        routes = [route for day in self._days for route in day.routes]
        path = np.concatenate([route.path for route in routes])
        is_visit = path > 0
        route_of = np.repeat(np.arange(len(routes)), [len(route.path) for route in routes])[is_visit]
        day_of = np.repeat(np.arange(len(self._days)), [len(day.routes) for day in self._days])[route_of]
        first_rows = np.cumsum([0, *(day.size + 1 for day in self._days)])
        self._day_of = day_of
        self._places = path[is_visit]
        rows = first_rows[day_of] + self._places

        self.dates: Ints = np.repeat(np.arange(len(dates)), [len(days) for days in dates])[day_of]
        self.trips: Ints = np.cumsum(~is_visit, dtype=np.int64)[is_visit]
        self.customers: Ints = np.concatenate([day.customer_keys for day in self._days])[rows]
        self.zones: Ints = np.concatenate([day.zone_keys for day in self._days])[rows]
        self.loads = np.concatenate([day.loads for day in self._days])[rows]
        self.coordinates = np.concatenate([day.coordinates for day in self._days])[rows]

        numbers = {("", 0): _UNSEEN}
        driver_numbers = [numbers.setdefault((route.vehicle, route.unit), len(numbers) - 1) for route in routes]
        self.known_drivers = [Driver(*driver) for driver in numbers][1:]
        self.drivers: Ints = np.array(driver_numbers)[route_of]
        """Positions in `known_drivers`, or -1."""

    def zone_names(self, visits: Ints) -> list[str]:
        days_and_places = zip(self._day_of[visits].tolist(), self._places[visits].tolist(), strict=True)
        return [self._days[day].zones[place] for day, place in days_and_places]


class Level:
    """One way to recognise today's stops on earlier dates: by their customer, their zone or their square of the map.

    Stops with one key are a group. On each date a group stands where its middle visit was, and the visits to no
    group of today are left out. Tables are [groups, dates].
    """

    def __init__(self, keys: Ints, visit_keys: Ints, visits: Visits, date_count: int) -> None:
        distinct, self.first_stops, self.groups = np.unique(keys, return_index=True, return_inverse=True)
        found = np.searchsorted(distinct, visit_keys).clip(max=len(distinct) - 1)
        self.recurring = np.flatnonzero((distinct[found] == visit_keys) & (visit_keys != NOBODY))
        """The visits to a group of today."""
        self.visited_groups = found[self.recurring]

        cells = self.visited_groups * date_count + visits.dates[self.recurring]
        standing = _middle_of_each(cells)
        self._cells = cells[standing]
        self._standing_groups = self.visited_groups[standing]
        self._standing_visits = self.recurring[standing]
        self._shape = len(distinct), date_count
        self._visits = visits

        trips = self._standing_trips = visits.trips[self._standing_visits]
        self.trips = self._table(trips, _UNSEEN, np.int32)
        self.ranks = self._table(np.arange(len(trips)), 0, np.int32)
        self.is_seen = self.trips != _UNSEEN

    @cached_property
    def drivers(self) -> NDArray[np.int32]:
        return self._table(self._visits.drivers[self._standing_visits], _UNSEEN, np.int32)

    @cached_property
    def successors(self) -> NDArray[np.int32]:
        """A stop of the group that came next, or 0."""
        return self._neighbours(-1)

    @cached_property
    def predecessors(self) -> NDArray[np.int32]:
        return self._neighbours(1)

    def trip_sums(self, values: Floats) -> Features:
        """For the trip that a group was on, the sum of these values of today's places over the stops that recur."""
        of_groups = np.bincount(self.groups, values)
        sums = np.bincount(self._standing_trips, of_groups[self._standing_groups])
        return self._table(sums[self._standing_trips], 0, np.float32)

    def weights(self, views: Features) -> Features:
        """[groups, dates, views], of the first so many views."""
        shares = self._recurring_shares
        by_view = [views[:, view] * shares**power for view, power in enumerate(_TRIP_POWERS[: views.shape[1]])]
        return np.stack(by_view, axis=-1)

    def load_changes(self, loads: Floats) -> Features:
        """For the trip that a group was on, by what share the loads of its recurring stops differ today."""
        now = (np.bincount(self.groups, loads) / np.bincount(self.groups))[self._standing_groups]
        then = self._visits.loads[self._standing_visits]
        trips = self._standing_trips
        changes = np.bincount(trips, np.abs(now - then)) / (np.bincount(trips, np.maximum(now, then)) + _TINY)
        return self._table(changes[trips], 0, np.float32)

    def shares(self, origins: Ints, others: Ints, weights: Features) -> Features:
        """How stops [m] stood to other stops [m, k] in each view: [7, views, m, 1 + k], the depot first.

        Of the dates that had both, the shares on which the other came next, just before, later and earlier on the
        same trip. Then, of the dates that had the origin, the first two again. Last, how much evidence there is.
        """
        counts = np.empty((len(origins), 5, 1 + others.shape[1], weights.shape[-1]), dtype=np.float32)
        for first in range(0, len(origins), _ROWS_AT_ONCE):
            rows = slice(first, first + _ROWS_AT_ONCE)
            counts[rows] = self._counts(self.groups[origins[rows]], self.groups[others[rows]], weights)
        by_relation = np.ascontiguousarray(counts.transpose(1, 3, 0, 2))
        both = by_relation[4]
        of_both = by_relation[:4] / (both + _TINY)
        of_origin = by_relation[:2] / (both[..., :1] + _TINY)
        return np.concatenate([of_both, np.sqrt(of_origin), np.sqrt(np.sqrt(both))[None]])

    def _counts(self, origins: Ints, others: Ints, weights: Features) -> Features:
        """[m, 5, 1 + k, views]. The depot is later than a stop by the share of its trip that is behind it."""
        relations = np.empty((len(origins), 5, 1 + others.shape[1], self._shape[1]), dtype=np.float32)
        relations[:, :, 0] = self._to_depot[origins]
        is_together = self.trips[others] == self.trips[origins, None]
        gaps = (self.ranks[others] - self.ranks[origins, None]) * is_together
        for relation, holds in enumerate([gaps == 1, gaps == -1, gaps > 0, gaps < 0, self.is_seen[others]]):
            relations[:, relation, 1:] = holds
        counts = relations.reshape(len(origins), -1, self._shape[1]) @ weights[origins]
        return counts.reshape(*relations.shape[:3], -1)

    @cached_property
    def _to_depot(self) -> Features:
        """[groups, 5, dates]"""
        trips = self._standing_trips
        behind = np.arange(len(trips)) - np.searchsorted(trips, trips)
        lengths = np.bincount(trips)[trips]
        progress = (behind + 0.5) / lengths
        relations = [behind == lengths - 1, behind == 0, progress, 1 - progress, 1]
        return np.stack([self._table(relation, 0, np.float32) for relation in relations], axis=1)

    @cached_property
    def _recurring_shares(self) -> Features:
        """Of the trip that a group was on."""
        trips = self._visits.trips
        recurring = np.bincount(trips[self.recurring])[self._standing_trips]
        share = recurring / np.bincount(trips)[self._standing_trips]
        return self._table(share, 0, np.float32)

    def _neighbours(self, shift: int) -> NDArray[np.int32]:
        is_same_trip = np.roll(self._standing_trips, shift) == self._standing_trips
        return self._table(self.first_stops[np.roll(self._standing_groups, shift)] * is_same_trip, 0, np.int32)

    def _table(self, values: ArrayLike, blank: int, kind: type[_Number]) -> NDArray[_Number]:
        table = np.full(self._shape, blank, dtype=kind)
        table.ravel()[self._cells] = values
        return table


def _middle_of_each(cells: Ints) -> Ints:
    """For each distinct value, the middle one of the positions that hold it. In rising order."""
    order = np.argsort(cells.astype(np.min_scalar_type(cells.max(initial=0))), kind="stable")
    bounds = np.flatnonzero(np.diff(cells[order], prepend=-1, append=-1))
    is_middle = np.zeros(len(cells), dtype=bool)
    is_middle[order[(bounds[:-1] + bounds[1:]) // 2]] = True
    return np.flatnonzero(is_middle)


class Memory:
    """What a history, which must have a day, holds about today's stops."""

    def __init__(self, today: Today, history: History) -> None:
        self.today = today
        dates = [list(days) for _, days in groupby(reversed(history.days), key=lambda day: day.date)]
        weekday = None if today.date is None else today.date.weekday()
        is_weekday = np.array([days[0].date.weekday() == weekday for days in dates])
        ages = np.arange(len(dates))
        ages = ages[(ages < _LATEST_DATES) | is_weekday | (weekday is None)][:DATES]
        self.visits = Visits([dates[age] for age in ages])
        self.visit_points = today.on_plane(self.visits.coordinates)

        def level(keys: Ints, visit_keys: Ints) -> Level:
            return Level(keys, visit_keys, self.visits, len(ages))

        self.customers = level(keys_of(today.customers), self.visits.customers)
        self.zones = level(keys_of(today.zones), self.visits.zones)
        stop_points = np.append(np.nan, today.points[1:])
        self.squares = [level(_squares(stop_points, side), _squares(self.visit_points, side)) for side in _SQUARES]
        self.views = self._views(ages, is_weekday[ages])
        """[dates, views] of weights."""

    def _views(self, ages: Ints, is_weekday: Bools) -> Features:
        shared = self.customers.is_seen.sum(axis=0)
        likeness = shared / (self.today.size + np.bincount(self.visits.dates) - shared)
        weeks = np.cumsum(is_weekday, dtype=np.int64) - is_weekday
        views = {
            LONG: 0.5 ** (ages / 40),
            RECENT: 0.5 ** (ages / 4),
            WEEKDAY: is_weekday * 0.5 ** (weeks / 6),
            ALIKE: (likeness / (likeness.max() or 1)) ** 6 * 0.5 ** (ages / 40),
            LATEST: 0.3 ** ages.clip(max=_LATEST_DATES),
            LATEST_WEEKDAY: is_weekday * 0.4**weeks,
            SAME_COMPANY: 0.5 ** (ages / 15),
            SAME_LOADS: 0.5 ** (ages / 25),
        }
        return np.column_stack(list(views.values())).astype(np.float32)


def _squares(points: Points, side: float) -> Ints:
    """The key of each point's square."""
    keys = (np.floor(points.real / side) + 2**21) * 2**22 + np.floor(points.imag / side)
    return np.asarray(np.nan_to_num(keys, nan=NOBODY), dtype=np.int64)
