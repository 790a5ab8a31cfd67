"""`/drift`: do some instances, or recent traffic, follow a pattern that no task covers?"""

from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from wellworn.drift.fingerprint import Fingerprint, observe_all
from wellworn.drift.verdict import Finding, Kind, insufficient
from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn_service.context import STORE_OPENED, Context, Service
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
    question = await service.pool.read(_parse_question, body, service.settings)
    if question.may_register:
        require_admin(request)
    if question.days is None:
        return await _judge_traffic(service, question.problem, question.may_register)
    return await _judge_days(service, question.days, question.may_register)


@router.get("/drift", dependencies=[READER], **documented(errors=(422, 429)))
async def recent_drift(
    service: Context,
    problem: Annotated[Problem | None, Query(description="By default, the one with the most to report.")] = None,
) -> DriftVerdict:
    """The same verdict on this replica's recent `/solve` requests. It registers nothing."""
    return await _judge_traffic(service, problem, may_register=False)


@dataclass(frozen=True)
class _Question:
    """A `DriftQuestion` whose requests have been parsed. Without `days`, it is about the traffic of `problem`."""

    days: list[Day | str] | None
    problem: Problem | None
    may_register: bool


def _parse_question(body: bytes, settings: ServiceSettings) -> _Question:
    asked = validated(DriftQuestion, body or b"{}", settings)
    if asked.instances is None:
        return _Question(days=None, problem=asked.problem, may_register=asked.may_register)
    if asked.problem is not None:
        raise InputError(faults=[Fault("problem", "cannot be used with instances, which have their own")])
    days = parse_listed(asked.instances, settings)
    return _Question(days=days, problem=None, may_register=asked.may_register)


async def _judge_traffic(service: Service, problem: Problem | None, may_register: bool) -> DriftVerdict:
    if may_register:
        judged, finding, task_id = await service.pool.run(service.watcher.register_recent, problem)
        return _answer(judged, finding, task_id)
    judged, finding = await service.pool.run(service.watcher.recent, problem)
    return _answer(judged, finding)


async def _judge_days(service: Service, listed: list[Day | str], may_register: bool) -> DriftVerdict:
    if not listed:
        return _answer(None, insufficient(0))
    problem, by_fingerprint = await service.pool.run_in_process(_fingerprint, listed, service.settings)
    finding, task_id = await service.pool.run(service.watcher.check, problem, by_fingerprint, may_register)
    return _answer(problem, finding, task_id)


def _fingerprint(listed: list[Day | str], settings: ServiceSettings) -> tuple[Problem, dict[Fingerprint, Day | str]]:
    """The days' problem, and each day by its fingerprint.

    A stored day goes back as its id, so that the serving process never holds it.
    """
    days = own_store(settings).instances.resolve(listed)
    _check_one_problem(days)
    as_listed = dict(zip(days, listed, strict=True))
    by_fingerprint = {fingerprint: as_listed[day] for fingerprint, day in observe_all(days).items()}
    return days[0].problem, by_fingerprint


def _check_one_problem(days: list[Day]) -> None:
    for position, day in enumerate(days):
        if day.problem != days[0].problem:
            message = f"is a {day.problem.upper()}, unlike the first: ask about one problem at a time"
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
