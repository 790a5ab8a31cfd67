"""Files that the console gives the user: a plan in each format, and a sample of a day's orders."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel, Field

from wellworn.errors import InputError
from wellworn.formats.sample import sample_csv, sample_workbook
from wellworn.formats.sheets.itinerary import Printing
from wellworn.formats.writing import FORMATS, write_bytes
from wellworn.solver.roads import along_roads
from wellworn_service.console.posted import PostedDay, as_an_answer, read_day
from wellworn_service.context import Context
from wellworn_service.http.access import READER
from wellworn_service.http.bodies import Body
from wellworn_service.settings import ServiceSettings

_MEDIA_TYPES = {
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "html": "text/html",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

router = APIRouter(prefix="/console")


class Download(BaseModel):
    """The `format`, and for sheets the fields of `Printing`. The time is the browser's."""

    format: str
    source: str = Field(default="", max_length=300)
    time: str = Field(default="", max_length=40)
    routes: str = Field(default="", pattern=r"^(\d{1,6}(,\d{1,6})*)?$")


@router.post("/download", dependencies=[READER])
async def download_plan(body: Body, download: Annotated[Download, Query()], service: Context) -> Response:
    """The body has a `request`, and the `plan` that answers it."""
    if download.format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}")
    content = await service.pool.read(_plan_file, body, download, service.settings)
    return _attachment(content, "plan", download.format)


@router.get("/sample.{format}")
def download_sample(format: Literal["csv", "xlsx"]) -> Response:
    content = sample_csv() if format == "csv" else sample_workbook()
    return _attachment(content, "sample-orders", format)


def _plan_file(body: bytes, download: Download, settings: ServiceSettings) -> bytes:
    day, _ = read_day(PostedDay, body, settings)
    routes = frozenset(map(int, download.routes.split(","))) if download.routes else None
    with as_an_answer():
        plan = along_roads(day.request, day.plan, settings.osrm_url) if download.format == "geojson" else day.plan
        return write_bytes(day.request, plan, download.format, Printing(download.source, download.time, routes))


def _attachment(content: bytes, stem: str, format: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{format}"'}
    return Response(content, media_type=_MEDIA_TYPES.get(format, "text/plain"), headers=headers)
