"""`/tasks`: patterns to learn, and how far each has come."""

from typing import Annotated

from fastapi import APIRouter, Header, Response
from pydantic import BaseModel, Field

from wellworn.learning.names import METHOD_NAMES
from wellworn.problem.day import Day, own_options, without_options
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
        default=TaskSpec.seconds, description="Training time. The whole update takes at most twice that, and a minute."
    )


class NewTask(Fields):
    """A pattern to learn, from either `instances` or a `generator`, or the habits of a `site`."""

    name: str = Field(description="Unique. It is the task's label in metrics, which need no key.")
    instances: Listed | None = Field(
        default=None, description="Days of the pattern: requests, or ids from `/instances`."
    )
    generator: GeneratorFields | None = None
    site: str | None = Field(default=None, description="A site whose driven days the habit policy learns to imitate.")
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
    instances, options = _days_and_options(asked, settings)
    spec = TaskSpec(
        name=asked.name,
        instances=instances,
        generator=GeneratorSpec(**asked.generator.model_dump()) if asked.generator else None,
        seconds=asked.budget.seconds,
        method=asked.method,
        promote=asked.promote,
        options=options,
        site=asked.site,
    )
    return own_store(settings).tasks.create(spec, idempotency_key=idempotency_key)


def _days_and_options(asked: NewTask, settings: ServiceSettings) -> tuple[list[Day | str], Options | None]:
    """Where some days are listed by id, the update finds their usual options, for it must read them all anyway."""
    listed = parse_listed(asked.instances or (), settings)
    options = asked.options
    if options is not None and (options.time_limit or 0) > settings.max_time_limit:
        raise refusal("options.time_limit", f"must be at most {settings.max_time_limit:g} seconds")
    days = [day for day in listed if not isinstance(day, str)]
    if len(days) < len(listed):
        return listed, options
    return [without_options(day) for day in days], options or usual_budget(map(own_options, days))
