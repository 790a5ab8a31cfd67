"""Rush hours as people write them, like `7:30-9:30 1.4`, and from a workbook's sheet of them."""

import re
from itertools import islice

from wellworn.errors import InputError
from wellworn.formats.base import Hints, quoted
from wellworn.formats.clock import DAY
from wellworn.formats.spreadsheet.cells import CellError, Grid
from wellworn.formats.spreadsheet.moments import DAWN, NOON, Moment, as_clock, parse_spans
from wellworn.formats.spreadsheet.numbers import marks_in, number
from wellworn.formats.spreadsheet.windows import with_the_ends_half

Traffic = list[list[float]]
_Period = tuple[float, float | None, float]

_BETWEEN = re.compile(r"[;\n]|, ")
_PERIOD = re.compile(r"(.+?)[ =:]*[ =][x×*]? ?([\d.,]+) ?[x×]?")
_MOST_ROWS = 1000


def read_traffic(hints: Hints, sheet: Grid | None = None) -> Traffic | None:
    """The caller's takes the place of the workbook's. A row is a span, or its two ends, and then a factor."""
    if hints.traffic is not None:
        lines = [("--traffic", text.strip()) for text in _BETWEEN.split(hints.traffic) if text.strip()]
    elif sheet is not None:
        rows = [(row, list(filter(None, cells))) for row, cells in islice(sheet.rows(), _MOST_ROWS)]
        figures = [(row, [cell for cell in cells if re.match(r"[x×]?\d", cell)]) for row, cells in rows]
        lines = [(f"sheet {quoted(sheet.sheet or '')}, row {row}", _joined(cells)) for row, cells in figures if cells]
    else:
        return None
    periods = []
    for where, text in lines:
        try:
            periods.append((_period(text), f"{where}: {quoted(text)}"))
        except CellError as error:
            raise InputError(f"{where}: {quoted(text)} {error}") from None

    factors: dict[float, float] = {}
    free_from: float = 0
    for (opens, closes, factor), shown in sorted(periods, key=lambda entry: entry[0][0]):
        if opens < free_from:
            raise InputError(f"{shown} overlaps an earlier time")
        factors[opens] = factor
        if closes is not None:
            factors[closes] = 1
        free_from = closes or opens + 1
    return [[time, factor] for time, factor in factors.items()] or None


def _joined(cells: list[str]) -> str:
    return f"{'-'.join(cells[:-1])} {cells[-1]}".strip()


def _period(text: str) -> _Period:
    """With no end, the factor holds until the next."""
    found = _PERIOD.fullmatch(text)
    if not found:
        raise CellError("is not a time and a factor, like 7:30-9:30 1.4")
    factor = number(found[2], marks_in(found[2]), 0.1, 10)
    try:
        (span,) = parse_spans(found[1])
    except (CellError, ValueError):
        (span,) = parse_spans(f"from {found[1]}")
    opens, closes = (end and _on_the_clock(end) for end in span)
    if opens and closes:
        opens = with_the_ends_half(opens, closes, is_one_cell=True)
    start = (opens and opens.seconds) or 0
    end = (closes.seconds or DAY) if closes else None
    is_backwards = end is not None and end <= start
    if (opens and opens.may_be_afternoon and start < DAWN and (end or 0) < NOON) or is_backwards:
        raise CellError("may be in the afternoon, or ends before it starts: write it like 16:00-18:30 or 05:00-07:00")
    return start, end, factor


def _on_the_clock(moment: Moment) -> Moment:
    time = as_clock(moment.bare_number) if moment.bare_number else moment
    if time is None or time.seconds is None or time.date:
        raise CellError("has no time of day like 7:30")
    return time
