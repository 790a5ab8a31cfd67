"""Uploaded instances, each stored once under a digest of its content."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day, day_from_bytes
from wellworn.store.database import Database, now
from wellworn.store.tables import DayRow, InstanceRow

UNUSED_LIFETIME = timedelta(days=7)


class Instances:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, instance: Day) -> str:
        """The instance's id. It expires unless a task uses it within `UNUSED_LIFETIME`."""
        with self._database.write() as session:
            put_instances(session, [instance])
        return instance.key

    def resolve(self, listed: Sequence[Day | str]) -> list[Day]:
        """The same list, with each id replaced by the stored instance."""
        with self._database.read() as session:
            found = [_find(session, item) if isinstance(item, str) else item for item in listed]
        unknown = f"no stored instance has this id; one that no task uses is kept for {UNUSED_LIFETIME.days} days"
        if faults := [Fault(f"instances[{i}]", unknown) for i, instance in enumerate(found) if instance is None]:
            raise InputError(faults=faults, code="unknown_instance")
        return [instance for instance in found if instance is not None]


def put_instances(session: Session, instances: Iterable[Day]) -> None:
    moment = now(session)
    for instance in instances:
        renewal = update(InstanceRow).where(InstanceRow.id == instance.key).values(stored_at=moment)
        if not session.connection().execute(renewal).rowcount:
            session.add(InstanceRow(id=instance.key, data=instance.to_bytes(), stored_at=moment))
            session.flush()


def remove_unused(session: Session, among: ColumnElement[bool]) -> None:
    session.execute(delete(InstanceRow).where(among, InstanceRow.id.not_in(select(DayRow.instance_id))))


def is_id(text: str) -> bool:
    """False for text that no id can be, and that a database might refuse to compare, such as a NUL."""
    return text.isascii() and text.isalnum()


def _find(session: Session, instance_id: str) -> Day | None:
    row = session.get(InstanceRow, instance_id) if is_id(instance_id) else None
    return day_from_bytes(row.data) if row else None
