"""Which of a new task's held-out days the gate keeps, and with how many seeds it plans them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from wellworn.learning.evaluation.sets import EvaluationSet, build_set
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.problem.day import Day, instance_of
from wellworn.problem.schema import Options

_LEAST_DAYS = 12
_MOST_MATRIX_CELLS = 8_000_000
_MOST_SEEDS = 8
"""A day's first plan is the same for every seed, so further seeds tell little."""


def held_out_set(
    days: Sequence[Day],
    options: Options,
    *,
    most_plans: int,
    seconds: float,
    threads: int = 1,
    on_progress: OnProgress | None = None,
) -> EvaluationSet:
    """An evaluation set of as many of the first `days` as there is room for, and `seconds` for their references."""
    cells_so_far = np.cumsum([_cells(day) for day in days])
    kept = days[: max(_LEAST_DAYS, int((cells_so_far <= _MOST_MATRIX_CELLS).sum()))]
    built = build_set(
        kept, range(len(kept)), options=options, seconds=seconds, threads=threads, on_progress=on_progress
    )
    seeds = np.clip(most_plans // len(built.instances), 1, _MOST_SEEDS)
    return replace(built, seeds=int(seeds))


def _cells(day: Day) -> int:
    instance = instance_of(day)
    return instance.geometry.values.size if instance.durations is None else instance.durations.size
