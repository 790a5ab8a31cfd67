"""The queue of jobs, which are solves that run in the background, and their plans or errors until they expire."""

import secrets
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

from sqlalchemy import ColumnElement, Select, delete, func, select
from sqlalchemy.orm import Session

from wellworn.errors import NotFoundError, UnavailableError, WellwornError
from wellworn.store.database import Database, now
from wellworn.store.instances import is_id
from wellworn.store.queue import Claim, LeaseLostError, Queue
from wellworn.store.records import SolveState
from wellworn.store.tables import SolveBodyRow, SolveRow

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
class SolveLease(Claim):
    request_id: str | None
    runs_alone: bool


class Solves(Queue[SolveRow]):
    def __init__(self, database: Database, lease_seconds: float) -> None:
        super().__init__(SolveRow, database, lease_seconds)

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

    def claim(self, running: Collection[SolveLease] = ()) -> SolveLease | None:
        """A lease on the oldest solve that no worker holds, unless it cannot run beside the caller's others."""
        if any(lease.runs_alone for lease in running):
            return None
        with self._database.write() as session:
            solve = self._next(session)
            if solve is None:
                return None
            runs_alone = solve.crashes >= _CRASHES_TO_RUN_ALONE
            if runs_alone and running:
                return None
            return SolveLease(solve.id, self._start(session, solve), solve.request_id, runs_alone)

    def request(self, lease: SolveLease) -> bytes:
        with self._database.read() as session:
            request = _body(session, lease.id, "request")
        if request is None:
            raise LeaseLostError
        return request

    def finish(self, lease: SolveLease, plan: bytes, summary: dict[str, Any]) -> None:
        with self._holding(lease) as (session, solve):
            _end(session, solve, "solved")
            solve.summary = summary
            session.add(SolveBodyRow(solve_id=solve.id, kind="plan", json=plan))

    def fail(self, lease: SolveLease, error: WellwornError) -> None:
        with self._holding(lease) as (session, solve):
            _fail(session, solve, error)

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

    def _in_turn(self, unfinished: Select[SolveRow]) -> Select[SolveRow]:
        return unfinished.order_by(SolveRow.created_at, SolveRow.id)

    def _give_up(self, session: Session, row: SolveRow, cause: str) -> None:
        message = f"{row.crashes} workers died while they solved it, perhaps for lack of memory"
        _fail(session, row, UnavailableError(message, code="solver_died"))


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
