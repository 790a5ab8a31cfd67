"""Joint training, the upper bound: every task so far is drawn equally often, as if none had gone away."""

from numpy.random import Generator

from wellworn.learning.methods.base import Method
from wellworn.sources.base import Source
from wellworn.sources.mixture import Mixture


class Joint(Method):
    looks_back = False

    def source(self, rng: Generator) -> Source:
        return Mixture([*self.old_tasks, self.task]) if self.old_tasks else self.task
