"""`/tasks`: patterns to learn, and how far each has come."""

from typing import Annotated, Any

from fastapi import APIRouter, Header, Response
from pydantic import BaseModel, Field

from wellworn.learning.names import METHOD_NAMES
from wellworn.problem.plain import Problem
from wellworn.problem.schema import Options
from wellworn.problem.validation import refusal
from wellworn.sources.named import GENERATOR_NAMES
from wellworn.sources.options import usual_budget
from wellworn.store.records import TaskRecord
from wellworn.store.spec import GeneratorSpec, TaskSpec
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import ADMIN, READER
from wellworn_service.http.bodies import Body, Fields, validated
from wellworn_service.http.openapi import documented
from wellworn_service.routes.instances import Listed, parse_listed
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["learning"])


class GeneratorFields(Fields):
    problem: Problem
    distribution: str = Field(json_schema_extra={"enum": list(GENERATOR_NAMES)})
    size: int = Field(description="Stops in each instance.")


class Budget(Fields):
    seconds: float = Field(
        default=TaskSpec.seconds, description="Training time. Reference plans and the gate come on top."
    )


class NewTask(Fields):
    """A pattern to learn, from either `instances` or a `generator`."""

    name: str = Field(description="Unique. It is the task's label in metrics, which need no key.")
    instances: Listed | None = Field(
        default=None, description="Days of the pattern: requests, or ids from `/instances`."
    )
    generator: GeneratorFields | None = None
    budget: Budget = Budget()
    method: str = Field(default=TaskSpec.method, json_schema_extra={"enum": list(METHOD_NAMES)})
    promote: bool = Field(default=True, description="Whether a version that passes the gate goes live.")
    options: Options | None = Field(
        default=None, description="As for `/solve`: how the days are learned and judged. By default, the days' own."
    )


class Tasks(BaseModel):
    tasks: list[TaskRecord]


@router.post("/tasks", status_code=202, dependencies=[ADMIN, STORE_OPENED], **documented(NewTask, errors=(409,)))
async def create_task(
    body: Body,
    service: Context,
    response: Response,
    idempotency_key: Annotated[str | None, Header(alias="Idempotency-Key", max_length=255)] = None,
) -> TaskRecord:
    """Queues an update. Sent again with the same `Idempotency-Key`, it answers with the same task."""
    # Even a short body may name a month of stored matrices, and checking them loads them all.
    task = await service.pool.run_in_process(_create, body, service.settings, idempotency_key or None)
    service.wake()
    response.headers["Location"] = f"/tasks/{task.id}"
    return task


@router.get("/tasks", dependencies=[READER], **documented())
def list_tasks(service: Context) -> Tasks:
    """Every task, oldest first."""
    tasks = service.store.tasks.all()
    service.models.refresh()
    return Tasks(tasks=tasks)


@router.get("/tasks/{id}", dependencies=[READER], **documented(errors=(404, 422)))
def get_task(id: str, service: Context) -> TaskRecord:
    """A task's state and progress, and once it is judged, the gate's table."""
    task = service.store.tasks.get(id)
    service.models.refresh()
    return task


@router.post("/tasks/{id}/cancel", dependencies=[ADMIN], **documented(errors=(404, 422)))
def cancel_task(id: str, service: Context) -> TaskRecord:
    """Stops a task, and leaves the live model as it is. A finished task does not change."""
    return service.store.tasks.cancel(id)


@router.delete("/tasks/{id}", status_code=204, dependencies=[ADMIN], **documented(errors=(404, 422)))
def delete_task(id: str, service: Context) -> None:
    """Removes a task's places from the database and from every buffer, and takes it out of the gate."""
    service.store.delete_task(id)


def _create(body: bytes, settings: ServiceSettings, idempotency_key: str | None) -> TaskRecord:
    asked = validated(NewTask, body, settings)
    spec = TaskSpec(
        name=asked.name,
        instances=parse_listed(asked.instances or (), settings),
        generator=GeneratorSpec(**asked.generator.model_dump()) if asked.generator else None,
        seconds=asked.budget.seconds,
        method=asked.method,
        promote=asked.promote,
        options=_options(asked, settings),
    )
    return own_store(settings).tasks.create(spec, idempotency_key=idempotency_key)


def _options(asked: NewTask, settings: ServiceSettings) -> Options | None:
    """A plain day is stored without its options, so those of the listed requests are read here."""
    if asked.options is None:
        listed: list[Any] = asked.instances or []
        if any(isinstance(item, str) for item in listed):
            return None
        own_options = [Options.model_validate(request.get("options") or {}) for request in listed]
        return usual_budget(own_options)
    time_limit = asked.options.time_limit
    if time_limit is not None and time_limit > settings.max_time_limit:
        raise refusal("options.time_limit", f"must be at most {settings.max_time_limit:g} seconds")
    return asked.options
