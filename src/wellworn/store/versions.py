"""Model versions, and which of them are live."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from wellworn.errors import ConflictError, GoneError, NotFoundError
from wellworn.learning.buffer import MemoryBuffer
from wellworn.policies.decoding import DECODER_VERSION
from wellworn.policies.model import Model
from wellworn.problem.plain import Problem
from wellworn.store.database import Database, now
from wellworn.store.files import Files
from wellworn.store.records import VersionRecord
from wellworn.store.tables import GapRow, LiveRow, TaskRow, VersionRow

_SQL_INTEGERS = range(2**31)


@dataclass(frozen=True)
class Candidate:
    """What a version is made of: weights, and the buffer and method state that the next update will read."""

    model: Model
    buffer: MemoryBuffer
    state: bytes | None = field(default=None, kw_only=True)

    def write(self, files: Files, generation: str) -> VersionRow:
        """Writes the files, and returns the row that `add_version` publishes."""
        return VersionRow(
            problem=self.model.problem,
            model_file=files.write(generation, "model", self.model.to_bytes()),
            buffer_file=files.write(generation, "buffer", self.buffer.to_bytes()),
            state_file=files.write(generation, "state", self.state) if self.state else None,
            buffer_counts=self.buffer.counts(),
        )


class VersionStore:
    def __init__(self, database: Database, files: Files) -> None:
        self._database = database
        self._files = files

    def live(self) -> dict[Problem, int]:
        with self._database.read() as session:
            return live_versions(session)

    def all(self) -> list[VersionRecord]:
        with self._database.read() as session:
            return _records(session)

    def model(self, version: int) -> Model:
        with self._database.read() as session:
            file = _model_file(session, version)
        return Model.from_bytes(self._files.read(file))

    def promote(self, version: int, *, expected_live: int | None = None) -> VersionRecord:
        """Makes a version live, whatever the gate said, unless its weights cannot be loaded."""
        problem = self.model(version).problem
        with self._database.write() as session:
            _model_file(session, version)  # It may have been pruned since.
            live = session.get_one(LiveRow, problem)
            is_unexpected = expected_live is not None and live.version != expected_live
            if is_unexpected and live.version != version:
                message = f"the live {problem} version is {live.version}, not {expected_live}"
                raise ConflictError(message, code="live_changed")
            live.version = version
            return next(record for record in _records(session) if record.version == version)


def live_versions(session: Session) -> dict[Problem, int]:
    return {row.problem: row.version for row in session.scalars(select(LiveRow).order_by(LiveRow.problem))}


def add_version(session: Session, version: VersionRow) -> None:
    last_number = session.scalar(select(func.max(VersionRow.number))) or 0
    version.number = last_number + 1
    version.created_at = now(session)
    session.add(version)
    session.flush()


def add_gaps(session: Session, version: int, gaps: Mapping[str, float]) -> None:
    """`gaps` is by task id, as this release's decoder measured them."""
    for task_id, gap in gaps.items():
        session.add(GapRow(version=version, task_id=task_id, decoder=DECODER_VERSION, gap=gap))


def _model_file(session: Session, number: int) -> str:
    version = session.get(VersionRow, number) if number in _SQL_INTEGERS else None
    if version is None:
        raise NotFoundError(f"there is no model version {number}", code="unknown_version")
    if version.model_file is None:
        raise GoneError(f"the weights of model version {number} were pruned", code="version_pruned")
    return version.model_file


def _records(session: Session) -> list[VersionRecord]:
    live = live_versions(session)
    learned = (TaskRow.model_version == VersionRow.number) & ~TaskRow.base
    rows = session.execute(select(VersionRow, TaskRow.name).outerjoin(TaskRow, learned).order_by(VersionRow.number))
    return [
        VersionRecord(
            version=row.number,
            problem=row.problem,
            parent=row.parent,
            task=task,
            live=row.number == live[row.problem],
            pruned=row.model_file is None,
            created_at=row.created_at,
            passed=row.passed,
        )
        for row, task in rows
    ]
