"""What the paper's backbones share: they read coordinates, pick the next place, and decode under eight symmetries."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import pad

from wellworn.policies.backbones.features import PlaneEnv, PlaneObservation
from wellworn.policies.base import MASKED, Policy, Scores
from wellworn.policies.next_node.layout import Singles
from wellworn.policies.next_node.torch_decoder import build_plans
from wellworn.policies.steps import NO_ACTION, Actions, Steps
from wellworn.problem.geometry import Ints
from wellworn.problem.plain import PlainInstance

SYMMETRIES = 8

Reader = Callable[[PlaneObservation], Scores]


class Backbone(Policy):
    """It takes the problem from each instance, so one model can learn both."""

    multi_start: ClassVar[bool]
    """Whether an instance's plans each begin at another stop. Tours always do."""

    @abstractmethod
    def reader(self, env: PlaneEnv, symmetries: list[int]) -> Reader:
        """Scores observations of the instance, which come in one equal block for each of the symmetries."""

    @torch.inference_mode()
    def roll_out(
        self, instance: PlainInstance, noise: Singles, starts: Ints, symmetries: list[int]
    ) -> tuple[Actions, Singles]:
        env = PlaneEnv(instance, self.device)
        read = self.reader(env, symmetries)
        return build_plans(env, lambda state: read(env.observe(state)), noise, torch.tensor(starts, device=self.device))

    def score(self, batch: Sequence[Steps]) -> Scores:
        """Training sees an instance as it is, in symmetry 0."""
        blocks = []
        for steps in batch:
            env = PlaneEnv(steps.instance, self.device)
            read = self.reader(env, [0])
            blocks += [read(env.observe(state)) for state in env.replay(steps)]
        width = max(block.actions.shape[1] for block in blocks)
        actions, log_probs = zip(*blocks, strict=True)
        return Scores(_stacked(actions, width, NO_ACTION), _stacked(log_probs, width, MASKED))


def mirrored(points: Tensor, symmetries: Sequence[int]) -> Tensor:
    """[symmetries, places, 2]: the unit square's flips and turns. Bits 0 and 1 flip an axis; bit 2 swaps them."""
    bits = torch.tensor([[symmetry & bit for bit in (1, 2, 4)] for symmetry in symmetries], device=points.device) > 0
    flipped = torch.where(bits[:, None, :2], 1 - points, points)
    return torch.where(bits[:, None, 2:], flipped.flip(-1), flipped)


def _stacked(blocks: Sequence[Tensor], width: int, filler: float) -> Tensor:
    return torch.cat([pad(block, (0, width - block.shape[1]), value=filler) for block in blocks])
