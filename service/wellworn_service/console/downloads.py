"""Files that the console gives the user: a plan in each format, and a sample of a day's orders."""

from typing import Literal

from fastapi import APIRouter, Response

from wellworn.errors import InputError
from wellworn.formats.json_body import load_json
from wellworn.formats.sample import sample_csv, sample_workbook
from wellworn.formats.writing import FORMATS, write_bytes
from wellworn.problem.request import parse_request
from wellworn.solver.roads import along_roads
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


@router.post("/download", dependencies=[READER])
async def download_plan(body: Body, format: str, service: Context) -> Response:
    """The body has a `request`, and the `plan` that answers it."""
    if format not in FORMATS:
        raise InputError(f"the format must be one of {', '.join(FORMATS)}")
    content = await service.pool.read(_plan_file, body, format, service.settings)
    return _attachment(content, "plan", format)


@router.get("/sample.{format}")
def download_sample(format: Literal["csv", "xlsx"]) -> Response:
    content = sample_csv() if format == "csv" else sample_workbook()
    return _attachment(content, "sample-orders", format)


def _plan_file(body: bytes, format: str, settings: ServiceSettings) -> bytes:
    posted = load_json(body)
    fields = posted if isinstance(posted, dict) else {}
    request = fields.get("request")
    plan = fields.get("plan")
    if not isinstance(request, dict) or not isinstance(plan, dict):
        raise InputError("the body must have a request and a plan")
    parse_request(request, settings)
    try:
        if format == "geojson":
            plan = along_roads(request, plan, settings.osrm_url)
        return write_bytes(request, plan, format)
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError("the plan is not an answer to this request") from error


def _attachment(content: bytes, stem: str, format: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{format}"'}
    return Response(content, media_type=_MEDIA_TYPES.get(format, "text/plain"), headers=headers)
