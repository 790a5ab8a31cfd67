"""The routes that make and change the page's plan. Files are read before, by `uploads`.

What is tried in the console is not traffic, so the drift watcher does not see it.
"""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Literal

import orjson
from fastapi import APIRouter, Query, Request
from pydantic import Field, NonNegativeFloat, NonNegativeInt

from wellworn.formats.base import Json
from wellworn.formats.json_body import load_json
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn.sites.customers import known_places
from wellworn.solver.patience import with_patience
from wellworn.solver.roads import along_roads
from wellworn_service.console.changes import changes
from wellworn_service.console.moves import Check, Move, left_out_by_hand
from wellworn_service.console.orders import TypedOrder, with_newer_file, with_order
from wellworn_service.console.posted import PostedDay, as_an_answer, read_day
from wellworn_service.console.replanning import Planner, as_it_stands, cost_of_a_move, plan_again
from wellworn_service.console.view import plan_view
from wellworn_service.console.wording import in_the_pages_words
from wellworn_service.execution.execute import execute
from wellworn_service.execution.own_store import own_store
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.bodies import Fields
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_MIGHT_FIT = ("fleet_full", "out_of_time")

router = APIRouter(prefix="/console", dependencies=[READER])


class MoveFields(PostedDay):
    stop: str
    target: Json | None
    """As `Move` has it. With none, the stop is left out."""
    position: NonNegativeInt | None = None


class VehicleNews(Fields):
    """As `formats.under_way.News`, for the route of this `number`."""

    number: int
    delay: NonNegativeFloat = 0
    last_served: str | None = None
    is_broken: bool = False


class AgainFields(PostedDay):
    edited: list[str] = Field(default_factory=list)
    time_limit: float | None = None
    habit_budget: float | None = None


class UpdateFields(PostedDay):
    edited: list[str] = Field(default_factory=list)
    typed: list[str] = Field(default_factory=list)
    """The ids of the orders that were typed in earlier."""
    newer: Json | None = None
    order: TypedOrder | None = None
    now: NonNegativeFloat | None = None
    news: list[VehicleNews] = Field(default_factory=list)


class SavedPlan(PostedDay):
    """The file that “Save plan” writes. Users keep these, so a later release must open them."""

    wellworn_plan: Literal[1]
    name: str
    edited: list[str]
    typed: list[str]
    load_units: list[str | None]


@router.post("/solve")
async def solve(request: Request, time_limit: Annotated[float | None, Query()] = None) -> JsonResponse:
    """The body is a request."""
    return JsonResponse(await execute(request, partial(_read_request, time_limit), _solve))


@router.post("/positions")
async def positions(request: Request) -> JsonResponse:
    return JsonResponse(await execute(request, partial(read_day, MoveFields), _positions))


@router.post("/move")
async def move(request: Request) -> JsonResponse:
    return JsonResponse(await execute(request, partial(read_day, MoveFields), _move))


@router.post("/again")
async def solve_again(request: Request) -> JsonResponse:
    """Searches on from the present plan."""
    return JsonResponse(await execute(request, partial(read_day, AgainFields), _solve_again))


@router.post("/update")
async def update(request: Request) -> JsonResponse:
    """Fits new orders and what has happened into the present plan, and changes little else."""
    return JsonResponse(await execute(request, partial(read_day, UpdateFields), _update))


@router.post("/open")
async def open_saved(request: Request) -> JsonResponse:
    return JsonResponse(await execute(request, partial(read_day, SavedPlan), _open))


@dataclass(frozen=True)
class _Solving:
    """A `Planner`'s calls, on behalf of one HTTP request."""

    solver: RequestSolver
    is_patient: bool

    def solve(self, request: Json) -> Json:
        instance = self.solver.with_roads(parse_request(request, self.solver.settings))
        return self.solver.solve(with_patience(instance) if self.is_patient else instance, watched=False).to_dict()

    def check(self, request: Json, routes: list[Json]) -> Json:
        return self.solver.check(parse_request(request, self.solver.settings), routes).to_dict()

    @property
    def planner(self) -> Planner:
        return Planner(self.solve, self.check)


def _read_request(time_limit: float | None, body: bytes, settings: ServiceSettings) -> tuple[Json, Instance]:
    request = load_json(body, settings)
    if time_limit is not None and isinstance(request, dict):
        options = request.get("options") or {}
        if isinstance(options, dict):  # Anything else is refused below.
            request["options"] = options | {"time_limit": time_limit}
    with in_the_pages_words(request):
        return request, parse_request(request, settings)


def _solve(parsed: tuple[Json, Instance], solver: RequestSolver) -> bytes:
    request, instance = parsed
    with in_the_pages_words(request):
        solution = solver.solve(with_patience(solver.with_roads(instance)), watched=False)
    return orjson.dumps(_view(request, solution.to_dict(), solver))


def _checking(instance: Instance, solver: RequestSolver) -> Check:
    with_roads = solver.with_roads(instance)
    return lambda routes: solver.check(with_roads, routes).to_dict()


def _positions(parsed: tuple[MoveFields, Instance], solver: RequestSolver) -> bytes:
    day, instance = parsed
    with as_an_answer():
        moving = Move(day.request, day.plan, day.stop, day.target or {})
    return orjson.dumps(moving.positions(_checking(instance, solver)))


def _move(parsed: tuple[MoveFields, Instance], solver: RequestSolver) -> bytes:
    day, instance = parsed
    check = _checking(instance, solver)
    with as_an_answer():
        if day.target is None:
            plan = left_out_by_hand(day.plan, day.stop, check)
        else:
            plan = Move(day.request, day.plan, day.stop, day.target).made(day.position, check)
    return orjson.dumps(_view(day.request, plan, solver))


def _solve_again(parsed: tuple[AgainFields, Instance], solver: RequestSolver) -> bytes:
    day, _ = parsed
    request = day.request
    if day.habit_budget is not None:
        request = request | {"options": (request.get("options") or {}) | {"habit_budget": day.habit_budget}}
    options = {} if day.time_limit is None else {"time_limit": day.time_limit, "effort": None}
    with in_the_pages_words(request), as_an_answer():
        standing = as_it_stands(request, day.request, day.plan, None, {})
        plan = plan_again(standing, day.plan, set(day.edited), options, _Solving(solver, is_patient=True).planner)
    return _changed_day(day, request, standing, plan, solver)


def _update(parsed: tuple[UpdateFields, Instance], solver: RequestSolver) -> bytes:
    """New orders are first only inserted, since a search would also reorder routes that nothing has happened to."""
    day, instance = parsed
    request = _with_new_orders(day, instance, solver.settings)
    news = {report.number: report.model_dump(exclude={"number"}) for report in day.news}
    planner = _Solving(solver, is_patient=False).planner
    searching = {"move_cost": cost_of_a_move(instance.options.objective, day.plan), "effort": None, "time_limit": None}
    inserting = searching | {"effort": 0, "habit_budget": 0}
    is_upset = any(report.delay or report.is_broken or report.last_served for report in day.news)
    with in_the_pages_words(request), as_an_answer():
        standing = as_it_stands(request, day.request, day.plan, day.now, news)
        plan = plan_again(standing, day.plan, set(day.edited), searching if is_upset else inserting, planner)
        if not is_upset and _lacking_room(plan) - _lacking_room(day.plan):
            plan = plan_again(standing, day.plan, set(day.edited), searching, planner)
    return _changed_day(day, request, standing, plan, solver)


def _with_new_orders(day: UpdateFields, instance: Instance, settings: ServiceSettings) -> Json:
    request = day.request
    if day.newer is not None:
        with in_the_pages_words(day.newer):
            parse_request(day.newer, settings)
        request = with_newer_file(request, day.newer, day.typed)
    if day.order is not None:
        history = own_store(settings).sites.history(instance.site) if instance.site else None
        with in_the_pages_words():
            request = with_order(request, day.order, history.derived(known_places) if history else {})
    return request


def _lacking_room(plan: Json) -> set[str]:
    return {str(stop["id"]) for stop in plan["unassigned"] if stop["reason"] in _MIGHT_FIT}


def _changed_day(earlier: PostedDay, request: Json, standing: Json, plan: Json, solver: RequestSolver) -> bytes:
    """Only a day that is under way needs its earlier routes in its request."""
    request = request if standing.get("now") is None else standing
    answer = {
        "request": orjson.dumps(request).decode(),
        "view": _view(request, plan, solver),
        "changes": changes(earlier.request, earlier.plan, request, plan),
    }
    return orjson.dumps(answer)


def _open(parsed: tuple[SavedPlan, Instance], solver: RequestSolver) -> bytes:
    saved, _ = parsed
    with as_an_answer():
        view = _view(saved.request, saved.plan, solver)
    own = saved.model_dump(include={"name", "edited", "typed", "load_units"})
    return orjson.dumps(own | {"request": orjson.dumps(saved.request).decode(), "view": view})


def _view(request: Json, plan: Json, solver: RequestSolver) -> Json:
    return plan_view(request, along_roads(request, plan, solver.settings.osrm_url))
