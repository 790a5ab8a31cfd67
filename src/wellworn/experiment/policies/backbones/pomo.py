"""POMO (Kwon et al., 2020): a transformer encodes all places once, and each step points at one of them."""

from typing import ClassVar, cast

import torch
from torch import Tensor, nn

from wellworn.experiment.policies.backbones.attention import EncoderLayer, Pointer
from wellworn.experiment.policies.backbones.base import Backbone, Reader, mirrored
from wellworn.experiment.policies.backbones.features import PlaneEnv, PlaneObservation
from wellworn.policies.base import Recipe, Scores
from wellworn.policies.steps import NO_ACTION
from wellworn.problem.plain import Problem


class _InstanceNorm(nn.GroupNorm):
    """Each channel, over the places of one instance in one symmetry."""

    def __init__(self, width: int) -> None:
        super().__init__(width, width)

    def forward(self, nodes: Tensor) -> Tensor:
        return super().forward(nodes.mT).mT


class PomoPolicy(Backbone):
    architecture = "pomo"
    multi_start = True
    norm: ClassVar[type[nn.Module]] = _InstanceNorm
    recipe = Recipe(
        learning_rate=1e-3,
        update_learning_rate=5e-4,
        batch_stops=160,
        samples=20,
        best_of=1,
        replayed=1.0,
        alpha=1.0,
        experiences=32,
        together=16,
        soap=False,
        remembered_plans=8,
    )

    def __init__(self, problem: Problem, width: int = 128, layers: int = 6) -> None:
        """`width` is a multiple of 8."""
        super().__init__(problem, width=width, layers=layers)
        self.embed_stop = nn.Linear(3, width)
        self.embed_depot = nn.Linear(2, width)
        self.layers = nn.Sequential(*(EncoderLayer(width, self.norm) for _ in range(layers)))
        self.query = nn.Linear(2 * width + 1, width, bias=False)
        self.pointer = Pointer(width)

    def encode(self, env: PlaneEnv, symmetries: list[int]) -> Tensor:
        """[symmetries, places, width]."""
        points = mirrored(env.points, symmetries)
        shares = env.shares[:, None].expand(len(points), -1, 1)
        nodes: Tensor = self.embed_stop(torch.cat([points, shares], dim=-1))
        if not env.is_tour:
            nodes = torch.cat([self.embed_depot(points[:, :1]), nodes[:, 1:]], dim=1)
        return cast(Tensor, self.layers(nodes))

    def reader(self, env: PlaneEnv, symmetries: list[int]) -> Reader:
        nodes = self.encode(env, symmetries)
        point = self.pointer.over(nodes)
        blocks = torch.arange(len(symmetries), device=self.device)[:, None]
        places = torch.arange(nodes.shape[1], device=self.device)

        def by_block(field: Tensor) -> Tensor:
            """From [plans, …] to [symmetries, plans in each, …]."""
            return cast(Tensor, field.unflatten(0, (len(symmetries), -1)))

        def read(seen: PlaneObservation) -> Scores:
            current = nodes[blocks, by_block(seen.current)]
            goal = nodes[blocks, by_block(seen.goal)]
            free = by_block(seen.free)[..., None]
            queries = self.query(torch.cat([current, goal, free], dim=-1))
            log_probs = point(queries, by_block(seen.feasible))
            actions = torch.where(seen.feasible, places, NO_ACTION)
            return Scores(actions, log_probs.flatten(0, 1))

        return read
