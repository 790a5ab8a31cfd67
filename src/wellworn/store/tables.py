"""The SQL tables. Every change here needs a migration in `wellworn_migrations`."""

from datetime import UTC, datetime
from typing import Any, Literal

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    Double,
    ForeignKey,
    MetaData,
    String,
    Text,
    TypeDecorator,
    UniqueConstraint,
    false,
)
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from wellworn.problem.plain import Problem
from wellworn.store.records import SolveState, Stage, State, longest_update


class _UtcTime(TypeDecorator[datetime]):
    """Kept without a zone, which SQLite would drop, and read back as UTC."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return None if value is None else value.replace(tzinfo=UTC)


class SqlRow(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )
    type_annotation_map = {datetime: _UtcTime, float: Double, str: String(200)}  # noqa: RUF012


class StoreRow(SqlRow):
    """The only row. Writers lock it, and its random id sets this database's files and Redis keys apart."""

    __tablename__ = "store"

    id: Mapped[str] = mapped_column(primary_key=True)


class FileRow(SqlRow):
    """A file in the checkpoint store, and the database that wrote it, which alone may remove it."""

    __tablename__ = "files"

    name: Mapped[str] = mapped_column(primary_key=True)
    writer: Mapped[str]


class QueuedRow(SqlRow):
    """What the queue knows of a task or a job."""

    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True)
    state: Mapped[Any]
    token: Mapped[int] = mapped_column(default=0)  # Of the latest lease.
    heartbeat_at: Mapped[datetime | None]
    crashes: Mapped[int] = mapped_column(default=0)  # Since the last saved file.

    def requeue(self) -> None:
        """Ends the lease. The work keeps its place in the queue, and what it has saved."""
        self.state = "queued"


class VersionRow(SqlRow):
    """Never deleted, so that no number is used twice. A pruned version has no files."""

    __tablename__ = "versions"

    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    problem: Mapped[Problem] = mapped_column(String(200))
    parent: Mapped[int | None] = mapped_column(ForeignKey("versions.number"))
    passed: Mapped[bool | None]  # The gate's verdict; None for a base model.
    model_file: Mapped[str | None]
    buffer_file: Mapped[str | None]
    state_file: Mapped[str | None]  # What its method carries to the next update, if anything.
    buffer_counts: Mapped[dict[str, int]] = mapped_column(JSON)  # Steps, by task name.
    created_at: Mapped[datetime]


class LiveRow(SqlRow):
    """Which version of a problem is live."""

    __tablename__ = "live"

    problem: Mapped[Problem] = mapped_column(String(200), primary_key=True)
    version: Mapped[int] = mapped_column(ForeignKey("versions.number"))


class TaskRow(QueuedRow):
    """A task: what was asked for, how far its update has come, and how that ended."""

    __tablename__ = "tasks"
    __table_args__ = (UniqueConstraint("name", "problem"),)  # The two base models have tasks of the same names.

    position: Mapped[int] = mapped_column(unique=True)  # The order of the queue.
    name: Mapped[str]
    problem: Mapped[Problem] = mapped_column(String(200))
    base: Mapped[bool] = mapped_column(default=False)  # Learned by a base model, and hidden from the list of tasks.
    created_at: Mapped[datetime]

    # What was asked for
    generator: Mapped[dict[str, Any] | None] = mapped_column(JSON)
    site: Mapped[str | None]  # Whose habits it learns.
    seconds: Mapped[float] = mapped_column(default=0)
    method: Mapped[str] = mapped_column(default="")
    offered_file: Mapped[str | None]  # A model to begin from in place of the live one, until the task ends.
    promote: Mapped[bool] = mapped_column(default=True)
    idempotency_digest: Mapped[str | None] = mapped_column(unique=True)
    spec_digest: Mapped[str | None]
    options: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # Null for the days' own.
    knows_rules: Mapped[bool] = mapped_column(default=True, server_default=false())  # Release 0.1.0 dropped them.

    # The work in progress
    state: Mapped[State] = mapped_column(String(200), index=True)
    stage: Mapped[Stage | None] = mapped_column(String(200))
    progress: Mapped[float] = mapped_column(default=0)
    requeued: Mapped[bool] = mapped_column(default=False)
    parent: Mapped[int | None] = mapped_column(ForeignKey("versions.number"))
    evaluation_file: Mapped[str | None]
    checkpoint_file: Mapped[str | None]

    # The outcome
    model_version: Mapped[int | None] = mapped_column(ForeignKey("versions.number"))
    reason: Mapped[str | None] = mapped_column(Text)
    gate: Mapped[list[dict[str, Any]] | None] = mapped_column(JSON)
    finished_at: Mapped[datetime | None]

    @property
    def seconds_left(self) -> int | None:
        return round((1 - self.progress) * longest_update(self.seconds)) if self.state == "running" else None

    def requeue(self) -> None:
        super().requeue()
        self.stage = None


class InstanceRow(SqlRow):
    """An uploaded day. Equal days are stored once."""

    __tablename__ = "instances"

    id: Mapped[str] = mapped_column(primary_key=True)
    data: Mapped[bytes]
    stored_at: Mapped[datetime]


class DayRow(SqlRow):
    """Says that an uploaded day is one of a task's."""

    __tablename__ = "days"

    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    instance_id: Mapped[str] = mapped_column(ForeignKey("instances.id"), index=True)


class GapRow(SqlRow):
    """A version's mean gap on a task's evaluation set, as one version of the decoder measured it."""

    __tablename__ = "gaps"

    version: Mapped[int] = mapped_column(ForeignKey("versions.number"), primary_key=True)
    task_id: Mapped[str] = mapped_column(ForeignKey("tasks.id"), primary_key=True)
    decoder: Mapped[int] = mapped_column(primary_key=True)
    gap: Mapped[float]


class SolveRow(QueuedRow):
    """A solve that runs as a job."""

    __tablename__ = "solves"

    request_id: Mapped[str | None]  # Of the HTTP request that brought it, for the log.
    created_at: Mapped[datetime]
    keep_seconds: Mapped[int]  # How long it may wait, and how long its outcome is kept.
    state: Mapped[SolveState] = mapped_column(String(200), index=True)

    # The outcome
    finished_at: Mapped[datetime | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)
    summary: Mapped[dict[str, Any] | None] = mapped_column(JSON)  # What metrics count of its plan.
    is_counted: Mapped[bool] = mapped_column(default=False)
    error: Mapped[dict[str, Any] | None] = mapped_column(JSON)


class SolveBodyRow(SqlRow):
    """A solve's request until it ends, and then its plan. Apart, because SQLite rewrites a row at each heartbeat."""

    __tablename__ = "solve_bodies"

    solve_id: Mapped[str] = mapped_column(ForeignKey("solves.id"), primary_key=True)
    kind: Mapped[Literal["request", "plan"]] = mapped_column(String(200), primary_key=True)
    json: Mapped[bytes]
