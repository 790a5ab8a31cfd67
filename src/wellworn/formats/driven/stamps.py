"""When a vehicle arrived and left: `08:31`, `2026-03-09T08:31:07+01:00`, a spreadsheet's date cell, or a Unix time."""

import re
from dataclasses import replace
from datetime import UTC, datetime

from wellworn.errors import InputError
from wellworn.formats.clock import DAY, HOUR, MINUTE
from wellworn.formats.spreadsheet.cells import CellError, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import serial_date
from wellworn.formats.spreadsheet.moments import Moment, as_clock, parse_moment
from wellworn.formats.spreadsheet.spelling import CLOCK, decide_spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.zones import in_zone, zone_for

_UNIX_TIME = re.compile(r"(1\d{9})(\d{3}|\.\d+)?")
_SERIAL_TIME = re.compile(r"(\d{5})[.,](\d+)")
_PLAIN_NUMBER = re.compile(r"\d{1,12}([.,]\d+)?")


def read_stamps(table: Table, column: Column | None) -> dict[int, Moment]:
    """By row. Each has `seconds` on the driver's clock, and perhaps a date."""
    if column is None:
        return {}
    moments = {row: moment for row, moment in table.read(column, _stamp).items() if moment}
    numbers = [moment.number for moment in moments.values() if moment.number]
    unit = column.unit if column.unit in (CLOCK, "s", "days") else None
    units = decide_spelling(numbers, unit, is_told=True, is_real_day=True, shows_clock=False).units
    if len(units) > 1:
        units = (CLOCK,) if all(map(as_clock, numbers)) and max(map(len, numbers)) <= 5 else (CLOCK, "s", "days")
    zone = zone_for(table.hints.timezone) if table.hints.timezone else None
    stamps = {}
    for row, moment in moments.items():
        try:
            stamp = _from_number(moment.number, units) if moment.number else moment
        except CellError as error:
            table.refuse(row, column, error)
            continue
        if stamp.date and stamp.zone is None and "utc" in column.words:
            stamp = replace(stamp, zone=0)
        if zone is None and stamp.zone == 0:
            detail = f"{table.where(row)}: {table.shown(row, column)} is in UTC"
            raise InputError(
                f"{detail}: name the drivers' zone, like Europe/Paris, with --timezone", code="needs_timezone"
            )
        stamps[row] = (in_zone(stamp, zone) if zone else None) or stamp
    return stamps


def _stamp(cell: str) -> Moment | None:
    if unix := _UNIX_TIME.fullmatch(cell):
        instant = datetime.fromtimestamp(int(unix[1]), UTC)
        return Moment(
            seconds=instant.hour * HOUR + instant.minute * MINUTE + instant.second, date=str(instant.date()), zone=0
        )
    if (serial := _SERIAL_TIME.fullmatch(cell)) and (day := serial_date(serial[1])) and len(serial[2]) > 3:
        return Moment(seconds=round(float(f"0.{serial[2]}") * DAY), date=day)
    moment = parse_moment(cell)
    if moment and moment.seconds is None and not _PLAIN_NUMBER.fullmatch(moment.bare_number or ""):
        raise CellError("has no time of day")
    return moment


def _from_number(number: str, units: tuple[str, ...]) -> Moment:
    if len(units) > 1:
        raise UnclearError("has no unit", *units)
    if units == (CLOCK,):
        if clock := as_clock(number):
            return clock
        raise CellError("is not a time on the clock, as the others in its column are")
    seconds_in = {"s": 1, "h": HOUR, "days": DAY}[units[0]]
    return Moment(seconds=round(float(number.replace(",", ".")) * seconds_in))
