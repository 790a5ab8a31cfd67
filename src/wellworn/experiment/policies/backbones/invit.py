"""INViT (Fang et al., 2024): every step encodes nested neighbourhoods of the current place, each at its own scale."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from wellworn.experiment.policies.backbones.attention import EncoderLayer, Pointer
from wellworn.experiment.policies.backbones.base import Backbone, Reader, mirrored
from wellworn.experiment.policies.backbones.features import PlaneEnv, PlaneObservation
from wellworn.policies.base import Recipe, Scores
from wellworn.policies.steps import NO_ACTION
from wellworn.problem.plain import Problem

_GOAL, _CURRENT, _STOPS = range(3)  # a view's slots: the goal, the current place, and from there on the stops


class _Slots(NamedTuple):
    """Each is [plans, slots]."""

    places: Tensor
    in_wider_views: Tensor
    in_smallest_view: Tensor


class _View(nn.Module):
    def __init__(self, width: int, layers: int) -> None:
        super().__init__()
        self.embed = nn.ModuleList(nn.Linear(3, width) for _ in (_GOAL, _CURRENT, _STOPS))
        self.layers = nn.ModuleList(EncoderLayer(width, nn.LayerNorm) for _ in range(layers))

    def forward(self, points: Tensor, shares: Tensor, present: Tensor) -> Tensor:
        """[plans, slots, width]. The view is scaled to the unit square, and a goal outside moves to its border."""
        points = torch.where(present[..., None], points, points[:, _CURRENT, None])
        points = points - points[:, _CURRENT:].amin(1, keepdim=True)
        extent = points[:, _CURRENT:].amax((1, 2), keepdim=True).clamp(min=1e-9)
        points = (points / extent).clamp(0, 1)
        features = torch.cat([points, shares[..., None]], dim=-1)
        parts = features.tensor_split([_CURRENT, _STOPS], dim=1)  # the goal, the current place, and the stops
        nodes = torch.cat([embed(part) for embed, part in zip(self.embed, parts, strict=True)], dim=1)
        for layer in self.layers:
            nodes = layer(nodes, present[:, None])
        return nodes


class InvitPolicy(Backbone):
    """The smallest view holds the actions: the nearest stops that fit. The others add the nearest that are waiting."""

    architecture = "invit"
    multi_start = False
    recipe = Recipe(
        learning_rate=2e-3,
        update_learning_rate=1e-3,
        batch_stops=60,
        samples=8,
        best_of=1,
        replayed=0.25,
        alpha=1.0,
        experiences=8,
        remembered_plans=2,
    )

    def __init__(self, problem: Problem, width: int = 64, layers: int = 2, views: Sequence[int] = (15, 35, 50)) -> None:
        """`width` is a multiple of 8. `views` counts the stops in each, smallest first."""
        super().__init__(problem, width=width, layers=layers, views=list(views))
        self.sizes = list(views)
        self.views = nn.ModuleList(_View(width, layers) for _ in views)
        self.query = nn.Linear(2 * len(views) * width, width)
        self.join = nn.Linear(len(views) * width, width)
        self.pointer = Pointer(width)

    def reader(self, env: PlaneEnv, symmetries: list[int]) -> Reader:
        points = mirrored(env.points, symmetries)
        blocks = torch.arange(len(symmetries), device=self.device)
        narrowest = _STOPS + self.sizes[0]  # the slots that every view has

        def read(seen: PlaneObservation) -> Scores:
            slots = self._slots(env, seen)
            block_of_plan = blocks.repeat_interleave(len(slots.places) // len(blocks))
            located = points[block_of_plan[:, None], slots.places]
            shares = env.shares[slots.places]
            shares[:, _CURRENT] = seen.free
            encoded = []
            for depth, (view, size) in enumerate(zip(self.views, self.sizes, strict=True)):
                present = slots.in_smallest_view if depth == 0 else slots.in_wider_views
                own = slice(_STOPS + size)
                viewed = view(located[:, own], shares[:, own], present[:, own])
                encoded.append(viewed[:, :narrowest])
            nodes = torch.cat(encoded, dim=-1)

            feasible = slots.in_smallest_view[:, :narrowest].clone()
            feasible[:, _GOAL] = seen.feasible[:, 0] & (not env.is_tour)
            feasible[:, _CURRENT] = False
            queries = self.query(nodes[:, :_STOPS].flatten(1))
            point = self.pointer.over(self.join(nodes))
            log_probs = point(queries[:, None], feasible[:, None])
            actions = torch.where(feasible, slots.places[:, :narrowest], NO_ACTION)
            return Scores(actions, log_probs[:, 0])

        return read

    def _slots(self, env: PlaneEnv, seen: PlaneObservation) -> _Slots:
        """The stops that are actions come first, then the others that are waiting, each nearest first."""
        square_distances = (env.points[seen.current, None] - env.points).square().sum(-1)
        by_distance = square_distances.argsort(dim=1, stable=True)
        waiting = seen.waiting.gather(1, by_distance)
        fits = waiting & seen.feasible.gather(1, by_distance)
        is_action = fits & (fits.cumsum(1) <= self.sizes[0])
        rank = waiting.byte() + is_action  # 2 for an action, 1 for another waiting stop
        rank, order = rank.sort(dim=1, descending=True, stable=True)

        count = min(self.sizes[-1], int(waiting.sum(1).max()))
        stops = by_distance.gather(1, order[:, :count])
        places = torch.cat([seen.goal[:, None], seen.current[:, None], stops], dim=1)
        # Every view has the goal and the current place.
        rank = nn.functional.pad(rank[:, :count], (_STOPS, 0), value=2)
        return _Slots(places, in_wider_views=rank > 0, in_smallest_view=rank > 1)
