"""What the paper's backbones share: they read coordinates, pick the next place, and decode under eight symmetries."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import torch
from torch import Tensor

from wellworn.experiment.policies.backbones.features import PlaneEnv, PlaneObservation
from wellworn.experiment.policies.next_node.layout import Singles
from wellworn.experiment.policies.next_node.torch_decoder import build_plans
from wellworn.policies.base import Policy, Scores, stacked
from wellworn.policies.steps import Actions, Steps
from wellworn.problem.geometry import Ints
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.sources.base import Source
from wellworn.sources.varied import VariedDays

SYMMETRIES = 8
BASE_SIZES = 20, 100

Reader = Callable[[PlaneObservation], Scores]


class Backbone(Policy):
    """It takes the problem from each instance, so one model can learn both."""

    multi_start: ClassVar[bool]
    """Whether an instance's plans each begin at another stop. Tours always do."""

    @classmethod
    def base_days(cls, problem: Problem) -> Source:
        """Small days of coordinates."""
        return VariedDays(problem, sizes=BASE_SIZES, road_share=0)

    @abstractmethod
    def reader(self, env: PlaneEnv, symmetries: list[int]) -> Reader:
        """Scores observations of the instance, which come in one equal block for each of the symmetries."""

    @torch.inference_mode()
    def roll_out(
        self, instance: PlainInstance, noise: Singles, starts: Ints, symmetries: list[int]
    ) -> tuple[Actions, Singles]:
        env = PlaneEnv(instance, self.device)
        read = self.reader(env, symmetries)
        first_places = torch.tensor(starts, device=self.device)
        return build_plans(env, lambda state: read(env.observe(state)), noise, first_places)

    def score(self, batch: Sequence[Steps]) -> Scores:
        """Training sees an instance as it is, in symmetry 0."""
        blocks = []
        for steps in batch:
            env = PlaneEnv(steps.instance, self.device)
            read = self.reader(env, [0])
            blocks += [read(env.observe(state)) for state in env.replay(steps)]
        return stacked(blocks)


def mirrored(points: Tensor, symmetries: Sequence[int]) -> Tensor:
    """[symmetries, places, 2]: the unit square's flips and turns. Bits 0 and 1 flip an axis; bit 2 swaps them."""
    bits = torch.tensor([[symmetry & bit for bit in (1, 2, 4)] for symmetry in symmetries], device=points.device) > 0
    flips = bits[:, None, :2]
    swaps = bits[:, None, 2:]
    flipped = torch.where(flips, 1 - points, points)
    return torch.where(swaps, flipped.flip(-1), flipped)
