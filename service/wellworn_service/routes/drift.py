"""`/drift`: do some instances, or recent traffic, follow a pattern that no task covers?"""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from wellworn.drift.fingerprint import Fingerprint, observe_all
from wellworn.drift.verdict import Finding, Kind, insufficient
from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.drift.remote_watcher import SAMPLES_ARRIVED
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import READER, require_admin
from wellworn_service.http.bodies import Body, Fields, validated
from wellworn_service.http.openapi import documented
from wellworn_service.routes.instances import Listed, parse_listed
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["drift"], dependencies=[SAMPLES_ARRIVED])


class DriftQuestion(Fields):
    instances: Listed | None = Field(
        None, description="Days of one problem: requests, or ids from `/instances`. By default, recent traffic."
    )
    problem: Problem | None = Field(
        None, description="Without `instances`: whose traffic. By default, the one with the most to report."
    )
    may_register: bool = Field(
        True, alias="register", description="Whether a new pattern becomes a task. Unless false, needs the admin key."
    )


class DriftVerdict(BaseModel):
    drifted: bool = Field(description="Whether the verdict is `new`.")
    verdict: Kind
    problem: Problem | None
    summary: str = Field(description="The verdict in words, with what has changed.")
    nearest_task: str | None = Field(description="The name of the task that the instances are most like.")
    p_value: float | None = Field(description="The chance of so large a difference, had nothing changed.")
    learned: bool | None = Field(
        description="Whether the live model has learned the tasks that the instances follow; null if they follow none."
    )
    task_id: str | None = Field(description="The task that this call registered.")


@router.post("/drift", dependencies=[READER, STORE_OPENED], **documented(DriftQuestion))
async def check_drift(request: Request, body: Body, service: Context) -> DriftVerdict:
    """Holds the instances against every stored task. A new pattern is registered once, and is known from then on.

    Without `instances`, the days are this replica's recent `/solve` requests.
    """
    listed, whose_traffic, register = await service.pool.read(_parse_question, body, service.settings)
    if register:
        require_admin(request)
    if listed is None and register:
        return _answer(*await service.pool.run(service.watcher.register_recent, whose_traffic))
    if listed is None:
        return _answer(*await service.pool.run(service.watcher.recent, whose_traffic))
    if not listed:
        return _answer(None, insufficient(0))
    problem, observed = await service.pool.run_in_process(_observe, listed, service.settings)
    return _answer(problem, *await service.pool.run(service.watcher.check, problem, observed, register))


@router.get("/drift", dependencies=[READER], **documented(errors=(422, 429)))
async def recent_drift(
    service: Context,
    problem: Annotated[Problem | None, Query(description="By default, the one with the most to report.")] = None,
) -> DriftVerdict:
    """The same verdict on this replica's recent `/solve` requests. It registers nothing."""
    return _answer(*await service.pool.run(service.watcher.recent, problem))


def _parse_question(body: bytes, settings: ServiceSettings) -> tuple[list[Day | str] | None, Problem | None, bool]:
    asked = validated(DriftQuestion, body or b"{}", settings)
    if asked.instances is None:
        return None, asked.problem, asked.may_register
    if asked.problem is not None:
        raise InputError(faults=[Fault("problem", "cannot be used with instances, which have their own")])
    return parse_listed(asked.instances, settings), None, asked.may_register


def _observe(listed: list[Day | str], settings: ServiceSettings) -> tuple[Problem, dict[Fingerprint, Day | str]]:
    """A stored day goes back as its id, so that the serving process never holds it."""
    instances = own_store(settings).instances.resolve(listed)
    _check_one_problem(instances)
    as_listed = dict(zip(instances, listed, strict=True))
    return instances[0].problem, {each: as_listed[instance] for each, instance in observe_all(instances).items()}


def _check_one_problem(instances: list[Day]) -> None:
    for position, instance in enumerate(instances):
        if instance.problem != instances[0].problem:
            message = f"is a {instance.problem.upper()}, unlike the first: ask about one problem at a time"
            raise InputError(faults=[Fault(f"instances[{position}]", message)])


def _answer(problem: Problem | None, finding: Finding, task_id: str | None = None) -> DriftVerdict:
    return DriftVerdict(
        drifted=finding.verdict == "new",
        verdict=finding.verdict,
        problem=problem,
        summary=finding.summary,
        nearest_task=finding.nearest_task,
        p_value=finding.p_value,
        learned=finding.learned,
        task_id=task_id,
    )
