"""Models side by side on the same trials, for as long as there is time, and how much of their difference is noise."""

import math
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Protocol

import numpy as np
from scipy.special import stdtrit

from wellworn.errors import CancelledError
from wellworn.learning.evaluation.trials import OnProgress, run_all
from wellworn.policies.model import Model, part_of_weight
from wellworn.problem.geometry import Floats, Ints

_LEAST_DAYS = 4
"""A comparison that was cut short before so many days shows nothing."""


class Mark(NamedTuple):
    """How a model did in one trial: its gap, and the stops that it left out or the answers that it got wrong."""

    gap: float
    misses: int = 0


class Exam(Protocol):
    """A task's held-out days. Its trials count through `origins`, the days' numbers, and then begin again."""

    @property
    def origins(self) -> Ints: ...

    @property
    def trials(self) -> int: ...

    def depends_on(self, part: str) -> bool:
        """Whether this part of a model can change a mark."""

    def mark(self, model: Model, trial: int, until: float = math.inf) -> Mark:
        """It may raise `CancelledError` after `until`, a `time.monotonic()`."""


@dataclass(frozen=True, eq=False)
class Comparison:
    """The live model's gap and another's in each trial, and the day of each. It has none where nothing can differ.

    `misses` counts those of all trials, for the live model and for the other.
    """

    before: Floats = field(default_factory=lambda: np.empty(0))
    after: Floats = field(default_factory=lambda: np.empty(0))
    origins: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    misses: tuple[int, int] = (0, 0)
    is_cut_short: bool = False

    def __len__(self) -> int:
        return len(self.origins)

    @property
    def days(self) -> int:
        return len(np.unique(self.origins))

    @property
    def rise(self) -> float:
        """How far the other model's mean gap lies above the live model's."""
        return float((self.after - self.before).mean()) if len(self) else 0.0

    @property
    def has_evidence(self) -> bool:
        return not self.is_cut_short or self.days >= _LEAST_DAYS

    @property
    def standard_error(self) -> float:
        """That of `rise`. Needs two days or more.

        The seeds of one day rise and fall together, so the error comes from leaving out one day at a time (the
        jackknife).
        """
        rises = self.after - self.before
        _, day_of, counts = np.unique(self.origins, return_inverse=True, return_counts=True)
        sums_by_day = np.bincount(day_of, rises)
        means_without_day = (rises.sum() - sums_by_day) / (len(rises) - counts)
        return float(np.sqrt((len(counts) - 1) * means_without_day.var()))

    def noise(self, confidence: float) -> float:
        """The rise that chance stays below with this confidence. One day shows no noise.

        Days of unequal weight count as fewer in the t quantile (Kish's effective number).
        """
        if self.days < 2:
            return 0.0
        _, counts = np.unique(self.origins, return_counts=True)
        effective_days = len(self) ** 2 / (counts**2).sum()
        degrees_of_freedom = max(1, effective_days - 1)
        return float(stdtrit(degrees_of_freedom, confidence)) * self.standard_error


def joined(comparisons: Sequence[Comparison]) -> Comparison:
    """The trials of all, as one comparison."""
    return Comparison(
        before=np.concatenate([each.before for each in comparisons]),
        after=np.concatenate([each.after for each in comparisons]),
        origins=np.concatenate([each.origins for each in comparisons]),
        misses=(sum(each.misses[0] for each in comparisons), sum(each.misses[1] for each in comparisons)),
        is_cut_short=any(each.is_cut_short for each in comparisons),
    )


def pooled(comparisons: Sequence[Comparison]) -> Comparison:
    """Several tasks as one. Their days are numbered anew, so that no two tasks share a number."""
    count = len(comparisons)
    return joined([replace(each, origins=each.origins * count + task) for task, each in enumerate(comparisons)])


def can_differ(one: Model, other: Model, exam: Exam) -> bool:
    """False if the models are the same in every part that the exam depends on."""
    names = one.weights.keys() | other.weights.keys()
    shared = one.weights.keys() & other.weights.keys()
    unchanged = {name for name in shared if np.array_equal(one.weights[name], other.weights[name])}
    changed_parts = {part_of_weight(name) for name in names - unchanged}
    return any(exam.depends_on(part) for part in changed_parts)


def compare(
    live: Model,
    others: Sequence[Model],
    exam: Exam,
    trials: range,
    *,
    until: float = math.inf,
    threads: int = 1,
    on_progress: OnProgress | None = None,
) -> list[Comparison]:
    """Each of the others against the live model, on the first trials that all finish before `until`."""
    differing = [can_differ(live, other, exam) for other in others]

    def run(trial: int) -> list[Mark]:
        if time.monotonic() > until:
            raise CancelledError("the time for this comparison is over")
        of_live = exam.mark(live, trial, until)
        pairs = zip(others, differing, strict=True)
        return [of_live, *(exam.mark(other, trial, until) if differs else of_live for other, differs in pairs)]

    done = run_all(run, trials, threads, on_progress)
    gaps, misses = np.reshape(done, (len(done), 1 + len(others), len(Mark._fields))).T
    origins = exam.origins[np.array(trials[: len(done)], dtype=np.int64) % len(exam.origins)]
    is_cut_short = len(done) < len(trials)
    return [
        Comparison(gaps[0], gaps[model], origins, (int(misses[0].sum()), int(misses[model].sum())), is_cut_short)
        for model in range(1, 1 + len(others))
    ]
