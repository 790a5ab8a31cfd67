"""What a learner is given: the run's tasks themselves, or the pieces that the drift detector cuts from a stream."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from wellworn.experiment.detection import find_cuts
from wellworn.experiment.run import Run, ScoredSource
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.sources.generators import GeneratedDays

STREAM_INSTANCES = 100
"""Of each task."""

BLEND = 0.2
"""The share of a task's time over which it gives way to the next."""


class Lesson(NamedTuple):
    """`start` and `end` are places in the sequence, counted in tasks. The budget is in proportion."""

    name: str
    task: "ScoredSource | Stretch"
    start: float
    end: float


@dataclass(frozen=True)
class Stretch:
    """The traffic of a stream between two places."""

    tasks: Sequence[GeneratedDays]
    start: float
    end: float

    @property
    def problem(self) -> Problem:
        return self.tasks[0].problem

    def sample(self, rng: np.random.Generator) -> PlainInstance:
        return self.at(rng.uniform(self.start, self.end), rng)

    def at(self, place: float, rng: np.random.Generator) -> PlainInstance:
        position = int(place + BLEND * (rng.random() - 0.5))
        return self.tasks[min(position, len(self.tasks) - 1)].sample(rng)


def lessons(run: Run) -> list[Lesson]:
    if not run.stream:
        return [Lesson(name, task, at, at + 1) for at, (name, task) in enumerate(run.sequence.items())]
    whole = Stretch(list(run.plain_sequence.values()), 0, run.tasks)
    rng = np.random.default_rng([run.seed, run.order])
    cuts = find_cuts([whole.at(at / STREAM_INSTANCES, rng) for at in range(run.tasks * STREAM_INSTANCES)])
    places = [0, *(cut / STREAM_INSTANCES for cut in cuts), run.tasks]
    return [Lesson(f"from-{start}", Stretch(whole.tasks, start, end), start, end) for start, end in pairwise(places)]
