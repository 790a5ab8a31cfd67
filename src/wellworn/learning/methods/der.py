"""DER++ (Buzzega et al., 2020): at stored steps, match the old logits and take the old best action."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from wellworn.learning.divergence import LEAST_PROBABILITY, logarithm
from wellworn.learning.experience import recall
from wellworn.learning.methods.base import Method
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

LABEL_WEIGHT = 0.5


class DERPlusPlus(Method):
    default_strength = 0.3

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not (experiences := self.stored_steps(rng)):
            return None
        return self.strength * dark_loss(*recall(self.policy, experiences))


def dark_loss(log_probs: Tensor, stored: Tensor, feasible: Tensor) -> Tensor:
    """A buffer holds probabilities, so logits are known only up to a shift, which is taken out."""
    known = feasible & (stored > LEAST_PROBABILITY)
    errors = (log_probs - logarithm(stored)) * known
    counts = known.sum(dim=1, keepdim=True).clamp(min=1)
    shifts = errors.sum(dim=1, keepdim=True) / counts
    squares = ((errors - shifts) * known).square() / counts
    labels = (log_probs * known).gather(1, stored.argmax(dim=1, keepdim=True))
    return (squares.sum(dim=1) - LABEL_WEIGHT * labels[:, 0]).mean()
