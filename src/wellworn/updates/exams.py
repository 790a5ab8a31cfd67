"""Each task's held-out days, as the gate examines a model on them."""

import datetime
from functools import partial

from wellworn.learning.evaluation.comparison import Exam
from wellworn.learning.evaluation.driven import DrivenExam, HeldOutDates
from wellworn.learning.evaluation.sets import EvaluationSet
from wellworn.learning.lessons import BASE_HABITS, Case, generated_cases
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow


def is_about_habits(task: TaskRow) -> bool:
    return task.site is not None or task.name == BASE_HABITS


def exam_of(store: Store, task: TaskRow) -> Exam:
    return driven_exam(store, task) if is_about_habits(task) else evaluation_set(store, task)


def evaluation_set(store: Store, task: TaskRow) -> EvaluationSet:
    assert task.evaluation_file is not None
    return EvaluationSet.from_bytes(store.files.read(task.evaluation_file))


def driven_exam(store: Store, task: TaskRow) -> DrivenExam:
    return base_habits_exam() if task.site is None else DrivenExam(partial(_held_out_cases, store, task, task.site))


def base_habits_exam() -> DrivenExam:
    return DrivenExam(partial(generated_cases, held_out=True))


def held_out_dates(store: Store, task: TaskRow) -> HeldOutDates:
    assert task.evaluation_file is not None
    return HeldOutDates.from_bytes(store.files.read(task.evaluation_file))


def _held_out_cases(store: Store, task: TaskRow, site: str) -> list[Case]:
    held_out = held_out_dates(store, task)
    day_after = min(held_out.dates[-1], datetime.date.max - datetime.timedelta(1)) + datetime.timedelta(1)
    return held_out.cases(store.sites.history(site, before=day_after))
