"""The dates of a file. Times count from midnight of the first."""

import re
from collections.abc import Iterable
from datetime import date, datetime, timedelta
from functools import lru_cache

from dateutil import parser

from wellworn.formats.clock import DAY

_WEEKDAY = r"(?:[a-z]{2,9}\.?,? )?"
_IN_DIGITS = re.compile(
    rf"{_WEEKDAY}(\d{{4}}([-/.]) ?\d\d?\2 ?\d\d?|\d\d?([-/.]) ?\d\d?\3 ?(?:\d\d|\d{{4}})|20\d{{6}})\.?"
)
_DAY_NUMBER = r"\d\d?(?:st|nd|rd|th|\.)?"
_MONTH = r"[a-z]{3,9}\.?"
_YEAR = r"(?:\d\d|\d{4})"
_IN_WORDS = re.compile(rf"{_WEEKDAY}({_DAY_NUMBER}[-/ ]?{_MONTH},?[-/ ]?{_YEAR}|{_MONTH} {_DAY_NUMBER},? \d{{4}})")


SERIAL_DATES = range(36_526, 73_051)
"""A spreadsheet's numbers for the days from the year 2000 to 2099."""

_NEAR_DAYS = 27
"""Dates this near each other lie months apart, if their days and months are swapped."""

_SERIAL_ZERO = date(1899, 12, 30)


def serial_date(text: str) -> str | None:
    """The date that a spreadsheet means by a number like 46090."""
    is_serial = re.fullmatch(r"[0-9]{5}", text) and int(text) in SERIAL_DATES
    return str(_SERIAL_ZERO + timedelta(int(text))) if is_serial else None


def is_date(text: str) -> bool:
    return bool(_read(text, day_first=True) or _read(text, day_first=False))


@lru_cache(maxsize=4096)
def _read(text: str, day_first: bool) -> date | None:
    """None also where the library would have to swap day and month, as in 03/25/2026 with `day_first`."""
    found = _IN_DIGITS.fullmatch(text) or _IN_WORDS.fullmatch(text)
    if not found:
        return None
    leading = re.match(r"\d\d?(?=[-/.] ?\d)", found[1])
    try:
        day = parser.parse(
            found[1].replace(". ", "."), dayfirst=day_first and bool(leading), default=datetime.min
        ).date()
    except (ValueError, OverflowError):
        return None
    is_swapped = leading and int(leading[0]) != (day.day if day_first else day.month)
    return None if is_swapped or day.year < 1900 else day


class Calendar:
    """Whether the day or the month comes first is decided once, from all of a file's dates."""

    def __init__(self, texts: Iterable[str], order: str | None) -> None:
        """`order` is `day-first` or `month-first`, if the caller has said which."""
        texts = sorted(set(texts))
        readings = [{text: _read(text, day_first) for text in texts} for day_first in (True, False)]
        if order is None:
            readings.sort(key=_unlikeliness)
        elif order == "month-first":
            readings.reverse()
        taken, other = readings
        self.days = {text: day for text, day in taken.items() if day}
        self.first = min(self.days.values(), default=None)
        is_settled = order is not None or None in other.values() or _spread(taken) <= _NEAR_DAYS < _spread(other)
        self.swapped = {
            text: day
            for text, day in other.items()
            if day and day != taken[text] and "." not in text and not is_settled
        }
        """The other reading of each date that the file leaves open."""

    def midnight(self, text: str) -> int | None:
        """The seconds at which a date begins. None if it does not fit the order of the file's other dates."""
        day = self.days.get(text)
        return None if day is None or self.first is None else (day - self.first).days * DAY


def _unlikeliness(reading: dict[str, date | None]) -> tuple[int, int]:
    """The orders of one file lie days apart, and not months."""
    return sum(day is None for day in reading.values()), _spread(reading)


def _spread(reading: dict[str, date | None]) -> int:
    days = [day for day in reading.values() if day]
    return (max(days) - min(days)).days if days else 0
