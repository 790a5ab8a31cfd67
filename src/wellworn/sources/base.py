"""What the trainer asks of a task."""

from typing import Protocol

import numpy as np

from wellworn.problem.day import Day
from wellworn.problem.plain import Problem


class Source(Protocol):
    """A source of days of one delivery pattern."""

    @property
    def problem(self) -> Problem: ...

    def sample(self, rng: np.random.Generator) -> Day: ...
