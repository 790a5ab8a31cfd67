"""Compares a candidate with the live version for as long as there is time, and puts the figures before the gate.

Whatever the verdict rests on is planned first. A task's stored gaps differ from each other by what was measured side
by side, so they stay comparable however many trials each comparison had time for.
"""

import time
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from wellworn.learning.evaluation.comparison import Comparison, Exam, can_differ, compare, joined, pooled
from wellworn.learning.evaluation.driven import HeldOutDates
from wellworn.learning.evaluation.gate import NewTask, OldTask, is_better, is_beyond_doubt, judge, proven_gain
from wellworn.learning.evaluation.sets import EvaluationSet
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.learning.evaluation.wording import NOTHING_TO_TRAIN, HabitWording, PlanWording, plan_wording
from wellworn.learning.lessons import BASE_HABITS
from wellworn.policies.model import Model
from wellworn.problem.schema import Options
from wellworn.sources.options import usual_budget
from wellworn.store.leases import UpdateEnding
from wellworn.store.lineage import Gaps, Lineage
from wellworn.store.offers import arriving_sets
from wellworn.store.seeding import BaseTask
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow
from wellworn.updates.exams import base_habits_exam, driven_exam, evaluation_set, exam_of, is_about_habits

TOGETHER = "all tasks together"

# Each is a share of the time that is left when its turn comes. The rest goes to gaps that only the reports need.
_SHARE_OF_THE_NEW_TASK = 0.35
_SHARE_OF_THE_OLD_TASKS = 0.55
_SHARE_OF_THE_CHECKS = 0.9
_SHARE_OF_THE_OLD_SITES = 0.9

_FIRST_LOOK = 8
"""The trials after which a check ends, if it is beyond doubt."""

_ENOUGH_EFFORT = 1000
"""A small day reaches this in less than a second, and has its best plan by then."""


def judge_candidate(
    store: Store, lineage: Lineage, new: TaskRow, candidate: Model, seconds: float, on_progress: OnProgress
) -> UpdateEnding:
    judging = _Judging(store, lineage, new, candidate, seconds, on_progress)
    if new.offered_file:
        return judging.offer()
    return judging.pattern() if new.site is None else judging.site()


class _Judging:
    """The measurements for one verdict. Only one earlier task's days are in memory at a time."""

    def __init__(
        self, store: Store, lineage: Lineage, new: TaskRow, candidate: Model, seconds: float, on_progress: OnProgress
    ) -> None:
        self._began = time.monotonic()
        self._end = self._began + seconds
        self._store = store
        self._lineage = lineage
        self._new = new
        self._candidate = candidate
        self._on_progress = on_progress
        self._head = lineage.head.number
        self._live = store.versions.model(self._head)
        self._old_tasks = lineage.tasks_beside(new)
        self._comparisons: dict[TaskRow, Comparison] = {}
        self._arriving: dict[str, Comparison] = {}
        self._measured: Gaps = defaultdict(dict)

    def pattern(self) -> UpdateEnding:
        held_out = evaluation_set(self._store, self._new)
        own = self._compare_on_new_task(held_out)
        self._compare_on_old_tasks({}, _SHARE_OF_THE_OLD_TASKS)
        checks = self._check(held_out, own, learned_under=held_out.options)
        wording = plan_wording(held_out, own.days)
        if not can_differ(self._live, self._candidate, held_out):
            wording = replace(wording, no_room=NOTHING_TO_TRAIN)
        return self._ending(NewTask(self._new.name, own, checks, wording), {})

    def site(self) -> UpdateEnding:
        """The first site brings the base task that stands for what the shipped habit policy knows."""
        held_out = driven_exam(self._store, self._new)
        own = self._compare_on_new_task(held_out)
        is_first = all(task.name != BASE_HABITS for task in self._old_tasks)
        self._compare_on_old_tasks({BASE_HABITS: base_habits_exam()} if is_first else {}, _SHARE_OF_THE_OLD_SITES)
        wording = HabitWording(held_out.questions(len(own)))
        return self._ending(NewTask(self._new.name, own, wording=wording), {BASE_HABITS: HeldOutDates()})

    def offer(self) -> UpdateEnding:
        """An offered model has no new task, so it must be better on the days of all tasks together.

        The base tasks that come with it count like old ones. The checks plan the latest pattern's days.
        """
        arriving = arriving_sets(self._store.files, self._new, self._lineage)
        self._compare_on_old_tasks(arriving, _SHARE_OF_THE_OLD_TASKS)
        planned = [each for each in [*self._comparisons.values(), *self._arriving.values()] if len(each)]
        together = pooled(planned or [Comparison()])
        latest_pattern = next(task for task in reversed(self._old_tasks) if not is_about_habits(task))
        checks = self._check(evaluation_set(self._store, latest_pattern), together, learned_under=None)
        wording = PlanWording(f"the days of {len(planned)} tasks, each under its own options")
        ending = self._ending(NewTask(TOGETHER, together, checks, wording), arriving)
        advice = "" if ending.verdict.passed else "To use this model regardless, promote its version by hand."
        return replace(ending, verdict=replace(ending.verdict, advice=advice))

    def _ending(self, new_task: NewTask, stored_as: Mapping[str, EvaluationSet | HeldOutDates]) -> UpdateEnding:
        """`stored_as` has what each arriving base task would keep for later gates."""
        gaps = {}
        for task, comparison in self._comparisons.items():
            self._note_live_gap(task, comparison)
            self._measure_ancestors(task)
            before = self._gap(self._head, task)
            if before is not None and comparison.has_evidence:
                gaps[task.id] = before + comparison.rise

        old = [self._old_task(task) for task in self._old_tasks]
        base_tasks = []
        for name, comparison in self._arriving.items():
            before = float(comparison.before.mean()) if len(comparison) else None
            old.append(OldTask(name, comparison, before, best=before, is_about_habits=name == BASE_HABITS))
            if before is not None:
                base_tasks.append(BaseTask(name, stored_as[name], before + comparison.rise))
        verdict = judge(new_task, old, self._store.settings.gate_tolerance)
        return UpdateEnding(verdict, gaps, self._measured, base_tasks)

    def _compare_on_new_task(self, exam: Exam) -> Comparison:
        own = self._compare(exam, range(exam.trials), self._after(_SHARE_OF_THE_NEW_TASK))
        self._comparisons[self._new] = own
        return own

    def _compare_on_old_tasks(self, arriving: Mapping[str, Exam], share: float) -> None:
        loaders: list[Callable[[], Exam]] = [partial(exam_of, self._store, task) for task in self._old_tasks]
        loaders += [partial(arriving.__getitem__, name) for name in arriving]
        comparisons = self._compare_in_turn(loaders, self._after(share))
        self._comparisons |= zip(self._old_tasks, comparisons, strict=False)
        self._arriving = dict(zip(arriving, comparisons[len(self._old_tasks) :], strict=True))

    def _compare_in_turn(self, loaders: Sequence[Callable[[], Exam]], until: float) -> list[Comparison]:
        """Each exam on which the candidate can differ gets an equal share of the time, and what the others left."""
        comparisons = [Comparison(is_cut_short=True)] * len(loaders)
        due = []
        for position, load in enumerate(loaders):
            if time.monotonic() > until:
                return comparisons
            if can_differ(self._live, self._candidate, load()):
                due.append(position)
            else:
                comparisons[position] = Comparison()
        for done, position in enumerate(due):
            if time.monotonic() < until:
                exam = loaders[position]()
                trials = range(exam.trials)  # It may take time to read the days, which the turn does not count.
                comparisons[position] = self._compare(exam, trials, self._after(1 / (len(due) - done), until))
        return comparisons

    def _check(self, held_out: EvaluationSet, own: Comparison, learned_under: Options | None) -> dict[str, Comparison]:
        """The days under the default options and at 1 s, if the verdict still hangs on that."""
        if not is_better(own):
            return {}
        one_second = Options(time_limit=1, effort=_ENOUGH_EFFORT)
        exams = {
            "the default options": replace(held_out, options=Options()),
            "a time limit of 1 s": replace(held_out, options=one_second, seconds_a_plan=1),
        }
        if learned_under is not None and usual_budget([learned_under]) is None:
            del exams["the default options"]
        until = self._after(_SHARE_OF_THE_CHECKS)
        checks = {}
        for done, (options, exam) in enumerate(exams.items()):
            turn_ends = self._after(1 / (len(exams) - done) ** 2, until)  # The last check is the slowest by far.
            trials = range(exam.trials)
            check = self._compare(exam, trials[:_FIRST_LOOK], turn_ends)
            if not is_beyond_doubt(check, proven_gain(own)):
                check = joined([check, self._compare(exam, trials[len(check) :], turn_ends)])
            checks[options] = check
        return checks

    def _measure_ancestors(self, task: TaskRow) -> None:
        """Those with weights and no gap: on a new task, and on every task after a release that changes the solver."""
        stored = [row.number for row in self._lineage.versions if row.model_file]
        missing = [version for version in stored if self._gap(version, task) is None]
        if not missing or time.monotonic() > self._end:
            return
        exam = exam_of(self._store, task)
        models = [self._store.versions.model(version) for version in missing]
        # No verdict rests on a version from before the task, so one seed will do for the reports.
        trials = len(exam.origins) if task is self._new else exam.trials
        for version, comparison in zip(missing, self._run(models, exam, range(trials), self._end), strict=True):
            if len(comparison) and not comparison.is_cut_short:
                self._measured[version][task.id] = self._note_live_gap(task, comparison) + comparison.rise

    def _note_live_gap(self, task: TaskRow, comparison: Comparison) -> float:
        """The live version's gap on the task. If none is known yet, it becomes that of the comparison."""
        if self._gap(self._head, task) is None and len(comparison) and comparison.has_evidence:
            self._measured[self._head][task.id] = float(comparison.before.mean())
        return self._gap(self._head, task) or 0.0

    def _old_task(self, task: TaskRow) -> OldTask:
        known: Gaps = defaultdict(dict)
        for row in self._lineage.versions:
            known[row.number] = self._lineage.gaps[row.number] | self._measured[row.number]
        before = self._gap(self._head, task)
        best = None if before is None else replace(self._lineage, gaps=known).best(task)
        return OldTask(task.name, self._comparisons[task], before, best, is_about_habits(task))

    def _gap(self, version: int, task: TaskRow) -> float | None:
        return self._lineage.gaps[version].get(task.id, self._measured[version].get(task.id))

    def _compare(self, exam: Exam, trials: range, until: float) -> Comparison:
        return self._run([self._candidate], exam, trials, until)[0]

    def _run(self, models: Sequence[Model], exam: Exam, trials: range, until: float) -> list[Comparison]:
        def report(_: float) -> None:
            self._on_progress(min(1, (time.monotonic() - self._began) / (self._end - self._began)))

        threads = self._store.settings.training_threads
        return compare(self._live, models, exam, trials, until=until, threads=threads, on_progress=report)

    def _after(self, share: float, until: float | None = None) -> float:
        """The moment at which this share of the time from now to `until`, or to the gate's end, has passed."""
        now = time.monotonic()
        return now + share * ((self._end if until is None else until) - now)
