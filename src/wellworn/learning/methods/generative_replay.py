"""Generative replay (Shin et al., 2017): half of the training is on instances from a fitted model of each old task."""

from numpy.random import Generator

from wellworn.instance.plain import PlainInstance
from wellworn.learning.methods.base import Method
from wellworn.tasks.base import Task
from wellworn.tasks.fitted import FittedTask
from wellworn.tasks.mixture import half_and_half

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
        self._fitted = [FittedTask(list(instances.values()), rng) for instances in examples.values()]

    def source(self, rng: Generator) -> Task:
        return half_and_half(self.task, self._fitted)
