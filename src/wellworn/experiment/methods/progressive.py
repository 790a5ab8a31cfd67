"""After progressive networks (Rusu et al., 2016): each task adds a column that draws on the frozen earlier ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import nn

from wellworn.archive import Arrays
from wellworn.learning.buffer import Experience
from wellworn.learning.methods.base import Method
from wellworn.policies.model import Model


class Progressive(Method):
    """Lateral connections join weights, not activations, so that a column decodes as any policy does.

    A layer is its own weights plus a learned share of that layer in each earlier column. It begins as the last one.
    """

    isolates = True

    def start(self, rng: Generator) -> None:
        self._columns = {name: torch.tensor(stack, device=self.policy.device) for name, stack in self.kept.items()}
        self.extra = {
            f"{name}/lateral": nn.Parameter(each.new_zeros(len(each))) for name, each in self._columns.items()
        }

    def before_step(self, rng: Generator) -> None:
        self._before = {name: shares.detach().clone() for name, shares in self.extra.items()}
        for name, columns in self._columns.items():
            slope = self.policy.get_parameter(name).grad
            self.extra[f"{name}/lateral"].grad = None if slope is None else columns.flatten(1) @ slope.flatten()

    def after_step(self) -> None:
        for name, columns in self._columns.items():
            change = self.extra[f"{name}/lateral"].detach() - self._before[f"{name}/lateral"]
            self.policy.get_parameter(name).data.add_(torch.tensordot(change, columns, dims=1))

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        column = self.policy.to_model().weights
        return {name: np.stack([*self.kept.get(name, ()), value]) for name, value in column.items()}

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        return replace(model, weights={name: stack[position] for name, stack in kept.items()})
