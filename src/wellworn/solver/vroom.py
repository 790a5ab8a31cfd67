"""From a VROOM problem to a checked plan, and to the answer that VROOM's callers expect."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from wellworn.formats.base import Json
from wellworn.formats.vroom.answer import write_answer
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.formats.vroom.translation import Translation, translate
from wellworn.formats.vroom.trip import Trip
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Solution
from wellworn.search.search import Search
from wellworn.solver.vroom_roads import VroomRoads
from wellworn.solver.vroom_trips import given_trips, solved_trips


@dataclass(frozen=True, eq=False)
class VroomPlan:
    """The solution of `translation.instance`, and its routes as trips of the request's own vehicles."""

    translation: Translation
    solution: Solution
    trips: list[Trip]
    loading_ms: int
    solving_ms: int


def plan_vroom(problem: VroomProblem, solve: Callable[[Instance], Solution], roads: VroomRoads) -> VroomPlan:
    """As in VROOM, `steps` that break a rule are an `InputError`."""
    started = time.monotonic()
    translation = translate(roads.fill(problem))
    search = Search(translation.instance)
    given_trips(translation, search)
    loading_ms = _milliseconds_since(started)

    started = time.monotonic()
    solution = solve(translation.instance)
    trips = solved_trips(translation, search, solution)
    return VroomPlan(translation, solution, trips, loading_ms, _milliseconds_since(started))


def vroom_answer(plan: VroomPlan, roads: VroomRoads) -> Json:
    problem = plan.translation.problem
    answer = write_answer(problem, plan.trips)
    started = time.monotonic()
    if problem.wants_geometry:
        for route, trip in zip(answer["routes"], plan.trips, strict=True):
            route["geometry"] = roads.line(trip)
    times = {"loading": plan.loading_ms, "solving": plan.solving_ms, "routing": _milliseconds_since(started)}
    answer["summary"]["computing_times"] = times
    return answer


def _milliseconds_since(started: float) -> int:
    return round(1000 * (time.monotonic() - started))
