"""Removing things: a deleted task's places, old weights, and whatever no row names."""

from collections.abc import Sequence

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.lessons import HABITS_PROBLEM
from wellworn.store.database import now
from wellworn.store.files import Files, generation_of, new_generation
from wellworn.store.instances import UNUSED_LIFETIME, remove_unused
from wellworn.store.leases import lease_generation
from wellworn.store.site_tables import DrivenDayRow
from wellworn.store.tables import DayRow, GapRow, InstanceRow, TaskRow, VersionRow
from wellworn.store.versions import live_versions


def delete_task(session: Session, files: Files, task: TaskRow) -> None:
    """Afterwards no row names a file that holds the task's places, and the next `Store.tidy` removes those files."""
    instance_ids = session.scalars(select(DayRow.instance_id).filter_by(task_id=task.id)).all()
    session.execute(delete(DayRow).filter_by(task_id=task.id))
    session.execute(delete(GapRow).filter_by(task_id=task.id))
    remove_unused(session, InstanceRow.id.in_(instance_ids))
    _remove_from_buffers(session, files, [task])
    if task.model_version is not None:
        # A running update would copy the task's steps into its own buffer. It resumes without them.
        for running in session.scalars(select(TaskRow).filter_by(problem=task.problem, state="running")):
            running.requeue()
    session.delete(task)


def forget_site(session: Session, files: Files, site: str) -> bool:
    """Removes every step that was counted from the site's days, and its tasks if no day is left. False if it has none.

    A step does not say which customers its features were counted from, so all go.
    """
    tasks = session.scalars(select(TaskRow).filter_by(site=site)).all()
    if not tasks:
        return False
    _remove_from_buffers(session, files, tasks)
    for running in session.scalars(select(TaskRow).filter_by(problem=HABITS_PROBLEM, state="running")):
        running.requeue()
    has_days = session.scalar(select(DrivenDayRow.id).filter_by(site=site).limit(1)) is not None
    for task in tasks:
        task.checkpoint_file = None
        if not has_days:
            delete_task(session, files, task)
    return True


def _remove_from_buffers(session: Session, files: Files, tasks: Sequence[TaskRow]) -> None:
    """Files never change, so each version that remembers steps of the tasks gets a new buffer file."""
    names = {task.name for task in tasks}
    versions = session.scalars(select(VersionRow).filter_by(problem=tasks[0].problem)).all()
    for version in versions:
        if version.buffer_file and names & version.buffer_counts.keys():
            stored = MemoryBuffer.from_bytes(files.read(version.buffer_file))
            remaining = stored.without(*names)
            version.buffer_file = files.write(new_generation(), "buffer", remaining.to_bytes())
            version.buffer_counts = remaining.counts()
            session.flush()


def expire_instances(session: Session) -> None:
    remove_unused(session, InstanceRow.stored_at < now(session) - UNUSED_LIFETIME)


def prune_versions(session: Session, keep: int) -> None:
    """Keeps each problem's `keep` newest versions, its base model, the live one and its parent, and any in training."""
    in_training = {task.parent for task in _running(session)}
    for problem, live in live_versions(session).items():
        parent_of_live = session.get_one(VersionRow, live).parent
        spared = {live, parent_of_live, *in_training}
        versions = session.scalars(select(VersionRow).filter_by(problem=problem).order_by("number")).all()
        for version in versions[:-keep]:
            is_base_model = version.parent is None
            if not is_base_model and version.number not in spared:
                version.model_file = None
                version.buffer_file = None
                version.state_file = None
                version.buffer_counts = {}


def named_files(session: Session) -> set[str]:
    """Every file that some row names."""
    of_versions = VersionRow.model_file, VersionRow.buffer_file, VersionRow.state_file
    of_tasks = TaskRow.evaluation_file, TaskRow.checkpoint_file, TaskRow.offered_file
    named: set[str] = set()
    for column in of_versions + of_tasks:
        named.update(file for file in session.scalars(select(column)) if file)
    return named


def open_generations(session: Session) -> set[str]:
    """The generations that workers are still writing."""
    return {lease_generation(task.id, task.token) for task in _running(session)}


def served_generations(session: Session) -> set[str]:
    """The generations of the buffers that an update reads now, or would read next."""
    in_training = [task.parent for task in _running(session)]
    versions = [*live_versions(session).values(), *in_training]
    files = session.scalars(select(VersionRow.buffer_file).where(VersionRow.number.in_(versions)))
    return {generation_of(file) for file in files if file}


def _running(session: Session) -> list[TaskRow]:
    return list(session.scalars(select(TaskRow).filter_by(state="running")))
