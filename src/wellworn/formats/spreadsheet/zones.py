"""Moves times that name their zone onto the driver's clock."""

from dataclasses import replace
from datetime import datetime, time, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

from wellworn.errors import InputError
from wellworn.formats.base import quoted
from wellworn.formats.clock import HOUR, MINUTE
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.moments import Moment


def zone_for(name: str | None, first_offset: int = 0) -> tzinfo:
    """The zone that the caller names, or else that of the file's first time."""
    if name is None:
        return timezone(timedelta(seconds=first_offset))
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise InputError(f"--timezone {quoted(name)} is not a zone like Europe/Paris", code="needs_timezone") from None


def in_zone(moment: Moment | None, zone: tzinfo) -> Moment | None:
    """The same instant. It keeps its date as written, unless it moves to another day."""
    if moment is None or moment.zone is None or moment.date is None:
        return moment
    day = Calendar([moment.date], None).days[moment.date]
    midnight = datetime.combine(day, time(), timezone(timedelta(seconds=moment.zone)))
    try:
        local = (midnight + timedelta(seconds=moment.seconds or 0)).astimezone(zone)
    except OverflowError:  # Exports write the year 9999 for no end.
        return moment
    return replace(
        moment,
        date=moment.date if local.date() == day else str(local.date()),
        seconds=local.hour * HOUR + local.minute * MINUTE + local.second,
        zone=int((local.utcoffset() or timedelta()).total_seconds()),
    )
