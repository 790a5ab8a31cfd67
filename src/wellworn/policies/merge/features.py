"""What the merge policy sees of a step's candidates, in torch.

`native/merge/features.hpp` is the table of the features: it gives their names, their order and their meanings. This is
the reference that `native/merge/describer.hpp` is held to. Tensors are [plans, candidates], or broadcast to that.
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softsign as squash

from wellworn.policies.merge.candidates import Candidates, choose_candidates
from wellworn.policies.merge.passing import Focus
from wellworn.policies.merge.process import CANDIDATES, FEATURES, TERMS
from wellworn.policies.merge.state import NO_STOP, MergeState
from wellworn.policies.merge.tables import at
from wellworn.policies.steps import NO_ACTION

_LOOK_AHEAD = 20  # neighbours searched for an end's other options
_TINY = 1e-7  # keeps a divisor above zero
_MOST_LEAD = 8  # in either direction
_MOST_STOP_WORTH = 4

_Named = dict[str, Tensor]


class MergeObservation(NamedTuple):
    candidates: Candidates
    actions: Tensor  # NO_ACTION for the candidates that do not exist
    values: Tensor  # [plans, candidates, features + terms]


def observe(state: MergeState, focus: Focus, shape: float) -> MergeObservation:
    candidates = choose_candidates(state, focus, shape)
    describer = _Describer(state, candidates, shape)
    features = describer.features()
    terms = describer.terms()
    columns = [features[name] for name in FEATURES] + [terms[name] for name in TERMS]
    values = torch.stack([column.float().expand_as(candidates.a) for column in columns], dim=2)
    actions = torch.where(candidates.exists, state.action(candidates.a, candidates.b), NO_ACTION)
    return MergeObservation(candidates, actions, values)


def _of_focus(values: Tensor) -> Tensor:
    return values[:, :1]


class _Side:
    """One of the two routes of each candidate."""

    def __init__(self, state: MergeState, end: Tensor) -> None:
        self.end = end
        self.far = at(state.far, end)
        self.inner = at(state.inner, end)
        self.tip = at(state.tip, end)
        self.stops = at(state.stops, end)
        self.cost = at(state.cost, end)
        self.demand = at(state.loads, end)
        self.load = self.demand / state.capacity
        self.end_radius = state.radius[self.end]
        self.far_radius = state.radius[self.far]
        self.tip_radius = state.radius[self.tip]


class _Describer:
    def __init__(self, state: MergeState, candidates: Candidates, shape: float) -> None:
        self.state = state
        self.a = _Side(state, candidates.a)
        self.b = _Side(state, candidates.b)
        self.length = state.span(candidates.a, candidates.b) - candidates.on_the_way
        self.saving = state.saving(candidates.a, candidates.b)
        self.room = (1 - self.a.load - self.b.load).clamp(min=0)  # the share that the merged route leaves free

        total_length = (self.length * candidates.exists).sum(dim=1, keepdim=True)
        mean_length = total_length / candidates.exists.sum(dim=1, keepdim=True)
        self.per_scale = 1 / (mean_length + _TINY)  # one over the step's unit of length

        prior = self.saving - shape * self.length
        self.lead = ((prior - _of_focus(prior)) * self.per_scale).clamp(-_MOST_LEAD, _MOST_LEAD)

    def features(self) -> _Named:
        return {
            "lead": squash(self.lead * 2),
            "length": self._in_scale(self.length),
            "progress": self.state.merges / self.state.places,
            **self._bearing_on_focus(),
            **self._merged_route(),
            **self.state.summary,
            **self._route("a", self.a, self.b),
            **self._route("b", self.b, self.a),
        }

    def terms(self) -> _Named:
        stop_worth = _of_focus(self.a.end_radius) * self.per_scale * self.state.summary["mean_demand"]
        return {
            "lead": self.lead,
            "length": self.length * self.per_scale,
            "scale": torch.ones_like(self.length),
            "stop_worth": stop_worth.clamp(max=_MOST_STOP_WORTH),
        }

    def _in_scale(self, distance: Tensor) -> Tensor:
        return squash(distance * self.per_scale)

    def _where_found(self, stop: Tensor, distance: Tensor, otherwise: float) -> Tensor:
        return torch.where(stop != NO_STOP, self._in_scale(distance), otherwise)

    def _load_of(self, end: Tensor) -> Tensor:
        demand = torch.where(end != NO_STOP, at(self.state.loads, end), 0)
        return demand / self.state.capacity

    def _bearing_on_focus(self) -> _Named:
        a, b = self.a, self.b

        def is_focus_end(end: Tensor) -> Tensor:
            return (end == _of_focus(a.end)) | (end == _of_focus(b.end))

        uses_focus_end = is_focus_end(a.end)
        closes_focus_end = uses_focus_end & (a.stops > 1)
        joins_focus_routes = is_focus_end(b.end) | (b.end == _of_focus(a.far)) | (b.end == _of_focus(b.far))
        focus_room = self.state.capacity - _of_focus(a.demand) - _of_focus(b.demand)
        return {
            "is_focus": torch.arange(CANDIDATES, device=a.end.device) == 0,
            "uses_focus_end": uses_focus_end,
            "joins_focus_routes": joins_focus_routes,
            "keeps_focus": ~closes_focus_end & ~joins_focus_routes & (b.demand <= focus_room),
            "focus_load": _of_focus(a.load + b.load),
            "focus_length": self._in_scale(_of_focus(self.length)),
        }

    def _merged_route(self) -> _Named:
        state, a, b = self.state, self.a, self.b
        far_gap = state.span(a.far, b.far)
        tip_gap = state.span(a.tip, b.tip)
        merged_cost = a.cost + b.cost - self.saving
        trip_to_tip = 2 * a.tip_radius.maximum(b.tip_radius)
        return {
            "room_in_stops": squash(self.room / (state.summary["mean_demand"] + 1e-3)),
            "room": squash(self.room * 8),
            "a_beyond_b": self._in_scale(a.end_radius - b.end_radius),
            "radius": squash(a.end_radius * self.per_scale / 4),
            "remoteness": squash(a.end_radius),
            "far_gap": self._in_scale(far_gap),
            "far_angle": squash(2 * far_gap / (a.far_radius + b.far_radius + _TINY)),
            "tip_gap": squash(tip_gap * self.per_scale / 2),
            "tip_angle": squash(2 * tip_gap / (a.tip_radius + b.tip_radius + _TINY)),
            "winding": squash(merged_cost / (trip_to_tip + _TINY) - 1),
            "reversal": self._in_scale(state.reversal(a.end, b.end)),
        }

    def _route(self, prefix: str, own: _Side, mate: _Side) -> _Named:
        features = self._shape(own, mate) | self._rivals(own, mate) | self._follower(own, mate)
        return {f"{prefix}_{name}": value for name, value in features.items()}

    def _shape(self, own: _Side, mate: _Side) -> _Named:
        span = self.state.span
        last_leg = span(own.inner, own.end)
        inner_detour = span(own.inner, mate.end) - self.length
        return {
            "load": own.load,
            "fewness": 1 / own.stops,
            "inner_length": squash((own.cost - own.end_radius - own.far_radius) * self.per_scale / 4),
            "end_beyond_far": self._in_scale(own.end_radius - own.far_radius),
            "tip_beyond_end": self._in_scale(own.tip_radius - own.end_radius),
            "spacing": self._in_scale(self.state.spacing[own.end]),
            "opening": self._in_scale(span(own.end, own.far)),
            "far_detour": self._in_scale(span(own.far, mate.end) - self.length),
            "last_leg": self._in_scale(last_leg),
            "straightness": squash(2 * inner_detour / (last_leg + 0.01 / self.per_scale)),
        }

    def _rivals(self, own: _Side, mate: _Side) -> _Named:
        """What the end gives up by this merge."""
        state = self.state
        rival, second = self._nearest(own.end, state.room(own.end), skipped=[own.far, mate.end], count=2)
        [fallback] = self._nearest(rival, state.room(rival), skipped=[at(state.far, rival), own.end], count=1)
        to_rival = state.span(own.end, rival)
        regret = self._where_found(fallback, state.span(rival, fallback) - to_rival, 1)
        return {
            "rival_detour": self._where_found(rival, to_rival - self.length, 1),
            "rival_to_mate": self._where_found(rival, state.span(rival, mate.end) - self.length, 1),
            "rival_beyond_end": self._where_found(rival, state.radius[rival] - own.end_radius, 0),
            "rival_load": self._load_of(rival),
            "rival_regret": regret * (rival != NO_STOP),
            "second_rival_detour": self._where_found(second, state.span(own.end, second) - self.length, 1),
        }

    def _follower(self, own: _Side, mate: _Side) -> _Named:
        """How the route could go on afterwards."""
        state = self.state
        room = state.capacity - own.demand - mate.demand
        [follower] = self._nearest(own.far, room, skipped=[own.end, mate.end, mate.far], count=1)
        return {
            "follower_leg": self._where_found(follower, state.span(own.far, follower), 1),
            "follower_beyond_far": self._where_found(follower, state.radius[follower] - own.far_radius, 0),
            "follower_load": self._load_of(follower) / (self.room + 1e-3),
        }

    def _nearest(self, end: Tensor, room: Tensor, *, skipped: list[Tensor], count: int) -> tuple[Tensor, ...]:
        found = self.state.nearest_ends(end, room=room, skipped=skipped, count=count, reach=_LOOK_AHEAD)
        return found.unbind(dim=2)
