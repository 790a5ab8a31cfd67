"""`/vroom`: what vroom-express serves at its root. `problems.problem_response` words the errors under its paths."""

from typing import Any

import orjson
from fastapi import APIRouter, Request, Response

from wellworn.formats.json_body import load_json
from wellworn.formats.vroom.answer_schema import VroomAnswer, VroomError
from wellworn.formats.vroom.problem import VroomProblem, read_problem
from wellworn.formats.vroom.schema import VroomRequest
from wellworn.solver.vroom import plan_vroom, vroom_answer
from wellworn.solver.vroom_roads import VroomRoads
from wellworn_service.context import Context
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.openapi import documented
from wellworn_service.http.responses import JsonResponse
from wellworn_service.routes.probes import ready
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["solving"])

_ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": VroomError, "description": "400 for a wrong request; otherwise as at `/solve`."},
    "5XX": {"model": VroomError, "description": "500 if OSRM fails or finds no road; otherwise as at `/solve`."},
}
_BODY = documented(VroomRequest)["openapi_extra"]


@router.post("/optimization", dependencies=[READER], include_in_schema=False)  # Where openrouteservice has it,
@router.post("/vroom/v0", dependencies=[READER], include_in_schema=False)  # and where its newer clients look.
@router.post("/vroom/", dependencies=[READER], include_in_schema=False)
@router.post("/vroom", dependencies=[READER], response_model=VroomAnswer, responses=_ERRORS, openapi_extra=_BODY)
async def solve_vroom(request: Request) -> JsonResponse:
    """A request in VROOM's format, answered as vroom-express answers it, errors too."""
    return JsonResponse(await execute(request, _read, _answer))


@router.get("/vroom/health", include_in_schema=False)
async def vroom_health(service: Context) -> Response:
    """`/readyz`, where vroom-express has its own."""
    await ready(service)
    return Response()


def _read(body: bytes, settings: ServiceSettings) -> VroomProblem:
    return read_problem(load_json(body, settings), settings)


def _answer(problem: VroomProblem, solver: RequestSolver) -> bytes:
    roads = VroomRoads(solver.settings.osrm_urls, solver.is_cancelled)
    plan = plan_vroom(problem, solver.solve, roads)
    return orjson.dumps(vroom_answer(plan, roads))
