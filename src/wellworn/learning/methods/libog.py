"""After LiBOG (Pei et al., 2025): EWC between tasks, and within one a pull towards its best epoch's behaviour."""

from collections.abc import Sequence

import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.distillation import Teacher
from wellworn.learning.methods.base import total
from wellworn.learning.methods.ewc import EWC
from wellworn.learning.probe import Probe
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

ELITE_WEIGHT = 0.5


class LiBOG(EWC):
    plain_at_first = False

    def start(self, rng: Generator) -> None:
        super().start(rng)
        self._probe = Probe(self.task, rng)
        self._elite = Teacher(self.policy)
        self._best = torch.tensor(torch.inf, dtype=torch.float64)
        self.working |= {"best": self._best, **self._elite.tensors}

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        steps = self.recipe.experiences if self._best.isfinite() else 0
        astray = self._elite.distance(self.policy, batch, steps, rng)
        return total((1, super().penalty(batch, rng)), (ELITE_WEIGHT, astray))

    def after_epoch(self) -> None:
        if (ratio := self._probe.ratio(self.policy.to_model())) < self._best:
            self._best.fill_(ratio)
            self._elite.become(self.policy)
