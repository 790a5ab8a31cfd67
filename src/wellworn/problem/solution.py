"""A checked plan, in the caller's ids and units."""

from dataclasses import dataclass
from typing import Any, Literal

from wellworn.problem.instance import PlanWarning
from wellworn.problem.plain import Problem

Reason = Literal[
    "no_vehicle",
    "unreachable",
    "exceeds_capacity",
    "time_window",
    "route_limit",
    "fleet_full",
    "out_of_time",
    "not_worth_it",
]
Solver = Literal["policy", "policy+search", "search"]


@dataclass(frozen=True)
class TakenBreak:
    """`after` counts the route's stops before it."""

    id: str | int
    after: int
    start: float


@dataclass(frozen=True)
class Reload:
    """A return to the depot, after so many of the route's stops. `leaves` is 0 without travel times."""

    after: int
    leaves: float


@dataclass(frozen=True)
class Fetch:
    """A call at a broken vehicle, after so many of the route's stops, to take over the goods of these `stops`."""

    after: int
    vehicle: str | int | None
    unit: int | None
    stops: list[str | int]
    start: float


@dataclass(frozen=True)
class SearchSummary:
    """How much search there was, and the distance of the plan that it began with."""

    iterations: int
    start_distance: float


@dataclass(frozen=True)
class Route:
    """One vehicle's stops, in order.

    `unit` comes only with `vehicles`. `start`, `service_starts`, `waits` and `duration` come only with
    travel times, and are seconds. `breaks`, `reloads` and `late` come only where the route has some. `load` is the
    most that is on board at once. `arrival_ranges` come only with a site's recorded times: on nine days of ten, the
    vehicle reaches a stop between its two.

    A vehicle that is under way has `done`, its served stops, and `done_reloads` among those. Its `start` is when it
    left, and its other figures are of what is left. If it is `broken`, `stranded` has the stops whose goods it holds.
    """

    vehicle: str | int | None
    stops: list[str | int]
    load: float | list[float]
    distance: float
    unit: int | None = None
    start: float | None = None
    service_starts: list[float] | None = None
    waits: list[float] | None = None
    duration: float | None = None
    cost: float | None = None
    breaks: list[TakenBreak] | None = None
    reloads: list[Reload] | None = None
    late: list[float] | None = None
    arrival_ranges: list[list[float]] | None = None
    fetches: list[Fetch] | None = None
    done: list[str | int] | None = None
    done_reloads: list[int] | None = None
    broken: bool | None = None
    position: dict[str, float] | None = None
    stranded: list[str | int] | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = {name: value for name, value in vars(self).items() if value is not None or name == "vehicle"}
        for name in fields.keys() & {"breaks", "reloads", "fetches"}:
            fields[name] = [dict(vars(entry)) for entry in fields[name]]
        return fields


@dataclass(frozen=True)
class Unassigned:
    """A stop that no route serves, and why."""

    id: str | int
    reason: Reason
    detail: str


@dataclass(frozen=True)
class HistorySummary:
    """What a site's driven `days` did to a plan. A share is None where there is nothing to count.

    `known_stops` is the share of stops seen before, `usual_vehicle` that of those on their usual vehicle, and
    `usual_legs` that of legs driven before. `extra` is the share by which habits raised the objective.
    """

    site: str
    days: int
    known_stops: float | None = 0
    usual_vehicle: float | None = None
    usual_legs: float | None = 0
    extra: float = 0
    times: Literal["learned", "given"] = "given"
    model_version: int | None = None
    """Of the model whose habit policy was asked."""


@dataclass(frozen=True)
class Solution:
    """Every stop is in exactly one route, as one of its `stops` or `done`, or in `unassigned`."""

    routes: list[Route]
    unassigned: list[Unassigned]
    distance: float
    metric: str
    problem: Problem
    model_version: int | None
    solver: Solver
    elapsed_ms: float
    warnings: list[PlanWarning]
    cost: float | None = None
    search: SearchSummary | None = None
    history: HistorySummary | None = None
    """Only for a request with a `site`."""

    def to_dict(self) -> dict[str, Any]:
        """The answer of `POST /solve`, as JSON data."""
        answer = vars(self) | {
            "routes": [route.to_dict() for route in self.routes],
            "unassigned": [dict(vars(stop)) for stop in self.unassigned],
            "warnings": [dict(vars(warning)) for warning in self.warnings],
            "search": self.search and dict(vars(self.search)),
        }
        history = answer.pop("history")
        return answer if history is None else answer | {"history": dict(vars(history))}
