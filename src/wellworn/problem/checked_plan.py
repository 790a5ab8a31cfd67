"""The answer to a check of a given plan, in the caller's ids and units."""

from dataclasses import dataclass
from typing import Any, Literal

from wellworn.problem.instance import PlanWarning
from wellworn.problem.plain import Problem
from wellworn.problem.solution import HistorySummary, Route


@dataclass(frozen=True)
class Violation:
    """A rule that the plan breaks. `route` is an index into `routes`, `stop` an id, and `amount` says by how much."""

    code: str
    route: int | None
    stop: str | int | None
    amount: float | None
    message: str


@dataclass(frozen=True)
class Unplanned:
    """A stop that is on none of the given routes."""

    id: str | int
    reason: Literal["not_in_plan"] = "not_in_plan"
    detail: str = "no route has it"


@dataclass(frozen=True)
class CheckedPlan:
    """The given routes, in their order, with their figures. The plan is valid if it has no `violations`."""

    routes: list[Route]
    unassigned: list[Unplanned]
    violations: list[Violation]
    distance: float
    cost: float
    metric: str
    problem: Problem
    warnings: list[PlanWarning]
    history: HistorySummary | None = None

    def to_dict(self) -> dict[str, Any]:
        """The answer of `POST /check`, as JSON data."""
        lists: dict[str, list[Any]] = {
            "unassigned": self.unassigned,
            "violations": self.violations,
            "warnings": self.warnings,
        }
        records = {name: [dict(vars(entry)) for entry in entries] for name, entries in lists.items()}
        answer = vars(self) | records | {"routes": [route.to_dict() for route in self.routes]}
        history = answer.pop("history")
        return answer if history is None else answer | {"history": dict(vars(history))}
