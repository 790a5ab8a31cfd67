"""Files that a user gives the console, to preview or to learn from. Each is posted as it is on disk.

They are read in a process of their own, because reading holds the GIL, and a damaged workbook can end a process.
"""

import re
from dataclasses import replace
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, NonNegativeInt, TypeAdapter, ValidationError

from wellworn.errors import Fault, InputError, WellwornError
from wellworn.formats.base import Json, given, typed_capacity
from wellworn.formats.reading import Reading, inspect
from wellworn.formats.vroom import is_vroom_request
from wellworn.problem.day import Day
from wellworn.problem.request import parse_request
from wellworn.solver.roads import with_roads
from wellworn.sources.days import day_to_learn, why_left_out
from wellworn_service.context import Context
from wellworn_service.http.access import ADMIN, READER
from wellworn_service.http.bodies import Body
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_FLAG = re.compile(
    r"(?<!\S)--(capacity|metric|speed|depot|column|vehicles(-sheet)?|sheet|hidden-rows|decimal|date|timezone|traffic)\b"
)
_OPTION_NAMES = {
    "column": "Columns",
    "vehicles": "Fleet",
    "vehicles-sheet": "Sheet of vehicles",
    "hidden-rows": "Hidden rows",
    "decimal": "Decimal mark",
    "timezone": "Time zone",
}
_COLUMNS = TypeAdapter(dict[str, str])
_VEHICLES = TypeAdapter(list[Json])

router = APIRouter(prefix="/console")


class Upload(BaseModel):
    """A file's name, and the fields of the form that it came with."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = ""
    capacity: str | None = None
    """A number, or several like 1200/8.5."""
    metric: str | None = None
    speed: float | None = None
    depot: str | None = None
    sheet: str | None = None
    vehicles_sheet: str | None = None
    hidden_rows: str | None = None
    decimal: str | None = None
    date: str | None = None
    timezone: str | None = None
    traffic: str | None = None
    site: str | None = None
    columns: str | None = None
    """A JSON object: the field of each heading."""
    vehicles: str | None = None
    """A JSON list, as in a request."""
    vehicles_bytes: NonNegativeInt = 0
    """So many bytes at the end of the body are a second file, which holds the vehicles."""


@router.post("/read", dependencies=[READER])
async def preview_file(body: Body, upload: Annotated[Upload, Query()], service: Context) -> JsonResponse:
    """A refused file is an answer too, because its preview shows what to correct."""
    return JsonResponse(await service.pool.run_in_process(_preview, body, upload, service.settings))


@router.post("/instances", dependencies=[ADMIN])
async def store_file(body: Body, upload: Annotated[Upload, Query()], service: Context) -> JsonResponse:
    day, remarks = await service.pool.run_in_process(_day, body, upload, service.settings)
    instance_id = await service.pool.run(service.store.instances.add, day)
    return JsonResponse({"id": instance_id, "warnings": remarks})


def _preview(body: bytes, upload: Upload, settings: ServiceSettings) -> bytes:
    """The request is JSON text, which the page passes on as it is, because JavaScript would round a long id."""
    reading = _inspect(body, upload)
    request_text = None
    error = reading.error
    if reading.request is not None:
        try:
            parse_request(reading.request, settings)
            request_text = orjson.dumps(reading.request, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        except WellwornError as refusal:
            error = refusal
    details = None if error is None else error.to_dict()
    return orjson.dumps(
        {"request": request_text, "error": details, "warnings": _remarks(reading), "preview": reading.preview}
    )


def _day(body: bytes, upload: Upload, settings: ServiceSettings) -> tuple[Day, list[str]]:
    reading = _inspect(body, upload)
    if reading.error is not None:
        raise reading.error
    assert reading.request is not None
    instance = parse_request(reading.request, settings)
    day = day_to_learn(with_roads(instance, settings.osrm_url))
    remarks = _remarks(reading)
    if reason := why_left_out(day):
        remarks.append(reason)
    return day, remarks


def _inspect(body: bytes, upload: Upload) -> Reading:
    stops_end = len(body) - upload.vehicles_bytes
    if stops_end < 0:
        raise InputError("vehicles_bytes is more than the size of the body")
    stops_file = body[:stops_end]
    vehicles_file = body[stops_end:]
    reading = inspect(
        stops_file,
        **upload.model_dump(exclude={"capacity", "columns", "vehicles", "vehicles_bytes", "site"}),
        capacity=_capacity(upload.capacity),
        columns=_from_json("columns", upload.columns, _COLUMNS),
        vehicles=vehicles_file or _from_json("vehicles", upload.vehicles, _VEHICLES),
    )
    if is_vroom_request(reading.request):
        refusal = InputError("this is a VROOM request: use `wellworn solve`, or POST /vroom")
        return replace(reading, request=None, error=refusal)
    error = reading.error
    if error is None:
        return replace(reading, request=(reading.request or {}) | given({"site": upload.site}))
    detail = _in_the_forms_words(error.detail)
    faults = [Fault(fault.field, _in_the_forms_words(fault.message), fault.stop) for fault in error.faults]
    return replace(reading, error=type(error)(detail, faults=faults, code=error.code))


def _capacity(text: str | None) -> float | list[float] | None:
    if text is None:
        return None
    try:
        return typed_capacity(text)
    except ValueError as error:
        raise InputError(f"the capacity {error}") from None


def _from_json(field: str, text: str | None, shape: TypeAdapter[Any]) -> Any:
    try:
        return None if text is None else shape.validate_json(text)
    except ValidationError as error:
        raise InputError(f"{field}: {error.errors()[0]['msg']}") from None


def _remarks(reading: Reading) -> list[str]:
    return [_in_the_forms_words(warning.message) for warning in reading.warnings]


def _in_the_forms_words(message: str) -> str:
    """With the names of the form's fields in place of the command's flags."""

    def form_field(match: re.Match[str]) -> str:
        flag = match[1]
        return f"the option “{_OPTION_NAMES.get(flag, flag.title())}”"

    return _FLAG.sub(form_field, message)
