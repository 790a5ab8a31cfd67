"""Making a plan for the page, and checking one that the user has edited. Files are read before, by `uploads`."""

from functools import partial
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query, Request
from pydantic import Field

from wellworn.formats.base import Json
from wellworn.formats.json_body import load_json
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn.solver.patience import with_patience
from wellworn.solver.roads import along_roads
from wellworn_service.console.view import plan_view
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.bodies import Fields, validated
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_REASONS_IN_ANY_PLAN = ("no_vehicle", "unreachable", "exceeds_capacity", "time_window", "route_limit")
"""These stay true after an edit. That the fleet is full may not."""

router = APIRouter(prefix="/console", dependencies=[READER])


class EarlierReason(Fields):
    """Why a stop was unassigned before the edit."""

    id: str
    reason: str
    detail: str


class EditedPlan(Fields):
    request: Json
    routes: list[Any]
    reasons: list[EarlierReason] = Field(default_factory=list)


@router.post("/solve")
async def solve(request: Request, time_limit: Annotated[float | None, Query()] = None) -> JsonResponse:
    """The body is a request. What is tried in the console is not traffic, so the drift watcher does not see it."""
    return JsonResponse(await execute(request, partial(_read_request, time_limit), _solve))


@router.post("/check")
async def check(request: Request) -> JsonResponse:
    return JsonResponse(await execute(request, _read_edited_plan, _check))


def _read_request(time_limit: float | None, body: bytes, settings: ServiceSettings) -> tuple[Json, Instance]:
    request = load_json(body, settings)
    if time_limit is not None and isinstance(request, dict):
        options = request.get("options") or {}
        if isinstance(options, dict):  # Anything else is refused below.
            request["options"] = options | {"time_limit": time_limit}
    return request, parse_request(request, settings)


def _solve(parsed: tuple[Json, Instance], solver: RequestSolver) -> bytes:
    request, instance = parsed
    solution = solver.solve(with_patience(solver.with_roads(instance)), watched=False)
    return _view(request, solution.to_dict(), solver.settings)


def _read_edited_plan(body: bytes, settings: ServiceSettings) -> tuple[EditedPlan, Instance]:
    edited = validated(EditedPlan, body, settings)
    return edited, parse_request(edited.request, settings)


def _check(parsed: tuple[EditedPlan, Instance], solver: RequestSolver) -> bytes:
    edited, instance = parsed
    checked = solver.check(instance, edited.routes).to_dict()
    lasting = {earlier.id: earlier for earlier in edited.reasons if earlier.reason in _REASONS_IN_ANY_PLAN}
    for stop in checked["unassigned"]:
        if earlier := lasting.get(str(stop["id"])):
            stop.update(reason=earlier.reason, detail=earlier.detail)
    return _view(edited.request, checked, solver.settings)


def _view(request: Json, plan: Json, settings: ServiceSettings) -> bytes:
    with_lines = along_roads(request, plan, settings.osrm_url)
    return orjson.dumps(plan_view(request, with_lines))
