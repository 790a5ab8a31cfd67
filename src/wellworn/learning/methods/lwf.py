"""LwF (Li and Hoiem, 2017): on the new task's steps, stay near the policy that the task began with."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from wellworn.learning.distillation import Teacher
from wellworn.learning.methods.base import Method, total
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day


class LwF(Method):
    default_strength = 1.0

    def start(self, rng: Generator) -> None:
        self.teacher = Teacher(self.policy)

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not self.has_past:
            return None
        return total((self.strength, self.teacher.distance(self.policy, batch, self.recipe.experiences, rng)))
