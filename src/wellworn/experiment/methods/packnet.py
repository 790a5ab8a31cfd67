"""PackNet (Mallya and Lazebnik, 2018): a task keeps its largest weights for good, and frees the rest for later ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator

from wellworn.archive import Arrays
from wellworn.learning.buffer import Experience
from wellworn.learning.methods.base import Method
from wellworn.policies.model import Model

KEPT = 0.4  # of the weights that are free in each matrix; vectors belong to the first task
PRUNED_AT = 0.75  # the share of the budget; the rest mends what pruning broke
FREE = 2**15 - 1


class PackNet(Method):
    """The state names each weight's owner: a task's position, or FREE."""

    isolates = True
    plain_at_first = False

    def start(self, rng: Generator) -> None:
        self._position = len(self.old_tasks)
        self.second_phase_at = PRUNED_AT
        self._frozen = {name: value.detach().clone() for name, value in self.policy.named_parameters()}
        for name, value in self._frozen.items():
            owners = torch.tensor(self.kept[name]) if self.kept else torch.full(value.shape, FREE, dtype=torch.int16)
            owners[owners == FREE] = self._position
            self.working[name] = owners.to(value.device)

    def before_step(self, rng: Generator) -> None:
        for name, parameter in self.policy.named_parameters():
            if parameter.grad is not None:
                parameter.grad *= self.working[name] == self._position

    def after_step(self) -> None:
        """The optimiser mixes a matrix's gradients, so a weight without one can still have moved."""
        for name, parameter in self.policy.named_parameters():
            owners = self.working[name]
            others = self._frozen[name] * (owners < self._position)
            parameter.data.copy_(torch.where(owners == self._position, parameter.data, others))

    def begin_second_phase(self) -> None:
        for name, parameter in self.policy.named_parameters():
            own = self.working[name] == self._position
            sizes = parameter.detach().abs()
            if parameter.dim() == 2 and own.any():
                self.working[name][own & (sizes < sizes[own].quantile(1 - KEPT))] = FREE
        self.after_step()

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        return {name: owners.cpu().numpy() for name, owners in self.working.items()}

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        masked = {name: np.where(kept[name] <= position, value, 0) for name, value in model.weights.items()}
        return replace(model, weights=masked)
