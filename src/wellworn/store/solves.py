"""Jobs, which are solves that run in the background: their queue, their leases, and their outcomes until they expire.

An outcome is a plan or an error. Each claim of a solve raises its token, and only the holder of the latest one can end
it. So a solve has one outcome, however many workers have begun it.
"""

import logging
import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, delete, func, select
from sqlalchemy.orm import Session

from wellworn.errors import NotFoundError, UnavailableError, WellwornError
from wellworn.store.database import Database, now
from wellworn.store.instances import is_id
from wellworn.store.records import SolveState
from wellworn.store.tables import SolveBodyRow, SolveRow

log = logging.getLogger(__name__)

MAX_CRASHES = 4
"""A solve fails when so many workers have died with it, so that it cannot take them down for ever."""

_CRASHES_TO_RUN_ALONE = 2
"""From then on a solve has a worker to itself, so that one that is fatal makes no other fail."""

_UNFINISHED: tuple[SolveState, ...] = ("queued", "running")
_UNCOUNTED_GRACE = timedelta(hours=1)


class QueueFullError(WellwornError):
    status, title, code = 429, "Busy", "busy"


@dataclass(frozen=True)
class SolveRecord:
    """`plan` is JSON, and `error` is problem details. Only a solve that has ended has `expires_at`."""

    id: str
    state: SolveState
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime | None
    plan: bytes | None
    error: dict[str, Any] | None


@dataclass(frozen=True)
class SolveLease:
    solve_id: str
    token: int
    request_id: str | None
    runs_alone: bool


class Solves:
    def __init__(self, database: Database, lease_seconds: float) -> None:
        self._database = database
        self._lease = timedelta(seconds=lease_seconds)

    def create(self, request: bytes, *, keep_seconds: int, most_unfinished: int, request_id: str | None) -> SolveRecord:
        """Queues a request. It may wait for `keep_seconds`, and its outcome is then kept for as long."""
        with self._database.write() as session:
            unfinished = sum(_count_unfinished(session).values())
            if unfinished >= most_unfinished:
                raise QueueFullError(f"{most_unfinished:,} solves are queued or running already")
            created_at = now(session)
            solve = SolveRow(
                id=secrets.token_hex(16),
                request_id=request_id,
                created_at=created_at,
                keep_seconds=keep_seconds,
                state="queued",
                expires_at=created_at + timedelta(seconds=keep_seconds),
            )
            session.add(solve)
            session.flush()
            session.add(SolveBodyRow(solve_id=solve.id, kind="request", json=request))
            return _record(solve, plan=None)

    def get(self, solve_id: str) -> SolveRecord:
        with self._database.read() as session:
            solve = _find(session, solve_id)
            plan = _body(session, solve_id, "plan") if solve.state == "solved" else None
            if solve.state == "solved" and plan is None:  # Deleted between the two queries.
                raise _unknown_solve()
            return _record(solve, plan)

    def delete(self, solve_id: str) -> None:
        """Cancels a solve that has not ended, and forgets one that has. Neither its request nor its plan is left."""
        with self._database.write() as session:
            solve = _find(session, solve_id)
            if solve.state in _UNFINISHED:
                _end(session, solve, "cancelled")
            else:
                _forget(session, solve)

    def count_unfinished(self) -> dict[SolveState, int]:
        with self._database.read() as session:
            return _count_unfinished(session)

    def is_any_due(self) -> bool:
        with self._database.read() as session:
            return self._next(session) is not None

    def claim(self, *, is_idle: bool = True) -> SolveLease | None:
        """A lease on the oldest solve that no worker holds. `is_idle` says that the caller is running no other."""
        with self._database.write() as session:
            solve = self._next(session)
            while solve is not None and solve.state == "running":  # Its lease has run out.
                _count_crash(session, solve)
                solve = self._next(session)
            if solve is None:
                return None
            runs_alone = solve.crashes >= _CRASHES_TO_RUN_ALONE
            if runs_alone and not is_idle:
                return None
            solve.state = "running"
            solve.token += 1
            solve.heartbeat_at = now(session)
            return SolveLease(solve.id, solve.token, solve.request_id, runs_alone)

    def request(self, lease: SolveLease) -> bytes | None:
        """The stored request, or None if the solve has ended meanwhile."""
        with self._database.read() as session:
            return _body(session, lease.solve_id, "request")

    def renew(self, leases: Collection[SolveLease]) -> list[SolveLease]:
        """Extends the leases, and returns those that are lost: their solves were stopped, or taken over."""
        lost = []
        with self._database.write() as session:
            for lease in leases:
                if solve := _held(session, lease):
                    solve.heartbeat_at = now(session)
                else:
                    lost.append(lease)
        return lost

    def finish(self, lease: SolveLease, plan: bytes, summary: dict[str, Any]) -> bool:
        """Stores the plan. Returns False, and stores nothing, if the lease was lost."""
        with self._database.write() as session:
            solve = _held(session, lease)
            if solve is None:
                return False
            _end(session, solve, "solved")
            solve.summary = summary
            session.add(SolveBodyRow(solve_id=solve.id, kind="plan", json=plan))
            return True

    def fail(self, lease: SolveLease, error: WellwornError) -> bool:
        """Stores the error. Returns False, and stores nothing, if the lease was lost."""
        with self._database.write() as session:
            solve = _held(session, lease)
            if solve is None:
                return False
            _fail(session, solve, error)
            return True

    def release(self, lease: SolveLease) -> None:
        """Puts the solve back in its place in the queue, if it is still held."""
        with self._database.write() as session:
            if solve := _held(session, lease):
                solve.state = "queued"

    def take_summaries(self) -> list[dict[str, Any]]:
        """The summaries of new plans. Each is given once, to one caller, so that metrics count it once."""
        uncounted = (SolveRow.state == "solved") & ~SolveRow.is_counted
        if not self._exists(uncounted):
            return []
        with self._database.write() as session:
            solves = session.scalars(select(SolveRow).where(uncounted)).all()
            for solve in solves:
                solve.is_counted = True
            return [solve.summary for solve in solves if solve.summary]

    def expire(self) -> None:
        """Fails the solves that have waited too long, and deletes the outcomes that have been kept long enough."""
        with self._database.read() as session:
            is_overdue = (SolveRow.expires_at <= now(session)) & ~self._is_held(session)
        if not self._exists(is_overdue):
            return
        with self._database.write() as session:
            for solve in session.scalars(select(SolveRow).where(is_overdue)).all():
                if solve.state in _UNFINISHED:
                    message = f"no worker had solved it after {solve.keep_seconds:,} seconds"
                    _fail(session, solve, UnavailableError(message, code="no_worker"))
                else:
                    _forget(session, solve)

    def _exists(self, condition: ColumnElement[bool]) -> bool:
        """Asked first, so that looking for work takes no lock while there is none."""
        with self._database.read() as session:
            return session.scalar(select(SolveRow.id).where(condition).limit(1)) is not None

    def _is_held(self, session: Session) -> ColumnElement[bool]:
        return (SolveRow.state == "running") & (SolveRow.heartbeat_at > now(session) - self._lease)

    def _next(self, session: Session) -> SolveRow | None:
        due = select(SolveRow).where(SolveRow.state.in_(_UNFINISHED), ~self._is_held(session))
        return session.scalar(due.order_by(SolveRow.created_at, SolveRow.id).limit(1))


def _unknown_solve() -> NotFoundError:
    return NotFoundError("there is no such solve; it may have expired or been deleted", code="unknown_solve")


def _find(session: Session, solve_id: str) -> SolveRow:
    solve = session.get(SolveRow, solve_id) if is_id(solve_id) else None
    if solve is None:
        raise _unknown_solve()
    has_expired = solve.state not in _UNFINISHED and solve.expires_at <= now(session)
    if has_expired:
        raise _unknown_solve()
    return solve


def _held(session: Session, lease: SolveLease) -> SolveRow | None:
    """The lease's solve, or None if the lease is lost."""
    solve = session.get(SolveRow, lease.solve_id)
    if solve is None or solve.state != "running" or solve.token != lease.token:
        return None
    return solve


def _body(session: Session, solve_id: str, kind: Literal["request", "plan"]) -> bytes | None:
    body = session.get(SolveBodyRow, (solve_id, kind))
    return body.json if body else None


def _record(solve: SolveRow, plan: bytes | None) -> SolveRecord:
    expires_at = None if solve.state in _UNFINISHED else solve.expires_at
    return SolveRecord(solve.id, solve.state, solve.created_at, solve.finished_at, expires_at, plan, solve.error)


def _count_unfinished(session: Session) -> dict[SolveState, int]:
    by_state = select(SolveRow.state, func.count()).where(SolveRow.state.in_(_UNFINISHED)).group_by(SolveRow.state)
    counts = dict.fromkeys(_UNFINISHED, 0)
    for state, count in session.execute(by_state):
        counts[state] = count
    return counts


def _count_crash(session: Session, solve: SolveRow) -> None:
    log.warning("solve %s was interrupted: its worker stopped answering", solve.id)
    solve.state = "queued"
    solve.crashes += 1
    if solve.crashes >= MAX_CRASHES:
        message = f"{solve.crashes} workers died while they solved it, perhaps for lack of memory"
        _fail(session, solve, UnavailableError(message, code="solver_died"))


def _fail(session: Session, solve: SolveRow, error: WellwornError) -> None:
    _end(session, solve, "failed")
    solve.error = error.to_dict()


def _end(session: Session, solve: SolveRow, state: SolveState) -> None:
    """The request is deleted now, and the outcome later."""
    _delete_bodies(session, solve)
    solve.state = state
    solve.finished_at = now(session)
    solve.expires_at = solve.finished_at + timedelta(seconds=solve.keep_seconds)


def _forget(session: Session, solve: SolveRow) -> None:
    """Deletes a solve. If the metrics have yet to count its summary, the row stays a while, hidden and with no plan."""
    _delete_bodies(session, solve)
    solve.expires_at = min(solve.expires_at, now(session))
    is_awaited = solve.state == "solved" and not solve.is_counted
    if not is_awaited or solve.expires_at + _UNCOUNTED_GRACE < now(session):
        session.delete(solve)


def _delete_bodies(session: Session, solve: SolveRow) -> None:
    session.execute(delete(SolveBodyRow).where(SolveBodyRow.solve_id == solve.id))
