"""Meta-training of Omni's base model, by the first-order rule that its authors also offer: Reptile."""

from functools import cached_property

import numpy as np
import torch
from torch import Tensor

from wellworn.experiment.policies.backbones.base import BASE_SIZES
from wellworn.learning.trainer import Trainer
from wellworn.sources.generators import DISTRIBUTIONS, GeneratedDays

INNER_STEPS = 4
KEPT = 0.75  # the share of a round's change that stays

_ROUNDS = 1000  # a random stream apart from the trainer's


class MetaTrainer(Trainer):
    """Each round adapts to one size and distribution, and then goes part of the way back to where it began."""

    @cached_property
    def _origin(self) -> dict[str, Tensor]:
        return {name: value.clone() for name, value in self._policy.state_dict().items()}

    def _tensors(self) -> dict[str, Tensor]:
        return super()._tensors() | {f"origin/{name}": value for name, value in self._origin.items()}

    def _step(self) -> None:
        origin = self._origin
        rng = np.random.default_rng([self._seed, _ROUNDS, self.steps // INNER_STEPS])
        distribution = str(rng.choice(list(DISTRIBUTIONS)))
        size = int(rng.integers(*BASE_SIZES, endpoint=True))
        self._method.task = GeneratedDays(self._policy.problem, distribution, size)
        super()._step()
        if (self.steps + 1) % INNER_STEPS == 0:
            with torch.no_grad():
                for name, weights in self._policy.state_dict().items():
                    weights.copy_(origin[name].lerp_(weights, KEPT))
