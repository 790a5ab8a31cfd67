"""LLR-BC (Pei et al., arXiv 2509.21765): keep behaving as before at stored decision steps."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.divergence import kl, logarithm
from wellworn.learning.experience import TYPICAL_SIZE, recall
from wellworn.learning.methods.base import Method, total
from wellworn.learning.options import LearningOptions
from wellworn.policies.base import MASKED
from wellworn.policies.networks import recipe_of
from wellworn.policies.parts import by_part
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

_DEFAULTS = LearningOptions()


class LLRBC(Method):
    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        terms = []
        for part, experiences in by_part(self.stored_steps(rng, self.experiences_for(batch))).items():
            loss = consolidation_loss(*recall(self.policy, experiences), self.options)
            terms.append((recipe_of(part, self.recipe).alpha, loss))
        return total(*terms)

    def experiences_for(self, batch: Sequence[Rollouts[Day]]) -> int:
        """|E|."""
        if not self.options.adaptive_experiences:
            return self.recipe.experiences
        size = float(np.mean([rollouts.instance.size for rollouts in batch]))
        return max(1, round(self.recipe.experiences * size / TYPICAL_SIZE))


def confidence_weights(stored: Tensor, feasible: Tensor, weighting: str = "variance") -> Tensor:
    """CaEW: 1 − var(P) / var_max for each step [steps, actions], which is 1 for a uniform P and 0 for a certain one."""
    count = feasible.sum(dim=1).clamp(min=1)
    if weighting == "variance":
        variance = ((stored - 1 / count[:, None]).square() * feasible).sum(dim=1) / count
        weights = 1 - variance / ((count - 1) / count**2)
    elif weighting == "entropy":
        weights = torch.special.entr(stored).sum(dim=1) / count.log()
    else:
        weights = stored.new_ones(len(stored))
    return torch.where(count > 1, weights, 0).clamp(min=0)


def consolidation_loss(
    log_probs: Tensor, stored: Tensor, feasible: Tensor, options: LearningOptions = _DEFAULTS
) -> Tensor:
    """DsBC: Σ w · KL(current ‖ stored), with the weights normalised over these steps."""
    current = log_probs
    old = logarithm(stored)
    if options.double_softmax:
        current, old = (probs.masked_fill(~feasible, MASKED).log_softmax(dim=1) for probs in (log_probs.exp(), stored))
    divergence = kl(current, old, feasible) if options.divergence == "reverse" else kl(old, current, feasible)
    weights = confidence_weights(stored, feasible, options.weighting)
    return (weights * divergence).sum() / weights.sum().clamp(min=1e-12)
