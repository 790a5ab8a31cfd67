"""Files that a user gives the console, to solve or to learn from. Each is posted as it is on disk.

They are read in a process of their own: reading holds the GIL, and its warnings cannot be caught by thread.
"""

import re
import warnings
from functools import partial
from typing import Annotated

import orjson
from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, ConfigDict

from wellworn.errors import InputError
from wellworn.formats.base import FileWarning, Json
from wellworn.formats.reading import read
from wellworn.instance.plain import PlainInstance
from wellworn.instance.request import parse_request
from wellworn.solver.roads import with_roads
from wellworn_service.access import ADMIN, READER
from wellworn_service.bodies import Body
from wellworn_service.console.view import plan_view
from wellworn_service.context import Context
from wellworn_service.execution.execute import execute
from wellworn_service.execution.request_solver import RequestSolver
from wellworn_service.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_FLAG = re.compile(r"(?<!\S)--(capacity|metric|speed|depot)\b")

router = APIRouter(prefix="/console")


class Upload(BaseModel):
    """A file's name, and the fields of the form that it came with."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = ""
    capacity: float | None = None
    metric: str | None = None
    speed: float | None = None
    depot: str | None = None
    time_limit: float | None = None


@router.post("/solve", dependencies=[READER])
async def solve_file(request: Request, upload: Annotated[Upload, Query()]) -> JsonResponse:
    """Trials are not the operator's traffic, so the drift watcher does not see them."""
    return JsonResponse(await execute(request, partial(_read_upload, upload), _solve, read_in_process=True))


@router.post("/instances", dependencies=[ADMIN])
async def store_file(body: Body, upload: Annotated[Upload, Query()], service: Context) -> JsonResponse:
    day, remarks = await service.pool.run_in_process(_day, body, upload, service.settings)
    return JsonResponse({"id": await service.pool.run(service.store.instances.add, day), "warnings": remarks})


def _read_upload(upload: Upload, body: bytes, _: ServiceSettings) -> tuple[Json, list[str]]:
    return _read(body, upload)


def _solve(file: tuple[Json, list[str]], solver: RequestSolver) -> bytes:
    request, remarks = file
    plan = solver.solve(parse_request(request, solver.settings), watched=False)
    return orjson.dumps(plan_view(request, plan.to_dict(), remarks))


def _day(body: bytes, upload: Upload, settings: ServiceSettings) -> tuple[PlainInstance, list[str]]:
    request, remarks = _read(body, upload)
    return with_roads(parse_request(request, settings), settings.osrm_url).plain(), remarks


def _read(body: bytes, upload: Upload) -> tuple[Json, list[str]]:
    """The request in a file, and the reader's warnings. Errors name the form's fields, not the command's flags."""
    try:
        with warnings.catch_warnings(record=True, action="always", category=FileWarning) as remarks:
            request = read(body, **upload.model_dump(exclude={"time_limit"}))
    except InputError as error:
        raise InputError(_FLAG.sub(lambda flag: f"the option “{flag[1].title()}”", error.detail)) from None
    if upload.time_limit is not None and isinstance(options := request.get("options") or {}, dict):
        request["options"] = options | {"time_limit": upload.time_limit}
    return request, [str(remark.message) for remark in remarks]
