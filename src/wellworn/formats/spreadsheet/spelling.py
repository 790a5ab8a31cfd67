"""What bare numbers mean in columns of times: `1400` may be two in the afternoon, or so many seconds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellworn.formats.clock import DAY, HOUR, MINUTE, OPEN_END
from wellworn.formats.spreadsheet.dates import SERIAL_DATES
from wellworn.formats.spreadsheet.moments import as_clock

_QUARTERS = {"00", "25", "50", "75"}
_EARLIEST_CLOCK = 400  # 04:00 without its colon.
_MIDNIGHT = 2400


class Spelling(NamedTuple):
    """`unit` is one of a time column's. `is_sure` is false if the user has to be told."""

    unit: str
    is_sure: bool
    first_day: int = 0
    """If the unit is days, the number from which they count."""


def decide_spelling(
    numbers: Sequence[str], unit: str | None, *, is_told: bool, is_real_day: bool, shows_clock: bool
) -> Spelling:
    """`unit` is the heading's, or with `is_told` the caller's. A heading's `hours` may still stand above `0830`.

    `is_real_day` is false on a plane, where a day may well last 20 seconds. `shows_clock` says that other cells are
    on the clock, or that these are the ends of ranges like `900-1200`.
    """
    texts = {number.replace(",", ".") for number in numbers}
    values = [float(text) for text in texts if re.fullmatch(r"\d{0,12}\.?\d{1,20}", text)]
    if unit is not None and (is_told or unit != "h"):
        return Spelling(unit, True, int(min(values, default=0)) if unit == "days" else 0)
    if any(re.fullmatch(r"0\d{3}(\d\d)?", text) and int(text) for text in texts):
        return Spelling("hh:mm", True)
    if not values or len(values) < len(texts):
        return Spelling(unit or "s", True)

    is_real_day = is_real_day or unit == "h"
    has_fractions = any("." in text for text in texts)
    if is_real_day and unit is None and has_fractions and _are_days(values):
        return Spelling("days", False, int(min(values)))
    if 0 < max(values) <= DAY / HOUR:
        return _of_hours(texts, unit, is_real_day) or Spelling(unit or "s", True)
    may_be_clock = not has_fractions and _may_lack_only_colons(values)
    are_whole_minutes = all(value % 60 == 0 for value in values)  # As seconds and minutes mostly are.
    is_short_range = shows_clock and max(values) <= _MIDNIGHT
    if may_be_clock and is_real_day and (is_short_range or unit == "h" or not are_whole_minutes):
        return Spelling("hh:mm", False)
    if unit == "h":
        return Spelling("h", max(values) <= OPEN_END / HOUR)
    return Spelling("s", not may_be_clock and _are_likely_seconds(values, is_real_day))


def _are_likely_seconds(values: list[float], is_real_day: bool) -> bool:
    if is_real_day:
        return HOUR <= max(values) <= OPEN_END or 10**9 <= max(values) < 10**10  # Or Unix times.
    may_be_minutes = min(values) >= _EARLIEST_CLOCK and max(values) <= DAY / MINUTE
    return not (may_be_minutes and all(value % 30 == 0 for value in values))


def _are_days(values: list[float]) -> bool:
    """As a spreadsheet shows a time that has lost its format: 0.354 or 46090.354 for 8:30."""
    is_dated = int(min(values)) in SERIAL_DATES and max(values) - min(values) < 7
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


def _may_lack_only_colons(values: list[float]) -> bool:
    """Like 830 and 1400, or 83000 and 140000."""
    digits = [int(value) for value in values if value > DAY / HOUR]
    if not digits or min(digits) < _EARLIEST_CLOCK or not all(as_clock(str(value)) for value in digits):
        return False
    if max(digits) > _MIDNIGHT:
        return max(digits) > DAY and all(value % 500 == 0 for value in digits)
    return all(value % 5 == 0 or value % 100 == 59 for value in digits)
