"""Several sources as one."""

from collections.abc import Sequence
from dataclasses import dataclass

from numpy.random import Generator

from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn.sources.base import Source


@dataclass(frozen=True)
class Mixture:
    """Draws from each of its sources equally often."""

    sources: Sequence[Source]

    @property
    def problem(self) -> Problem:
        return self.sources[0].problem

    def sample(self, rng: Generator) -> Day:
        chosen = int(rng.integers(len(self.sources)))
        return self.sources[chosen].sample(rng)


def half_and_half(source: Source, others: Sequence[Source]) -> Source:
    """Half of the days come from `source`, and the others, if there are any, share the rest."""
    return Mixture([source, Mixture(others)]) if others else source
