"""After Progress & Compress (Schwarz et al., 2018): a copy learns freely, and then teaches the guarded original."""

from collections.abc import Sequence

from numpy.random import Generator
from torch import Tensor

from wellworn.learning.distillation import Teacher
from wellworn.learning.importance import set_weights, weights
from wellworn.learning.methods.base import total
from wellworn.learning.methods.online_ewc import OnlineEWC
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day

PROGRESS = 0.65  # the share of the budget
STEPS_TAUGHT = 400


class ProgressCompress(OnlineEWC):
    """The active column begins as a copy of the knowledge base, in place of reading it through lateral connections."""

    default_strength = 1.0

    def start(self, rng: Generator) -> None:
        super().start(rng)
        self._knowledge = weights(self.policy).detach()
        self._active = Teacher(self.policy)
        self.working |= self._active.tensors
        self.second_phase_at = PROGRESS if self.has_past else 1

    @property
    def rewarded(self) -> bool:
        return not self.second_phase

    def begin_second_phase(self) -> None:
        self._active.become(self.policy)
        set_weights(self.policy, self._knowledge)

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        if not self.second_phase:
            return None
        return total(
            (1, self._active.distance(self.policy, batch, STEPS_TAUGHT, rng)), (1, super().penalty(batch, rng))
        )
