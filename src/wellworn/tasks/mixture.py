"""Several tasks as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator

from wellworn.instance.day import Day
from wellworn.instance.plain import Problem
from wellworn.tasks.base import Task


@dataclass(frozen=True)
class Mixture:
    """Each is drawn equally often."""

    tasks: Sequence[Task]

    @property
    def problem(self) -> Problem:
        return self.tasks[0].problem

    def sample(self, rng: Generator) -> Day:
        return self.tasks[int(rng.integers(len(self.tasks)))].sample(rng)


def half_and_half(task: Task, others: Sequence[Task]) -> Task:
    """Half of the days are of the task, and the others, if there are any, share the rest."""
    return Mixture([task, Mixture(others)]) if others else task
