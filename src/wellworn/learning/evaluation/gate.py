"""The promotion gate: a real gain on the new task, no loss under other options, and old tasks close to their best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from wellworn.learning.evaluation.comparison import Comparison
from wellworn.learning.evaluation.wording import PlanWording, Wording, points

LEAST_GAIN = 0.001
"""The gain that is worth a new model: 0.1 points."""

CONFIDENCE = 0.975
"""With which a gain or a loss counts as real.

It is high because users try again after a rejection, and because there are many old tasks.
"""

TOLERANCE = 0.001
"""How far an old task's gap may rise above its best, beyond the noise: 0.1 points."""

_TOLERANCES_FOR_HABITS = 10
"""A site's gap is a chance, which moves far more than a plan's length does."""

_ROUNDING = 1e-12

_MORE_EVIDENCE = "Give more days or more training time, so that a gain stands out from the noise."
_MORE_TIME = "Give the update more seconds: the gate has about as long as the training, and a minute."
_OTHER_OPTIONS = "Learn under those options, or promote this version by hand if you never use them."
_LESS_FORGETTING = "Train with the method llr-bc, or for less time. To accept the loss, promote this version by hand."


@dataclass(frozen=True)
class NewTask:
    """The candidate against the live model under the task's options, and under others: its `checks`, by their words."""

    name: str
    comparison: Comparison
    checks: Mapping[str, Comparison] = field(default_factory=dict)
    wording: Wording = field(default_factory=PlanWording)


@dataclass(frozen=True)
class OldTask:
    """`before` is the live model's mean gap, and `best` the lowest in its ancestry. They are None if not known."""

    name: str
    comparison: Comparison
    before: float | None
    best: float | None
    is_about_habits: bool = False


@dataclass(frozen=True)
class GateRow:
    """One task's mean gaps, as fractions, or None where there was no time to measure. `gap_after` is held to `limit`.

    The new task's row has the `gain`, as its wording has it, and its standard error.
    It passes only if its `checks` do: the same days under other options, which stand in the place of `task`.
    """

    task: str
    gap_before: float | None
    gap_after: float | None
    gap_best: float | None
    limit: float | None
    passed: bool
    gain: float | None = None
    gain_error: float | None = None
    checks: list["GateRow"] = field(default_factory=list)


@dataclass(frozen=True)
class Verdict:
    """`rows` has the new task first, then the old ones in their order. `advice` says what to try after a rejection."""

    passed: bool
    reason: str
    rows: list[GateRow]
    advice: str = ""


@dataclass(frozen=True)
class _Finding:
    """A row, what the verdict says of it, and what to try if it has failed."""

    row: GateRow
    words: str = ""
    advice: str = ""


def judge(new: NewTask, old: Sequence[OldTask], tolerance: float = TOLERANCE) -> Verdict:
    own = _judge_new(new)
    gain = proven_gain(new.comparison) if own.row.passed else math.inf
    checks = [_judge_check(options, comparison, gain) for options, comparison in new.checks.items()]
    earlier = [_judge_old(task, tolerance, gain, new.wording) for task in old]
    findings = [own, *checks, *earlier]

    sentences = [each.words for each in findings if each.words]
    if old and all(each.row.passed for each in earlier):
        sentences.append(new.wording.nothing_lost(tolerance))
    check_rows = [each.row for each in checks]
    own_row = replace(own.row, passed=own.row.passed and all(row.passed for row in check_rows), checks=check_rows)
    return Verdict(
        passed=all(each.row.passed for each in findings),
        reason=" ".join(dict.fromkeys(sentences)),
        rows=[own_row, *(each.row for each in earlier)],
        advice=" ".join(dict.fromkeys(each.advice for each in findings if each.advice)),
    )


def proven_gain(comparison: Comparison) -> float:
    """The fall in the gap that is beyond doubt."""
    if comparison.days < 2 or not comparison.has_evidence:
        return 0.0
    return -comparison.rise - comparison.noise(CONFIDENCE)


def is_better(comparison: Comparison) -> bool:
    return proven_gain(comparison) > LEAST_GAIN


def is_beyond_doubt(check: Comparison, gain: float) -> bool:
    """Whether a check is so far within its limit that more trials would be wasted."""
    return check.has_evidence and check.rise <= 0 and check.noise(CONFIDENCE) < gain


def _judge_new(task: NewTask) -> _Finding:
    comparison = task.comparison
    if not (len(comparison) and comparison.has_evidence):
        return _out_of_time(task.name, f"There was too little time to judge {task.name}.")
    row = _row(task.name, comparison, allowed_rise=-LEAST_GAIN - comparison.noise(CONFIDENCE))
    gain, error = task.wording.gain(comparison)
    row = replace(row, passed=is_better(comparison), gain=gain, gain_error=error)

    found = f"on {task.name}: {task.wording.finding(comparison)}"
    if row.passed:
        finding = _Finding(row, f"Better {found}.")
    elif not gain > 0:
        finding = _Finding(row, f"Not better {found}.", task.wording.no_room)
    elif error is None:
        doubt = "but one held-out day cannot tell a gain from noise"
        finding = _Finding(row, f"Not clearly better {found}, {doubt}.", _MORE_EVIDENCE)
    elif proven_gain(comparison) > 0:
        finding = _Finding(row, f"Hardly better {found}, which may be less than {LEAST_GAIN:.1%}.", _MORE_EVIDENCE)
    else:
        finding = _Finding(row, f"Not clearly better {found}, which could be chance.", _MORE_EVIDENCE)
    return replace(finding, words=finding.words + task.wording.misses(comparison))


def _judge_check(options: str, comparison: Comparison, gain: float) -> _Finding:
    """No test can prove that a loss is 0. So none may show, and what the noise could hide must be below the gain."""
    if not comparison.has_evidence:
        return _out_of_time(options, f"There was too little time to try it with {options}.")
    noise = comparison.noise(CONFIDENCE)
    row = _row(options, comparison, allowed_rise=min(noise, gain - noise))
    if row.passed:
        return _Finding(row)
    if comparison.rise > noise:
        return _Finding(row, f"Worse with {options}: the gap rises by {points(comparison.rise)}.", _OTHER_OPTIONS)
    return _Finding(row, f"With {options}, the noise could hide a loss as large as that gain.", _MORE_TIME)


def _judge_old(task: OldTask, tolerance: float, gain: float, wording: Wording) -> _Finding:
    """It is held to its best gap rather than its last, so that small losses cannot add up.

    Fewer trials have more noise, which must not let a larger loss through. So it is then also held as a check is.
    """
    comparison = task.comparison
    if not comparison.has_evidence:
        return _out_of_time(task.name, "There was too little time to judge every earlier task.")
    if task.before is None or task.best is None:  # It was not planned, because its plans cannot have changed.
        return _Finding(GateRow(task.name, None, None, None, None, passed=True))
    if task.is_about_habits:
        tolerance *= _TOLERANCES_FOR_HABITS
    noise = comparison.noise(CONFIDENCE)
    after = task.before + comparison.rise
    limit = max(task.best + tolerance + noise, task.before)
    if not after <= limit + _ROUNDING:
        words = f"Worse on {task.name}: {wording.loss(after, task.best, limit)}."
        return _Finding(GateRow(task.name, task.before, after, task.best, limit, False), words, _LESS_FORGETTING)
    if comparison.is_cut_short:
        limit = min(limit, task.before + tolerance + gain - noise)
    row = GateRow(task.name, task.before, after, task.best, limit, passed=after <= limit + _ROUNDING)
    if row.passed:
        return _Finding(row)
    return _Finding(row, f"On {task.name}, the noise could hide a loss as large as that gain.", _MORE_TIME)


def _row(name: str, comparison: Comparison, allowed_rise: float) -> GateRow:
    before = float(comparison.before.mean())
    passed = comparison.rise <= allowed_rise + _ROUNDING
    return GateRow(name, before, before + comparison.rise, before, before + allowed_rise, passed)


def _out_of_time(name: str, words: str) -> _Finding:
    return _Finding(GateRow(name, None, None, None, None, passed=False), words, _MORE_TIME)
