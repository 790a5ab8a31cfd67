"""Omni (Zhou et al., 2023): POMO with batch normalisation. `learning/meta.py` meta-trains its base model."""

from dataclasses import replace

from torch import Tensor, nn

from wellworn.experiment.policies.backbones.base import SYMMETRIES
from wellworn.experiment.policies.backbones.features import PlaneEnv
from wellworn.experiment.policies.backbones.pomo import PomoPolicy


class _BatchNorm(nn.BatchNorm1d):
    def __init__(self, width: int) -> None:
        super().__init__(width, track_running_stats=False)

    def forward(self, nodes: Tensor) -> Tensor:
        return super().forward(nodes.flatten(0, 1)).view_as(nodes)


class OmniPolicy(PomoPolicy):
    """Its batch is always the eight symmetries of one instance.

    So a step's probabilities depend on no other instance, and a stored step can be scored again as it was taken.
    """

    architecture = "omni"
    norm = _BatchNorm
    recipe = replace(PomoPolicy.recipe, batch_stops=80, experiences=16)

    def encode(self, env: PlaneEnv, symmetries: list[int]) -> Tensor:
        return super().encode(env, list(range(SYMMETRIES)))[symmetries]
