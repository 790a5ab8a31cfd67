"""Views of the database for operators, Prometheus and drift detection. Every replica reports the same."""

from collections import Counter
from typing import get_args

from sqlalchemy import select
from sqlalchemy.orm import Session

from wellworn.learning.evaluation.forgetting import metrics
from wellworn.problem.plain import Problem
from wellworn.store.database import now
from wellworn.store.lineage import Lineage
from wellworn.store.records import Forgetting, PatternRecord, ProblemFigures, State
from wellworn.store.tables import TaskRow, VersionRow
from wellworn.store.tasks import is_pattern_of
from wellworn.store.versions import live_versions


def live_lineages(session: Session) -> list[Lineage]:
    return [Lineage.load(session, version) for version in live_versions(session).values()]


def forgetting(lineage: Lineage) -> Forgetting:
    versions = [version.number for version in lineage.versions]
    gaps = []
    for version in versions:
        measured = lineage.gaps[version]
        gaps.append([measured.get(task.id) for task in lineage.tasks])
    learned_at = [lineage.learned_at(task) for task in lineage.tasks]
    return Forgetting(
        problem=lineage.head.problem,
        tasks=[task.name for task in lineage.tasks],
        versions=versions,
        gaps=gaps,
        metrics=metrics(gaps, learned_at),
    )


def figures(session: Session, lineage: Lineage) -> ProblemFigures:
    problem = lineage.head.problem
    histories = _gaps_since_learning(lineage)
    verdicts = Counter(session.scalars(select(VersionRow.passed).filter_by(problem=problem)))
    states = Counter(session.scalars(select(TaskRow.state).filter_by(problem=problem, base=False)))
    running = session.scalar(select(TaskRow).filter_by(problem=problem, state="running"))
    heartbeat_at = running.heartbeat_at if running else None
    return ProblemFigures(
        problem=problem,
        gaps={name: gaps[-1] for name, gaps in histories.items()},
        forgetting={name: max(0.0, gaps[-1] - gaps[0]) for name, gaps in histories.items()},
        metrics=forgetting(lineage).metrics,
        gains=_gains(session, problem),
        buffer=lineage.head.buffer_counts,
        verdicts={"passed": verdicts[True], "rejected": verdicts[False]},
        states={state: states[state] for state in get_args(State)},
        progress=running.progress if running else None,
        heartbeat_age=(now(session) - heartbeat_at).total_seconds() if heartbeat_at else None,
    )


def _gaps_since_learning(lineage: Lineage) -> dict[str, list[float]]:
    """By task name, for the tasks that have any."""
    histories = {}
    for task in lineage.tasks:
        gaps = lineage.history(task, start=lineage.learned_at(task))
        if gaps:
            histories[task.name] = gaps
    return histories


def _gains(session: Session, problem: Problem) -> dict[str, float]:
    """By how much each judged update narrowed the gap on its own task, which is the gate's first row."""
    gains = {}
    for name, gate in session.execute(select(TaskRow.name, TaskRow.gate).filter_by(problem=problem)):
        if gate and gate[0]["gap_after"] is not None:
            own_row = gate[0]
            gains[name] = own_row["gap_before"] - own_row["gap_after"]
    return gains


def patterns(session: Session, problem: Problem) -> list[PatternRecord]:
    live = live_versions(session)[problem]
    learned = {task.id for task in Lineage.load(session, live).tasks}
    tasks = session.scalars(select(TaskRow).where(is_pattern_of(problem)).order_by("position"))
    return [
        PatternRecord(
            id=task.id,
            name=task.name,
            state=task.state,
            learned=task.id in learned,
            created_at=task.created_at,
            finished_at=task.finished_at,
            knows_rules=task.knows_rules,
        )
        for task in tasks
    ]


def needed_files(lineage: Lineage) -> set[str]:
    """Without any of these, the version cannot be loaded, or cannot learn."""
    version = lineage.head
    of_tasks = [task.evaluation_file for task in lineage.tasks]
    return set(filter(None, [version.model_file, version.buffer_file, version.state_file, *of_tasks]))
