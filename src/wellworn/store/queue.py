"""The one queue: how workers claim a task or a job, and keep it.

Each claim gives the row a new token. A write commits only while the row is running under the writer's token, so a
worker that was replaced, or whose work was cancelled or deleted, can change nothing.
"""

import logging
import secrets
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import Generic, TypeVar

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from wellworn.store.database import Database, now
from wellworn.store.records import UNFINISHED
from wellworn.store.tables import QueuedRow

log = logging.getLogger(__name__)

MAX_CRASHES = 4
"""Work fails after so many crashes in a row, so that it cannot block the queue or take workers down for ever."""


class LeaseLostError(Exception):
    """The work is no longer this worker's."""


@dataclass(frozen=True)
class Claim:
    """What every lease has: the id of its task or job, and the token under which it writes."""

    id: str
    token: int


Row = TypeVar("Row", bound=QueuedRow)
Held = TypeVar("Held", bound=Claim)


class Queue(ABC, Generic[Row]):
    def __init__(self, table: type[Row], database: Database, lease_seconds: float) -> None:
        self._table = table
        self._database = database
        self.lease_seconds = lease_seconds

    def is_any_due(self) -> bool:
        """Whether there is work to claim. It takes no lock."""
        with self._database.read() as session:
            return session.scalar(self._due(session)) is not None

    def renew(self, claims: Iterable[Held]) -> list[Held]:
        """Extends the leases, and returns those that are lost."""
        with self._database.write() as session:
            return [claim for claim in claims if self._renewed(session, claim) is None]

    def release(self, claim: Claim, *, crash: str | None = None) -> None:
        """Puts the work back in its place in the queue, if it is still held. `crash` says what went wrong."""
        with suppress(LeaseLostError), self._holding(claim) as (session, row):
            if crash:
                self._count_crash(session, row, crash)
            else:
                row.requeue()

    @abstractmethod
    def _in_turn(self, unfinished: Select[Row]) -> Select[Row]:
        """Those of the rows that may run now, the first to run first."""

    @abstractmethod
    def _give_up(self, session: Session, row: Row, cause: str) -> None:
        """Fails work that has crashed too often."""

    def _next(self, session: Session, *conditions: ColumnElement[bool]) -> Row | None:
        """The row to claim. A lease that has run out on the way counts as a crash."""
        while (row := session.scalar(self._due(session).where(*conditions))) and row.state == "running":
            self._count_crash(session, row, "its worker stopped answering")
        return row

    def _start(self, session: Session, row: Row) -> int:
        """The new token. It is random, so that no copy or restored backup of the database gives the same one."""
        row.state = "running"
        row.token = secrets.randbits(31)
        row.heartbeat_at = now(session)
        return row.token

    @contextmanager
    def _holding(self, claim: Claim) -> Iterator[tuple[Session, Row]]:
        """A write transaction under the lease, which it renews."""
        with self._database.write() as session:
            row = self._renewed(session, claim)
            if row is None:
                raise LeaseLostError
            yield session, row

    def _renewed(self, session: Session, claim: Claim) -> Row | None:
        row = session.get(self._table, claim.id)
        if row is None or row.state != "running" or row.token != claim.token:
            return None
        row.heartbeat_at = now(session)
        return row

    def _due(self, session: Session) -> Select[Row]:
        unfinished = select(self._table).where(self._table.state.in_(UNFINISHED))
        return self._in_turn(unfinished).where(~self._is_held(session)).limit(1)

    def _is_held(self, session: Session) -> ColumnElement[bool]:
        is_recent = self._table.heartbeat_at > now(session) - timedelta(seconds=self.lease_seconds)
        return is_recent & (self._table.state == "running")

    def _count_crash(self, session: Session, row: Row, cause: str) -> None:
        log.warning("%s %s was interrupted: %s", row.__tablename__.removesuffix("s"), row.id, cause)
        row.requeue()
        row.crashes += 1
        if row.crashes >= MAX_CRASHES:
            self._give_up(session, row, cause)
