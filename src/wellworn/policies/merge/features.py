"""A decision step of the merge process in torch: its candidates and their features.

It is the reference that `native/merge/merge_features.hpp` is held to. Tensors are [plans, candidates].
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import softsign as squash

from wellworn.policies.graph import Singles
from wellworn.policies.merge.graph import MergeGraph
from wellworn.policies.merge.state import MergeState, at
from wellworn.policies.steps import NO_ACTION, Actions, Steps

_CANDIDATES = 8
_PER_END = 5  # merges proposed by each end of the two routes in focus
_LOOK_AHEAD = 20  # neighbours searched for an end's other options
_TINY = 1e-7


class MergeObservation(NamedTuple):
    a: Tensor  # an end of a route in focus; the first candidate is the focus, and so are those that do not exist
    b: Tensor
    actions: Tensor  # NO_ACTION for those that do not exist
    values: Tensor  # [plans, candidates, features + terms]


class _Side:
    """One of the two routes of each candidate."""

    def __init__(self, state: MergeState, end: Tensor) -> None:
        self.end, self.far, self.inner, self.tip = end, at(state.other, end), at(state.inner, end), at(state.tip, end)
        self.load, self.cost = at(state.loads, end) / state.capacity, at(state.cost, end)


def observe(state: MergeState, focus_a: Tensor, focus_b: Tensor, shape: float) -> MergeObservation:
    ends_a, ends_b, exists = _candidates(state, focus_a, focus_b, shape)
    a, b, radius = _Side(state, ends_a), _Side(state, ends_b), state.radius
    length, saving = state.span(a.end, b.end), state.saving(a.end, b.end)
    per_scale = 1 / ((length * exists).sum(dim=1, keepdim=True) / exists.sum(dim=1, keepdim=True) + _TINY)
    prior, mean_demand = saving - shape * length, state.summary[0]
    lead = ((prior - prior[:, :1]) * per_scale).clamp(-8, 8)
    room = (1 - a.load - b.load).clamp(min=0)
    tips, fars = state.span(a.tip, b.tip), state.span(a.far, b.far)
    at_focus = (a.end == focus_a) | (a.end == focus_b)
    joins_focus = (b.end == focus_a) | (b.end == focus_b) | (b.end == a.far[:, :1]) | (b.end == b.far[:, :1])
    spare = state.capacity - at(state.loads, focus_a) - at(state.loads, focus_b)
    keeps_focus = ~(at_focus & (at(state.stops, a.end) > 1)) & ~joins_focus & (at(state.loads, b.end) <= spare)
    features = [
        squash(lead * 2),
        squash(length * per_scale),
        torch.arange(_CANDIDATES, device=length.device) == 0,
        at_focus,
        joins_focus,
        keeps_focus,
        (a.load + b.load)[:, :1],
        squash(length * per_scale)[:, :1],
        squash(room / (mean_demand + 1e-3)),
        squash(room * 8),
        squash((radius[a.end] - radius[b.end]) * per_scale),
        squash(radius[a.end] * per_scale / 4),
        squash(radius[a.end]),
        squash(fars * per_scale),
        squash(2 * fars / (radius[a.far] + radius[b.far] + _TINY)),
        squash(tips * per_scale / 2),
        squash(2 * tips / (radius[a.tip] + radius[b.tip] + _TINY)),
        squash((a.cost + b.cost - saving) / (2 * radius[a.tip].maximum(radius[b.tip]) + _TINY) - 1),
        squash(state.reversal(a.end, b.end) * per_scale),
        state.merges / state.places,
        *state.summary,
        *_describe_side(state, a, b, length, room, per_scale),
        *_describe_side(state, b, a, length, room, per_scale),
    ]
    worth_of_a_stop = (radius[focus_a] * per_scale * mean_demand).clamp(max=4)
    terms = [lead, length * per_scale, torch.ones_like(length), worth_of_a_stop]
    values = torch.stack([value.float().expand_as(length) for value in (*features, *terms)], dim=2)
    return MergeObservation(a.end, b.end, torch.where(exists, state.action(a.end, b.end), NO_ACTION), values)


def observe_steps(graph: MergeGraph, shape: float, steps: Steps) -> tuple[Actions, Singles]:
    """Replays the decisions up to each picked step, and returns its action ids and values."""
    decisions, times = torch.tensor(steps.decisions[steps.plans]).long(), torch.tensor(steps.times)[:, None]
    state = MergeState([graph], [len(times)], torch.device("cpu"))
    for time in range(int(times.max())):
        state.find_focus()
        action = decisions[:, time : time + 1].clamp(min=0)
        state.merge(action // state.places, action % state.places, time < times)
    focus_a, focus_b, _ = state.find_focus()
    observation = observe(state, focus_a, focus_b, shape)
    return observation.actions.int().numpy(), observation.values.numpy()


def _candidates(state: MergeState, focus_a: Tensor, focus_b: Tensor, shape: float) -> tuple[Tensor, Tensor, Tensor]:
    """The focus, then the best by the prior of the merges that its two routes could make instead."""
    far_a, far_b, nobody = at(state.other, focus_a), at(state.other, focus_b), torch.zeros_like(focus_a)
    sides = torch.cat([focus_a, focus_b, far_a, far_b], dim=1)
    skipped = [at(state.other, sides), torch.cat([focus_b, focus_a, nobody, nobody], dim=1)]
    b = state.nearest_ends(sides, state.capacity - at(state.loads, sides), skipped, None, _PER_END)
    a = sides[..., None].expand_as(b)
    exists = (b > 0) & state.pays(a, b)
    exists[:, 2:] &= a[:, 2:] != a[:, :2]  # a route of one stop has one end
    exists[:, 1::2] &= (b[:, 1::2] != a[:, :1]) & (b[:, 1::2] != a[:, 2:3])  # the first route proposes those
    a, b, exists = a.flatten(1), b.flatten(1), exists.flatten(1)
    prior = torch.where(exists, state.saving(a, b) - shape * state.span(a, b), -torch.inf)
    best = prior.argsort(dim=1, descending=True, stable=True)[:, : _CANDIDATES - 1]
    exists = at(exists, best)
    return (
        torch.cat([focus_a, torch.where(exists, at(a, best), focus_a)], dim=1),
        torch.cat([focus_b, torch.where(exists, at(b, best), focus_b)], dim=1),
        torch.cat([torch.ones_like(exists[:, :1]), exists], dim=1),
    )


def _describe_side(
    state: MergeState, own: _Side, partner: _Side, length: Tensor, room: Tensor, per_scale: Tensor
) -> list[Tensor]:
    """Features of one route: its shape, what its end gives up by this merge, and how it could go on afterwards."""
    span, radius, loads = state.span, state.radius, state.loads
    free = state.capacity - at(loads, own.end)
    rival, second = state.nearest_ends(own.end, free, [own.far, partner.end], _LOOK_AHEAD, 2).unbind(dim=2)
    rivals_room, rivals_far = state.capacity - at(loads, rival), at(state.other, rival)
    fallback = state.nearest_ends(rival, rivals_room, [rivals_far, own.end], _LOOK_AHEAD, 1)[..., 0]
    merged = [own.end, partner.end, partner.far]
    follower = state.nearest_ends(own.far, free - at(loads, partner.end), merged, _LOOK_AHEAD, 1)[..., 0]
    last_leg, to_rival = span(own.inner, own.end), span(own.end, rival)

    def if_found(place: Tensor, distance: Tensor, otherwise: float) -> Tensor:
        return torch.where(place > 0, squash(distance * per_scale), otherwise)

    def load_of(place: Tensor) -> Tensor:
        return torch.where(place > 0, at(loads, place), 0) / state.capacity

    return [
        own.load,
        1 / at(state.stops, own.end),
        squash((own.cost - radius[own.end] - radius[own.far]) * per_scale / 4),
        squash((radius[own.end] - radius[own.far]) * per_scale),
        squash((radius[own.tip] - radius[own.end]) * per_scale),
        squash(state.spacing[own.end] * per_scale),
        squash(span(own.end, own.far) * per_scale),
        squash((span(own.far, partner.end) - length) * per_scale),
        squash(last_leg * per_scale),
        squash(2 * (span(own.inner, partner.end) - length) / (last_leg + 0.01 / per_scale)),
        if_found(rival, to_rival - length, 1),
        if_found(rival, span(rival, partner.end) - length, 1),
        if_found(rival, radius[rival] - radius[own.end], 0),
        load_of(rival),
        if_found(fallback, span(rival, fallback) - to_rival, 1) * (rival > 0),
        if_found(second, span(own.end, second) - length, 1),
        if_found(follower, span(own.far, follower), 1),
        if_found(follower, radius[follower] - radius[own.far], 0),
        load_of(follower) / (room + 1e-3),
    ]
