"""The merges among which one step chooses, in torch.

It is the reference that `native/merge/candidates.hpp` is held to.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wellworn.policies.merge.process import CANDIDATES
from wellworn.policies.merge.state import NO_STOP, MergeState
from wellworn.policies.merge.tables import at

_PER_END = 5  # merges proposed by each end of the two routes in focus

# The four ends that propose merges are, in this order, the focus's a and b, and their far ends.
_FOCUS_ENDS = slice(0, 2)
_FAR_ENDS = slice(2, 4)
_SECOND_ROUTE = slice(1, 4, 2)


class Candidates(NamedTuple):
    """Each is [plans, CANDIDATES]. The first candidate is the focus, and those that do not exist repeat it."""

    a: Tensor  # an end of a route in focus
    b: Tensor
    exists: Tensor


def choose_candidates(state: MergeState, focus_a: Tensor, focus_b: Tensor, shape: float) -> Candidates:
    """The focus, then the best by the prior of the merges that its two routes could make instead."""
    a, b, exists = _proposals(state, focus_a, focus_b)
    priors = state.saving(a, b) - shape * state.span(a, b)
    order = torch.where(exists, priors, -torch.inf).argsort(dim=1, descending=True, stable=True)
    best = order[:, : CANDIDATES - 1]
    best_exists = at(exists, best)
    best_a = torch.where(best_exists, at(a, best), focus_a)
    best_b = torch.where(best_exists, at(b, best), focus_b)
    return Candidates(
        a=torch.cat([focus_a, best_a], dim=1),
        b=torch.cat([focus_b, best_b], dim=1),
        exists=torch.cat([torch.ones_like(focus_a, dtype=torch.bool), best_exists], dim=1),
    )


def _proposals(state: MergeState, focus_a: Tensor, focus_b: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The two ends of each merge that is proposed, and whether it exists. All are [plans, 4 × _PER_END]."""
    far_a = at(state.far, focus_a)
    far_b = at(state.far, focus_b)
    nobody = torch.full_like(focus_a, NO_STOP)
    proposers = torch.cat([focus_a, focus_b, far_a, far_b], dim=1)
    mates_in_focus = torch.cat([focus_b, focus_a, nobody, nobody], dim=1)
    skipped = [at(state.far, proposers), mates_in_focus]
    b = state.nearest_ends(proposers, room=state.room(proposers), skipped=skipped, count=_PER_END)
    a = proposers[..., None].expand_as(b)  # [plans, proposers, _PER_END]

    exists = (b != NO_STOP) & state.pays(a, b)
    # A route of one stop has one end.
    exists[:, _FAR_ENDS] &= a[:, _FAR_ENDS] != a[:, _FOCUS_ENDS]
    # A merge of the two routes in focus is proposed by the first of them alone.
    partners = b[:, _SECOND_ROUTE]
    exists[:, _SECOND_ROUTE] &= (partners != focus_a[..., None]) & (partners != far_a[..., None])
    return a.flatten(1), b.flatten(1), exists.flatten(1)
