"""The instance-level buffer, an ablation: whole plans are kept, dropped and replayed together."""

from collections.abc import Iterable

import numpy as np

from wellworn.learning.buffer import CAPACITY, Experience, MemoryBuffer
from wellworn.learning.experience import STEPS_AN_INSTANCE, by_instance


class PlanBuffer(MemoryBuffer):
    """It has room for as many instances as a step buffer of the same capacity, and `seen` counts plans."""

    def __init__(self, capacity: int = CAPACITY, experiences: Iterable[Experience] = (), seen: int = 0) -> None:
        super().__init__(capacity, experiences)
        self._plans = by_instance(self._held)
        self.seen = max(seen, len(self._plans))

    def offer(self, experiences: Iterable[Experience], rng: np.random.Generator) -> None:
        room = max(1, self.capacity // STEPS_AN_INSTANCE)
        for plan in by_instance(experiences):
            self.seen += 1
            slot = int(rng.random() * self.seen)
            if len(self._plans) < room:
                self._plans.append(plan)
            elif slot < room:
                self._plans[slot] = plan
        self._held = [step for plan in self._plans for step in plan]

    def sample(self, count: int, rng: np.random.Generator) -> list[Experience]:
        """Whole plans, until they hold `count` steps or more."""
        steps: list[Experience] = []
        for slot in rng.permutation(len(self._plans)):
            if len(steps) >= count:
                break
            steps += self._plans[slot]
        return steps
