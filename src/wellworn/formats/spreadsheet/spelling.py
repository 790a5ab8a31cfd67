"""What bare numbers mean in columns of times: `1400` may be two in the afternoon, or so many seconds."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from wellworn.formats.clock import DAY, HOUR, MINUTE, OPEN_END
from wellworn.formats.spreadsheet.dates import SERIAL_DATES
from wellworn.formats.spreadsheet.moments import as_clock

CLOCK = "hh:mm"

_EARLIEST_HOUR = 4
_EARLIEST_CLOCK = 400  # 04:00 without its colon.
_MIDNIGHT = 2400


class Spelling(NamedTuple):
    """`units` has the one that is meant, or those between which the caller has to choose."""

    units: tuple[str, ...]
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
    if unit in ("12h", "24h"):
        return Spelling((CLOCK,))
    if unit is not None and (is_told or unit != "h"):
        return Spelling((unit,), int(min(values, default=0)) if unit == "days" else 0)
    if any(re.fullmatch(r"0\d{3}(\d\d)?", text) and int(text) for text in texts):
        return Spelling((CLOCK,))
    if not any(values) or len(values) < len(texts):
        return Spelling((unit or "s",))
    if not is_real_day and unit is None:
        return Spelling(_on_a_plane(values))
    if unit is None and any("." in text for text in texts) and _are_days(values):
        return Spelling(("days",), int(min(values)))
    if max(values) <= DAY / HOUR:
        return Spelling(_of_hours(texts))
    return Spelling(_of_large_numbers(values, unit, shows_clock))


def _on_a_plane(values: list[float]) -> tuple[str, ...]:
    """Seconds, as benchmark files mean them, unless all look like the times of a working day."""
    are_hours = min(values) >= _EARLIEST_HOUR and max(values) <= DAY / HOUR
    if are_hours or _may_lack_only_colons(values):
        return "s", CLOCK
    are_minutes = min(values) >= _EARLIEST_CLOCK and max(values) <= DAY / MINUTE
    return ("s", "min") if are_minutes and all(value % 30 == 0 for value in values) else ("s",)


def _are_days(values: list[float]) -> bool:
    """As a spreadsheet shows a time that has lost its format: 0.354 or 46090.354 for 8:30."""
    is_dated = int(min(values)) in SERIAL_DATES and max(values) - min(values) < 1.5
    return is_dated or (min(values) < 1 and max(values) < 1.5)


def _of_hours(texts: set[str]) -> tuple[str, ...]:
    """`8.30` is half past eight on the clock, and `8.5` in decimal hours. `8.25` may be either."""
    fractions = {text.partition(".")[2] for text in texts} - {"", "0", "00"}
    minutes = {int(fraction.ljust(2, "0")) for fraction in fractions}
    if fractions == {"5"} or any(len(fraction) > 2 for fraction in fractions) or max(minutes, default=0) >= 60:
        return ("h",)
    are_round = all(minute % 5 == 0 or minute == 59 for minute in minutes)
    return (CLOCK,) if not minutes or (are_round and minutes - {25, 50}) else (CLOCK, "h")


def _of_large_numbers(values: list[float], unit: str | None, shows_clock: bool) -> tuple[str, ...]:
    may_be_minutes = max(values) <= _MIDNIGHT
    if _may_lack_only_colons(values):
        are_whole_minutes = all(value % 60 == 0 for value in values)  # As seconds and minutes mostly are.
        if (shows_clock and may_be_minutes) or unit == "h" or not are_whole_minutes:
            return (CLOCK,)
        return CLOCK, "min" if may_be_minutes else "s"
    if unit == "h":
        return ("h",) if max(values) <= OPEN_END / HOUR else ("h", "min", "s")
    is_unix_time = 10**9 <= max(values) < 10**10
    if is_unix_time or (HOUR <= max(values) <= OPEN_END and all(value == int(value) for value in values)):
        return ("s",)
    return ("min", "s", CLOCK) if may_be_minutes else ("s", "days")


def _may_lack_only_colons(values: list[float]) -> bool:
    """Like 830 and 1400, or 83000 and 140000."""
    digits = [int(value) for value in values if value > DAY / HOUR]
    if not digits or any(value != int(value) for value in values):
        return False
    if min(digits) < _EARLIEST_CLOCK or not all(as_clock(str(value)) for value in digits):
        return False
    if max(digits) > _MIDNIGHT:
        return max(digits) > DAY and all(value % 500 == 0 for value in digits)
    return all(value % 5 == 0 or value % 100 == 59 for value in digits)
