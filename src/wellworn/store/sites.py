"""Sites and their driven days."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from wellworn.errors import ConflictError, NotFoundError, UnavailableError
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Solution
from wellworn.sites.day_archive import digest_of
from wellworn.sites.driven import DrivenDay
from wellworn.sites.history import History
from wellworn.sites.nearness import Nearness, Outline
from wellworn.store import site_days
from wellworn.store.database import Database, now
from wellworn.store.instances import is_id
from wellworn.store.records import State
from wellworn.store.site_days import new_token
from wellworn.store.site_histories import LATEST_FIRST, Histories, day_ids, read_days
from wellworn.store.site_tables import DrivenDayRow, SitePlanRow, SiteRow, SiteSettingsRow
from wellworn.store.tables import TaskRow

log = logging.getLogger(__name__)

MAX_SITES = 1_000
_DAYS_AT_ONCE = 20
"""Deleting from years of days takes many transactions, so that no other writer waits for long."""


@dataclass(frozen=True)
class SiteRecord:
    site: str
    days: int
    stops: int
    first_date: datetime.date | None
    last_date: datetime.date | None


@dataclass(frozen=True)
class DayRecord:
    """`nearness` is that of the plan that the service had made for the day, if any."""

    id: str
    date: datetime.date
    stops: int
    routes: int
    recorded_at: datetime.datetime
    nearness: Nearness | None


@dataclass(frozen=True)
class SiteTask:
    """`last_date` is that of the site's days when the task was made."""

    name: str
    state: State
    last_date: datetime.date | None


class Sites:
    """Around a deletion, `Store.forgetting_site` removes what updates have taken from the days."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._histories = Histories()

    def record(self, site: str, day: DrivenDay) -> tuple[str, bool]:
        """The day's id, and whether it is new. A site begins with its first day."""
        day_id = digest_of(day)
        with self._database.write() as session:
            row = session.get(SiteRow, site) or begin_site(session, site)
            if session.get(DrivenDayRow, (site, day_id)) is not None:
                return day_id, False
            nearness = site_days.nearness_of_plans(session, site, day)
            entry = DrivenDayRow(site=site, id=day_id, date=day.date, recorded_at=now(session), nearness=nearness)
            site_days.write_day(session, entry, day)
            site_days.apply_retention(session, site)
            row.revision = new_token()
        return day_id, True

    def history(self, site: str, before: datetime.date | None = None) -> History:
        """The days that a plan for this date draws on. An unknown site has none."""
        with self._database.read() as session:
            row = session.get(SiteRow, site)
            return History(site) if row is None else self._histories.before(session, row, before)

    def whole_history(self, site: str) -> History:
        """Every stored day."""
        with self._database.read() as session:
            return History(site, read_days(session, site, day_ids(session, site)).values())

    def history_for(self, instance: Instance) -> History | None:
        """None for a request that names no site."""
        return None if instance.site is None else self.history(instance.site, instance.date)

    def note_plan(self, instance: Instance, solution: Solution) -> None:
        """Keeps a plan's outline, to see how near it comes to what is driven. A plan is never lost over that."""
        if instance.site is None or instance.now is not None or not any(route.stops for route in solution.routes):
            return
        outline = Outline.of_plan(instance, solution.routes).to_bytes()
        try:
            with self._database.write() as session:
                if session.get(SiteRow, instance.site) is not None:
                    site_days.add_plan(session, SitePlanRow(site=instance.site, date=instance.date, outline=outline))
        except UnavailableError as error:
            log.warning("a plan will not be compared with its driven day: %s", error)

    def all(self) -> list[SiteRecord]:
        with self._database.read() as session:
            return _records(session, session.scalars(select(SiteRow.name).order_by(SiteRow.name)).all())

    def get(self, site: str) -> SiteRecord:
        with self._database.read() as session:
            return _records(session, [_find(session, site).name])[0]

    def days(self, site: str, latest: int | None = None) -> list[DayRecord]:
        """All of them or the `latest` so many, in the order of their dates."""
        with self._database.read() as session:
            _find(session, site)
            rows = session.scalars(select(DrivenDayRow).filter_by(site=site).order_by(*LATEST_FIRST).limit(latest))
            return [_day_record(row) for row in rows][::-1]

    def latest_task(self, site: str) -> SiteTask | None:
        with self._database.read() as session:
            task = session.scalar(select(TaskRow).filter_by(site=site).order_by(TaskRow.position.desc()).limit(1))
            if task is None:
                return None
            known_then = (DrivenDayRow.site == site) & (DrivenDayRow.recorded_at <= task.created_at)
            return SiteTask(
                task.name, task.state, session.scalar(select(func.max(DrivenDayRow.date)).where(known_then))
            )

    def of_tasks(self) -> dict[str, str]:
        """By the name of each task that has one, its site."""
        with self._database.read() as session:
            tasks = select(TaskRow.name, TaskRow.site).where(TaskRow.site.is_not(None))
            return {row.name: row.site for row in session.execute(tasks)}

    def unreviewed(self) -> dict[str, str]:
        """For each site whose days or tasks have changed since its last review, a text that stands for its state."""
        latest_task = select(func.max(TaskRow.position)).where(TaskRow.site == SiteRow.name).scalar_subquery()
        with self._database.read() as session:
            rows = session.execute(select(SiteRow.name, SiteRow.revision, latest_task, SiteRow.reviewed))
            states = [(site, f"{revision}/{task}", reviewed) for site, revision, task, reviewed in rows]
        return {site: state for site, state, reviewed in states if state != reviewed}

    def save_review(self, site: str, state: str, review: dict[str, Any]) -> None:
        with self._database.write() as session:
            if row := session.get(SiteRow, site):
                row.reviewed = state
                row.review = review

    def reviews(self) -> dict[str, dict[str, Any]]:
        with self._database.read() as session:
            return {row.name: row.review for row in session.execute(select(SiteRow.name, SiteRow.review)) if row.review}

    def delete_day(self, site: str, day_id: str) -> None:
        with self._database.write() as session:
            row = _find(session, site)
            if not is_id(day_id) or session.get(DrivenDayRow, (site, day_id)) is None:
                raise NotFoundError(f"the site {site!r} has no such day", code="unknown_day")
            site_days.remove_days(session, site, [day_id])
            site_days.note_erasure(session, row)
        self._histories.clear()

    def delete_customer(self, site: str, customer: str) -> int:
        """Erases the customer's stops from every day, and returns how many days had one."""
        with self._database.write() as session:
            site_days.note_erasure(session, _find(session, site))  # A plan may have a customer whom no day has.
            ids = day_ids(session, site)
        erased = 0
        for begin in range(0, len(ids), _DAYS_AT_ONCE):
            with self._database.read() as session:
                days = read_days(session, site, ids[begin : begin + _DAYS_AT_ONCE])
            if visited := [day_id for day_id, day in days.items() if customer and customer in day.customers]:
                self._erase(site, visited, customer)
                erased += len(visited)
        self._histories.clear()
        return erased

    def delete(self, site: str) -> None:
        while True:
            with self._database.write() as session:
                row = _find(session, site)
                site_days.note_erasure(session, row)
                ids = session.scalars(select(DrivenDayRow.id).filter_by(site=site).limit(_DAYS_AT_ONCE)).all()
                site_days.remove_days(session, site, ids)
                if not ids:
                    session.execute(delete(SiteSettingsRow).filter_by(site=site))
                    session.delete(row)
                    break
        self._histories.clear()

    def _erase(self, site: str, ids: list[str], customer: str) -> None:
        """It reads the days again, because another deletion may have changed them."""
        with self._database.write() as session:
            for day_id, day in read_days(session, site, ids).items():
                rest = day.without(customer)
                if rest.routes:
                    site_days.write_day(session, session.get_one(DrivenDayRow, (site, day_id)), rest)
                else:
                    site_days.remove_days(session, site, [day_id])
            site_days.note_erasure(session, _find(session, site))


def _find(session: Session, site: str) -> SiteRow:
    row = session.get(SiteRow, site) if site.isprintable() else None
    if row is None:
        raise NotFoundError(f"there is no site {site[:100]!r}: a site begins with its first day", code="unknown_site")
    return row


def begin_site(session: Session, site: str) -> SiteRow:
    if session.scalars(select(func.count()).select_from(SiteRow)).one() >= MAX_SITES:
        raise ConflictError(f"there are {MAX_SITES:,} sites already, which is the limit", code="too_many_sites")
    row = SiteRow(name=site, revision=new_token(), erasures=new_token())
    session.add(row)
    session.flush()
    return row


def _records(session: Session, sites: Sequence[str]) -> list[SiteRecord]:
    day = DrivenDayRow
    totals = select(day.site, func.count(), func.sum(day.stops), func.min(day.date), func.max(day.date))
    found = {row[0]: SiteRecord(*row) for row in session.execute(totals.where(day.site.in_(sites)).group_by(day.site))}
    return [found.get(site) or SiteRecord(site, 0, 0, None, None) for site in sites]


def _day_record(row: DrivenDayRow) -> DayRecord:
    nearness = Nearness(**row.nearness) if row.nearness else None
    return DayRecord(row.id, row.date, row.stops, row.routes, row.recorded_at, nearness)
