"""The routes by which the page records a site's days, and draws its territories."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import BaseModel, ConfigDict, Field
from pydantic import Json as FromJson

from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import Json
from wellworn.formats.driven import read_driven
from wellworn.formats.plan_files import from_its_start
from wellworn.problem.values import SiteName
from wellworn.sites.customers import known_places, visits_by_driver
from wellworn.sites.reading import parse_driven_day
from wellworn.sites.settings import SiteSettings
from wellworn.solver.roads import with_roads
from wellworn_service.console.posted import PostedDay, as_an_answer, read_day
from wellworn_service.console.wording import in_the_pages_words, reworded, worded
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import READER
from wellworn_service.http.bodies import Body
from wellworn_service.settings import ServiceSettings

_MOST_CUSTOMERS_DRAWN = 5000

router = APIRouter(prefix="/console/sites/{site}", dependencies=[READER, STORE_OPENED])


class DrivenUpload(BaseModel):
    """A file's name, and the fields of the form that it came with."""

    model_config = ConfigDict(extra="forbid")

    name: str = ""
    date: str | None = None
    timezone: str | None = None
    columns: FromJson[dict[str, str]] | None = None


class Recorded(BaseModel):
    """How many days were new, and how many were stored already."""

    new: int = 0
    known: int = 0
    warnings: list[str] = Field(default_factory=list)


@router.post("/plan")
async def record_plan(site: SiteName, date: str, body: Body, service: Context) -> Recorded:
    """The body is a day. Its plan's times are only what was expected, so none is recorded."""
    return await service.pool.read(_record_plan, body, site, date, service.settings)


@router.post("/file")
async def record_file(
    site: SiteName, upload: Annotated[DrivenUpload, Query()], body: Body, service: Context
) -> Recorded:
    return await service.pool.run_in_process(_record_file, body, site, upload, service.settings)


@router.get("/territories")
def territories(site: SiteName, service: Context) -> Json:
    """The most visited customers, each with its place, its usual vehicle, and that one's share of its visits."""
    history = service.store.sites.history(site)
    places = history.derived(known_places)
    visits = history.derived(visits_by_driver)
    drivers = {driver for by_driver in visits.values() for driver in by_driver}
    has_units = {vehicle for vehicle, unit in drivers if unit > 1}
    most_visited = sorted(places.keys() & visits.keys(), key=lambda customer: (-visits[customer].total(), customer))
    customers = []
    for customer in most_visited[:_MOST_CUSTOMERS_DRAWN]:
        ((vehicle, unit), count), *_ = visits[customer].most_common(1)
        name = f"{vehicle} #{unit}" if vehicle in has_units and unit else vehicle
        share = count / visits[customer].total()
        customers.append({"customer": customer, "vehicle": name, "share": share, **places[customer]})
    return {"customers": customers}


@router.get("/settings")
def site_settings(site: SiteName, service: Context) -> SiteSettings:
    return service.store.site_settings.get(site)


@router.delete("/settings", status_code=204)
def forget_settings(site: SiteName, service: Context) -> None:
    service.store.sites.get(site)
    service.store.site_settings.put(site, SiteSettings())


def _record_plan(body: bytes, site: str, date: str, settings: ServiceSettings) -> Recorded:
    day, _ = read_day(PostedDay, body, settings)
    with as_an_answer():
        whole_routes = [from_its_start(route) for route in day.plan["routes"]]
        fields = ("vehicle", "unit", "stops", "reloads")
        routes = [
            {field: route[field] for field in fields if field in route} for route in whole_routes if route["stops"]
        ]
    recorded = Recorded()
    with in_the_pages_words(day.request):
        _record(day.request | {"site": site, "date": date, "routes": routes}, site, settings, recorded)
    return recorded


def _record_file(body: bytes, site: str, upload: DrivenUpload, settings: ServiceSettings) -> Recorded:
    try:
        read = read_driven(body, upload.name, date=upload.date, timezone=upload.timezone, columns=upload.columns)
    except InputError as error:
        raise InputError(worded(error.detail.replace(": settle it with --column", ". Under “Columns”, type"))) from None
    recorded = Recorded(warnings=list(map(worded, read.passed_over)))
    for day in read.days:
        try:
            _record(day, site, settings, recorded)
        except (InputError, TooLargeError) as error:
            recorded.warnings.append(f"{day['date']} is passed over: {reworded(error, day).detail}")
    return recorded


def _record(body: Json, site: str, settings: ServiceSettings, recorded: Recorded) -> None:
    day, warnings = parse_driven_day(body, settings, partial(with_roads, osrm_url=settings.osrm_url), site=site)
    _, is_new = own_store(settings).sites.record(site, day)
    recorded.new += is_new
    recorded.known += not is_new
    recorded.warnings += [f"{day.date}: {worded(warning.message)}" for warning in warnings]
