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
from wellworn.store.site_tables import BodyKind, DrivenBodyRow, DrivenDayRow, SiteRow

_STOPS_IN_MEMORY = 8 * REMEMBERED_STOPS
_STOPS_A_HISTORY = 2_000
"""What a history counts as, besides its stops: it also holds what was derived from them."""
_IDS_IN_A_QUERY = 500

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
        missing = [day_id for day_id in ids if day_id not in days]
        days |= {day_id: unpack_driven(data) for day_id, data in bodies(session, site.name, missing, "day").items()}
        history = History(site.name, (days[day_id] for day_id in ids if day_id in days))
        with self._lock:
            self._days.update({(site.erasures, day_id): day for day_id, day in days.items()})
            return self._histories.setdefault(key, history) if _weight(history) <= _STOPS_IN_MEMORY else history

    def clear(self) -> None:
        with self._lock:
            self._histories.clear()


def whole_history(session: Session, site: str, problems: int) -> History:
    ids = day_ids(session, site)
    days = bodies(session, site, ids, "day")
    kept = bodies(session, site, ids[:problems], "problem")
    return History(site, (unpack_driven(days[day_id], kept.get(day_id)) for day_id in ids[::-1] if day_id in days))


def day_ids(session: Session, site: str) -> list[str]:
    """The latest first."""
    return list(session.scalars(_latest_first(site)))


def bodies(session: Session, site: str, ids: Sequence[str], kind: BodyKind) -> dict[str, bytes]:
    """By their days' ids. A day that was deleted meanwhile is missing."""
    of_kind = select(DrivenBodyRow.day_id, DrivenBodyRow.data).filter_by(site=site, kind=kind)
    found: dict[str, bytes] = {}
    for begin in range(0, len(ids), _IDS_IN_A_QUERY):
        some = of_kind.where(DrivenBodyRow.day_id.in_(ids[begin : begin + _IDS_IN_A_QUERY]))
        found |= {row.day_id: row.data for row in session.execute(some)}
    return found


def _latest_first(site: str) -> Select[str, int]:
    return select(DrivenDayRow.id, DrivenDayRow.stops).filter_by(site=site).order_by(*LATEST_FIRST)


def _weight(history: History) -> int:
    return _STOPS_A_HISTORY + sum(day.size for day in history.days)
