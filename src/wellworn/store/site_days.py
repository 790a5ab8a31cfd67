"""Writes a site's driven days, and holds them to their limits. Each function works in the caller's transaction."""

import secrets
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Self

from sqlalchemy import delete, func, or_, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from wellworn.sites.day_archive import pack_driven
from wellworn.sites.driven import DrivenDay
from wellworn.sites.nearness import Outline, nearness
from wellworn.store.site_histories import LATEST_FIRST
from wellworn.store.site_tables import BodyKind, DrivenBodyRow, DrivenDayRow, SitePlanRow, SiteRow

KEPT_STOPS = 2_000_000
KEPT_DAYS = 50_000
KEPT_PROBLEM_BYTES = 256 * 2**20
"""Of each site. Past a limit, what has the oldest date goes."""
KEPT_PLANS = 50


@dataclass(frozen=True)
class PackedDay:
    """It is made before the transaction, which then holds the lock for less time."""

    day: DrivenDay
    bodies: dict[BodyKind, bytes]

    @classmethod
    def of(cls, day: DrivenDay) -> Self:
        bodies: dict[BodyKind, bytes] = {"day": pack_driven(day)}
        if day.problem is not None:
            bodies["problem"] = day.problem.to_bytes()
        return cls(day, bodies)


def new_token() -> str:
    return secrets.token_hex(8)


def write_day(session: Session, row: DrivenDayRow, packed: PackedDay) -> None:
    """Makes the day the row's content, in place of any other."""
    row.stops = packed.day.size
    row.routes = len(packed.day.routes)
    row.problem_bytes = len(packed.bodies.get("problem", b""))
    session.add(row)
    session.execute(delete(DrivenBodyRow).filter_by(site=row.site, day_id=row.id))
    for kind, data in packed.bodies.items():
        session.add(DrivenBodyRow(site=row.site, day_id=row.id, kind=kind, data=data))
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
    totals = select(func.count(), func.sum(DrivenDayRow.stops), func.sum(DrivenDayRow.problem_bytes))
    days, stops, problem_bytes = session.execute(totals.where(DrivenDayRow.site == site)).one()
    if days > KEPT_DAYS:
        latest_first = select(DrivenDayRow.id).filter_by(site=site).order_by(*LATEST_FIRST)
        remove_days(session, site, session.scalars(latest_first.offset(KEPT_DAYS)).all())
    if stops > KEPT_STOPS:
        remove_days(session, site, _past_limit(session, site, DrivenDayRow.stops, KEPT_STOPS))
    if problem_bytes > KEPT_PROBLEM_BYTES:
        ids = _past_limit(session, site, DrivenDayRow.problem_bytes, KEPT_PROBLEM_BYTES)
        problems = delete(DrivenBodyRow).filter_by(site=site, kind="problem")
        session.execute(problems.where(DrivenBodyRow.day_id.in_(ids)))
        session.execute(
            update(DrivenDayRow).filter_by(site=site).where(DrivenDayRow.id.in_(ids)).values(problem_bytes=0)
        )


def _past_limit(session: Session, site: str, amount: InstrumentedAttribute[int], limit: int) -> Sequence[str]:
    """The days that take the amount past the limit, counting from the latest."""
    so_far = func.sum(amount).over(order_by=LATEST_FIRST).label("so_far")
    running = select(DrivenDayRow.id, so_far).where(DrivenDayRow.site == site, amount > 0).subquery()
    return session.scalars(select(running.c.id).where(running.c.so_far > limit)).all()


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
