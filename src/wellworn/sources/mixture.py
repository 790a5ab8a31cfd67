"""Several tasks as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator

from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn.sources.base import Source


@dataclass(frozen=True)
class Mixture:
    """Each is drawn equally often."""

    tasks: Sequence[Source]

    @property
    def problem(self) -> Problem:
        return self.tasks[0].problem

    def sample(self, rng: Generator) -> Day:
        return self.tasks[int(rng.integers(len(self.tasks)))].sample(rng)


def half_and_half(task: Source, others: Sequence[Source]) -> Source:
    """Half of the days are of the task, and the others, if there are any, share the rest."""
    return Mixture([task, Mixture(others)]) if others else task
