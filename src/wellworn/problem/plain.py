"""The plain problem that policies solve and learn from: one depot, one capacity, no other rule."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from wellworn.archive import pack, unpack
from wellworn.problem.geometry import Geometry, Ints

Problem = Literal["cvrp", "tsp"]
PROBLEMS: tuple[Problem, ...] = ("cvrp", "tsp")

Routes = list[list[int]]
"""Each route's stops in order, as place numbers from 1, without the depot."""


@dataclass(frozen=True, eq=False)
class PlainInstance:
    """A CVRP, or with no capacity a TSP. Place 0 is the depot; no stop has an id.

    `demands` is [places] in whole units: 0 for the depot and in a TSP, and none above the capacity,
    which is below 2**61.
    """

    geometry: Geometry
    demands: Ints
    capacity: int | None

    @property
    def problem(self) -> Problem:
        return "tsp" if self.capacity is None else "cvrp"

    @property
    def size(self) -> int:
        """The number of stops."""
        return len(self.demands) - 1

    @cached_property
    def key(self) -> str:
        """A digest of the content: equal instances have equal keys."""
        return hashlib.blake2b(self.to_bytes(), digest_size=12).hexdigest()

    def length(self, routes: Sequence[Sequence[int]]) -> float:
        """The true length of a plan; `inf` if it uses a road that does not exist."""
        path = np.array([0, *(place for route in routes for place in (*route, 0))])
        return float(self.geometry.between(path[:-1], path[1:]).sum())

    def take(self, stops: ArrayLike) -> "PlainInstance":
        """The instance of the depot and the given stops, which are numbered anew from 1."""
        places = np.concatenate([[0], np.asarray(stops)]).astype(np.int64)
        return PlainInstance(self.geometry.take(places), self.demands[places], self.capacity)

    def to_bytes(self) -> bytes:
        header = {"geometry": self.geometry.kind, "capacity": self.capacity}
        return pack("plain instance", header, {"values": self.geometry.values, "demands": self.demands})

    @classmethod
    def from_bytes(cls, data: bytes) -> "PlainInstance":
        header, arrays = unpack("plain instance", data)
        return cls(Geometry(header["geometry"], arrays["values"]), arrays["demands"], header["capacity"])
