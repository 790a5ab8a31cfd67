"""Reads a site's driven days, and keeps those in use in memory."""

import datetime
import threading
from collections.abc import Sequence
from weakref import WeakValueDictionary

from cachetools import LRUCache
from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from wellworn.sites.day_archive import unpack_driven
from wellworn.sites.driven import DrivenDay
from wellworn.sites.history import REMEMBERED_DAYS, REMEMBERED_STOPS, History, remembered
from wellworn.store.site_tables import DrivenBodyRow, DrivenDayRow, SiteRow

_STOPS_IN_MEMORY = 8 * REMEMBERED_STOPS
_STOPS_A_HISTORY = 2_000
"""What a history counts as, besides its stops: it also holds what was derived from them."""
_IDS_IN_A_QUERY = 100

LATEST_FIRST = (DrivenDayRow.date.desc(), DrivenDayRow.recorded_at.desc(), DrivenDayRow.id.desc())


class Histories:
    """Each call asks the database which days there are, so every process sees a change with its next request.

    What is kept in memory goes by the site's `erasures`, so nothing that was deleted is read from there.
    """

    def __init__(self) -> None:
        self._histories: LRUCache[tuple[str, ...], History] = LRUCache(_STOPS_IN_MEMORY, getsizeof=_weight)
        self._days: WeakValueDictionary[tuple[str, str], DrivenDay] = WeakValueDictionary()
        self._lock = threading.Lock()

    def before(self, session: Session, site: SiteRow, date: datetime.date | None) -> History:
        """The days that a plan for this date draws on."""
        latest = _latest_first(site.name).limit(REMEMBERED_DAYS)
        rows = session.execute(latest if date is None else latest.where(DrivenDayRow.date < date)).all()
        count = remembered([row.stops for row in rows])
        ids = [row.id for row in reversed(rows[:count])]
        key = (site.erasures, *ids)
        with self._lock:
            history = self._histories.get(key)
            days = {day_id: day for day_id in ids if (day := self._days.get((site.erasures, day_id)))}
        if history is not None:
            return history
        days |= read_days(session, site.name, [day_id for day_id in ids if day_id not in days])
        history = History(site.name, (days[day_id] for day_id in ids if day_id in days))
        with self._lock:
            self._days.update({(site.erasures, day_id): day for day_id, day in days.items()})
            return self._histories.setdefault(key, history) if _weight(history) <= _STOPS_IN_MEMORY else history

    def clear(self) -> None:
        with self._lock:
            self._histories.clear()


def read_days(session: Session, site: str, ids: Sequence[str]) -> dict[str, DrivenDay]:
    """By their ids, in that order. A day that was deleted meanwhile is missing."""
    of_site = select(DrivenBodyRow.day_id, DrivenBodyRow.data).filter_by(site=site)
    found: dict[str, DrivenDay] = {}
    for begin in range(0, len(ids), _IDS_IN_A_QUERY):
        some = of_site.where(DrivenBodyRow.day_id.in_(ids[begin : begin + _IDS_IN_A_QUERY]))
        found |= {row.day_id: unpack_driven(row.data) for row in session.execute(some)}
    return {day_id: found[day_id] for day_id in ids if day_id in found}


def day_ids(session: Session, site: str) -> list[str]:
    """The oldest first."""
    return list(session.scalars(_latest_first(site)))[::-1]


def _latest_first(site: str) -> Select[str, int]:
    return select(DrivenDayRow.id, DrivenDayRow.stops).filter_by(site=site).order_by(*LATEST_FIRST)


def _weight(history: History) -> int:
    return _STOPS_A_HISTORY + sum(day.size for day in history.days)
