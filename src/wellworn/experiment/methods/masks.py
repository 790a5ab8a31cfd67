"""Learned masks (Piggyback; Mallya et al., 2018): each later task learns which of the first task's weights to use."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from numpy.random import Generator
from torch import Tensor, nn

from wellworn.archive import Arrays
from wellworn.experiment.methods.generated_weights import GeneratedWeights
from wellworn.learning.buffer import Experience
from wellworn.policies.model import Model

FIRST_SCORE = 0.1  # A weight is used while its score is above 0, so a task begins with all of them.


class Masks(GeneratedWeights):
    def start(self, rng: Generator) -> None:
        self._backbone = self.kept_tensors("backbone/")
        self.extra = {
            f"{name}/score": nn.Parameter(torch.full_like(value, FIRST_SCORE)) for name, value in self._backbone.items()
        }
        self.load_generated()

    def generate(self) -> dict[str, Tensor]:
        masked = {}
        for name, value in self._backbone.items():
            score = self.extra[f"{name}/score"]
            # The mask is 0 or 1, and has the gradient of the score itself.
            mask = (score > 0).float() + (score - score.detach())
            masked[name] = value * mask
        return masked

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        if not self.kept:
            return {f"backbone/{name}": value.detach().cpu().numpy() for name, value in self.policy.named_parameters()}
        position = len(self.old_tasks)
        masks = {f"{position}/{name}": (self.extra[f"{name}/score"] > 0).cpu().numpy() for name in self._backbone}
        return self.kept | masks

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        masked = {
            name: kept.get(f"backbone/{name}", value) * kept.get(f"{position}/{name}", True)
            for name, value in model.weights.items()
        }
        return replace(model, weights=masked)
