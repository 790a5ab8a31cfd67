"""What a line of model versions has learned and forgotten."""

from collections.abc import Iterable, Sequence
from math import isnan
from statistics import fmean

import numpy as np


def metrics(gaps: Sequence[Sequence[float | None]], learned_at: Sequence[int]) -> dict[str, float | None]:
    """The lifelong metrics of `gaps[version][task]`, where task j was learned at row `learned_at[j]`.

    Row 0 is the base model, which may have learned several tasks. Each metric is a mean over the tasks
    that have the cells it needs, and None if there are none. Lower is better, except for the transfers.

    AP   the last version's gap
    AF   how far that lies above the gap just after learning, for tasks learned before the last version
    AMF  the same, for the worst version since
    APl  the gap just after learning
    AG   the gap just before learning
    BWT  how much a task has gained since it was learned (negative: lost)
    FWT  how much a task had gained, against the base model, from the updates before its own
    """
    last = len(gaps) - 1
    columns = list(zip(np.array(gaps, dtype=float).T, learned_at, strict=True))  # None becomes NaN
    earlier = [(gap, at) for gap, at in columns if at < last]
    return {
        "AP": _mean(gap[last] for gap, _ in columns),
        "AF": _mean(np.maximum(0, gap[last] - gap[at]) for gap, at in earlier),
        "AMF": _mean(np.maximum(0, np.fmax.reduce(gap[at + 1 :]) - gap[at]) for gap, at in earlier),
        "APl": _mean(gap[at] for gap, at in columns),
        "AG": _mean(gap[at - 1] for gap, at in columns if at >= 1),
        "BWT": _mean(gap[at] - gap[last] for gap, at in earlier),
        "FWT": _mean(gap[0] - gap[at - 1] for gap, at in columns if at >= 2),
    }


def sequence_metrics(gaps: Sequence[Sequence[float]]) -> dict[str, float]:
    """The metrics of two tasks or more, learned one a row, in the order of the columns.

    Row 0, before any task, counts only as the yardstick of FWT: as in the paper, AG leaves the first task out.
    """
    tasks = len(gaps) - 1
    found = metrics(gaps[1:], range(tasks)) | {"FWT": metrics(gaps, range(1, tasks + 1))["FWT"]}
    return {name: float(value) for name, value in found.items() if value is not None}


def normalised(gaps: Sequence[Sequence[float]], best: Sequence[float]) -> list[list[float]]:
    """The paper's form: each length against the best that a compared method reached, given as that task's gap."""
    return [[(1 + gap) / (1 + least) - 1 for gap, least in zip(row, best, strict=True)] for row in gaps]


def _mean(values: Iterable[float]) -> float | None:
    known = [value for value in values if not isnan(value)]
    return fmean(known) if known else None
