"""Generative replay (Shin et al., 2017): half of the training is on instances from a fitted model of each old task."""

from numpy.random import Generator

from wellworn.learning.methods.base import Method
from wellworn.problem.plain import PlainInstance
from wellworn.sources.base import Source
from wellworn.sources.fitted import FittedDays
from wellworn.sources.mixture import half_and_half

_STEPS_TO_FIT = 512


class GenerativeReplay(Method):
    """The models are fitted to the buffer's instances and never stored, so a deleted task leaves no places behind.

    They make plain days only.
    """

    def start(self, rng: Generator) -> None:
        examples: dict[str, dict[str, PlainInstance]] = {}
        for step in self.buffer.sample(_STEPS_TO_FIT, rng):
            if isinstance(step.instance, PlainInstance) and step.instance.geometry.kind != "matrix":
                examples.setdefault(step.task, {})[step.instance.key] = step.instance
        self._fitted = [FittedDays(list(instances.values()), rng) for instances in examples.values()]

    def source(self, rng: Generator) -> Source:
        return half_and_half(self.task, self._fitted)
