"""Models that were trained elsewhere, queued for the gate: a release's new base model, or an operator's."""

import hashlib
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellworn.errors import ConflictError
from wellworn.learning.evaluation.sets import EvaluationSet, pack_sets, unpack_sets
from wellworn.policies.model import Model, shipped_model
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.store.database import Database
from wellworn.store.files import Files, new_generation
from wellworn.store.lineage import Lineage
from wellworn.store.records import OFFER
from wellworn.store.seeding import Base, shipped_base
from wellworn.store.spec import BASE_PREFIX, DEFAULT_SECONDS
from wellworn.store.tables import TaskRow, VersionRow
from wellworn.store.tasks import add_task


def offer(
    database: Database,
    files: Files,
    model: Model,
    *,
    seconds: float = DEFAULT_SECONDS,
    promote: bool = True,
    base_sets: bytes | None = None,
) -> str:
    """Queues a task for the model, and returns its id. A model that the store knows is a `ConflictError`.

    `seconds` is the time in which it learns the users' tasks again, if there are any. `base_sets` has the
    evaluation sets of the model's own tasks, from `pack_sets`.
    """
    with database.write() as session:
        _check_unknown(session, model)
        task = TaskRow(
            name=_task_name(model),
            problem=model.problem,
            method=OFFER,
            state="queued",
            seconds=seconds,
            promote=promote,
        )
        generation = new_generation()
        task.offered_file = files.write(generation, "model", model.to_bytes())
        if base_sets:
            task.evaluation_file = files.write(generation, "evaluation", base_sets)
        add_task(session, task)
        return task.id


def offer_shipped(database: Database, files: Files, base_of: Callable[[Problem], Base] = shipped_base) -> None:
    """Offers this release's base models with their tasks, unless the store has been seeded with or offered them."""
    for problem in PROBLEMS:
        model = shipped_model(problem)
        with suppress(ConflictError):
            with database.read() as session:  # Most starts need no lock, and no evaluation sets.
                _check_unknown(session, model)
            base = base_of(problem)
            offer(database, files, model, base_sets=pack_sets(base.sets, base.gaps))


def arriving_sets(files: Files, offered: TaskRow, lineage: Lineage) -> dict[str, EvaluationSet]:
    """The sets of the offered model's base tasks that the lineage does not have yet, by name."""
    if offered.evaluation_file is None:
        return {}
    sets, _ = unpack_sets(files.read(offered.evaluation_file))
    known = {task.name for task in lineage.tasks}
    return {name: sets[name] for name in sets if name not in known}


def _checksum(model: Model) -> str:
    return hashlib.sha256(model.to_bytes()).hexdigest()


def _task_name(model: Model) -> str:
    return f"{BASE_PREFIX}model-{model.architecture}-{_checksum(model)[:12]}"


def _check_unknown(session: Session, model: Model) -> None:
    has_these_weights = VersionRow.model_file.endswith(_checksum(model))  # A file's name ends in its checksum.
    number = session.scalar(select(VersionRow.number).where(has_these_weights))
    if number is not None:
        raise ConflictError(f"this model is version {number} already", code="model_known")
    task = session.scalar(select(TaskRow).filter_by(name=_task_name(model)))
    if task is not None:
        message = f"this model was offered before, as task {task.id} ({task.state}); delete that to offer it again"
        raise ConflictError(message, code="model_known")
