"""After von Oswald et al. (2020): one network makes each task's weights from its embedding, and keeps the old ones."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn

from wellworn.archive import Arrays
from wellworn.experiment.methods.generated_weights import GeneratedWeights
from wellworn.learning.buffer import Experience
from wellworn.policies.model import Model
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

UNITS = 4  # the length of an embedding. Its first number is 1 in every task, and the others are learned.
SCATTER = 0.5  # how far from the last task's embedding a new one begins


class Hypernetwork(GeneratedWeights):
    """The network is linear: a task's weights are the sum of UNITS sets of weights, each times an embedding's number.

    The first task's weights are the first set. The penalty is the squared change in the weights of old tasks.
    """

    default_strength = 1.0

    def start(self, rng: Generator) -> None:
        self._first_sets = self.kept_tensors("sets/")
        if not self.kept:
            return
        self._old_embeddings = torch.tensor(self.kept["embeddings"], device=self.policy.device)
        for name, sets in self._first_sets.items():
            self.extra |= {f"{name}/{unit}": nn.Parameter(sets[unit].clone()) for unit in range(UNITS)}
        last = self._old_embeddings[-1, 1:]
        self.extra["embedding"] = nn.Parameter(last + last.new_tensor(rng.normal(0, SCATTER, UNITS - 1)))
        self.load_generated()

    def generate(self) -> dict[str, Tensor]:
        return {name: torch.tensordot(self._embedding(), self._sets(name), dims=1) for name in self._first_sets}

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not self.kept:
            return None
        changes = [
            torch.tensordot(self._old_embeddings, self._sets(name) - sets, dims=1).square().sum()
            for name, sets in self._first_sets.items()
        ]
        return self.strength * torch.stack(changes).sum() / len(self._old_embeddings)

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        if self.kept:
            embeddings = torch.vstack([self._old_embeddings, self._embedding()])
            sets = {name: self._sets(name) for name in self._first_sets}
        else:
            embeddings = torch.eye(1, UNITS, device=self.policy.device)
            sets = {name: torch.tensordot(embeddings[0], each, dims=0) for name, each in self.policy.named_parameters()}
        tensors = {"embeddings": embeddings} | {f"sets/{name}": value for name, value in sets.items()}
        return {name: value.detach().cpu().numpy() for name, value in tensors.items()}

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        embedding = kept["embeddings"][position]
        names = [name for name in model.weights if f"sets/{name}" in kept]
        generated = {name: np.tensordot(embedding, kept[f"sets/{name}"], axes=1) for name in names}
        return replace(model, weights=model.weights | generated)

    def _embedding(self) -> Tensor:
        learned = self.extra["embedding"]
        return torch.cat([learned.new_ones(1), learned])

    def _sets(self, name: str) -> Tensor:
        return torch.stack([self.extra[f"{name}/{unit}"] for unit in range(UNITS)])
