"""A quick, repeatable look at how well a policy does on a task, for methods that steer by it."""

import numpy as np

from wellworn.learning.evaluation.trials import run_trial
from wellworn.learning.questions import steps_in
from wellworn.policies.decoding import decode
from wellworn.policies.habit.decoder import habit_weights, log_probs
from wellworn.policies.model import Model
from wellworn.policies.networks import untrained_model
from wellworn.problem.day import Day, RuledDay
from wellworn.problem.schema import Options
from wellworn.sources.base import Source

_STOPS = 200


class Probe:
    """A few days of the task, each with the length of the plan that an untrained policy makes greedily."""

    def __init__(self, task: Source, rng: np.random.Generator) -> None:
        self._days = [task.sample(rng)]
        while sum(each.size for each in self._days) < _STOPS:
            self._days.append(task.sample(rng))
        self._prior = self._length(untrained_model("merge", task.problem))

    def ratio(self, model: Model) -> float:
        """The length of the model's greedy plans over the prior's."""
        return self._length(model) / max(self._prior, 1e-30)

    def _length(self, model: Model) -> float:
        return sum(_greedy_length(model, day) for day in self._days)


def _greedy_length(model: Model, day: Day) -> float:
    """For questions about habits, the cross-entropy of the drivers' answers."""
    if (steps := steps_in(day)) is not None:
        return float(-log_probs(habit_weights(model), steps)[np.arange(len(steps)), steps.chosen].sum())
    if isinstance(day, RuledDay):
        return run_trial(model, day, Options(decode="greedy"), seed=0).objective
    return day.length(decode(model, day, mode="greedy", device="cpu"))
