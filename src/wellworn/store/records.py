"""What the store tells its callers: plain values, detached from the database."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

from wellworn.problem.plain import Problem

State = Literal["queued", "running", "promoted", "passed", "rejected", "failed", "cancelled"]
Stage = Literal["references", "training", "gate"]
SolveState = Literal["queued", "running", "solved", "failed", "cancelled"]

UNFINISHED: tuple[State, ...] = ("queued", "running")
OFFER = "offer"
"""The method of a task that brings a model, and no pattern of its own."""

BASE_VERSIONS: dict[Problem, int] = {"cvrp": 1, "tsp": 2}


def longest_update(training_seconds: float) -> float:
    """The seconds that a whole update may take, with its references and its gate."""
    return 2 * training_seconds + 60


@dataclass(frozen=True)
class TaskRecord:
    """A task and its update. `progress` runs from 0 to 1; `gate` has a row for this task, then one for each old one.

    `seconds_left` is about how long a running update may still take. It often ends sooner.
    """

    id: str
    name: str
    problem: Problem
    method: str
    state: State
    stage: Stage | None
    progress: float
    model_version: int | None
    reason: str | None
    gate: list[dict[str, Any]] | None
    created_at: datetime
    finished_at: datetime | None
    options: dict[str, Any] | None = None
    site: str | None = None
    seconds_left: int | None = None


@dataclass(frozen=True)
class VersionRecord:
    """A model. `task` names what it learned, and is null for a base model and for a deleted task."""

    version: int
    problem: Problem
    parent: int | None
    task: str | None
    live: bool
    pruned: bool
    created_at: datetime
    passed: bool | None = None
    """The gate's verdict, which outlives the task. Null where there was none."""


@dataclass(frozen=True)
class PatternRecord:
    """A task as drift detection sees it. It is `learned` if it lies in the live version's ancestry."""

    id: str
    name: str
    state: State
    learned: bool
    created_at: datetime
    finished_at: datetime | None
    knows_rules: bool = True
    """False for a task from release 0.1.0, whose days may have had rules that were not stored."""


@dataclass(frozen=True)
class Forgetting:
    """`gaps[version][task]` by position, from the base model to the live version; null where not measured."""

    problem: Problem
    tasks: list[str]
    versions: list[int]
    gaps: list[list[float | None]]
    metrics: dict[str, float | None]


@dataclass(frozen=True)
class ProblemFigures:
    """What the metrics say of one problem.

    `gaps`, `forgetting` and `buffer` (in steps) are the live version's, by task name.
    `gains` has, for each judged update, its task's gap before it less the gap after it, whatever the verdict.
    `progress` and `heartbeat_age` (in seconds) are the running task's, and None if there is none.
    """

    problem: Problem
    gaps: dict[str, float]
    forgetting: dict[str, float]
    metrics: dict[str, float | None]
    gains: dict[str, float]
    buffer: dict[str, int]
    verdicts: dict[str, int]
    states: dict[State, int]
    progress: float | None
    heartbeat_age: float | None
