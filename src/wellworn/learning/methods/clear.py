"""After CLEAR (Rolnick et al., 2019): half of the training is on stored instances, and old behaviour is cloned."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator
from torch import Tensor

from wellworn.learning.buffer import Buffer
from wellworn.learning.divergence import cloning_loss
from wellworn.learning.experience import recall
from wellworn.learning.methods.base import Method
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn.sources.base import Source

REPLAYED = 0.5


class CLEAR(Method):
    """A stored instance is solved anew, so there is nothing off-policy to correct. There is no critic to clone."""

    default_strength = 1.0

    def source(self, rng: Generator) -> Source:
        return _Stored(self.task.problem, self.buffer) if self.has_past and rng.random() < REPLAYED else self.task

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not (experiences := self.stored_steps(rng)):
            return None
        return self.strength * cloning_loss(*recall(self.policy, experiences))


@dataclass(frozen=True)
class _Stored:
    problem: Problem
    buffer: Buffer

    def sample(self, rng: Generator) -> Day:
        return self.buffer.sample(1, rng)[0].instance
