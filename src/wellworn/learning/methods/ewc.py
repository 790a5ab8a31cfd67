"""Elastic weight consolidation (Kirkpatrick et al., 2017): a spring holds each weight where earlier tasks left it."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.archive import Arrays
from wellworn.learning.buffer import Experience
from wellworn.learning.importance import fisher, weights
from wellworn.learning.methods.base import Method
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

_STEPS_FOR_A_START = 2048


class EWC(Method):
    """One spring for each task adds up to one spring in all, so the state does not grow."""

    default_strength = 100.0

    def start(self, rng: Generator) -> None:
        """After another method, or a base model, the buffer stands for all earlier tasks."""
        if self.kept:
            # The state may be from before the model had its last parts, which then have no springs.
            new_weights = len(weights(self.policy)) - len(self.kept["anchor"])
            self.stiffness, self.anchor = (
                torch.tensor(np.pad(self.kept[name], (0, new_weights)), device=self.policy.device)
                for name in ("stiffness", "anchor")
            )
        else:
            self.stiffness = self.importance(self.buffer.sample(_STEPS_FOR_A_START, rng), rng)
            self.anchor = weights(self.policy).detach()

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not self.stiffness.any():
            return None
        return self.strength / 2 * (self.stiffness * (weights(self.policy) - self.anchor).square()).sum()

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        stiffness, anchor = self.join(self.importance(experiences, rng), weights(self.policy).detach())
        return {"stiffness": stiffness.cpu().numpy(), "anchor": anchor.cpu().numpy()}

    def importance(self, experiences: Sequence[Experience], rng: Generator) -> Tensor:
        return fisher(self.policy, experiences, rng)

    def join(self, importance: Tensor, learned: Tensor) -> tuple[Tensor, Tensor]:
        """The stiffness and anchor of the old spring and the new task's together."""
        stiffness = self.stiffness + importance
        return stiffness, learned.lerp(self.anchor, (self.stiffness / stiffness).nan_to_num(0))
