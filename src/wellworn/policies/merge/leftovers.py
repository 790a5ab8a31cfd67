"""Plain savings, in torch, on the routes that have no neighbour left to merge with. The policy has no say here.

It is the reference that `native/merge/leftovers.hpp` is held to.
"""

import torch
from torch import Tensor

from wellworn.policies.merge.state import NO_STOP, ROUNDING, MergeState
from wellworn.policies.merge.tables import at

_WINDOW = 64  # a round pairs each route with this many of the next


def leftover_options(state: MergeState) -> tuple[Tensor, Tensor]:
    """The pairs of ends [plans, options] for one round, the best first."""
    routes = _leftover_routes(state)
    count = routes.shape[1]
    earlier, later = torch.triu_indices(count, count, offset=1, device=routes.device)
    is_in_window = later - earlier <= _WINDOW
    one = routes[:, earlier[is_in_window]]
    other = routes[:, later[is_in_window]]
    ones_far = at(state.far, one)
    others_far = at(state.far, other)
    a = torch.stack([one, one, ones_far, ones_far], dim=2).flatten(1)
    b = torch.stack([other, others_far, other, others_far], dim=2).flatten(1)
    savings = torch.where(state.fits(a, b), state.saving(a, b), -torch.inf)
    order = savings.argsort(dim=1, descending=True, stable=True)
    return at(a, order), at(b, order)


def is_wanted(state: MergeState, a: Tensor, b: Tensor) -> Tensor:
    """Whether an option is to be merged now. A tour must become one route, whatever that costs."""
    saves = state.saving(a, b) >= -ROUNDING
    return state.fits(a, b) & (saves | state.is_tour)


def _leftover_routes(state: MergeState) -> Tensor:
    """One end of each route that has room for the lightest, the farthest routes first, and then NO_STOP."""
    lightest = state.loads.amin(dim=1, keepdim=True)
    has_room = state.loads <= state.capacity - lightest
    is_listed = has_room & (state.numbers <= state.far)
    reaches = torch.where(is_listed, state.radius[state.tip], -1)
    order = reaches.argsort(dim=1, descending=True, stable=True)
    routes = torch.where(at(is_listed, order), order, NO_STOP)
    most_listed = int(is_listed.sum(dim=1).max())
    return routes[:, :most_listed]
