"""Low-rank adapters (LoRA; Hu et al., 2022): each later task adds a small correction to the first task's weights."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import torch
from numpy.random import Generator
from torch import Tensor, nn

from wellworn.archive import Arrays
from wellworn.experiment.methods.generated_weights import GeneratedWeights
from wellworn.learning.buffer import Experience
from wellworn.policies.model import Model

RANK = 2


class Adapters(GeneratedWeights):
    """A matrix gets the product of two thin ones, and a vector a shift of its own. Both begin at zero."""

    def start(self, rng: Generator) -> None:
        self._backbone = self.kept_tensors("backbone/")
        for name, value in self._backbone.items():
            if value.dim() == 2:
                rows, columns = value.shape
                self.extra[f"{name}/left"] = nn.Parameter(value.new_zeros(rows, RANK))
                self.extra[f"{name}/right"] = nn.Parameter(value.new_tensor(rng.normal(0, RANK**-0.5, (RANK, columns))))
            else:
                self.extra[f"{name}/shift"] = nn.Parameter(torch.zeros_like(value))
        self.load_generated()

    def generate(self) -> dict[str, Tensor]:
        return {name: value + _correction(self.extra, name) for name, value in self._backbone.items()}

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        prefix = len(self.old_tasks) if self.kept else "backbone"
        learned = self.extra if self.kept else dict(self.policy.named_parameters())
        return self.kept | {f"{prefix}/{name}": value.detach().cpu().numpy() for name, value in learned.items()}

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        adapted = {
            name: kept.get(f"backbone/{name}", value) + _correction(kept, f"{position}/{name}")
            for name, value in model.weights.items()
        }
        return replace(model, weights=adapted)


def _correction(adapter: Mapping[str, Any], name: str) -> Any:
    """From tensors or from arrays. It is 0 for a weight that has no adapter."""
    if f"{name}/left" in adapter:
        return adapter[f"{name}/left"] @ adapter[f"{name}/right"]
    return adapter.get(f"{name}/shift", 0)
