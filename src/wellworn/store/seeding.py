"""The first versions of a new store: the base models, with their tasks and gaps."""

from collections.abc import Callable
from dataclasses import dataclass

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.driven import HeldOutDates
from wellworn.learning.evaluation.sets import EvaluationSet, unpack_sets
from wellworn.policies.model import shipped_file, shipped_model
from wellworn.problem.plain import Problem
from wellworn.store.database import Database
from wellworn.store.files import Files, new_generation
from wellworn.store.records import BASE_VERSIONS
from wellworn.store.tables import GapRow, LiveRow, TaskRow, VersionRow
from wellworn.store.tasks import add_task, end_task
from wellworn.store.versions import Candidate, add_gaps, add_version, live_versions


@dataclass(frozen=True)
class Base(Candidate):
    """A trained model with each of its tasks' evaluation set and mean gap, by name."""

    sets: dict[str, EvaluationSet]
    gaps: dict[str, float]


@dataclass(frozen=True)
class BaseTask:
    """One of the tasks that a base model has learned, and its mean gap there."""

    name: str
    evaluation_set: EvaluationSet | HeldOutDates
    gap: float


def shipped_base(problem: Problem) -> Base:
    buffer = MemoryBuffer.from_bytes(shipped_file(problem, "buffer"))
    sets, gaps = unpack_sets(shipped_file(problem, "evaluation"))
    return Base(shipped_model(problem), buffer, sets, gaps)


def seed(database: Database, files: Files, base_of: Callable[[Problem], Base]) -> None:
    """Copies the base models into a store that has none, so that they outlive the release that shipped them."""
    with database.read() as session:
        if live_versions(session):
            return
    bases = [base_of(problem) for problem in BASE_VERSIONS]
    with database.write() as session:
        if live_versions(session):  # Another process has seeded it meanwhile.
            return
        files.make_folder()
        for base in bases:
            number = _add_base(session, files, base)
            session.add(LiveRow(problem=base.model.problem, version=number))


def _add_base(session: Session, files: Files, base: Base) -> int:
    generation = new_generation()
    version = base.write(files, generation)
    add_version(session, version)
    for name, evaluation_set in base.sets.items():
        file = files.write(generation, "evaluation", evaluation_set.to_bytes())
        add_base_task(session, version, name, file, base.gaps[name])
    return version.number


def add_base_task(session: Session, version: VersionRow, name: str, evaluation_file: str, gap: float) -> None:
    """Adds a task that a base model has learned.

    It replaces a base task of the same name, which a version that was rolled back may have brought.
    """
    earlier = session.scalar(select(TaskRow).filter_by(name=name, problem=version.problem, base=True))
    if earlier is not None:
        session.execute(delete(GapRow).filter_by(task_id=earlier.id))
        session.delete(earlier)
        session.flush()
    task = TaskRow(name=name, problem=version.problem, base=True, model_version=version.number, progress=1)
    task.evaluation_file = evaluation_file
    end_task(session, task, "promoted", "Learned by the base model.")
    add_task(session, task)
    add_gaps(session, version.number, {task.id: gap})
