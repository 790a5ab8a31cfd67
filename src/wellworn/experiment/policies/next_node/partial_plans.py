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
        self._demands = demands
        self.capacity = capacity
        self.device = device
        self.demands = torch.tensor(demands, device=device)
        self.places = torch.arange(len(demands), device=device)
        self.loads = self.demands / capacity

    def start(self, plans: int) -> State:
        depot = self.places.new_zeros(plans)
        is_stop = self.places > 0
        return State(
            current=depot,
            previous=depot,
            first=depot,
            room=torch.full_like(depot, self.capacity),
            waiting=is_stop.expand(plans, -1),
        )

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
        # Each plan's places: the depot as the previous and as the current place, the decisions, and the depot again.
        path = np.pad(steps.decisions.clip(min=0).astype(np.int64), ((0, 0), (2, 1)))
        columns = np.arange(path.shape[1])
        last_at_depot = np.maximum.accumulate(np.where(path == 0, columns, 0), axis=1)  # a column, for each column
        carried = self._demands[path].cumsum(axis=1)  # may wrap, which leaves differences right
        served_at = np.full((len(path), len(self.places)), len(columns))  # a column, for each place
        np.put_along_axis(served_at, path, columns, axis=1)
        served_at[:, 0] = 0  # The depot never waits.

        block = max(1, _BLOCK_CELLS // len(self.places))
        for start in range(0, len(steps.plans), block):
            plans = steps.plans[start : start + block]
            now = steps.times[start : start + block] + 1  # the column of the current place
            set_out = last_at_depot[plans, now]
            load = carried[plans, now] - carried[plans, set_out]
            yield State(
                current=self._tensor(path[plans, now]),
                previous=self._tensor(path[plans, now - 1]),
                first=self._tensor(path[plans, np.minimum(set_out + 1, now)]),
                room=self._tensor(self.capacity - load),
                waiting=self._tensor(served_at[plans] > now[:, None]),
            )

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.as_tensor(array, device=self.device)
