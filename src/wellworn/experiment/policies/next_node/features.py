"""What the next-node policy sees of a partial plan, and the actions that it is offered.

A plan ends at its last stop: the final leg home is no decision.
Stored models depend on the features' order and meaning: a change needs a new version in `policies/registry.py`.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wellworn.experiment.policies.next_node.layout import FLOOR, NextNodeLayout, contrast
from wellworn.experiment.policies.next_node.partial_plans import PartialPlans, State
from wellworn.policies.steps import NO_ACTION

CANDIDATES = 16  # the nearest feasible stops, to which the depot is added
STATE_FEATURES = 5
ACTION_FEATURES = 11
FREE = 0  # the state feature that is the share of the vehicle that is free
IS_DEPOT = 0  # the action feature that is 1 for the depot

_WATCHED = 8  # the neighbours of a candidate that tell whether it is being left behind
_INFEASIBLE = torch.iinfo(torch.int64).max


class NextNodeObservation(NamedTuple):
    """What the policy is shown. The stops come first, nearest first, and the depot is in the last slot."""

    current: Tensor  # [plans]
    actions: Tensor  # [plans, slots], padded with NO_ACTION
    legs: Tensor  # [plans, slots]
    state_features: Tensor  # [plans, STATE_FEATURES]
    action_features: Tensor  # [plans, slots, ACTION_FEATURES]


class NextNodeEnv(PartialPlans):
    def __init__(self, layout: NextNodeLayout, device: torch.device) -> None:
        super().__init__(layout.demands, layout.capacity, device)
        self.layout = layout
        self.table = torch.tensor(layout.table, device=device)
        self.points = torch.tensor(layout.points, device=device)
        self.neighbours = torch.tensor(layout.nearest, dtype=torch.int64, device=device)
        self.neighbour_legs = torch.tensor(layout.neighbour_legs, device=device)
        self.home = self.legs(self.places, self.places[:1])

    def legs(self, origins: Tensor, destinations: Tensor) -> Tensor:
        """The two tensors of place numbers broadcast."""
        if len(self.table):
            return self.table.take(origins * len(self.table) + destinations)
        distances = (self.points[origins] - self.points[destinations]).square().sum(-1).sqrt()
        return (distances + FLOOR).float()

    def observe(self, state: State) -> NextNodeObservation:
        actions = self._feasible_actions(state)
        places = actions.clamp(min=0)
        legs = self.legs(state.current[:, None], places)
        free = state.room / self.capacity
        state_features = self._state_features(state, free)
        action_features = self._action_features(state, places, legs, free)
        return NextNodeObservation(state.current, actions, legs, state_features, action_features)

    def _feasible_actions(self, state: State) -> Tensor:
        """Ties go to the lower place number, through keys that hold a leg's bits above the number."""
        legs = self.legs(state.current[:, None], self.places)
        keys = legs.view(torch.int32).long() << 32 | self.places
        is_too_heavy = self.demands > state.room[:, None]
        keys.masked_fill_(~state.waiting | is_too_heavy, _INFEASIBLE)
        nearest = keys.topk(min(CANDIDATES, len(self.places)), largest=False).values
        stops = torch.where(nearest == _INFEASIBLE, NO_ACTION, nearest & 0xFFFFFFFF)
        actions = keys.new_full((len(keys), CANDIDATES + 1), NO_ACTION)
        actions[:, : stops.shape[1]] = stops
        if self.layout.reloads:
            actions[:, -1] = torch.where(state.current == 0, NO_ACTION, 0)
        return actions

    def _state_features(self, state: State, free: Tensor) -> Tensor:
        waiting = state.waiting.float()
        count = waiting.sum(1)
        features = {
            "free": free,
            "waiting_share": count / len(self.places),
            "waiting_stops": contrast(count, CANDIDATES),
            "waiting_load": contrast(waiting @ self.loads + 0.05, free + 0.05),
            "is_at_depot": (state.current == 0).float(),
        }
        return torch.stack(list(features.values()), dim=1)

    def _action_features(self, state: State, places: Tensor, legs: Tensor, free: Tensor) -> Tensor:
        def heading(after: Tensor, before: Tensor) -> Tensor:
            """From the distances to some place: 1 if the leg leads straight away from it, −1 if straight towards it."""
            return ((after - before[:, None]) / legs).clamp(-1, 1)

        def away_from(origin: Tensor) -> Tensor:
            return heading(self.legs(origin[:, None], places), self.legs(origin, state.current))

        watched = self.neighbours[:, :_WATCHED][places]  # [plans, slots, _WATCHED]
        waiting = state.waiting.gather(1, watched.flatten(1)).view_as(watched).float()
        pulls = waiting / self.neighbour_legs[:, :_WATCHED][places]  # how near each waiting neighbour is
        features = {
            "is_depot": (places == 0).float(),
            "load": self.loads[places] / (free[:, None] + 1e-3),
            "leg": contrast(legs, 2),
            "leg_against_nearest": contrast(legs, legs[:, :1]),
            "leg_against_sidestep": contrast(legs, self.legs(places[:, :1], places)),  # from the nearest candidate
            "away_from_depot": heading(self.home[places], self.home[state.current]),
            "away_from_previous": away_from(state.previous),
            "away_from_first": away_from(state.first),
            "strongest_pull": contrast(pulls.amax(-1) * legs, 1),
            "total_pull": contrast(pulls.sum(-1) * legs, 4),
            "waiting_neighbours": waiting.mean(-1),
        }
        return torch.stack(list(features.values()), dim=-1)
