"""Synaptic intelligence (Zenke et al., 2017): a weight matters as much as its moves have lowered the loss."""

from collections.abc import Sequence

import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.buffer import Experience
from wellworn.learning.importance import fisher, gradient, weights
from wellworn.learning.methods.ewc import EWC

DAMPING = 1e-3


class SynapticIntelligence(EWC):
    default_strength = 0.01
    plain_at_first = False

    def start(self, rng: Generator) -> None:
        self._origin = weights(self.policy).detach()
        self._gained = self.working["gained"] = torch.zeros_like(self._origin)
        super().start(rng)

    def before_step(self, rng: Generator) -> None:
        self._before = weights(self.policy).detach()
        self._slope = gradient(self.policy) - self.strength * self.stiffness * (self._before - self.anchor)

    def after_step(self) -> None:
        self._gained -= self._slope * (weights(self.policy).detach() - self._before)

    def importance(self, experiences: Sequence[Experience], rng: Generator) -> Tensor:
        return self._gained.clamp(min=0) / ((weights(self.policy).detach() - self._origin).square() + DAMPING)

    def inherited_importance(self, stored: Sequence[Experience], rng: Generator) -> Tensor:
        """The path by which another method made the policy is unknown, so those tasks get the springs of EWC."""
        return fisher(self.policy, stored, rng) * EWC.default_strength / self.default_strength

    def join(self, importance: Tensor, learned: Tensor) -> tuple[Tensor, Tensor]:
        return self.stiffness + importance, learned
