"""A frozen copy of a policy, and how far another lies from it at the steps that a batch has just taken."""

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.divergence import kl
from wellworn.learning.experience import some
from wellworn.learning.importance import set_weights
from wellworn.policies.base import Policy
from wellworn.policies.scoring import score
from wellworn.policies.steps import NO_ACTION, Rollouts, Steps
from wellworn.problem.day import Day


class Teacher:
    def __init__(self, policy: Policy) -> None:
        self._policy = deepcopy(policy).requires_grad_(False)

    @property
    def tensors(self) -> dict[str, Tensor]:
        """Its weights, which change in place, for a method's `working`."""
        return {f"teacher/{name}": value for name, value in self._policy.state_dict().items()}

    def become(self, policy: Policy) -> None:
        self._policy.load_state_dict(policy.state_dict())

    def take(self, weights: Tensor) -> None:
        """All weights as one vector."""
        set_weights(self._policy, weights)

    def distance(self, student: Policy, batch: Sequence[Rollouts[Day]], count: int, rng: Generator) -> Tensor | None:
        """The mean of KL(teacher ‖ student) over about `count` steps at which the student had a choice."""
        if not (steps := _some_steps(batch, count, rng)):
            return None
        taught = score(self._policy, steps)
        scores = score(student, steps)
        return kl(taught.log_probs, scores.log_probs, scores.actions != NO_ACTION).mean()


def _some_steps(batch: Sequence[Rollouts[Day]], count: int, rng: Generator) -> list[Steps[Day]]:
    """From as few instances as may be, since encoding one costs more than scoring many of its steps."""
    picked = []
    left = count
    for position in rng.permutation(len(batch)):
        rollouts = batch[position]
        choices = np.argwhere(rollouts.doubts > 0).astype(np.int32)
        if taken := min(left, len(choices), rollouts.instance.size):
            plans, times = some(choices, taken, rng).T
            picked.append(Steps(rollouts.instance, rollouts.decisions, plans, times))
            left -= taken
    return picked
