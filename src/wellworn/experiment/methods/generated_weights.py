"""What methods share that learn something else than the policy's weights, and make the weights from it."""

import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.methods.base import Method


class GeneratedWeights(Method):
    """The first task is fine-tuned. For a later one, `start` fills `extra`, and only that is learned."""

    isolates = True

    def generate(self) -> dict[str, Tensor]:
        """The policy's weights by name, as a function of `extra` through which gradients flow."""
        raise NotImplementedError

    def kept_tensors(self, prefix: str) -> dict[str, Tensor]:
        """The arrays that earlier tasks kept under this prefix, by the rest of their names."""
        return {
            name.removeprefix(prefix): torch.tensor(value, device=self.policy.device)
            for name, value in self.kept.items()
            if name.startswith(prefix)
        }

    def before_step(self, rng: Generator) -> None:
        """Passes the gradients of the weights on to `extra`, by the chain rule."""
        if not self.extra:
            return
        generated = self.generate()
        slopes = {name: each.grad for name, each in self.policy.named_parameters() if each.grad is not None}
        torch.autograd.backward([generated[name] for name in slopes], list(slopes.values()))
        self.policy.zero_grad()

    def after_step(self) -> None:
        for parameter in self.extra.values():
            parameter.grad = None
        self.load_generated()

    @torch.no_grad()
    def load_generated(self) -> None:
        if self.extra:
            self.policy.load_state_dict(self.generate(), strict=False)
