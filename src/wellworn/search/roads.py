"""A profile's roads and visit times, as the search reads them."""

import math
from dataclasses import dataclass

import numpy as np

from wellworn.problem.fleet import Profile
from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Instance

_KINDS = ("euclidean", "euclidean_rounded", "haversine", "matrix")  # In the order of `Roads::Kind`.


@dataclass(frozen=True, eq=False)
class Roads:
    kind: int
    places: int
    points: Floats | None
    lengths: Floats | None
    durations: Floats | None
    tolls: Floats | None
    speed: float
    services: Floats
    setups: Floats


@dataclass(frozen=True)
class Traffic:
    """There is a factor before each change, and one after the last. They are relative to the best hour's."""

    changes: list[float]
    factors: list[float]

    @staticmethod
    def best_factor(instance: Instance) -> float:
        return min([1, *(factor for _, factor in instance.traffic)])

    @classmethod
    def of(cls, instance: Instance, origin: float) -> "Traffic":
        best = cls.best_factor(instance)
        changes = [begins - origin for begins, _ in instance.traffic]
        return cls(changes, [1 / best, *(factor / best for _, factor in instance.traffic)])


class RoadBook:
    """Hundreds of profiles may share a few tables, so each table is converted and scanned only once."""

    def __init__(self) -> None:
        self._roads: dict[Profile, Roads] = {}
        self._tables: dict[int, Floats] = {}
        self._largest: dict[int, float] = {}
        self.has_closed_roads = False

    def roads_of(self, profile: Profile) -> Roads:
        if profile not in self._roads:
            geometry = profile.geometry
            is_matrix = geometry.kind == "matrix"
            durations = profile.durations
            if is_matrix and durations is not None and np.array_equal(durations[-1], geometry.values[-1]):
                # One table in the cache is quicker than two equal ones.
                durations = geometry.values if np.array_equal(durations, geometry.values) else durations
            self._roads[profile] = Roads(
                kind=_KINDS.index(geometry.kind),
                places=len(geometry),
                points=None if is_matrix else self._table(geometry.points),
                lengths=self._table(geometry.values) if is_matrix else None,
                durations=None if durations is None else self._table(durations),
                tolls=None if profile.tolls is None else self._table(profile.tolls),
                speed=profile.speed or math.inf,
                services=self._table(profile.services),
                setups=self._table(profile.setups),
            )
            if is_matrix and not self.has_closed_roads:
                self.has_closed_roads = self._is_partly_closed(geometry.values)
        return self._roads[profile]

    def largest_open(self, table: Floats | None) -> float:
        if table is None:
            return 0.0
        if self._largest.get(id(table), math.inf) == math.inf:
            self._largest[id(table)] = float(table.max(where=table < math.inf, initial=0))
        return self._largest[id(table)]

    def _is_partly_closed(self, lengths: Floats) -> bool:
        if id(lengths) not in self._largest:
            self._largest[id(lengths)] = float(lengths.max())
        return self._largest[id(lengths)] == math.inf

    def _table(self, values: Floats) -> Floats:
        if id(values) not in self._tables:
            self._tables[id(values)] = np.ascontiguousarray(values, dtype=np.float64)
        return self._tables[id(values)]
