"""Generative replay (Shin et al., 2017): half of the training is on instances from a fitted model of each old task."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from wellworn.learning.buffer import Experience
from wellworn.learning.methods.base import Method
from wellworn.learning.questions import Questions, steps_in
from wellworn.problem.day import Day
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.sources.base import Source
from wellworn.sources.fitted import FittedDays
from wellworn.sources.mixture import half_and_half

_STEPS_TO_FIT = 512
_BLUR = 0.1


class GenerativeReplay(Method):
    """The models are fitted to the buffer's instances and never stored, so a deleted task leaves no places behind.

    They make plain days, or questions about habits, but no days with rules.
    """

    def start(self, rng: Generator) -> None:
        examples: dict[str, dict[str, PlainInstance]] = {}
        stored = self.buffer.sample(_STEPS_TO_FIT, rng)
        for step in stored:
            if isinstance(step.instance, PlainInstance) and step.instance.geometry.kind != "matrix":
                examples.setdefault(step.task, {})[step.instance.key] = step.instance
        self._fitted: list[Source] = [FittedDays(list(instances.values()), rng) for instances in examples.values()]
        if habits := [step for step in stored if step.is_habit]:
            self._fitted.append(_FittedQuestions(habits, self.task.problem))

    def source(self, rng: Generator) -> Source:
        return half_and_half(self.task, self._fitted)


@dataclass(frozen=True)
class _FittedQuestions:
    """A kernel density over stored questions. The answer is drawn from what the model of that time believed."""

    stored: Sequence[Experience]
    problem: Problem

    def sample(self, rng: Generator) -> Day:
        step = self.stored[int(rng.integers(len(self.stored)))]
        asked = steps_in(step.instance)
        assert asked is not None
        blur = 1 + _BLUR * rng.standard_normal(asked.features.shape[-1])
        answer = rng.choice(step.actions, size=1, p=step.probs / step.probs.sum(dtype=np.float64))
        features = (asked.features * blur).astype(asked.features.dtype)
        return Questions(replace(asked, features=features, chosen=answer.astype(np.int64))).as_day()
