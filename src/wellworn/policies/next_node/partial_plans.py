"""Plans that grow one stop at a time. An action is the number of the next place; 0 returns to the depot."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from wellworn.policies.steps import Steps
from wellworn.problem.geometry import Ints

_BLOCK_CELLS = 1 << 21  # steps × places that are replayed at once


class State(NamedTuple):
    """Partial plans of one instance."""

    current: Tensor  # [plans]
    previous: Tensor  # [plans]
    first: Tensor  # [plans], the first stop of the route being built; 0 at the depot
    room: Tensor  # [plans], in units of demand
    waiting: Tensor  # [plans, places], whether the place is a stop that is still to be served


class PartialPlans:
    """The states of one instance, on a device. What a policy sees of them is up to a subclass."""

    def __init__(self, demands: Ints, capacity: int, device: torch.device) -> None:
        self._demands, self.capacity, self.device = demands, capacity, device
        self.demands = torch.tensor(demands, device=device)
        self.places = torch.arange(len(demands), device=device)
        self.loads = self.demands / capacity

    def start(self, plans: int) -> State:
        depot = self.places.new_zeros(plans)
        return State(depot, depot, depot, depot + self.capacity, (self.places > 0).expand(plans, -1))

    def advance(self, state: State, actions: Tensor) -> State:
        """A finished plan, whose action is NO_ACTION, stays at the depot."""
        place = actions.clamp(min=0)
        return State(
            current=place,
            previous=state.current,
            first=torch.where((state.current == 0) | (place == 0), place, state.first),
            room=torch.where(place == 0, self.capacity, state.room - self.demands[place]),
            waiting=state.waiting & (self.places != place[:, None]),
        )

    def replay(self, steps: Steps) -> Iterator[State]:
        """The states at the given steps, in order, in blocks of bounded memory."""
        path = np.pad(steps.decisions.clip(min=0).astype(np.int64), ((0, 0), (2, 1)))  # decision t is column t + 2
        columns, places = np.arange(path.shape[1]), len(self.places)
        left_depot = np.maximum.accumulate(np.where(path == 0, columns, 0), axis=1)
        carried = self._demands[path].cumsum(axis=1)  # may wrap, which leaves differences right
        served = np.full((len(path), places), path.shape[1])
        np.put_along_axis(served, path, columns, axis=1)
        served[:, 0] = 0

        block = max(1, _BLOCK_CELLS // places)
        for at in range(0, len(steps.plans), block):
            plans, now = steps.plans[at : at + block], steps.times[at : at + block] + 1
            left = left_depot[plans, now]
            fields = (
                path[plans, now],
                path[plans, now - 1],
                path[plans, np.minimum(left + 1, now)],
                self.capacity - (carried[plans, now] - carried[plans, left]),
                served[plans] > now[:, None],
            )
            yield State(*(torch.as_tensor(field, device=self.device) for field in fields))
