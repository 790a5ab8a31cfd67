"""After Li et al. (arXiv 2510.10262): instances of old tasks are generated again, and an exemplar is imitated."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from wellworn.envs.steps import Rollouts
from wellworn.instance.day import Day
from wellworn.learning.methods.base import total
from wellworn.learning.methods.lwf import LwF
from wellworn.tasks.base import Task

REPLAYED = 0.5  # the share of instances that come from old tasks


class LiInter(LwF):
    """The exemplar is the policy at the end of the last task."""

    def source(self, rng: Generator) -> Task:
        if self.old_tasks and rng.random() < REPLAYED:
            return self.old_tasks[int(rng.integers(len(self.old_tasks)))]
        return self.task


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
