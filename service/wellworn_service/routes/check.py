"""`/check`."""

import orjson
from fastapi import APIRouter, Request

from wellworn.formats.json_body import load_request
from wellworn.problem.checked_plan import CheckedPlan
from wellworn.problem.given_routes import parse_check_request
from wellworn.problem.instance import Instance
from wellworn.problem.schema import CheckRequest, InitialRoute
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.openapi import documented
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["solving"], dependencies=[READER])

_QUICK_VISITS = 2_000
_Parsed = tuple[Instance, list[InitialRoute]]


@router.post("/check", response_model=CheckedPlan, **documented(CheckRequest))
async def check(request: Request) -> JsonResponse:
    """The times and the cost of a given plan, and the rules that it breaks. It changes nothing."""
    return JsonResponse(await execute(request, _read, _check, is_quick=_is_quick))


def _read(body: bytes, settings: ServiceSettings) -> _Parsed:
    return parse_check_request(load_request(body, settings), settings)


def _is_quick(parsed: _Parsed, _solver: RequestSolver) -> bool:
    """A route that names no vehicle is tried on each."""
    instance, routes = parsed
    all_name_a_vehicle = all(route.vehicle is not None for route in routes)
    tries = 1 if all_name_a_vehicle else len(instance.vehicles)
    return instance.metric != "road" and instance.site is None and tries * instance.size <= _QUICK_VISITS


def _check(parsed: _Parsed, solver: RequestSolver) -> bytes:
    instance, routes = parsed
    checked = solver.check(instance, routes)
    return orjson.dumps(checked.to_dict())
