"""Lengths of time, such as a stay at a stop: `5`, `5 min`, `1h30`, `0:05`, `05:30` and `PT5M`."""

import re
from statistics import median

from wellworn.formats.clock import HOUR, MINUTE, lasting
from wellworn.formats.spreadsheet.cells import CellError, Stored
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.numbers import Marks, number, plain, scaled
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import SECONDS_IN, unit_named

_COLONS = re.compile(r"(\d{1,4}):([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?(?: ?([a-z]+)\.?)?")
_PART = re.compile(r"(\d[\d.,]*) ?([^\W\d]+|''|['\"\N{PRIME}])?\.?,? ?")
_SIGNS = {"'": "min", "\N{PRIME}": "min", "''": "s", '"': "s", "u": "h"}
_NEXT_SMALLER = {"h": "min", "min": "s"}
_LONGEST = 10**12
_LONG_VISIT = 3 * HOUR
_NOT_A_DURATION = "is not a length of time like 5, 5 min, 1h30 or 0:05"


def read_durations(table: Table, column: Column | None, *, is_visit: bool = True) -> dict[int, float]:
    """Seconds by row. A visit takes minutes; what is no visit, such as a whole route, takes hours."""
    if column is None:
        return {}
    is_unit_known = column.unit is not None
    counts_minutes = _colons_count_minutes(table, column, is_visit)
    marks = table.marks(column)
    seconds = table.read(column, lambda cell: parse_duration(cell, marks, column.unit, counts_minutes))

    def tell(rows: list[int], advice: str) -> None:
        if rows:
            example = f"{table.shown(rows[0], column)} is read as {lasting(seconds[rows[0]])}"
            table.warn(rows, f"{example}; {advice}", "unlikely_time")

    with_colon = [row for row in seconds if ":" in table.cell(row, column) and seconds[row]]
    bare = [row for row in seconds if re.fullmatch(r"[\d.,e+-]+", table.cell(row, column), re.I) and seconds[row]]
    if not is_unit_known:
        too_short = [row for row in bare if seconds[row] < (MINUTE if is_visit else HOUR)]
        tell(too_short, "for another unit, put it into the heading, like (min), or give it with --column")
    is_doubtful = counts_minutes or all(seconds[row] >= HOUR for row in with_colon)
    if is_visit and not is_unit_known and with_colon and is_doubtful:
        tell(with_colon, "if that is wrong, put (hh:mm) or (mm:ss) into the heading")
    elif is_visit and column.unit not in ("s", "h"):
        too_long = [row for row in (bare if is_unit_known else []) + with_colon if seconds[row] >= _LONG_VISIT]
        tell(too_long, "if that is wrong, give the column's unit with --column")
    if not is_unit_known and (with_colon or bare):
        column.unit = "s" if bare else "mm:ss" if counts_minutes else "hh:mm"
    return seconds


def parse_duration(cell: str, marks: Marks, unit: str | None = None, counts_minutes: bool = False) -> float:
    """`unit` is the column's. With `counts_minutes`, 05:30 is five and a half minutes, and not as many hours."""
    text = plain(cell)
    if colons := _COLONS.fullmatch(text):
        first, second, third = (int(part or 0) for part in colons.groups()[:3])
        own_unit = _unit(colons[4]) if colons[4] else None
        if not third and (counts_minutes if own_unit is None else own_unit != "h" and not colons[3]):
            return first * MINUTE + second
        return first * HOUR + second * MINUTE + third
    if not re.search(r"[^\d.,' e+-]|'$", text):
        per_number = {"mm:ss": MINUTE, "hh:mm": MINUTE}.get(unit or "") or SECONDS_IN[unit or "s"]
        return scaled(number(cell, marks, 0, _LONGEST), per_number)
    return _in_parts(text.removeprefix("pt"), marks)


def _in_parts(text: str, marks: Marks) -> float:
    """Like `1 h 30 min`, or `1h30`."""
    total: float = 0
    position, unit = 0, None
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


def _colons_count_minutes(table: Table, column: Column, is_visit: bool) -> bool:
    """Whether `05:30` is minutes and seconds. A spreadsheet takes it for hours, and so saves it as `05:30:00`."""
    cells = [cell for cell in table.cells(column) if ":" in cell]
    times = [found for cell in cells if (found := _COLONS.fullmatch(cell))]
    if not times or column.unit in ("h", "hh:mm") or any(int(found[3] or 0) for found in times):
        return bool(times) and column.unit == "mm:ss" and not any(found[3] for found in times)
    hours = [int(found[1]) for found in times]
    has_passed_a_spreadsheet = any(isinstance(cell, Stored) for cell in cells) or any(found[3] for found in times)
    if column.unit == "mm:ss" and not has_passed_a_spreadsheet:
        return True
    if column.unit == "mm:ss" or (column.unit is not None and is_visit and not has_passed_a_spreadsheet):
        return max(hours) > 0
    return is_visit and median(hours) * HOUR >= _LONG_VISIT
