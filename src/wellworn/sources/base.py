"""What the trainer asks of a source."""

from typing import Protocol

import numpy as np

from wellworn.problem.day import Day
from wellworn.problem.plain import Problem


class Source(Protocol):
    """Yields days of one delivery pattern, as many as are wanted."""

    @property
    def problem(self) -> Problem: ...

    def sample(self, rng: np.random.Generator) -> Day: ...
