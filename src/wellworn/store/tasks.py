"""Creating, reading and cancelling tasks."""

import hashlib
import json
import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict, fields
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from wellworn.errors import ConflictError, Fault, InputError, NotFoundError
from wellworn.learning.evaluation.sets import EvaluationSet
from wellworn.learning.lessons import BASE_HABITS, HABITS_PROBLEM, LEAST_DATES
from wellworn.problem.day import Day, day_from_bytes
from wellworn.problem.plain import Problem
from wellworn.sources.days import check_days
from wellworn.sources.named import named_source
from wellworn.sources.options import check_objective, stored_options
from wellworn.store.database import Database, now
from wellworn.store.files import Files
from wellworn.store.instances import Instances, is_id, put_instances
from wellworn.store.records import OFFER, UNFINISHED, State, TaskRecord
from wellworn.store.site_tables import DrivenDayRow
from wellworn.store.spec import TaskSpec
from wellworn.store.tables import DayRow, InstanceRow, TaskRow

_GENERATOR_SAMPLES = 100


class TaskStore:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def create(
        self, spec: TaskSpec, *, idempotency_key: str | None = None, known: Collection[str] | None = None
    ) -> TaskRecord:
        """Queues a task. The same `idempotency_key` with the same content returns the task that it first made.

        With `known`, the task is made only if those are still the ids of all its problem's tasks. So of
        several replicas that find the same new pattern, one registers it.
        """
        days = Instances(self._database).resolve(spec.instances)
        _check_learnable(spec, days)
        task = _new_row(spec, days, idempotency_key)
        with self._database.write() as session:
            if earlier := _made_with_same_key(session, task):
                return _record(earlier)
            _check_conflicts(session, task, known)
            if spec.site is not None:
                _check_dates(session, spec.site)
            add_task(session, task)
            _add_days(session, task, days)
        return _record(task)

    def all(self) -> list[TaskRecord]:
        """Oldest first, without the base models' tasks."""
        with self._database.read() as session:
            tasks = session.scalars(select(TaskRow).filter_by(base=False).order_by("position"))
            return [_record(task) for task in tasks]

    def get(self, task_id: str) -> TaskRecord:
        with self._database.read() as session:
            return _record(find_task(session, task_id))

    def cancel(self, task_id: str) -> TaskRecord:
        """Its worker can write nothing from now on, and stops within seconds. A finished task stays as it is."""
        with self._database.write() as session:
            task = find_task(session, task_id)
            if task.state in UNFINISHED:
                end_task(session, task, "cancelled", "Cancelled on request.")
        return _record(task)

    def instances(self, task_id: str) -> list[Day]:
        """The uploaded days, a fixed sample of a generator, or the days of a base task's evaluation set."""
        with self._database.read() as session:
            task = find_task(session, task_id, base_too=True)
            days = select(InstanceRow.data).join(DayRow).filter_by(task_id=task_id).order_by(DayRow.position)
            uploaded = session.scalars(days).all()
        if task.generator:
            source = named_source(**task.generator)
            rng = np.random.default_rng(0)
            return [source.sample(rng) for _ in range(_GENERATOR_SAMPLES)]
        if task.base and task.evaluation_file:
            evaluation_set = EvaluationSet.from_bytes(self._files.read(task.evaluation_file))
            return list(evaluation_set.instances)
        return [day_from_bytes(data) for data in uploaded]


def find_task(session: Session, task_id: str, *, base_too: bool = False) -> TaskRow:
    task = session.get(TaskRow, task_id) if is_id(task_id) else None
    if task is None or (task.base and not base_too):
        raise NotFoundError("no task has this id", code="unknown_task")
    return task


def is_pattern_of(problem: Problem) -> ColumnElement[bool]:
    """A condition for the problem's tasks, without those that only offer a model, and those about habits."""
    is_about_plans = TaskRow.site.is_(None) & (TaskRow.name != BASE_HABITS)
    return (TaskRow.problem == problem) & (TaskRow.method != OFFER) & is_about_plans


def add_task(session: Session, task: TaskRow) -> None:
    """Gives the task its id, and puts it at the end of the queue."""
    task.id = uuid.uuid4().hex
    task.created_at = now(session)
    last_position = session.scalar(select(func.max(TaskRow.position))) or 0
    task.position = last_position + 1
    session.add(task)
    session.flush()


def end_task(session: Session, task: TaskRow, state: State, reason: str) -> None:
    task.state = state
    task.reason = reason
    task.finished_at = now(session)
    task.stage = None
    task.checkpoint_file = None
    task.offered_file = None


def _check_learnable(spec: TaskSpec, days: list[Day]) -> None:
    if spec.generator:
        source = named_source(**asdict(spec.generator))
        example = source.sample(np.random.default_rng(0))
        check_objective([example], spec.options)
    elif spec.site is None:
        check_days(days)
        check_objective(days, spec.options)


def _check_dates(session: Session, site: str) -> None:
    dates = select(func.count(DrivenDayRow.date.distinct())).where(DrivenDayRow.site == site)
    count = session.scalars(dates).one() if site.isprintable() else 0
    if count < LEAST_DATES:
        message = (
            f"an update needs driven days of at least {LEAST_DATES} dates, so that some can be held out to judge the "
            f"new model on; {site[:100]!r} has {count}. Its days count without an update"
        )
        raise InputError(faults=[Fault("site", message)], code="too_few_days")


def _problem_of(spec: TaskSpec, days: Sequence[Day]) -> Problem:
    if spec.site is not None:
        return HABITS_PROBLEM
    return spec.generator.problem if spec.generator else days[0].problem


def _new_row(spec: TaskSpec, days: Sequence[Day], idempotency_key: str | None) -> TaskRow:
    asked: dict[str, Any] = {
        "name": spec.name,
        "problem": _problem_of(spec, days),
        "generator": asdict(spec.generator) if spec.generator else None,
        "seconds": float(spec.seconds),
        "method": spec.method,
        "promote": spec.promote,
    }
    if spec.options is not None:  # Without them, a request has the digest that it had before tasks took options.
        asked["options"] = stored_options(spec.options)
    if spec.site is not None:
        asked["site"] = spec.site
    day_ids = [day.key for day in days]
    return TaskRow(
        **asked,
        state="queued",
        spec_digest=_digest([asked, day_ids]),
        idempotency_digest=_digest(idempotency_key) if idempotency_key else None,
    )


def _made_with_same_key(session: Session, task: TaskRow) -> TaskRow | None:
    if task.idempotency_digest is None:
        return None
    earlier = session.scalar(select(TaskRow).filter_by(idempotency_digest=task.idempotency_digest))
    if earlier and earlier.spec_digest != task.spec_digest:
        raise InputError("this Idempotency-Key was used for a different task", code="idempotency_key_reused")
    return earlier


def _check_conflicts(session: Session, task: TaskRow, known: Collection[str] | None) -> None:
    if known is not None:
        present = session.scalars(select(TaskRow.id).where(is_pattern_of(task.problem)))
        if set(present) != set(known):
            raise ConflictError("a task was added or deleted meanwhile", code="tasks_changed")
    if session.scalar(select(TaskRow.id).filter_by(name=task.name)):
        raise ConflictError(f"a task named {task.name!r} exists: choose another name, or delete it", code="name_in_use")


def _add_days(session: Session, task: TaskRow, days: Sequence[Day]) -> None:
    put_instances(session, days)
    for position, day in enumerate(days):
        session.add(DayRow(task_id=task.id, position=position, instance_id=day.key))


def _digest(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _record(task: TaskRow) -> TaskRecord:
    return TaskRecord(**{field.name: getattr(task, field.name) for field in fields(TaskRecord)})
