"""The day that the questions are about, as the habit policy sees it: the same for a request and for a driven day."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Instance
from wellworn.sites.driven import DrivenDay
from wellworn.sites.names import customer_names, zone_names

Points = NDArray[np.complex128]
"""Places on a plane, NaN where they are not known."""

NEAREST = 24
_FARTHEST = 1e6  # spacings


@dataclass(frozen=True, eq=False)
class Today:
    """Place 0 is the depot, and the stops follow. Lengths are straight lines, since earlier days keep no matrix."""

    date: datetime.date | None
    customers: Sequence[str]
    zones: Sequence[str]
    coordinates: Floats
    is_on_globe: bool
    windows: Floats
    loads: Floats

    @classmethod
    def of_driven(cls, day: DrivenDay) -> "Today":
        return cls(day.date, day.customers, day.zones, day.coordinates, day.is_on_globe, day.windows, day.loads)

    @classmethod
    def of_request(cls, instance: Instance) -> "Today":
        places = slice(instance.size + 1)
        given = instance.coordinates
        coordinates = np.full((instance.size + 1, 2), np.nan) if given is None else given.values[places]
        loads = instance.loads
        units = loads.demands[places, 0] + (0 if loads.collects is None else loads.collects[places, 0])
        return cls(
            date=instance.date,
            customers=customer_names(instance.customers, coordinates),
            zones=zone_names(instance.zones, instance.size),
            coordinates=coordinates,
            is_on_globe=given is not None and given.kind == "haversine",
            windows=instance.windows[places],
            loads=np.asarray(units / loads.scales[0], dtype=np.float64),
        )

    @property
    def size(self) -> int:
        return len(self.customers) - 1

    @cached_property
    def located_stops(self) -> Ints:
        return 1 + np.flatnonzero(np.isfinite(self.coordinates[1:, 0]))

    @cached_property
    def points(self) -> Points:
        return self.on_plane(self.coordinates)

    def on_plane(self, coordinates: Floats) -> Points:
        """Any day's coordinates, around today's middle and in units of the usual gap between today's stops."""
        points = self._flattened(coordinates) * (1 / self._spacing)
        return np.where(np.abs(points) < _FARTHEST, points, np.nan)

    @cached_property
    def nearest(self) -> Ints:
        """[places, NEAREST] of stops, nearest first, and 0 where there are no more. A stop is among its own."""
        nearest = np.zeros((self.size + 1, NEAREST + 1), dtype=np.int64)
        stops = self.located_stops
        if len(stops):
            points = as_rows(self._flattened(self.coordinates[stops]))
            _, found = KDTree(points).query(points, NEAREST + 1)
            nearest[stops] = np.append(stops, 0)[found]
        return nearest

    @cached_property
    def _middle(self) -> Floats:
        return np.median(self.coordinates[self.located_stops], axis=0) if len(self.located_stops) else np.zeros(2)

    def _flattened(self, coordinates: Floats) -> Points:
        first, second = (coordinates - self._middle).T
        if self.is_on_globe:
            eastward = (second + 180) % 360 - 180
            return np.asarray(eastward * np.cos(np.radians(self._middle[0])) + 1j * first)
        return np.asarray(first + 1j * second)

    @cached_property
    def _spacing(self) -> float:
        """The median distance from a stop to its third nearest."""
        points = self._flattened(self.coordinates)
        gaps = np.abs(points[self.nearest[1:, 3]] - points[1:])
        gaps = gaps[gaps > 0]
        return float(np.median(gaps)) if len(gaps) else 1


def as_rows(points: Points) -> Floats:
    return np.column_stack([points.real, points.imag])
