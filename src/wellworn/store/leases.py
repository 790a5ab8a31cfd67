"""The queue of tasks, and what an update writes under its lease."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Literal

from sqlalchemy import Select, func
from sqlalchemy.orm import Session

from wellworn.learning.evaluation.gate import Verdict
from wellworn.policies.decoding import DECODER_VERSION
from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.store.database import Database
from wellworn.store.files import Files
from wellworn.store.lineage import Gaps, Lineage
from wellworn.store.queue import Claim, LeaseLostError, Queue
from wellworn.store.records import Stage, State
from wellworn.store.seeding import BaseTask, add_base_task
from wellworn.store.tables import LiveRow, TaskRow
from wellworn.store.tasks import end_task
from wellworn.store.versions import Candidate, add_gaps, add_version

__all__ = ["Lease", "LeaseLostError", "Leases", "UpdateEnding", "lease_generation"]


@dataclass(frozen=True)
class Lease(Claim):
    """A worker's right to run a task's update. `parent` is the version that was live when the task was claimed."""

    parent: int

    @property
    def task_id(self) -> str:
        return self.id

    @property
    def generation(self) -> str:
        return lease_generation(self.id, self.token)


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


class Leases(Queue[TaskRow]):
    def __init__(self, database: Database, files: Files, seconds: float) -> None:
        super().__init__(TaskRow, database, seconds)
        self._files = files

    def claim(self, problem: Problem | None = None) -> Lease | None:
        """A lease on the oldest task whose turn it is and that no worker holds; by default, of any problem."""
        with self._database.write() as session:
            task = self._next(session, TaskRow.problem.in_([problem] if problem else PROBLEMS))
            if task is None:
                return None
            live = session.get_one(LiveRow, task.problem).version
            if task.parent != live:  # Training that began from another version is of no use.
                task.parent = live
                task.checkpoint_file = None
                task.progress = 0
            return Lease(task.id, self._start(session, task), live)

    def open(self, lease: Lease) -> tuple[TaskRow, Lineage]:
        """The task, and the ancestry that it builds on, with the gaps that hold for this release's decoder."""
        with self._holding(lease) as (session, task):
            return task, Lineage.load(session, lease.parent, DECODER_VERSION)

    def report(self, lease: Lease, stage: Stage, progress: float) -> None:
        with self._holding(lease) as (_, task):
            task.stage = stage
            task.progress = max(task.progress, progress)

    def save(self, lease: Lease, kind: Literal["evaluation", "checkpoint"], data: bytes) -> str:
        """Stores work that a later lease can resume from, and returns the file's name."""
        self._check(lease)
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
        self._check(lease)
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
                task.requeue()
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

    def _check(self, lease: Lease) -> None:
        """So that no file is written under a lease that is lost."""
        if self.renew([lease]):
            raise LeaseLostError

    def _in_turn(self, unfinished: Select[TaskRow]) -> Select[TaskRow]:
        """The tasks of one problem run in order."""
        heads = unfinished.with_only_columns(func.min(TaskRow.position)).group_by(TaskRow.problem)
        return unfinished.where(TaskRow.position.in_(heads.correlate(None))).order_by(TaskRow.position)

    def _give_up(self, session: Session, row: TaskRow, cause: str) -> None:
        end_task(session, row, "failed", f"Interrupted {row.crashes} times with no progress; at last {cause}.")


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
