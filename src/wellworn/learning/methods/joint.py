"""Joint training, the upper bound: every task so far is drawn equally often, as if none had gone away."""

from numpy.random import Generator

from wellworn.learning.methods.base import Method
from wellworn.tasks.base import Task
from wellworn.tasks.mixture import Mixture


class Joint(Method):
    looks_back = False

    def source(self, rng: Generator) -> Task:
        return Mixture([*self.old_tasks, self.task]) if self.old_tasks else self.task
