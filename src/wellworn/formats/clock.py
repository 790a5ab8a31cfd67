"""Seconds as people read them: times of day, windows, and lengths of time."""

from collections.abc import Sequence
from datetime import UTC, datetime

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
OPEN_END = 7 * DAY
"""How long a window stays open when a file gives it no end."""

_UNIX_TIMES = range(10**9, 10**10)  # From the year 2001 to 2286.


def clock(seconds: float) -> str:
    """Like "14:00", or "02:00 +1" on the next day. A Unix time is shown with its date, in UTC."""
    minutes = round(seconds / MINUTE)
    if int(seconds) in _UNIX_TIMES:
        return datetime.fromtimestamp(minutes * MINUTE, UTC).strftime("%Y-%m-%d %H:%M UTC")
    days, minutes = divmod(minutes, DAY // MINUTE)
    time_of_day = f"{minutes // 60:02}:{minutes % 60:02}"
    return f"{time_of_day} +{days}" if days else time_of_day


def clock_span(opens: float, closes: float) -> str:
    """Like "08:00–12:00", or "from 08:00" for a window with no end."""
    if closes - opens >= OPEN_END:
        return f"from {clock(opens)}" if opens else ""
    if closes == DAY:
        return f"{clock(opens)}–24:00"
    return f"{clock(opens)}–{clock(closes)}"


def clock_spans(windows: Sequence[Sequence[float]]) -> str:
    return ", ".join(clock_span(*window) for window in windows)


def lasting(seconds: float) -> str:
    """Like "1 h 05 min", "5 min 30 s" or "45 s". From an hour on, seconds are rounded away."""
    if seconds < MINUTE:
        return f"{round(seconds, 1):g} s"
    if round(seconds) < HOUR:
        minutes, rest = divmod(round(seconds), MINUTE)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    return f"{hours} h {minutes:02} min" if minutes else f"{hours} h"
