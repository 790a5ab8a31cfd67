"""Uploaded days, each stored once under a digest of its content. The API calls them instances."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from sqlalchemy import ColumnElement, delete, select, update
from sqlalchemy.orm import Session

from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day, day_from_bytes
from wellworn.store.database import Database, now
from wellworn.store.tables import DayRow, InstanceRow

UNUSED_LIFETIME = timedelta(days=7)
_UNKNOWN_ID = f"no stored instance has this id; one that no task uses is kept for {UNUSED_LIFETIME.days} days"


class Instances:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, day: Day) -> str:
        """Stores a day, and returns its id. It expires unless a task uses it within `UNUSED_LIFETIME`."""
        with self._database.write() as session:
            put_instances(session, [day])
        return day.key

    def resolve(self, listed: Sequence[Day | str]) -> list[Day]:
        """The same list, with each id replaced by the stored day."""
        days = []
        faults = []
        with self._database.read() as session:
            for position, item in enumerate(listed):
                day = _find(session, item) if isinstance(item, str) else item
                if day is None:
                    faults.append(Fault(f"instances[{position}]", _UNKNOWN_ID))
                else:
                    days.append(day)
        if faults:
            raise InputError(faults=faults, code="unknown_instance")
        return days


def put_instances(session: Session, days: Iterable[Day]) -> None:
    """Stores the days. One that is stored already begins its lifetime again."""
    moment = now(session)
    for day in days:
        renewal = update(InstanceRow).where(InstanceRow.id == day.key).values(stored_at=moment)
        renewed_rows = session.connection().execute(renewal).rowcount
        if not renewed_rows:
            session.add(InstanceRow(id=day.key, data=day.to_bytes(), stored_at=moment))
            session.flush()


def remove_unused(session: Session, among: ColumnElement[bool]) -> None:
    is_unused = InstanceRow.id.not_in(select(DayRow.instance_id))
    session.execute(delete(InstanceRow).where(among, is_unused))


def is_id(text: str) -> bool:
    """False for text that no id can be, and that a database might refuse to compare, such as a NUL."""
    return text.isascii() and text.isalnum()


def _find(session: Session, instance_id: str) -> Day | None:
    row = session.get(InstanceRow, instance_id) if is_id(instance_id) else None
    return day_from_bytes(row.data) if row else None
