"""An instance as native code reads it: scaled single-precision distances, and each stop's neighbours."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from wellworn import cores
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.plain import PlainInstance, Routes

Singles = NDArray[np.float32]

NEIGHBOURS = 48
_OUTLIER = 1000  # a leg counts as at most this many usual distances from the depot
_NO_ROAD = 10  # what a missing road costs, in longest roads
_SPACING_NEIGHBOURS = 5


@dataclass(frozen=True, eq=False)
class Graph:
    """Lengths are in units of the mean distance from the depot.

    A TSP is a CVRP with no demands around its most central place, since savings need a hub. That place and the
    depot change numbers: `places` turns the graph's numbers into the instance's, and back.
    """

    places: Ints  # [places]
    tour: bool
    capacity: int
    demands: Ints  # [places]
    quantum: float  # legs are billed in whole multiples of it; 0 if they are not rounded
    points: Singles  # [places, 3]; empty with a matrix
    legs: Singles  # [from, to]; empty with coordinates
    spans: Singles  # [places, places], the shorter of the two directions; empty with coordinates
    outward: Singles  # [places], from the depot
    homeward: Singles  # [places], to the depot
    radius: Singles  # [places], the shorter of those two
    spacing: Singles  # [places], the mean span to the five nearest stops
    neighbours: NDArray[np.int32]  # [places, width], nearest first; 0 where there is none
    reaches: Singles  # [places, width], the spans to them


_graphs: WeakKeyDictionary[PlainInstance, Graph] = WeakKeyDictionary()


def graph_of(instance: PlainInstance) -> Graph:
    """The graph of an instance of two stops or more. It is built once, and lives as long as the instance."""
    if instance not in _graphs:
        _graphs[instance] = _build(instance)
    return _graphs[instance]


def renumbered(instance: PlainInstance, routes: Routes) -> Routes:
    """Turns a plan in the graph's numbers into one in the instance's, or the reverse."""
    if instance.capacity is not None:
        return routes
    tour = graph_of(instance).places[[0, *routes[0]]].tolist()
    depot = tour.index(0)
    return [tour[depot + 1 :] + tour[:depot]]


def _build(instance: PlainInstance) -> Graph:
    places = np.arange(instance.size + 1)
    if instance.capacity is None:
        hub = _most_central(instance.geometry)
        places[[0, hub]] = hub, 0
    geometry = instance.geometry if places[0] == 0 else instance.geometry.take(places)
    width = min(NEIGHBOURS, instance.size - 1)
    space = _from_matrix(geometry.values, width) if geometry.kind == "matrix" else _from_points(geometry, width)
    depots_row = np.zeros(width)  # The depot has no neighbours.
    reaches = np.vstack([depots_row, space.reaches])
    return Graph(
        places=places,
        tour=instance.capacity is None,
        capacity=instance.capacity or 1,
        demands=np.ascontiguousarray(instance.demands, dtype=np.int64),
        quantum=1 / space.unit if geometry.kind == "euclidean_rounded" else 0.0,
        points=space.points,
        legs=space.legs,
        spans=space.spans,
        outward=space.outward,
        homeward=space.homeward,
        radius=np.minimum(space.outward, space.homeward),
        spacing=_singles(reaches[:, :_SPACING_NEIGHBOURS].mean(axis=1)),
        neighbours=np.vstack([depots_row, space.neighbours]).astype(np.int32),
        reaches=_singles(reaches),
    )


@dataclass(frozen=True)
class _Space:
    """The fields of a `Graph` that depend on whether the instance has coordinates or a matrix."""

    unit: float  # of the graph's lengths, in the instance's
    points: Singles
    legs: Singles
    spans: Singles
    outward: Singles
    homeward: Singles
    neighbours: Ints  # [stops, width]
    reaches: Singles  # [stops, width]


def _from_points(geometry: Geometry, width: int) -> _Space:
    # Centred on the bulk of the stops, so that neither a large offset nor an outlier costs precision.
    points = geometry.points - np.median(geometry.points, axis=0)
    radius = np.linalg.norm(points - points[0], axis=1)
    unit = float(radius[1:].mean()) or 1.0
    points = points / unit
    depot_legs = _singles(radius / unit)
    # Many stops at one address would all get the same few neighbours. A slight scatter gives each its own.
    scattered = points[1:] + np.random.default_rng(0).uniform(-1e-9, 1e-9, points[1:].shape)
    with cores.claim(len(scattered) // cores.STOPS_A_THREAD) as threads:
        reaches, nearest = KDTree(scattered).query(scattered, width + 1, workers=threads)
    no_matrix = _singles(np.empty((0, 0)))
    return _Space(
        unit=unit,
        points=_singles(points),
        legs=no_matrix,
        spans=no_matrix,
        outward=depot_legs,
        homeward=depot_legs,
        neighbours=nearest[:, 1:] + 1,  # The nearest of all is the stop itself, and stops are numbered from 1.
        reaches=_singles(reaches[:, 1:]),
    )


def _from_matrix(matrix: Floats, width: int) -> _Space:
    unit = _usual_radius(matrix)
    missing = np.isinf(matrix)
    legs = np.empty(matrix.shape, dtype=np.float32)
    for row, lengths in zip(legs, matrix, strict=True):
        row[:] = lengths.clip(max=_OUTLIER * unit) / unit
    legs[missing] = 0
    longest = float(legs.max()) or 1.0
    legs[missing] = _NO_ROAD * longest
    spans = np.minimum(legs, legs.T)
    nearest = _nearest_in_rows(spans[1:, 1:], width)
    reaches = np.take_along_axis(spans[1:, 1:], nearest, axis=1)
    has_road = reaches <= longest
    return _Space(
        unit=unit,
        points=_singles(np.empty((0, 3))),
        legs=legs,
        spans=spans,
        outward=legs[0],
        homeward=_singles(legs[:, 0]),
        neighbours=np.where(has_road, nearest + 1, 0),
        reaches=reaches.clip(max=longest),
    )


def _usual_radius(matrix: Floats) -> float:
    """The mean distance from the depot. Callers write 999999999 for "never", which must not set the unit."""
    depot_legs = np.minimum(matrix[0], matrix[:, 0])
    for lengths in depot_legs, matrix:  # Where the depot has no usable leg, any leg will do.
        usable = lengths[np.isfinite(lengths) & (lengths > 0)]
        if usable.size:
            return float(usable.clip(max=_OUTLIER * np.median(usable)).mean())
    return 1.0


def _nearest_in_rows(spans: Singles, width: int) -> Ints:
    """The columns of each row's least cells off the diagonal. Ties go to those just after it, so each has its own."""
    count = len(spans)
    offsets = np.arange(1, count)  # of a column from the diagonal, to the right and round the end
    least_keys = np.empty((count, width), dtype=np.int64)
    for row, bits in enumerate(spans.view(np.int32)):  # Floats that are not negative sort as their bits do.
        by_offset = np.concatenate([bits[row + 1 :], bits[:row]], dtype=np.int64)
        keys = by_offset << 32 | offsets
        least_keys[row] = np.partition(keys, width - 1)[:width]
    nearest_offsets = np.sort(least_keys) & 0xFFFFFFFF
    diagonal = np.arange(count)[:, None]
    return (diagonal + nearest_offsets) % count


def _most_central(geometry: Geometry) -> int:
    if geometry.kind == "matrix":
        both_ways = geometry.values + geometry.values.T
        missing = ~np.isfinite(both_ways)
        total_lengths = both_ways.sum(axis=1, where=~missing)
        by_missing_then_length = np.lexsort([total_lengths, missing.sum(axis=1)])
        return int(by_missing_then_length[0])
    centre = geometry.points.mean(axis=0)
    return int(np.linalg.norm(geometry.points - centre, axis=1).argmin())


def _singles(values: Any) -> Singles:
    return np.ascontiguousarray(values, dtype=np.float32)
