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
    histories = np.array(gaps, dtype=float).T  # A row for each task. None becomes NaN.
    values: dict[str, list[float]] = {name: [] for name in ("AP", "AF", "AMF", "APl", "AG", "BWT", "FWT")}
    for history, learned in zip(histories, learned_at, strict=True):
        at_last = history[last]
        after_learning = history[learned]
        values["AP"].append(at_last)
        values["APl"].append(after_learning)
        if learned < last:
            worst_since = np.fmax.reduce(history[learned + 1 :])  # It passes over NaN.
            values["AF"].append(np.maximum(0, at_last - after_learning))
            values["AMF"].append(np.maximum(0, worst_since - after_learning))
            values["BWT"].append(after_learning - at_last)
        if learned >= 1:
            values["AG"].append(history[learned - 1])
        if learned >= 2:
            values["FWT"].append(history[0] - history[learned - 1])
    return {name: _mean(of_tasks) for name, of_tasks in values.items()}


def sequence_metrics(gaps: Sequence[Sequence[float]]) -> dict[str, float]:
    """The metrics of two tasks or more, learned one a row, in the order of the columns.

    Row 0, before any task, counts only as the yardstick of FWT: as in the paper, AG leaves the first task out.
    """
    tasks = len(gaps) - 1
    found = metrics(gaps[1:], range(tasks))
    with_row_zero = metrics(gaps, range(1, tasks + 1))
    found["FWT"] = with_row_zero["FWT"]
    return {name: float(value) for name, value in found.items() if value is not None}


def normalised(gaps: Sequence[Sequence[float]], best: Sequence[float]) -> list[list[float]]:
    """The paper's form: each length against the best that a compared method reached, given as that task's gap."""
    rows = []
    for row in gaps:
        rows.append([(1 + gap) / (1 + least) - 1 for gap, least in zip(row, best, strict=True)])
    return rows


def _mean(values: Iterable[float]) -> float | None:
    known = [value for value in values if not isnan(value)]
    return fmean(known) if known else None
