"""What is known of a site, and whether its habits have changed."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from wellworn.drift.habits import assess_habits
from wellworn.drift.verdict import Finding, Kind
from wellworn.sites.driven import NOBODY
from wellworn.sites.history import History
from wellworn.sites.times.report import TimesReport, report_times
from wellworn.store.sites import DayRecord, SiteRecord, Sites

_RECENT_DAYS = 28
"""Of the calendar, up to the site's last date."""


@dataclass(frozen=True)
class RecentNearness:
    """Means over the last four weeks' `days` for which the service had made a plan."""

    days: int
    legs_missed: float
    other_vehicle: float | None


@dataclass(frozen=True)
class HabitDrift:
    verdict: Kind
    summary: str


@dataclass(frozen=True)
class SiteReport(SiteRecord):
    """`customers` counts those of the days that a plan draws on. `times` is None if none was recorded."""

    customers: int
    nearness: RecentNearness | None
    drift: HabitDrift
    times: TimesReport | None


def report_site(sites: Sites, site: str) -> SiteReport:
    record = sites.get(site)
    history = sites.history(site)
    finding = site_drift(sites, site)
    return SiteReport(
        **vars(record),
        customers=_count_customers(history),
        nearness=_recent_nearness(sites.days(site, latest=len(history))),
        drift=HabitDrift(finding.verdict, finding.summary),
        times=history.derived(report_times),
    )


def site_drift(sites: Sites, site: str) -> Finding:
    """The site's latest dates, held against those that its latest task was given."""
    task = sites.latest_task(site)
    finding = assess_habits(sites.history(site), task.last_date if task else None)
    if task is None:
        return finding
    is_learned = task.state == "promoted" if finding.verdict == "known" else None
    return replace(finding, nearest_task=task.name, learned=is_learned)


def _count_customers(history: History) -> int:
    return len(np.unique(np.concatenate([[NOBODY], *(day.customer_keys for day in history.days)]))) - 1


def _recent_nearness(days: list[DayRecord]) -> RecentNearness | None:
    recent = [day.nearness for day in days if day.nearness and (days[-1].date - day.date).days < _RECENT_DAYS]
    if not recent:
        return None
    return RecentNearness(
        days=len(recent),
        legs_missed=round(fmean(each.legs_missed for each in recent), 4),
        other_vehicle=mean_of_known(each.other_vehicle for each in recent),
    )


def mean_of_known(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return round(fmean(known), 4) if known else None
