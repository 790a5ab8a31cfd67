"""What logs and metrics say of a solve. It holds nothing of the customers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

from wellworn.problem.solution import Solution


@dataclass(frozen=True)
class SolveSummary:
    problem: str
    solver: str
    model_version: int | None
    seconds: float
    stops: int
    unassigned: dict[str, int]
    """How many stops were left out, by reason."""

    @classmethod
    def of(cls, solution: Solution, stops: int) -> Self:
        return cls(
            problem=solution.problem,
            solver=solution.solver,
            model_version=solution.model_version,
            seconds=solution.elapsed_ms / 1000,
            stops=stops,
            unassigned=dict(Counter(stop.reason for stop in solution.unassigned)),
        )


def log_fields(summaries: Sequence[SolveSummary]) -> dict[str, Any]:
    """For a batch the stops are summed, and the solver and the version are null where they differ."""
    solvers = {summary.solver for summary in summaries}
    versions = {summary.model_version for summary in summaries}
    unassigned = [sum(summary.unassigned.values()) for summary in summaries]
    return {
        "stops": sum(summary.stops for summary in summaries),
        "unassigned": sum(unassigned),
        "solver": solvers.pop() if len(solvers) == 1 else None,
        "model_version": versions.pop() if len(versions) == 1 else None,
    }
