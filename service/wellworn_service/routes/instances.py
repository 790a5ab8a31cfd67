"""`/instances`, and the lists of requests or stored ids that `/tasks` and `/drift` take."""

from collections.abc import Sequence
from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel, SkipValidation

from wellworn.formats.json_body import load_json
from wellworn.problem.day import Day, day_with_options
from wellworn.problem.request import Request, parse_request
from wellworn.solver.roads import with_roads
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import ADMIN
from wellworn_service.http.bodies import Body, within
from wellworn_service.http.openapi import documented
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["learning"])

Listed = list[SkipValidation[Request | str]]
"""Requests as for `/solve`, or ids from `/instances`. `parse_listed` validates them."""


class StoredInstance(BaseModel):
    id: str


@router.post("/instances", dependencies=[ADMIN, STORE_OPENED], **documented(Request))
async def store_instance(body: Body, service: Context) -> StoredInstance:
    """Stores one day, so that a month of matrices need not fit in one body. Equal days get the same id."""
    return StoredInstance(id=await service.pool.read(_store, body, service.settings))


def parse_listed(items: Sequence[Any], settings: ServiceSettings) -> list[Day | str]:
    parsed = []
    for position, item in enumerate(items):
        with within(f"instances[{position}]"):
            parsed.append(item if isinstance(item, str) else _parse(item, settings))
    return parsed


def _store(body: bytes, settings: ServiceSettings) -> str:
    day = _parse(load_json(body, settings), settings)
    return own_store(settings).instances.add(day)


def _parse(data: Any, settings: ServiceSettings) -> Day:
    instance = parse_request(data, settings)
    return day_with_options(with_roads(instance, settings.osrm_url))
