"""Jobs, which are solves that run in the background: `/solve` with `Prefer: respond-async`, and `/solves/{id}`."""

import re
from datetime import datetime
from functools import partial

import orjson
from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from wellworn import logs
from wellworn.formats.json_body import load_json
from wellworn.jobs.stored_solve import to_stored
from wellworn.problem.instance import Instance
from wellworn.problem.request import parse_request
from wellworn.problem.solution import Solution
from wellworn.store.records import SolveState
from wellworn.store.solves import SolveRecord
from wellworn_service.context import Context, Service, service_of
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.http.access import READER
from wellworn_service.http.openapi import ProblemDetails, documented
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_RESPOND_ASYNC = re.compile(r"(^|,)\s*respond-async\s*([,;]|$)", re.IGNORECASE)

router = APIRouter(tags=["solving"], dependencies=[READER])


class Job(BaseModel):
    """A solve that runs as a job. It has ended when `state` is neither `queued` nor `running`."""

    id: str
    state: SolveState
    created_at: datetime
    finished_at: datetime | None
    expires_at: datetime | None = Field(description="Once it has ended: when it will be deleted.")
    plan: Solution | None = Field(description="Once it is `solved`.")
    error: ProblemDetails | None = Field(description="Once it has `failed`.")


def prefers_job(request: Request) -> bool:
    """Whether `respond-async` is among the request's preferences, which RFC 7240 lists with commas."""
    return any(_RESPOND_ASYNC.search(preferences) for preferences in request.headers.getlist("prefer"))


async def submit_job(request: Request) -> JsonResponse:
    """A request that is wrong is refused now, as it is without the header."""
    job = await execute(request, _read_job, partial(_queue, service_of(request)))
    return _answer(job, 202, {"Location": f"/solves/{job.id}", "Preference-Applied": "respond-async"})


@router.get("/solves/{id}", response_model=Job, **documented(errors=(404, 422)))
def get_solve(id: str, service: Context) -> JsonResponse:
    """A job's state, and once it has ended, its plan or its error."""
    return _answer(service.store.solves.get(id))


@router.delete("/solves/{id}", status_code=204, **documented(errors=(404, 422)))
def delete_solve(id: str, service: Context) -> None:
    """Stops a job, which is then `cancelled`. One that has already ended is deleted, with its plan."""
    service.store.solves.delete(id)
    service.wake()


def _read_job(body: bytes, settings: ServiceSettings) -> tuple[Instance, bytes]:
    longest = max(settings.max_job_time_limit, settings.max_time_limit)
    limits = settings.model_copy(update={"max_time_limit": longest})
    request = load_json(body, limits)
    return parse_request(request, limits), to_stored(request)


def _queue(service: Service, read: tuple[Instance, bytes], solver: RequestSolver) -> SolveRecord:
    instance, stored = read
    job = service.store.solves.create(
        stored,
        keep_seconds=service.settings.job_keep_seconds,
        most_unfinished=service.settings.max_jobs,
        request_id=logs.request_id.get(),
    )
    service.wake()
    if instance.metric != "road":  # Only the worker will know its roads.
        solver.show_to_watcher(instance)
    return job


def _answer(job: SolveRecord, status: int = 200, headers: dict[str, str] | None = None) -> JsonResponse:
    plan = None if job.plan is None else orjson.Fragment(job.plan)  # It is JSON already.
    fields = vars(job) | {"plan": plan}
    return JsonResponse(orjson.dumps(fields, option=orjson.OPT_UTC_Z), status, headers)
