"""The merges among which one step chooses, in torch.

It is the reference that `native/merge/candidates.hpp` is held to.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wellworn.policies.merge.passing import Focus, best_partner
from wellworn.policies.merge.process import CANDIDATES
from wellworn.policies.merge.state import NO_STOP, MergeState
from wellworn.policies.merge.tables import at

_PER_END = 5  # merges with neighbours that each end of the two routes in focus proposes

# The four ends that propose merges are, in this order, the focus's a and b, and their far ends.
_FOCUS_ENDS = slice(0, 2)
_FAR_ENDS = slice(2, 4)
_SECOND_ROUTE = slice(1, 4, 2)


class Candidates(NamedTuple):
    """Each is [plans, merges]."""

    a: Tensor  # an end of a route in focus
    b: Tensor
    exists: Tensor
    on_the_way: Tensor  # how much of the leg from b to a the van of a passing b would drive anyway


def choose_candidates(state: MergeState, focus: Focus, shape: float) -> Candidates:
    """The focus, then the best by the prior of the merges that its two routes could make instead.

    There are `CANDIDATES` of them. Those that do not exist repeat the focus.
    """
    proposed = _proposals(state, focus)
    lengths = state.span(proposed.a, proposed.b) - proposed.on_the_way
    priors = state.saving(proposed.a, proposed.b) - shape * lengths
    order = torch.where(proposed.exists, priors, -torch.inf).argsort(dim=1, descending=True, stable=True)
    best = order[:, : CANDIDATES - 1]
    best_exists = at(proposed.exists, best)

    def behind_the_focus(of_focus: Tensor, of_proposals: Tensor) -> Tensor:
        of_best = torch.where(best_exists, at(of_proposals, best), of_focus)
        return torch.cat([of_focus, of_best], dim=1)

    return Candidates(
        a=behind_the_focus(focus.a, proposed.a),
        b=behind_the_focus(focus.b, proposed.b),
        exists=torch.cat([torch.ones_like(focus.exists), best_exists], dim=1),
        on_the_way=behind_the_focus(torch.zeros_like(focus.a, dtype=torch.float32), proposed.on_the_way),
    )


def _proposals(state: MergeState, focus: Focus) -> Candidates:
    """The merges of the four ends with their neighbours, and then those of the focus's two with passing routes."""
    far_a = at(state.far, focus.a)
    far_b = at(state.far, focus.b)
    nobody = torch.full_like(focus.a, NO_STOP)
    proposers = torch.cat([focus.a, focus.b, far_a, far_b], dim=1)
    mates_in_focus = torch.cat([focus.b, focus.a, nobody, nobody], dim=1)
    skipped = [at(state.far, proposers), mates_in_focus]
    b = state.nearest_ends(proposers, room=state.room(proposers), skipped=skipped, count=_PER_END)
    a = proposers[..., None].expand_as(b)  # [plans, proposers, _PER_END]

    exists = (b != NO_STOP) & state.pays(a, b)
    # A route of one stop has one end.
    exists[:, _FAR_ENDS] &= a[:, _FAR_ENDS] != a[:, _FOCUS_ENDS]
    # A merge of the two routes in focus is proposed by the first of them alone.
    partners = b[:, _SECOND_ROUTE]
    exists[:, _SECOND_ROUTE] &= (partners != focus.a[..., None]) & (partners != far_a[..., None])

    nothing_on_the_way = torch.zeros_like(b, dtype=torch.float32)
    groups = [Candidates(a.flatten(1), b.flatten(1), exists.flatten(1), nothing_on_the_way.flatten(1))]
    if focus.passing is not None:
        for position, end in enumerate([focus.a, focus.b]):
            excluded = torch.cat([proposers, b[:, position]], dim=1)
            groups.append(_with_passing_route(state, end, best_partner(state, focus.passing, end, excluded)))
    return Candidates(*(torch.cat(field, dim=1) for field in zip(*groups, strict=True)))


def _with_passing_route(state: MergeState, end: Tensor, passing_end: Tensor) -> Candidates:
    farther_out = (state.radius[passing_end] - state.radius[end]).clamp(min=0)
    on_the_way = farther_out.minimum(state.span(end, passing_end))
    return Candidates(end, passing_end, passing_end != NO_STOP, on_the_way)
