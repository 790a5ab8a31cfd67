"""`/sites`: driven days, what is known from them, and their deletion."""

from functools import partial

from fastapi import APIRouter
from pydantic import BaseModel, Field

from wellworn.errors import NotFoundError
from wellworn.formats.json_body import load_request
from wellworn.problem.instance import PlanWarning
from wellworn.sites.reading import parse_driven_day
from wellworn.sites.schema import DrivenRequest
from wellworn.solver.roads import with_roads
from wellworn.store.site_report import SiteReport, report_site
from wellworn.store.sites import DayRecord, SiteRecord
from wellworn_service.context import STORE_OPENED, Context
from wellworn_service.execution.own_store import own_store
from wellworn_service.http.access import ADMIN, READER
from wellworn_service.http.bodies import Body
from wellworn_service.http.openapi import documented
from wellworn_service.settings import ServiceSettings

router = APIRouter(tags=["sites"])

_ABOUT_A_SITE = documented(errors=(404, 422))


class RecordedDay(BaseModel):
    id: str
    is_new: bool = Field(description="False if the same content was stored already.")
    warnings: list[PlanWarning] = Field(description="What was passed over.")


class Sites(BaseModel):
    sites: list[SiteRecord]


class Days(BaseModel):
    days: list[DayRecord]


@router.post("/sites/{site}/days", dependencies=[READER, STORE_OPENED], **documented(DrivenRequest, errors=(409,)))
async def record_day(site: str, body: Body, service: Context) -> RecordedDay:
    """Records a day with the routes that were really driven. It counts from the next request on."""
    return await service.pool.read(_record, body, site, service.settings)


@router.get("/sites", dependencies=[READER], **documented())
def list_sites(service: Context) -> Sites:
    """Every site, by name."""
    return Sites(sites=service.store.sites.all())


@router.get("/sites/{site}", dependencies=[READER], **_ABOUT_A_SITE)
def get_site(site: str, service: Context) -> SiteReport:
    """What the site's days have taught, and how near its plans have come to what was driven."""
    return report_site(service.store.sites, site)


@router.get("/sites/{site}/days", dependencies=[READER], **_ABOUT_A_SITE)
def list_days(site: str, service: Context) -> Days:
    """The site's driven days, in the order of their dates."""
    return Days(days=service.store.sites.days(site))


@router.delete("/sites/{site}/days/{id}", status_code=204, dependencies=[ADMIN], **_ABOUT_A_SITE)
def delete_day(site: str, id: str, service: Context) -> None:
    """Takes back a day that was recorded wrongly."""
    with service.store.forgetting_site(site):
        service.store.sites.delete_day(site, id)


@router.delete("/sites/{site}/customers/{customer:path}", status_code=204, dependencies=[ADMIN], **_ABOUT_A_SITE)
def delete_customer(site: str, customer: str, service: Context) -> None:
    """Forgets a customer everywhere: in the site's days, in buffers and in held-out days."""
    with service.store.forgetting_site(site):
        days = service.store.sites.delete_customer(site, customer)
    if not days:
        raise NotFoundError(f"no day of the site {site!r} has this customer", code="unknown_customer")


@router.delete("/sites/{site}", status_code=204, dependencies=[ADMIN], **_ABOUT_A_SITE)
def delete_site(site: str, service: Context) -> None:
    """Forgets a site everywhere: its days, its tasks, and its steps in buffers."""
    with service.store.forgetting_site(site):
        service.store.sites.delete(site)


def _record(body: bytes, site: str, settings: ServiceSettings) -> RecordedDay:
    fetch_roads = partial(with_roads, osrm_url=settings.osrm_url)
    day, warnings = parse_driven_day(load_request(body, settings), settings, fetch_roads, site=site)
    day_id, is_new = own_store(settings).sites.record(site, day)
    return RecordedDay(id=day_id, is_new=is_new, warnings=warnings)
