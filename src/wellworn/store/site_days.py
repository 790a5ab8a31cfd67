"""Writes a site's driven days, and holds them to their limits. Each function works in the caller's transaction."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict

from sqlalchemy import delete, func, or_, select
from sqlalchemy.orm import Session

from wellworn.sites.day_archive import pack_driven
from wellworn.sites.driven import DrivenDay
from wellworn.sites.nearness import Outline, nearness
from wellworn.store.site_tables import DrivenBodyRow, DrivenDayRow, SitePlanRow, SiteRow

KEPT_STOPS = 2_000_000
KEPT_DAYS = 50_000
"""Of each site. Past a limit, what has the oldest date goes."""
KEPT_PLANS = 50


def new_token() -> str:
    return secrets.token_hex(8)


def write_day(session: Session, row: DrivenDayRow, day: DrivenDay) -> None:
    """Makes the day the row's content, in place of any other."""
    row.stops = day.size
    row.routes = len(day.routes)
    session.add(row)
    session.merge(DrivenBodyRow(site=row.site, day_id=row.id, data=pack_driven(day)))
    session.flush()


def remove_days(session: Session, site: str, ids: Sequence[str]) -> None:
    session.execute(delete(DrivenBodyRow).filter_by(site=site).where(DrivenBodyRow.day_id.in_(ids)))
    session.execute(delete(DrivenDayRow).filter_by(site=site).where(DrivenDayRow.id.in_(ids)))


def note_erasure(session: Session, site: SiteRow) -> None:
    """Also forgets what else may hold something of what was erased."""
    site.revision = new_token()
    site.erasures = new_token()
    session.execute(delete(SitePlanRow).filter_by(site=site.name))


def apply_retention(session: Session, site: str) -> None:
    totals = select(func.count(), func.sum(DrivenDayRow.stops)).where(DrivenDayRow.site == site)
    days, stops = session.execute(totals).one()
    oldest_first = select(DrivenDayRow.id, DrivenDayRow.stops).filter_by(site=site).order_by(DrivenDayRow.date)
    while days > KEPT_DAYS or stops > KEPT_STOPS:
        oldest = session.execute(oldest_first.limit(1)).one()
        remove_days(session, site, [oldest.id])
        days -= 1
        stops -= oldest.stops


def add_plan(session: Session, plan: SitePlanRow) -> None:
    latest = session.scalar(select(func.max(SitePlanRow.number)).filter_by(site=plan.site))
    plan.number = (latest or 0) + 1
    session.add(plan)
    session.execute(delete(SitePlanRow).filter_by(site=plan.site).where(SitePlanRow.number <= plan.number - KEPT_PLANS))


def nearness_of_plans(session: Session, site: str, day: DrivenDay) -> dict[str, float | None] | None:
    """Of the site's latest plan for this day. A plan that names no date may be for any."""
    may_be_for_day = or_(SitePlanRow.date == day.date, SitePlanRow.date.is_(None))
    outlines = select(SitePlanRow.outline).filter_by(site=site).where(may_be_for_day)
    latest_first = session.scalars(outlines.order_by(SitePlanRow.number.desc()))
    found = nearness(map(Outline.from_bytes, latest_first), Outline.of_driven(day))
    return None if found is None else asdict(found)
