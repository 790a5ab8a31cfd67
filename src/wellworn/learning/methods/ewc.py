"""Elastic weight consolidation (Kirkpatrick et al., 2017): a spring holds each weight where earlier tasks left it."""

from collections.abc import Sequence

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
        """After another method, a base model or a change of the model's parts, the buffer stands for earlier tasks."""
        if self.kept and len(self.kept["anchor"]) == len(weights(self.policy)):
            self.stiffness, self.anchor = (
                torch.tensor(self.kept[name], device=self.policy.device) for name in ("stiffness", "anchor")
            )
        else:
            self.stiffness = self.inherited_importance(self.buffer.sample(_STEPS_FOR_A_START, rng), rng)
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

    def inherited_importance(self, stored: Sequence[Experience], rng: Generator) -> Tensor:
        """The importance for tasks that this method has not learned itself."""
        return self.importance(stored, rng)

    def join(self, importance: Tensor, learned: Tensor) -> tuple[Tensor, Tensor]:
        """The stiffness and anchor of the old spring and the new task's together."""
        stiffness = self.stiffness + importance
        return stiffness, learned.lerp(self.anchor, (self.stiffness / stiffness).nan_to_num(0))
