"""Routes with room left, whose neighbours are all planned, in torch.

It is the reference that `native/merge/passing.hpp` is held to, which explains them.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from wellworn.policies.merge.state import NO_STOP, MergeState
from wellworn.policies.merge.tables import at

_MOST_PASSING = 16  # ends that a step looks at


class Focus(NamedTuple):
    """The merge that each plan's step is about."""

    a: Tensor  # [plans, 1]
    b: Tensor
    exists: Tensor
    passing: Tensor | None  # [plans, _MOST_PASSING], the passing ends and then NO_STOP; None if all days are small


def find_focus(state: MergeState, shape: float) -> Focus:
    """The best edge, unless two passing routes save more than its prior."""
    edge_a, edge_b, exists = state.find_edge()
    if state.passing_stops.numel() == 0:
        return Focus(edge_a, edge_b, exists, passing=None)
    passing = _passing_ends(state)
    a, b, saving = _best_pair(state, passing)
    pair_wins = saving > state.prior(edge_a, edge_b, shape)
    return Focus(torch.where(pair_wins, a, edge_a), torch.where(pair_wins, b, edge_b), exists, passing)


def best_partner(state: MergeState, passing: Tensor, end: Tensor, excluded: Tensor) -> Tensor:
    """[plans, 1]: the passing end whose merge with `end` saves most, or NO_STOP. `excluded` is [plans, k]."""
    end = end.expand_as(passing)
    is_excluded = (passing[:, :, None] == excluded[:, None, :]).any(dim=2)
    is_usable = state.fits(end, passing) & state.pays(end, passing) & ~is_excluded
    most_saved, best = torch.where(is_usable, state.saving(end, passing), 0).max(dim=1, keepdim=True)
    return torch.where(most_saved > 0, at(passing, best), NO_STOP)


def _passing_ends(state: MergeState) -> Tensor:
    """The latest that have room, the latest first."""
    stops = state.passing_stops.flip(1)
    is_passed = state.passing_ranks.flip(1) <= state.edge_rank
    is_passing = is_passed & (state.room(stops) >= state.least_demand)
    ordinal = is_passing.cumsum(dim=1) * is_passing  # 1 for the latest, and 0 for any that is not passing
    slots = torch.where(ordinal <= _MOST_PASSING, ordinal, 0)
    by_slot = stops.new_full((len(stops), 1 + _MOST_PASSING), NO_STOP).scatter(1, slots, stops)
    return by_slot[:, 1:]


def _best_pair(state: MergeState, passing: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The two passing ends whose merge saves most, and that saving: -inf if no two can be merged."""
    a = passing[:, :, None].expand(-1, -1, _MOST_PASSING).flatten(1)
    b = passing.repeat(1, _MOST_PASSING)
    is_at_most_half_full = at(state.loads, a) <= state.room(a)
    is_usable = is_at_most_half_full & (a != b) & state.fits(a, b) & state.pays(a, b)
    most_saved, best = torch.where(is_usable, state.saving(a, b), -torch.inf).max(dim=1, keepdim=True)
    return at(a, best), at(b, best), most_saved
