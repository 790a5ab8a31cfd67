"""What a site remembers: its latest driven days, in the order of their dates."""

import datetime
import threading
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from operator import attrgetter
from typing import Any, TypeVar

from wellworn.sites.driven import DrivenDay

REMEMBERED_STOPS = 100_000
REMEMBERED_DAYS = 1000
"""A plan draws on no more than these, so that its time does not grow with the site's age."""

_Derived = TypeVar("_Derived")
_date_of = attrgetter("date")


def remembered(sizes: Sequence[int]) -> int:
    """How many days a plan draws on, given their numbers of stops, the latest first."""
    stops = 0
    for count, size in enumerate(sizes[:REMEMBERED_DAYS]):
        if stops >= REMEMBERED_STOPS:
            return count
        stops += size
    return min(len(sizes), REMEMBERED_DAYS)


class History:
    """It never changes. Histories share their days, so one with a day more or less costs next to nothing."""

    def __init__(self, site: str, days: Iterable[DrivenDay] = ()) -> None:
        self.site = site
        self.days = tuple(sorted(days, key=_date_of))
        """Those of one date stay in the order in which they were given."""
        self._derived: dict[Callable[[History], Any], Any] = {}
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self.days)

    @property
    def dates(self) -> list[datetime.date]:
        """Each date once."""
        return list(dict.fromkeys(day.date for day in self.days))

    def before(self, date: datetime.date | None) -> "History":
        """The days that a plan for this date draws on. With no date, the latest."""
        end = len(self) if date is None else bisect_left(self.days, date, key=_date_of)
        count = remembered([day.size for day in reversed(self.days[:end])])
        return self if count == len(self) else History(self.site, self.days[end - count : end])

    def extended(self, *days: DrivenDay) -> "History":
        return History(self.site, self.days + days)

    def derived(self, derive: Callable[["History"], _Derived]) -> _Derived:
        """`derive(self)`, computed once for all the requests that read this history."""
        with self._lock:
            if derive not in self._derived:
                self._derived[derive] = derive(self)
            result: _Derived = self._derived[derive]
            return result
