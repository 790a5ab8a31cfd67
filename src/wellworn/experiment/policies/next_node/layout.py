"""An instance as the next-node policy sees it: scale-free legs, neighbourhoods and features."""

from dataclasses import dataclass
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from torch import Tensor

from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.plain import PlainInstance

Singles = NDArray[np.float32]
Numbers = TypeVar("Numbers", bound=float | NDArray[Any] | Tensor)

FLOOR = 0.05
"""Added to every leg, so that stops at one point can be compared by ratio."""

MISSING = 1e18
"""The leg of a road that does not exist: so long that the prior takes it only when there is no other."""

NEIGHBOURS = 16  # the stops that a place attends to
NODE_FEATURES = 14
EDGE_FEATURES = 3

_TABLED = 400  # up to this many places, legs are looked up rather than computed from points
_BLOCK_CELLS = 1 << 18  # the legs that are held at once while the lists are sorted
_PADDING_KEY = 0x7FFFFFFF << 32  # sorts after every stop, and names the depot


@dataclass(frozen=True)
class NextNodeLayout:
    """Legs are in units of the usual distance between neighbouring stops, plus FLOOR.

    They come from `table` or, where that is empty, from `points`.
    """

    table: Singles  # [places, places], row = from
    points: Floats  # [places, 3]
    demands: Ints  # [places]
    capacity: int  # 1 in a TSP, whose demands are all 0
    reloads: bool  # whether a plan may return to the depot before its end
    nearest: NDArray[np.int32]  # [places, NEIGHBOURS], the other stops by leg, then by number; padded with the depot
    neighbour_legs: Singles  # [places, NEIGHBOURS], MISSING where padded
    node_features: Singles  # [places, NODE_FEATURES]
    edge_features: Singles  # [places, NEIGHBOURS, EDGE_FEATURES]


_layouts: WeakKeyDictionary[PlainInstance, NextNodeLayout] = WeakKeyDictionary()


def contrast(a: Numbers, b: Any) -> Numbers:
    """Compares two positive amounts, as arrays or tensors: −1 if `a` is far smaller, 0 if equal, 1 if far larger."""
    return cast(Numbers, (a - b) / (a + b))


def lay_out(instance: PlainInstance) -> NextNodeLayout:
    """Kept as long as the instance is, since training reads it to decode and again to score."""
    if instance not in _layouts:
        _layouts[instance] = _build(instance)
    return _layouts[instance]


def _build(instance: PlainInstance) -> NextNodeLayout:
    geometry = instance.geometry
    capacity = instance.capacity or 1
    unit = _spacing(geometry)
    if geometry.kind == "matrix" or len(geometry) <= _TABLED:
        table = _legs(geometry.dense() / unit)
        points = np.empty((0, 3))
    else:
        table = np.empty((0, 0), np.float32)
        points = (geometry.points - geometry.points[0]) / unit

    def legs(origins: Ints | NDArray[np.int32] | int, destinations: Ints | NDArray[np.int32] | int) -> Singles:
        return _legs(geometry.between(origins, destinations) / unit)

    places = np.arange(len(geometry))
    neighbours = _nearest_lists(places, table, points)
    there = np.where(neighbours > 0, legs(places[:, None], neighbours), np.float32(MISSING))
    back = legs(neighbours, places[:, None])
    home = legs(places, 0)
    away = legs(0, places)
    outwards = np.clip((home[neighbours] - home[:, None]) / there, -1, 1)  # 1 if a leg leads straight from the depot
    return NextNodeLayout(
        table=table,
        points=points,
        demands=np.ascontiguousarray(instance.demands, dtype=np.int64),
        capacity=capacity,
        reloads=instance.problem == "cvrp",
        nearest=neighbours,
        neighbour_legs=there,
        node_features=_node_features(instance.demands / capacity, home, away, there),
        edge_features=np.stack([contrast(there, 2), contrast(back, there), outwards], axis=-1),
    )


def _legs(distances: Floats) -> Singles:
    return np.minimum(distances + FLOOR, MISSING).astype(np.float32, order="C")


def _spacing(geometry: Geometry) -> float:
    """The median distance from a place to the five nearest that lie apart from it, on a sample of the places."""
    places = np.arange(len(geometry))
    sample = places[:: 1 + len(places) // 64]
    distances = geometry.between(sample[:, None], places)
    apart = np.where(distances > 0, distances, np.inf)
    nearest = np.sort(apart, axis=1)[:, :5]
    roads = nearest[np.isfinite(nearest)]
    return float(np.median(roads)) if roads.size else 1.0


def _nearest_lists(places: Ints, table: Singles, points: Floats) -> NDArray[np.int32]:
    """A block of rows at a time, so that coordinates never cost a whole matrix."""
    block_count = 1 + len(places) ** 2 // _BLOCK_CELLS
    lists = []
    for origins in np.array_split(places, block_count):
        legs = table[origins] if table.size else _legs(cdist(points[origins], points))
        lists.append(_nearest(legs, origins))
    return np.concatenate(lists)


def _nearest(legs: Singles, origins: Ints) -> NDArray[np.int32]:
    """Sorts the stops by the legs [origins, places] to them.

    A key holds a leg's bits above the stop's number, since a positive float's bits sort as the float does.
    """
    rows, places = legs.shape
    keys = np.full((rows, max(places, NEIGHBOURS)), _PADDING_KEY)
    bits = legs[:, 1:].view(np.int32).astype(np.int64)
    keys[:, 1:places] = bits << 32 | np.arange(1, places)
    keys[np.arange(rows), origins] = _PADDING_KEY
    lowest = np.partition(keys, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
    return np.sort(lowest, axis=1).astype(np.int32)  # The cast keeps the lower half of a key.


def _node_features(loads: Floats, home: Singles, away: Singles, neighbour_legs: Singles) -> Singles:
    """`loads` are shares of a vehicle; `home` and `away` are the legs to and from the depot.

    Stored models depend on the order of the features.
    """
    places = len(loads)
    reachable = home[home < MISSING / 2]
    features = {
        "is_depot": np.arange(places) == 0,
        "places": np.full(places, contrast(float(places), 100)),
        "load": loads,
        "mean_load": np.full(places, np.sqrt(loads.mean())),
        "load_against_mean": contrast(loads + 1e-3, loads.mean() + 1e-3),
        "home_over_farthest": np.minimum(home / reachable.max(), 1),
        "home_against_mean": contrast(home, reachable.mean()),
        "home": contrast(home, 8),
        "away_against_home": contrast(away, home),
        **{f"leg_to_neighbour_{rank}": contrast(neighbour_legs[:, rank], 1) for rank in (0, 1, 3, 7, 15)},
    }
    return np.stack(list(features.values()), axis=1, dtype=np.float32)
