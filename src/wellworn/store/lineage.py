"""A version's ancestry: what it has learned, and how each ancestor did on it."""

from collections import defaultdict
from dataclasses import dataclass

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from wellworn.store.records import OFFER
from wellworn.store.tables import GapRow, TaskRow, VersionRow

Gaps = defaultdict[int, dict[str, float]]
"""Mean gaps by version number, then by task id."""


@dataclass(frozen=True)
class Lineage:
    """`versions` runs from a base model to the `head`, and `tasks` are in the order in which they were learned."""

    versions: list[VersionRow]
    tasks: list[TaskRow]
    gaps: Gaps

    @classmethod
    def load(cls, session: Session, head: int, decoder: int | None = None) -> "Lineage":
        """Gaps of different decoders are never mixed. By default it is the newest one that measured the head."""
        versions = _ancestry(session, head)
        numbers = [version.number for version in versions]
        if decoder is None:
            decoder = session.scalar(select(func.max(GapRow.decoder)).where(GapRow.version == head))
        gaps = _measured_gaps(session, numbers, decoder)
        learned = select(TaskRow).where(TaskRow.model_version.in_(numbers), TaskRow.method != OFFER)
        tasks = list(session.scalars(learned.order_by("model_version", "position")))
        return cls(versions, tasks, gaps)

    @property
    def head(self) -> VersionRow:
        return self.versions[-1]

    def tasks_beside(self, new: TaskRow) -> list[TaskRow]:
        """Those that an update must not forget. A site's task gives way to a later one, as its habits may change."""
        latest = {task.site: task for task in [*self.tasks, new]}
        return [task for task in self.tasks if task.site is None or latest[task.site] is task]

    def learned_at(self, task: TaskRow) -> int:
        """The position in `versions` of the one that learned the task."""
        numbers = [version.number for version in self.versions]
        assert task.model_version is not None
        return numbers.index(task.model_version)

    def history(self, task: TaskRow, start: int) -> list[float]:
        """The task's measured gaps, from position `start` to the head."""
        measured = (self.gaps[version.number] for version in self.versions[start:])
        return [gaps[task.id] for gaps in measured if task.id in gaps]

    def best(self, task: TaskRow) -> float:
        """The task's lowest gap since it was learned, or since the gate was last overridden.

        Only an override puts a rejected version in an ancestry. Whoever made it accepted that version's
        losses, and holding later versions to the gaps before it would reject them all.
        """
        overrides = [position for position, version in enumerate(self.versions) if version.passed is False]
        start = max([self.learned_at(task), *overrides])
        return min(self.history(task, start))


def _ancestry(session: Session, head: int) -> list[VersionRow]:
    """From the base model to the head."""
    rows = {row.number: row for row in session.scalars(select(VersionRow))}
    newest_first = []
    number: int | None = head
    while number is not None:
        newest_first.append(rows[number])
        number = rows[number].parent
    return newest_first[::-1]


def _measured_gaps(session: Session, versions: list[int], decoder: int | None) -> Gaps:
    measured = select(GapRow.version, GapRow.task_id, GapRow.gap).filter_by(decoder=decoder)
    gaps: Gaps = defaultdict(dict)
    for version, task_id, gap in session.execute(measured.where(GapRow.version.in_(versions))):
        gaps[version][task_id] = gap
    return gaps
