"""Files that a user gives the console, to preview or to learn from. Each is posted as it is on disk.

They are read in a process of their own, because reading holds the GIL, and a damaged workbook can end a process.
"""

from dataclasses import replace
from typing import Annotated, Any

import orjson
from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, NonNegativeInt, TypeAdapter, ValidationError

from wellworn.errors import InputError, WellwornError
from wellworn.formats.at_site import SiteReading, inspect_at_site, settings_after
from wellworn.formats.base import Json, given
from wellworn.formats.reading import Reading
from wellworn.formats.spreadsheet.typed import typed_speed
from wellworn.formats.vroom import is_vroom_request
from wellworn.problem.day import Day
from wellworn.problem.request import parse_request
from wellworn.problem.values import SiteName
from wellworn.sites.customers import known_places
from wellworn.sites.settings import SiteSettings
from wellworn.solver.roads import with_roads
from wellworn.sources.days import day_to_learn, why_left_out
from wellworn_service.console.wording import in_the_pages_words, reworded, worded
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import ADMIN, READER
from wellworn_service.http.bodies import Body
from wellworn_service.http.responses import JsonResponse
from wellworn_service.settings import ServiceSettings

_COLUMNS = TypeAdapter(dict[str, str])
_VEHICLES = TypeAdapter(list[Json])
_NOT_HINTS = {"speed", "columns", "vehicles", "vehicles_bytes", "site", "keep"}

router = APIRouter(prefix="/console", dependencies=[STORE_OPENED])


class Upload(BaseModel):
    """A file's name, and the fields of the form that it came with."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    name: str = ""
    capacity: str | None = None
    metric: str | None = None
    speed: str | None = None
    """In km/h, unless it names a unit."""
    depot: str | None = None
    sheet: str | None = None
    vehicles_sheet: str | None = None
    hidden_rows: str | None = None
    decimal: str | None = None
    date: str | None = None
    timezone: str | None = None
    traffic: str | None = None
    site: SiteName | None = None
    keep: bool = False
    """Whether the site keeps the settings, if the file can be planned with them."""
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
    day, remarks, left_out = await service.pool.run_in_process(_day, body, upload, service.settings)
    instance_id = await service.pool.run(service.store.instances.add, day)
    return JsonResponse({"id": instance_id, "warnings": remarks, "left_out": left_out})


def _preview(body: bytes, upload: Upload, settings: ServiceSettings) -> bytes:
    """The request is JSON text, which the page passes on as it is, because JavaScript would round a long id."""
    site_settings = _settings_of(upload, settings)
    read = _inspect(body, upload, site_settings, settings)
    reading = read.reading
    request_text = None
    error = reading.error
    if reading.request is not None:
        try:
            parse_request(reading.request, settings)
            request_text = orjson.dumps(reading.request, option=orjson.OPT_SERIALIZE_NUMPY).decode()
        except WellwornError as refusal:
            error = reworded(refusal, reading.request)
    if upload.keep and upload.site and reading.preview and error is None:
        own_store(settings).site_settings.put(upload.site, settings_after(read, site_settings))
    answer = {
        "request": request_text,
        "error": None if error is None else error.to_dict(),
        "warnings": _remarks(reading),
        "preview": reading.preview,
        "from_site": read.supplied,
    }
    return orjson.dumps(answer)


def _day(body: bytes, upload: Upload, settings: ServiceSettings) -> tuple[Day, list[str], str | None]:
    """The day, the warnings about its file, and why an update will not learn from it, if so."""
    reading = _inspect(body, upload, _settings_of(upload, settings), settings).reading
    if reading.error is not None:
        raise reading.error
    assert reading.request is not None
    with in_the_pages_words(reading.request):
        day = day_to_learn(with_roads(parse_request(reading.request, settings), settings.osrm_url))
    return day, _remarks(reading), why_left_out(day)


def _settings_of(upload: Upload, settings: ServiceSettings) -> SiteSettings:
    return SiteSettings() if upload.site is None else own_store(settings).site_settings.get(upload.site)


def _inspect(body: bytes, upload: Upload, site_settings: SiteSettings, settings: ServiceSettings) -> SiteReading:
    stops_end = len(body) - upload.vehicles_bytes
    if stops_end < 0:
        raise InputError("vehicles_bytes is more than the size of the body")
    with in_the_pages_words():
        speed = None if upload.speed is None else typed_speed(upload.speed, "km/h")
    read = inspect_at_site(
        body[:stops_end],
        settings=site_settings,
        places={} if upload.site is None else known_places(own_store(settings).sites.history(upload.site)),
        **upload.model_dump(exclude=_NOT_HINTS),
        speed=speed,
        columns=_from_json("columns", upload.columns, _COLUMNS),
        vehicles=body[stops_end:] or _from_json("vehicles", upload.vehicles, _VEHICLES),
    )
    return replace(read, reading=_for_the_page(read.reading, upload.site))


def _for_the_page(reading: Reading, site: str | None) -> Reading:
    """A request that names a site of its own keeps it."""
    if is_vroom_request(reading.request):
        refusal = InputError("this is a VROOM request: use `wellworn solve`, or POST /vroom")
        return replace(reading, request=None, error=refusal)
    if reading.error is not None:
        return replace(reading, error=reworded(reading.error))
    return replace(reading, request=given({"site": site}) | (reading.request or {}))


def _from_json(field: str, text: str | None, shape: TypeAdapter[Any]) -> Any:
    try:
        return None if text is None else shape.validate_json(text)
    except ValidationError as error:
        raise InputError(f"{field}: {error.errors()[0]['msg']}") from None


def _remarks(reading: Reading) -> list[str]:
    return [worded(warning.message) for warning in reading.warnings]
