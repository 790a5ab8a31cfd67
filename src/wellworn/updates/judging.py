"""Measures a candidate and its ancestors, and puts the figures before the gate."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from wellworn.learning.evaluation.gate import LOSS_CONFIDENCE, NewTaskGaps, OldTaskGaps, judge, noise_margin
from wellworn.learning.evaluation.sets import EvaluationSet, Measurement, measure
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.learning.evaluation.wording import describe_requests, word_for_better
from wellworn.policies.model import Model
from wellworn.problem.geometry import Ints
from wellworn.sources.options import needs_search
from wellworn.store.leases import UpdateEnding
from wellworn.store.lineage import Gaps, Lineage
from wellworn.store.offers import arriving_sets
from wellworn.store.seeding import BaseTask
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow

TOGETHER = "all tasks together"


def judge_candidate(
    store: Store, lineage: Lineage, new: TaskRow, candidate: Model, on_progress: OnProgress
) -> UpdateEnding:
    """Plans only what is not yet known: the candidate on every task, and its ancestors on the new one.

    After a release that changes the solver nothing is known, so every ancestor with weights is measured again.
    An offered model has no new task, so it must be better on the instances of all tasks together.
    """
    judging = _Judging(store, lineage, candidate, on_progress)
    return judging.offer(new) if new.offered_file else judging.update(new)


@dataclass(frozen=True, eq=False)
class _Comparison:
    """The live version and the candidate on one set."""

    before: Measurement
    after: Measurement
    origins: Ints

    @property
    def noise(self) -> float:
        return noise_margin(self.before.gaps - self.after.gaps, self.origins, LOSS_CONFIDENCE)


class _Judging:
    """The measurements for one verdict. Only one evaluation set is in memory at a time."""

    def __init__(self, store: Store, lineage: Lineage, candidate: Model, on_progress: OnProgress) -> None:
        self._store = store
        self._lineage = lineage
        self._candidate = candidate
        self._ancestors = {row.number: store.versions.model(row.number) for row in lineage.versions if row.model_file}
        self._live = lineage.head.number
        self._tolerance = store.settings.gate_tolerance
        self._on_progress = on_progress
        self._measurements_done = 0
        self._measurements_due = 0
        self._progress = 0.0  # It never goes back, though more measurements may fall due.
        self._candidate_gaps: dict[str, float] = {}
        self._ancestor_gaps: Gaps = defaultdict(dict)

    def update(self, new: TaskRow) -> UpdateEnding:
        self._measurements_due = self._count_measurements([*self._lineage.tasks, new])
        old = [self._old_task(task) for task in self._lineage.tasks]
        evaluation_set = self._set_of(new)
        comparison = self._compare(evaluation_set)
        self._record(new, evaluation_set, comparison.after, comparison.before)
        new_task = NewTaskGaps(
            new.name,
            comparison.before.gaps,
            comparison.after.gaps,
            comparison.origins,
            requests=describe_requests(evaluation_set),
            shorter=word_for_better(evaluation_set),
            dropped=(comparison.before.dropped, comparison.after.dropped),
            is_searched=needs_search(evaluation_set.instances, evaluation_set.options),
        )
        verdict = judge(new_task, old, self._tolerance)
        return UpdateEnding(verdict, self._candidate_gaps, self._ancestor_gaps)

    def offer(self, offered: TaskRow) -> UpdateEnding:
        """The base tasks that come with the model count like old ones, whose best is the live version's gap."""
        arriving = arriving_sets(self._store.files, offered, self._lineage)
        tasks = self._lineage.tasks
        # A comparison needs the live version's plans even where its mean gap is known.
        measured_again = sum(task.id in self._lineage.gaps[self._live] for task in tasks)
        self._measurements_due = self._count_measurements(tasks) + measured_again + 2 * len(arriving)

        comparisons = []
        old = []
        for task in tasks:
            evaluation_set = self._set_of(task)
            comparison = self._compare(evaluation_set)
            comparisons.append(comparison)
            self._record(task, evaluation_set, comparison.after, comparison.before)
            old.append(replace(self._mean_gaps(task), noise=comparison.noise))

        base_tasks = []
        for name, evaluation_set in arriving.items():
            comparison = self._compare(evaluation_set)
            comparisons.append(comparison)
            before = float(comparison.before.gaps.mean())
            after = float(comparison.after.gaps.mean())
            old.append(OldTaskGaps(name, before, after, best=before, noise=comparison.noise))
            base_tasks.append(BaseTask(name, evaluation_set, after))

        verdict = judge(_together(comparisons), old, self._tolerance)
        advice = "" if verdict.passed else "To use this model regardless, promote its version by hand."
        return UpdateEnding(replace(verdict, advice=advice), self._candidate_gaps, self._ancestor_gaps, base_tasks)

    def _old_task(self, task: TaskRow) -> OldTaskGaps:
        """Finding the noise takes the live version's plans too, so it is found only where the verdict hangs on it."""
        evaluation_set = self._set_of(task)
        after = self._measure(self._candidate, evaluation_set)
        self._record(task, evaluation_set, after)
        gaps = self._mean_gaps(task)
        if gaps.after <= gaps.best + self._tolerance:
            return gaps
        self._measurements_due += 1
        before = self._measure(self._ancestors[self._live], evaluation_set)
        comparison = _Comparison(before, after, evaluation_set.origins)
        return replace(gaps, noise=comparison.noise)

    def _record(
        self, task: TaskRow, evaluation_set: EvaluationSet, after: Measurement, before: Measurement | None = None
    ) -> None:
        """Notes the candidate's gap, and those of the ancestors that have none. `before` is the live version's."""
        self._candidate_gaps[task.id] = float(after.gaps.mean())
        for version in self._unmeasured(task):
            if version == self._live and before is not None:
                measurement = before
            else:
                # No verdict rests on a version from before the task, so one seed will do for the reports.
                learned_by = task.model_version or self._live
                bears_on_verdict = version == self._live or version >= learned_by
                seeds = evaluation_set.seeds if bears_on_verdict else 1
                measurement = self._measure(self._ancestors[version], replace(evaluation_set, seeds=seeds))
            self._ancestor_gaps[version][task.id] = float(measurement.gaps.mean())

    def _mean_gaps(self, task: TaskRow) -> OldTaskGaps:
        """From the stored gaps and those that `_record` has noted. The noise is left at 0."""
        known: Gaps = defaultdict(dict)
        for row in self._lineage.versions:
            known[row.number] = self._lineage.gaps[row.number] | self._ancestor_gaps[row.number]
        best = replace(self._lineage, gaps=known).best(task)
        return OldTaskGaps(task.name, before=known[self._live][task.id], after=self._candidate_gaps[task.id], best=best)

    def _compare(self, evaluation_set: EvaluationSet) -> _Comparison:
        before = self._measure(self._ancestors[self._live], evaluation_set)
        after = self._measure(self._candidate, evaluation_set)
        return _Comparison(before, after, evaluation_set.origins)

    def _measure(self, model: Model, evaluation_set: EvaluationSet) -> Measurement:
        def report(share: float) -> None:
            done = (self._measurements_done + share) / self._measurements_due
            self._progress = max(self._progress, done)
            self._on_progress(self._progress)

        measurement = measure(model, evaluation_set, threads=self._store.settings.training_threads, on_progress=report)
        self._measurements_done += 1
        return measurement

    def _unmeasured(self, task: TaskRow) -> list[int]:
        """The ancestors that still have weights, and no stored gap on the task."""
        return [version for version in self._ancestors if task.id not in self._lineage.gaps[version]]

    def _count_measurements(self, tasks: list[TaskRow]) -> int:
        """On each task, one for the candidate and one for each unmeasured ancestor."""
        return sum(1 + len(self._unmeasured(task)) for task in tasks)

    def _set_of(self, task: TaskRow) -> EvaluationSet:
        assert task.evaluation_file is not None
        return EvaluationSet.from_bytes(self._store.files.read(task.evaluation_file))


def _together(comparisons: list[_Comparison]) -> NewTaskGaps:
    """All tasks as one. Their days are numbered anew, so that no two tasks share a number."""
    task_count = len(comparisons)
    origins = [each.origins * task_count + position for position, each in enumerate(comparisons)]
    dropped_before = sum(each.before.dropped for each in comparisons)
    dropped_after = sum(each.after.dropped for each in comparisons)
    return NewTaskGaps(
        TOGETHER,
        before=np.concatenate([each.before.gaps for each in comparisons]),
        after=np.concatenate([each.after.gaps for each in comparisons]),
        origins=np.concatenate(origins),
        requests=f"the days of {task_count} tasks, each under its own options",
        dropped=(dropped_before, dropped_after),
    )
