"""The promotion gate: better on the new task beyond noise, and close to its best on every old one."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from wellworn.problem.geometry import Floats, Ints

CONFIDENCE = 0.9
"""The confidence with which the new task's gain must be above 0."""

LOSS_CONFIDENCE = 0.975
"""The confidence with which an old task's loss must exceed the tolerance. It is high because there are many of them."""

TOLERANCE = 0.001
"""How far an old task's gap may rise above its best, beyond the noise: 0.1 points."""

_ROUNDING = 1e-12

_MORE_EVIDENCE = "Give more days or more training time, so that a gain stands out from the noise."
_OTHER_ROOM = (
    "The live model may suit this pattern already. Train for longer, or learn under the options of your quickest "
    "requests: the shorter the search, the more there is to gain."
)
_ROOM_IN_A_SEARCH = (
    "The policy alone may have little left to learn here. Train for longer, or request these days with a "
    "time limit: even a tenth of a second of search gives shorter routes."
)
_LESS_FORGETTING = "Train with the method llr-bc, or for less time. To accept the loss, promote this version by hand."


@dataclass(frozen=True, eq=False)
class NewTaskGaps:
    """The live model's and the candidate's gap on each instance, and the day that it was drawn from.

    `requests` describes the days and their options, and `shorter` is the word for a better plan by their objective.
    `dropped` counts the stops that all plans of the live model, and of the candidate, left out.
    """

    name: str
    before: Floats
    after: Floats
    origins: Ints
    requests: str = "held-out days"
    shorter: str = "shorter"
    dropped: tuple[int, int] = (0, 0)
    is_searched: bool = True


@dataclass(frozen=True)
class OldTaskGaps:
    """Mean gaps: the live model's, the candidate's, and the best in the live model's ancestry.

    `noise` is the rise that chance alone could bring.
    """

    name: str
    before: float
    after: float
    best: float
    noise: float = 0


@dataclass(frozen=True)
class GateRow:
    """One task's mean gaps, as fractions. `gap_after` is held to `limit`.

    The new task's row has the `gain`, the share by which the candidate's plans are shorter, and its standard error.
    """

    task: str
    gap_before: float
    gap_after: float
    gap_best: float
    limit: float
    passed: bool
    gain: float | None = None
    gain_error: float | None = None


@dataclass(frozen=True)
class Verdict:
    """`rows` has the new task first, then the old ones in their order. `advice` says what to try after a rejection."""

    passed: bool
    reason: str
    rows: list[GateRow]
    advice: str = ""


def judge(new: NewTaskGaps, old: Sequence[OldTaskGaps], tolerance: float = TOLERANCE) -> Verdict:
    """Old tasks are held to their best gap rather than their last, so that small losses cannot add up."""
    new_row = _new_row(new)
    old_rows = [_old_row(task, tolerance) for task in old]
    forgotten = [row for row in old_rows if not row.passed]

    findings = [_finding(new, new_row), *_drops(new)]
    advice = []
    if not new_row.passed:
        advice.append(_advice(new, new_row))
    if forgotten:
        findings += [_why_forgotten(row) for row in forgotten]
        advice.append(_LESS_FORGETTING)
    elif old:
        findings.append(f"No earlier task lost more than {_points(tolerance)} beyond the noise.")
    return Verdict(
        passed=new_row.passed and not forgotten,
        reason=" ".join(findings),
        rows=[new_row, *old_rows],
        advice=" ".join(advice),
    )


def standard_error(gains: Floats, origins: Ints) -> float:
    """The standard error of the mean gain. Needs two days or more.

    The seeds and variations of one day rise and fall together, so the error comes from leaving out one day at a
    time (the jackknife).
    """
    _, day_of, counts = np.unique(origins, return_inverse=True, return_counts=True)
    sums_by_day = np.bincount(day_of, gains)
    means_without_day = (gains.sum() - sums_by_day) / (len(gains) - counts)
    return float(np.sqrt((len(counts) - 1) * means_without_day.var()))


def noise_margin(gains: Floats, origins: Ints, confidence: float = CONFIDENCE) -> float:
    """The mean gain that chance stays below with this confidence. One day shows no noise, and has a margin of 0.

    Days of unequal weight count as fewer in the t quantile (Kish's effective number).
    """
    _, counts = np.unique(origins, return_counts=True)
    if len(counts) < 2:
        return 0.0
    effective_days = len(gains) ** 2 / (counts**2).sum()
    degrees_of_freedom = max(1, effective_days - 1)
    t_quantile = float(stdtrit(degrees_of_freedom, confidence))
    return t_quantile * standard_error(gains, origins)


def _new_row(task: NewTaskGaps) -> GateRow:
    before = float(task.before.mean())
    after = float(task.after.mean())
    gains = task.before - task.after
    is_judgeable = len(np.unique(task.origins)) > 1
    limit = before - noise_margin(gains, task.origins)
    live_length = max(1 + before, _ROUNDING)  # In lengths of the reference.
    return GateRow(
        task.name,
        gap_before=before,
        gap_after=after,
        gap_best=before,
        limit=limit,
        passed=is_judgeable and after < limit - _ROUNDING,
        gain=(before - after) / live_length,
        gain_error=standard_error(gains, task.origins) / live_length if is_judgeable else None,
    )


def _old_row(task: OldTaskGaps, tolerance: float) -> GateRow:
    limit = task.best + tolerance + task.noise
    passed = bool(task.after <= limit + _ROUNDING)
    return GateRow(task.name, task.before, task.after, task.best, limit, passed)


def _is_lower(row: GateRow) -> bool:
    return row.gap_after < row.gap_before


def _advice(task: NewTaskGaps, row: GateRow) -> str:
    if _is_lower(row):
        return _MORE_EVIDENCE
    return _OTHER_ROOM if task.is_searched else _ROOM_IN_A_SEARCH


def _finding(task: NewTaskGaps, row: GateRow) -> str:
    assert row.gain is not None
    if row.gain == 0:
        return f"Not better on {row.task}: plans are the same on {task.requests}."
    error = "" if row.gain_error is None else f" ± {row.gain_error:.2%}"
    direction = task.shorter if _is_lower(row) else "worse"
    change = f"plans are {abs(row.gain):.2%}{error} {direction} on {task.requests}"
    if row.passed:
        return f"Better on {row.task}: {change}."
    if not _is_lower(row):
        return f"Not better on {row.task}: {change}."
    if row.gain_error is None:
        return f"Not clearly better on {row.task}: {change}, but one held-out day cannot tell a gain from noise."
    return f"Not clearly better on {row.task}: {change}, which could be chance."


def _drops(task: NewTaskGaps) -> list[str]:
    before, after = task.dropped
    if before == after:
        return []
    return [f"That figure counts the stops left out: {after} in all these plans, against {before} before."]


def _why_forgotten(row: GateRow) -> str:
    return (
        f"Worse on {row.task}: the gap is {row.gap_after:.2%}, {_points(row.gap_after - row.gap_best)} "
        f"above its best of {row.gap_best:.2%} (the limit is {row.limit:.2%})."
    )


def _points(fraction: float) -> str:
    return f"{100 * fraction:.2f} points"
