"""Lengths of time, such as a stay at a stop: `5`, `5 min`, `1h30`, `0:05`, `05:30` and `PT5M`."""

import re

from wellworn.formats.clock import HOUR, MINUTE, OPEN_END, lasting
from wellworn.formats.spreadsheet.cells import CellError, Stored, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.fields import Holds
from wellworn.formats.spreadsheet.numbers import Marks, number, plain, scaled
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import SECONDS_IN, unit_named

_COLONS = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?(?: ?([a-z]+)\.?)?")
_PART = re.compile(r"(\d[\d.,]*) ?([^\W\d]+|''|['\"\N{PRIME}])?\.?,? ?")
_BARE = re.compile(r"[\d.,eE+-]+")
_SIGNS = {"'": "min", "\N{PRIME}": "min", "''": "s", '"': "s", "u": "h"}
_NEXT_SMALLER = {"h": "min", "min": "s"}
_LONGEST = 10**12
_SHORTEST_VISIT = 15
_LONG_VISIT = 3 * HOUR
_WORKING_DAY = 8 * HOUR
_VISIT = ("service", "setup")
_NOT_A_DURATION = "is not a length of time like 5, 5 min, 1h30 or 0:05"


def read_durations(table: Table, column: Column | None, *, is_real_day: bool = True) -> dict[int, float]:
    """Seconds by row. Where it is no real day, as in benchmark files, no length is unlikely."""
    if column is None:
        return {}
    counts_minutes = _colons_count_minutes(table, column)
    marks = table.marks(column)
    seconds = table.read(column, lambda cell: parse_duration(cell, marks, column.unit, counts_minutes))

    cells = {row: table.cell(row, column) for row in seconds if seconds[row]}
    with_colon = {row: seconds[row] for row, cell in cells.items() if ":" in cell and not cell[-1].isalpha()}
    bare = {row: seconds[row] for row, cell in cells.items() if _BARE.fullmatch(cell)}
    takes_hours = table.vocabulary.fields[column.field].holds == Holds.HOURS
    unclear: list[tuple[int, tuple[str, ...]]] = []
    if not takes_hours:
        unclear += [(row, ("mm:ss", "hh:mm")) for row in _unclear_colons(column, with_colon)]
    if is_real_day:
        unclear += [(row, ("min", "s", "h")) for row in _unclear_numbers(column, bare, takes_hours)]
    if unclear and not column.is_unit_told:
        row, units = unclear[0]
        table.refuse(row, column, UnclearError(f"would last {lasting(seconds[row])}", *units))
    elif column.unit is None and (with_colon or bare):
        column.unit = "s" if bare else "hh:mm"
    return seconds


def _unclear_colons(column: Column, seconds: dict[int, float]) -> list[int]:
    """`1:30` is an hour and a half for a break, but a visit may well take a minute and a half."""
    if column.unit in ("h", "hh:mm"):
        return []
    are_all_hours = column.field in _VISIT and column.unit is None and min(seconds.values(), default=0) >= HOUR
    return [row for row, length in seconds.items() if are_all_hours or length >= _LONG_VISIT]


def _unclear_numbers(column: Column, seconds: dict[int, float], takes_hours: bool) -> list[int]:
    """With no unit they count seconds, but 5, 10 and 60 are more likely minutes."""
    if takes_hours:
        return [row for row, length in seconds.items() if not 30 * MINUTE <= length <= OPEN_END]
    if column.unit == "s":
        return []
    may_be_minutes = column.unit is None and max(seconds.values(), default=0) < 3 * MINUTE
    shortest = MINUTE + 1 if may_be_minutes else _SHORTEST_VISIT
    return [row for row, length in seconds.items() if not shortest <= length <= _WORKING_DAY]


def parse_duration(cell: str, marks: Marks, unit: str | None = None, counts_minutes: bool = False) -> float:
    """`unit` is the column's. With `counts_minutes`, 05:30 is five and a half minutes, and not as many hours."""
    text = plain(cell)
    if colons := _COLONS.fullmatch(text):
        first, second, third = (int(part or 0) for part in colons.groups()[:3])
        own_unit = _unit(colons[4]) if colons[4] else None
        is_minutes = counts_minutes if own_unit is None else own_unit != "h" and not colons[3]
        is_typed_in_full = colons[3] is None and not isinstance(cell, Stored)
        if (is_minutes and not third) or (unit == "mm:ss" and is_typed_in_full):
            return first * MINUTE + second
        return first * HOUR + second * MINUTE + third
    if not re.search(r"[^\d.,' e+-]|'$", text):
        if unit in SECONDS_IN or unit is None:
            return scaled(number(cell, marks, 0, _LONGEST), SECONDS_IN[unit or "s"])
        if not re.fullmatch(r"\d\d?", text):
            raise CellError(f"is not written as {unit}")
        return int(text) * MINUTE
    return _in_parts(text.removeprefix("pt"), marks)


def _in_parts(text: str, marks: Marks) -> float:
    """Like `1 h 30 min`, or `1h30`."""
    total: float = 0
    position = 0
    unit = None
    while position < len(text):
        part = _PART.match(text, position)
        if part is None or not (part[2] or unit in _NEXT_SMALLER):
            raise CellError(_NOT_A_DURATION)
        unit = _unit(part[2]) if part[2] else _NEXT_SMALLER[unit or ""]
        total += scaled(number(part[1], marks, 0, _LONGEST), SECONDS_IN[unit])
        position = part.end()
    return total


def _unit(word: str) -> str:
    unit = _SIGNS.get(word) or unit_named(word, SECONDS_IN)
    if unit is None:
        raise CellError(_NOT_A_DURATION)
    return unit


def _colons_count_minutes(table: Table, column: Column) -> bool:
    """Whether `05:30` is minutes and seconds. A spreadsheet takes it for hours, and so saves it as `05:30:00`."""
    cells = table.cells(column)
    times = [found for cell in cells if (found := _COLONS.fullmatch(cell))]
    has_seconds = any(int(found[3] or 0) for found in times)
    if not times or has_seconds or column.unit in (None, "h", "hh:mm"):
        return False
    first_parts = [int(found[1]) for found in times]
    is_as_typed = not any(isinstance(cell, Stored) for cell in cells) and not any(found[3] for found in times)
    if column.unit == "mm:ss":
        return is_as_typed or max(first_parts) > 0
    return column.field in _VISIT and is_as_typed and max(first_parts) > 0
