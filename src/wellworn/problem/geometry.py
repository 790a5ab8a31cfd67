"""Distances between places, from coordinates or from the caller's matrix."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Kind = Literal["euclidean", "euclidean_rounded", "haversine", "matrix"]

EARTH_RADIUS_M = 6_371_008.8


@dataclass(frozen=True, eq=False)
class Geometry:
    """The distances between places, in the caller's units. Coordinates never cost n² memory.

    `values` is [places, 2] of (x, y), or of (lat, lon) in degrees for `haversine`. For `matrix` it is
    [places, places], row = from, with a zero diagonal and `inf` where there is no road.
    """

    kind: Kind
    values: Floats

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def points(self) -> Floats:
        """[places, 3] in space, where the straight line orders pairs as the metric does. Not for `matrix`."""
        if self.kind != "haversine":
            return np.column_stack([self.values, np.zeros(len(self))])
        lat, lon = np.radians(self.values).T
        directions: Floats = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
        return EARTH_RADIUS_M * directions

    def between(self, origins: ArrayLike, destinations: ArrayLike) -> Floats:
        """The length of each leg; the two arrays of place numbers broadcast."""
        origins = np.asarray(origins, dtype=np.int64)
        destinations = np.asarray(destinations, dtype=np.int64)
        if self.kind == "matrix":
            cells: Floats = self.values[origins, destinations]
            return cells
        if self.kind == "haversine":
            return self._great_circle(origins, destinations)
        x, y = self.values.T
        lengths = np.hypot(x[origins] - x[destinations], y[origins] - y[destinations])
        if self.kind == "euclidean_rounded":
            lengths = np.floor(lengths + 0.5)
        return np.asarray(lengths)

    def dense(self) -> Floats:
        """The whole matrix, row = from."""
        if self.kind == "matrix":
            return self.values
        places = np.arange(len(self))
        return self.between(places[:, None], places)

    def take(self, places: ArrayLike) -> "Geometry":
        """The geometry of the given places, in the given order."""
        rows = np.asarray(places, dtype=np.int64)
        values = self.values[np.ix_(rows, rows)] if self.kind == "matrix" else self.values[rows]
        return Geometry(self.kind, values)

    def _great_circle(self, origins: Ints, destinations: Ints) -> Floats:
        lat, lon = self.values.T
        from_lat = np.radians(lat[origins])
        to_lat = np.radians(lat[destinations])
        lon_change = np.radians(lon[destinations] - lon[origins])
        northward = np.sin((to_lat - from_lat) / 2) ** 2
        eastward = np.cos(from_lat) * np.cos(to_lat) * np.sin(lon_change / 2) ** 2
        half_chord = np.minimum(1, np.sqrt(northward + eastward))
        return np.asarray(2 * EARTH_RADIUS_M * np.arcsin(half_chord))
