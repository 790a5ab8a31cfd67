"""`/solve` and `/solve/batch`."""

import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field, SkipValidation

from wellworn.cores import CORES
from wellworn.errors import CancelledError, Fault, TooLargeError, WellwornError
from wellworn.formats.json_body import load_request
from wellworn.problem import schema
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn.problem.solution import Solution
from wellworn_service.context import service_of
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.bodies import Fields, validated
from wellworn_service.http.openapi import ProblemDetails, documented
from wellworn_service.http.problems import as_known
from wellworn_service.http.responses import JsonResponse
from wellworn_service.metrics import Metrics
from wellworn_service.routes.jobs import Job, prefers_job, submit_job
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["solving"], dependencies=[READER])


class Batch(Fields):
    requests: list[SkipValidation[schema.Request]]


class BatchResults(BaseModel):
    results: Annotated[list[Solution | ProblemDetails], Field(description="One for each request, in order.")]


def _solve_documented() -> dict[str, Any]:
    arguments = documented(schema.Request, errors=(404, 410))
    arguments["responses"][202] = {"model": Job, "description": "The job is queued. `Location` is its address."}
    prefer = {"name": "Prefer", "in": "header", "schema": {"type": "string"}}
    arguments["openapi_extra"]["parameters"] = [prefer | {"description": "`respond-async` makes the solve a job."}]
    return arguments


@router.post("/solve", response_model=Solution, **_solve_documented())
async def solve(request: Request) -> JsonResponse:
    """Routes for a day's stops. A stop that cannot be served is listed in `unassigned`, and fails nothing."""
    if prefers_job(request):
        return await submit_job(request)
    return JsonResponse(await execute(request, _read_request, _plan, is_quick=_is_quick))


@router.post("/solve/batch", response_model=BatchResults, **documented(Batch))
async def solve_batch(request: Request) -> JsonResponse:
    """Solves requests side by side. One that is wrong gets its error, and the others their plans."""
    results = await execute(request, _read_batch, _plan_batch)
    return _batch_answer(results, service_of(request).metrics)


def _read_request(body: bytes, settings: ServiceSettings) -> Instance:
    return parse_request(load_request(body, settings), settings)


def _is_quick(instance: Instance, solver: RequestSolver) -> bool:
    return solver.is_quick(instance)


def _plan(instance: Instance, solver: RequestSolver, started: float | None = None) -> bytes:
    solution = solver.solve(instance, started=started)
    return orjson.dumps(solution.to_dict())


def _read_batch(body: bytes, settings: ServiceSettings) -> list[Instance | WellwornError]:
    requests = validated(Batch, body, settings).requests
    if len(requests) > settings.max_batch_requests:
        message = f"has {len(requests):,} entries; the limit is {settings.max_batch_requests:,}"
        raise TooLargeError(faults=[Fault("requests", message)])
    return [_parse_or_refuse(request, settings) for request in requests]


def _parse_or_refuse(request: Any, settings: ServiceSettings) -> Instance | WellwornError:
    try:
        return parse_request(request, settings)
    except Exception as error:
        return as_known(error)


def _plan_batch(entries: list[Instance | WellwornError], solver: RequestSolver) -> list[bytes | WellwornError]:
    """One request a core. Each time limit counts from that request's turn, and the longest holds for all together."""

    def plan_entry(entry: Instance | WellwornError) -> bytes | WellwornError:
        if isinstance(entry, WellwornError):
            return entry
        if solver.seconds_left <= 0:
            return solver.overdue()
        try:
            return _plan(entry, solver, started=time.monotonic())
        except CancelledError:
            if solver.is_unwanted():
                raise
            return solver.overdue()
        except Exception as error:
            return as_known(error)

    with ThreadPoolExecutor(CORES) as threads:
        return list(threads.map(plan_entry, entries))


def _batch_answer(results: list[bytes | WellwornError], metrics: Metrics) -> JsonResponse:
    """It also counts the errors, which `RequestLog` does not see inside an answer."""
    entries: list[object] = []
    for result in results:
        if isinstance(result, WellwornError):
            metrics.count_error(result.code)
            entries.append(result.to_dict())
        else:
            entries.append(orjson.Fragment(result))
    return JsonResponse({"results": entries})
