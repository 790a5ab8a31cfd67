"""`/drift`: do some instances, recent traffic or a site's latest days follow a pattern that no task covers?"""

from contextlib import suppress
from dataclasses import dataclass
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field

from wellworn.drift.fingerprint import Fingerprint, observe_all
from wellworn.drift.verdict import Finding, Kind, insufficient
from wellworn.errors import Fault, InputError, NotFoundError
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
    site: str | None = Field(None, description="In place of `instances`: this site's latest driven days.")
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
    site: str | None = Field(description="The site whose driven days the verdict is about.")


@router.post("/drift", dependencies=[READER, STORE_OPENED], **documented(DriftQuestion, errors=(404,)))
async def check_drift(request: Request, body: Body, service: Context) -> DriftVerdict:
    """Holds the instances against every stored task. A new pattern is registered once, and is known from then on.

    Without `instances` or `site`, the days are this replica's recent `/solve` requests.
    """
    question = await service.pool.read(_parse_question, body, service.settings)
    if question.may_register:
        require_admin(request)
    if question.site is not None:
        return await _judge_site(service, question.site, question.may_register)
    if question.days is None:
        return await _judge_traffic(service, question.problem, question.may_register)
    return await _judge_days(service, question.days, question.may_register)


@router.get("/drift", dependencies=[READER], **documented(errors=(404, 422, 429)))
async def recent_drift(
    service: Context,
    problem: Annotated[Problem | None, Query(description="By default, the one with the most to report.")] = None,
    site: Annotated[str | None, Query(description="In place of `problem`: this site's latest driven days.")] = None,
) -> DriftVerdict:
    """The same verdict on this replica's recent `/solve` requests, or on a site. It registers nothing."""
    _check_one_subject(problem=problem, site=site)
    if site is not None:
        return await _judge_site(service, site, may_register=False)
    return await _judge_traffic(service, problem, may_register=False)


@dataclass(frozen=True)
class _Question:
    """A `DriftQuestion` whose requests have been parsed. Without `days` or `site`, it is about traffic."""

    days: list[Day | str] | None
    problem: Problem | None
    site: str | None
    may_register: bool


def _parse_question(body: bytes, settings: ServiceSettings) -> _Question:
    asked = validated(DriftQuestion, body or b"{}", settings)
    _check_one_subject(instances=asked.instances, site=asked.site, problem=asked.problem)
    days = None if asked.instances is None else parse_listed(asked.instances, settings)
    return _Question(days, asked.problem, asked.site, asked.may_register)


def _check_one_subject(**subjects: object) -> None:
    given = [field for field, subject in subjects.items() if subject is not None]
    if len(given) > 1:
        raise InputError(faults=[Fault(given[1], f"cannot be used with {given[0]}: ask about one thing at a time")])


async def _judge_traffic(service: Service, problem: Problem | None, may_register: bool) -> DriftVerdict:
    """Unless a problem is named, a site with new habits has more to report than traffic with nothing new."""
    task_id = None
    if may_register:
        judged, finding, task_id = await service.pool.run(service.watcher.register_recent, problem)
    else:
        judged, finding = await service.pool.run(service.watcher.recent, problem)
    if problem is None and finding.verdict != "new":
        for site in await service.pool.run(service.watcher.drifted_sites):
            with suppress(NotFoundError):
                verdict = await _judge_site(service, site, may_register)
                if verdict.drifted:
                    return verdict
    return _answer(judged, finding, task_id)


async def _judge_site(service: Service, site: str, may_register: bool) -> DriftVerdict:
    finding, task_id = await service.pool.run(service.watcher.check_site, site, may_register)
    return _answer(None, finding, task_id, site)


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


def _answer(
    problem: Problem | None, finding: Finding, task_id: str | None = None, site: str | None = None
) -> DriftVerdict:
    return DriftVerdict(
        drifted=finding.verdict == "new",
        verdict=finding.verdict,
        problem=problem,
        summary=finding.summary,
        nearest_task=finding.nearest_task,
        p_value=finding.p_value,
        learned=finding.learned,
        task_id=task_id,
        site=site,
    )
