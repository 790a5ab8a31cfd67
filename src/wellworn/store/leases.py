"""The queue of tasks, and the leases under which workers write.

Each claim of a task raises its token. A write commits only while the task is running under the writer's
token, so a worker that was replaced, or whose task was cancelled or deleted, can change nothing.
"""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import timedelta
from typing import Literal

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellworn.learning.evaluation.gate import Verdict
from wellworn.policies.decoding import DECODER_VERSION
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.store.database import Database, now
from wellworn.store.files import Files
from wellworn.store.lineage import Gaps, Lineage
from wellworn.store.records import UNFINISHED, Stage, State
from wellworn.store.seeding import BaseTask, add_base_task
from wellworn.store.tables import LiveRow, TaskRow
from wellworn.store.tasks import end_task
from wellworn.store.versions import Candidate, add_gaps, add_version

log = logging.getLogger(__name__)

MAX_CRASHES = 4
"""A task fails after so many crashes in a row with no file saved, so that it cannot block the queue for ever."""


class LeaseLostError(Exception):
    """The task is no longer this worker's."""


@dataclass(frozen=True)
class Lease:
    """A worker's right to run a task's update. `parent` is the version that was live when the task was claimed."""

    task_id: str
    token: int
    parent: int

    @property
    def generation(self) -> str:
        return lease_generation(self.task_id, self.token)


@dataclass(frozen=True)
class UpdateEnding:
    """What the gate found: its verdict, the candidate's gaps by task id, and the ancestors' gaps that it measured.

    `base_tasks` come with an offered model, and join the store's tasks if it has passed.
    """

    verdict: Verdict
    gaps: dict[str, float]
    ancestors: Gaps
    base_tasks: Sequence[BaseTask] = ()


def lease_generation(task_id: str, token: int) -> str:
    return f"{task_id}-{token}"


class Leases:
    def __init__(self, database: Database, files: Files, seconds: float) -> None:
        self._database = database
        self._files = files
        self._duration = timedelta(seconds=seconds)

    def due(self) -> list[Problem]:
        """The problems that have a task to claim."""
        with self._database.read() as session:
            return [problem for problem in PROBLEMS if self._next(session, problem)]

    def claim(self, problem: Problem) -> Lease | None:
        """A lease on the problem's oldest unfinished task, unless another worker holds it."""
        with self._database.write() as session:
            task = self._next(session, problem)
            while task is not None and task.state == "running":  # Its lease has run out.
                _count_crash(session, task, "its worker stopped answering")
                task = self._next(session, problem)
            if task is None:
                return None
            live = session.get_one(LiveRow, problem).version
            if task.parent != live:  # Training that began from another version is of no use.
                task.parent = live
                task.checkpoint_file = None
                task.progress = 0
            task.state = "running"
            task.token += 1
            task.heartbeat_at = now(session)
            return Lease(task.id, task.token, live)

    def open(self, lease: Lease) -> tuple[TaskRow, Lineage]:
        """The task, and the ancestry that it builds on, with the gaps that hold for this release's decoder."""
        with self._holding(lease) as (session, task):
            return task, Lineage.load(session, lease.parent, DECODER_VERSION)

    def renew(self, lease: Lease) -> None:
        """Extends the lease, or raises `LeaseLostError`."""
        with self._holding(lease):
            pass

    def report(self, lease: Lease, stage: Stage, progress: float) -> None:
        with self._holding(lease) as (_, task):
            task.stage = stage
            task.progress = max(task.progress, progress)

    def save(self, lease: Lease, kind: Literal["evaluation", "checkpoint"], data: bytes) -> str:
        """Stores work that a later lease can resume from, and returns the file's name."""
        self.renew(lease)
        file = self._files.write(lease.generation, kind, data)
        with self._holding(lease) as (_, task):
            if kind == "evaluation":
                task.evaluation_file = file
            else:
                task.checkpoint_file = file
            task.crashes = 0
        return file

    def finish(self, lease: Lease, candidate: Candidate, ending: UpdateEnding) -> None:
        """Publishes the version, its gaps, the task's state and the promotion, all in one commit.

        If another version went live during training, the task is queued once more, to learn on top of that one.
        """
        self.renew(lease)
        verdict = ending.verdict
        version = candidate.write(self._files, lease.generation)
        version.parent = lease.parent
        version.passed = verdict.passed
        base_tasks = ending.base_tasks if verdict.passed else ()
        base_files = [
            self._files.write(lease.generation, "evaluation", each.evaluation_set.to_bytes()) for each in base_tasks
        ]

        with self._holding(lease) as (session, task):
            live = session.get_one(LiveRow, task.problem)
            if live.version != lease.parent and not task.requeued:
                requeue(task)
                task.requeued = True
                return

            add_version(session, version)
            for ancestor, gaps in ending.ancestors.items():
                add_gaps(session, ancestor, gaps)
            add_gaps(session, version.number, ending.gaps)
            for base_task, file in zip(base_tasks, base_files, strict=True):
                add_base_task(session, version, base_task.name, file, base_task.gap)

            task.model_version = version.number
            task.progress = 1
            task.gate = [asdict(row) for row in verdict.rows]
            state, reason = _conclusion(task, verdict, live.version)
            end_task(session, task, state, reason)
            if state == "promoted":
                live.version = version.number

    def fail(self, lease: Lease, reason: str) -> None:
        with suppress(LeaseLostError), self._holding(lease) as (session, task):
            end_task(session, task, "failed", reason)

    def release(self, lease: Lease, *, crash: str | None = None) -> None:
        """Puts the task back at the head of the queue, if it is still held. `crash` says what went wrong."""
        with suppress(LeaseLostError), self._holding(lease) as (session, task):
            if crash:
                _count_crash(session, task, crash)
            else:
                requeue(task)

    def _next(self, session: Session, problem: Problem) -> TaskRow | None:
        """The head of the problem's queue, or None if there is none or a worker holds it."""
        unfinished = select(TaskRow).where(TaskRow.problem == problem, TaskRow.state.in_(UNFINISHED))
        task = session.scalar(unfinished.order_by("position").limit(1))
        if task is None or self._is_held(session, task):
            return None
        return task

    def _is_held(self, session: Session, task: TaskRow) -> bool:
        if task.state != "running" or task.heartbeat_at is None:
            return False
        return now(session) < task.heartbeat_at + self._duration

    @contextmanager
    def _holding(self, lease: Lease) -> Iterator[tuple[Session, TaskRow]]:
        """A write transaction under the lease, which it renews."""
        with self._database.write() as session:
            task = session.get(TaskRow, lease.task_id)
            if task is None or task.state != "running" or task.token != lease.token:
                raise LeaseLostError
            task.heartbeat_at = now(session)
            yield session, task


def requeue(task: TaskRow) -> None:
    """Ends the task's lease. It keeps its place in the queue and its checkpoint."""
    task.state = "queued"
    task.stage = None


def _count_crash(session: Session, task: TaskRow, cause: str) -> None:
    log.warning("task %s was interrupted: %s", task.id, cause)
    requeue(task)
    task.crashes += 1
    if task.crashes >= MAX_CRASHES:
        end_task(session, task, "failed", f"Interrupted {task.crashes} times with no progress; at last {cause}.")


def _conclusion(task: TaskRow, verdict: Verdict, live: int) -> tuple[State, str]:
    """The task's state, and a line each for what the gate found, for the live model, and for what to try next."""
    state: State
    new = task.model_version
    unchanged = f"The live model did not change: it is still version {live}."
    if not verdict.passed:
        state = "rejected"
        lines = [unchanged, verdict.advice]
    elif live != task.parent:
        state = "passed"
        lines = [
            f"Not promoted: it was judged against version {task.parent}, and version {live} went live meanwhile.",
            f"Learn these days again, or promote version {new} by hand.",
        ]
    elif not task.promote:
        state = "passed"
        lines = [unchanged, f"To use the new model, promote version {new}."]
    else:
        state = "promoted"
        lines = [f"The live model changed: version {new} replaces version {live}."]
    reason = "\n".join(line for line in [verdict.reason, *lines] if line)
    return state, reason
