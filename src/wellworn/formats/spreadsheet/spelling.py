"""What bare numbers mean in columns of times: `1400` may be two in the afternoon, or so many seconds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellworn.formats.clock import DAY, HOUR
from wellworn.formats.spreadsheet.moments import as_clock

_EXCEL_DATES = range(36_526, 73_051)  # The days from the year 2000 to 2099.
_QUARTERS = {"00", "25", "50", "75"}
_EARLIEST_CLOCK = 400  # 04:00 without its colon.


class Spelling(NamedTuple):
    """`unit` is one of a time column's. `is_sure` is false if the user has to be told."""

    unit: str
    is_sure: bool


def decide_spelling(numbers: Sequence[str], unit: str | None, *, is_real_day: bool, shows_clock: bool) -> Spelling:
    """`unit` is the heading's. `is_real_day` is false on a plane, where a day may well last 20 seconds.

    `shows_clock` says that other cells are on the clock, or that these are the ends of ranges like `900-1200`.
    """
    if unit not in (None, "h"):
        return Spelling(unit or "s", True)
    texts = {number.replace(",", ".") for number in numbers}
    if any(re.fullmatch(r"0\d{3}(\d\d)?", text) and int(text) for text in texts):
        return Spelling("hh:mm", True)
    fallback = Spelling(unit or "s", True)
    if not texts or not all(re.fullmatch(r"\d{0,12}\.?\d+", text) for text in texts):
        return fallback
    is_real_day = is_real_day or unit == "h"
    values = [float(text) for text in texts]
    has_fractions = any("." in text for text in texts)
    if is_real_day and unit is None and has_fractions and _are_days(values):
        return Spelling("days", False)
    if 0 < max(values) <= DAY / HOUR:
        return _of_hours(texts, unit, is_real_day) or fallback
    if is_real_day and not has_fractions and _lack_only_colons(texts, shows_clock or unit == "h"):
        return Spelling("hh:mm", False)
    return fallback


def _are_days(values: list[float]) -> bool:
    """As a spreadsheet shows a time that has lost its format: 0.354 or 46090.354 for 8:30."""
    is_dated = int(min(values)) in _EXCEL_DATES and max(values) - min(values) < 7
    return is_dated or (min(values) < 1 and max(values) < 1.5)


def _of_hours(texts: set[str], unit: str | None, is_real_day: bool) -> Spelling | None:
    """`8.30` is half past eight on the clock, and `8.5` in decimal hours."""
    fractions = {text.partition(".")[2] for text in texts} - {""}
    padded = {fraction.ljust(2, "0") for fraction in fractions}
    are_minutes = all(len(fraction) == 2 and int(fraction) < 60 for fraction in padded)
    are_round_minutes = are_minutes and all(int(fraction) % 5 == 0 or fraction == "59" for fraction in padded)
    are_written_in_full = bool(fractions) and fractions == padded
    if not is_real_day:
        return Spelling("hh:mm", False) if are_round_minutes and are_written_in_full else None
    if padded <= {"00"}:
        return Spelling("hh:mm", unit == "h" or are_written_in_full)
    if padded <= _QUARTERS or not are_minutes or (unit == "h" and not are_round_minutes):
        return Spelling("h", unit == "h")
    return Spelling("hh:mm", are_written_in_full and unit is None)


def _lack_only_colons(texts: set[str], shows_clock: bool) -> bool:
    """Like 830 and 1400, or 83000 and 140000. Seconds and minutes are mostly multiples of 60, and these are not."""
    values = [int(text) for text in texts if int(text) > DAY / HOUR]
    clocks = [as_clock(str(value)) for value in values]
    if not values or not all(clocks) or min(values) < _EARLIEST_CLOCK:
        return False
    has_seconds = max(values) >= 10_000
    if has_seconds:
        return max(values) > DAY and all(value % 500 == 0 for value in values) and any(value % 60 for value in values)
    are_round = all(value % 5 == 0 or value % 100 == 59 for value in values)
    return are_round and (shows_clock or any(value % 60 for value in values))
