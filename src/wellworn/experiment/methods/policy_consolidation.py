"""After policy consolidation (Kaplanis et al., 2019): the policy is tied to a chain of ever slower copies of itself."""

from collections.abc import Sequence

import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.archive import Arrays
from wellworn.learning.buffer import Experience
from wellworn.learning.distillation import Teacher
from wellworn.learning.importance import weights
from wellworn.learning.methods.base import Method, total
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

COPIES = 4
FIRST_RATE = 0.01  # the share of its distance from the policy that the first copy makes up in a step
SLOWING = 4  # each further copy moves this many times slower


class PolicyConsolidation(Method):
    """The copies pull at their neighbours' weights. Only the tie of the policy to the first copy is a KL divergence.

    The chain is made from the weights that the first task ends with.
    """

    default_strength = 1.0

    def start(self, rng: Generator) -> None:
        if self.kept:
            self._first_copy = Teacher(self.policy)
            self._chain = self.working["chain"] = torch.tensor(self.kept["chain"], device=self.policy.device)
            self._rates = FIRST_RATE / SLOWING ** torch.arange(COPIES, device=self.policy.device)[:, None]

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not self.kept:
            return None
        self._first_copy.take(self._chain[0])
        return total((self.strength, self._first_copy.distance(self.policy, batch, self.recipe.experiences, rng)))

    def after_step(self) -> None:
        if self.kept:
            faster = torch.vstack([weights(self.policy).detach(), self._chain[:-1]])
            slower = torch.vstack([self._chain[1:], self._chain[-1]])
            self._chain += self._rates * ((faster - self._chain) + (slower - self._chain))

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        chain = self._chain if self.kept else weights(self.policy).detach().repeat(COPIES, 1)
        return {"chain": chain.cpu().numpy()}
