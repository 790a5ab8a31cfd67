"""An instance as the paper's backbones see it: points in the unit square, with their demands.

In a CVRP, action 0 returns to the depot. A TSP tour may begin anywhere, so there place 0 is visited like any other.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import torch
from scipy.linalg import eigh
from torch import Tensor

from wellworn.errors import Fault, TooLargeError
from wellworn.experiment.policies.next_node.partial_plans import PartialPlans, State
from wellworn.policies.steps import Steps
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.plain import PlainInstance

MAX_STOPS = 1000  # every step looks at every place


class PlaneObservation(NamedTuple):
    current: Tensor  # [plans]
    goal: Tensor  # [plans], where the route will end: the depot, or the first place of a tour
    free: Tensor  # [plans], the share of the vehicle
    waiting: Tensor  # [plans, places]
    feasible: Tensor  # [plans, places]


class PlaneEnv(PartialPlans):
    """A tour's states begin at a depot that does not exist, and so number every place one higher."""

    def __init__(self, instance: PlainInstance, device: torch.device) -> None:
        if instance.size > MAX_STOPS:
            limit = f"a POMO, Omni or INViT model takes at most {MAX_STOPS:,} stops, not {instance.size:,}"
            raise TooLargeError(faults=[Fault("stops", f"{limit}; use a version with the merge policy")])
        self.is_tour = instance.problem == "tsp"
        self._shift = int(self.is_tour)
        demands = np.pad(instance.demands, (self._shift, 0))
        super().__init__(demands, instance.capacity or 1, device)
        self.points = torch.tensor(unit_square(instance.geometry), dtype=torch.float32, device=device)
        self.shares = self.loads[self._shift :]  # [places], of a vehicle

    def advance(self, state: State, actions: Tensor) -> State:
        return super().advance(state, actions + self._shift)

    def replay(self, steps: Steps) -> Iterator[State]:
        return super().replay(replace(steps, decisions=steps.decisions + self._shift))

    def observe(self, state: State) -> PlaneObservation:
        feasible = state.waiting & (self.demands <= state.room[:, None])
        feasible[:, 0] = state.current != 0
        return PlaneObservation(
            current=(state.current - self._shift).clamp(min=0),
            goal=(state.first - 1).clamp(min=0) if self.is_tour else torch.zeros_like(state.first),
            free=state.room / self.capacity,
            waiting=state.waiting[:, self._shift :],
            feasible=feasible[:, self._shift :],
        )


def unit_square(geometry: Geometry) -> Floats:
    """[places, 2], moved and scaled to fit, in their own proportions."""
    points = _flattened(geometry.dense()) if geometry.kind in ("matrix", "haversine") else geometry.values
    points = points - points.min(axis=0)
    return np.asarray(points / (points.max() or 1))


def _flattened(matrix: Floats) -> Floats:
    """The points whose straight lines best match the matrix (classical scaling). Missing roads count as the longest."""
    longest = matrix[np.isfinite(matrix)].max() or 1
    legs = np.minimum(matrix, longest) / longest
    squares = np.minimum(legs, legs.T) ** 2
    column_means = squares.mean(axis=0)
    row_means = squares.mean(axis=1, keepdims=True)
    products = (column_means + row_means - squares.mean() - squares) / 2  # of the points, seen from their centre
    eigenvalues, eigenvectors = eigh(products, driver="evd")  # the largest last
    spreads = eigenvalues[-2:]
    axes = eigenvectors[:, -2:]
    signs = np.sign(np.arange(1, len(axes) + 1) @ axes + 1e-9)  # An eigenvector's own sign differs between machines.
    return np.asarray(axes * signs * np.sqrt(spreads.clip(min=0)))
