"""After Li et al. (arXiv 2510.10262): instances of old tasks are generated again, and an exemplar is imitated."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from wellworn.learning.methods.base import total
from wellworn.learning.methods.lwf import LwF
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day
from wellworn.sources.base import Source
from wellworn.sources.mixture import half_and_half


class LiInter(LwF):
    """The exemplar is the policy at the end of the last task."""

    def source(self, rng: Generator) -> Source:
        return half_and_half(self.task, self.old_tasks)


class LiIntra(LiInter):
    """The exemplar is the policy at the end of the last epoch."""

    plain_at_first = False

    def start(self, rng: Generator) -> None:
        super().start(rng)
        self.working |= self.teacher.tensors

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        return total((self.strength, self.teacher.distance(self.policy, batch, self.recipe.experiences, rng)))

    def after_epoch(self) -> None:
        self.teacher.become(self.policy)
