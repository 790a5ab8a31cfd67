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
    gaps = [[lineage.gaps[version].get(task.id) for task in lineage.tasks] for version in versions]
    lifelong = metrics(gaps, [lineage.learned_at(task) for task in lineage.tasks])
    return Forgetting(lineage.head.problem, [task.name for task in lineage.tasks], versions, gaps, lifelong)


def figures(session: Session, lineage: Lineage) -> ProblemFigures:
    problem = lineage.head.problem
    histories = {task.name: gaps for task in lineage.tasks if (gaps := lineage.history(task, lineage.learned_at(task)))}
    verdicts = Counter(session.scalars(select(VersionRow.passed).filter_by(problem=problem)))
    states = Counter(session.scalars(select(TaskRow.state).filter_by(problem=problem, base=False)))
    running = session.scalar(select(TaskRow).filter_by(problem=problem, state="running"))
    heartbeat_at = running and running.heartbeat_at
    return ProblemFigures(
        problem=problem,
        live_version=lineage.head.number,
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


def _gains(session: Session, problem: Problem) -> dict[str, float]:
    """A gate's first row is about what the update set out to learn."""
    updates = session.execute(select(TaskRow.name, TaskRow.gate).filter_by(problem=problem))
    return {name: gate[0]["gap_before"] - gate[0]["gap_after"] for name, gate in updates if gate}


def patterns(session: Session, problem: Problem) -> list[PatternRecord]:
    learned = {task.id for task in Lineage.load(session, live_versions(session)[problem]).tasks}
    return [
        PatternRecord(
            task.id, task.name, task.state, task.id in learned, task.created_at, task.finished_at, task.knows_rules
        )
        for task in session.scalars(select(TaskRow).where(is_pattern_of(problem)).order_by("position"))
    ]
