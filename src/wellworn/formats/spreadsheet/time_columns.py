"""Turns columns of times into spans of seconds: windows, shifts, and the windows of breaks."""

from collections.abc import Iterator

from wellworn.formats.base import warn
from wellworn.formats.clock import DAY
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar, in_words, serial_date
from wellworn.formats.spreadsheet.headings import parse_heading
from wellworn.formats.spreadsheet.moments import Moment, parse_date, parse_moment, parse_spans
from wellworn.formats.spreadsheet.spelling import Spelling, decide_spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.windows import WindowReader
from wellworn.formats.spreadsheet.written_span import Window, WrittenSpan

_DATE_ORDERS = ("day-first", "month-first")


class TimeColumns:
    """Columns whose cells are spelt alike, such as the starts and the ends of a table's windows."""

    def __init__(self, table: Table, spans: str | None, opens: str, closes: str | None, dates: str | None = None):
        """Takes the fields of the columns that hold whole spans, their two ends, and their dates."""
        self._table = table
        self._spans = [*self._whole_spans(spans), *self._separate_ends(opens, closes)]
        self._columns = list(dict.fromkeys(column for span in self._spans for column in span.columns))
        self._moments = [moment for span in self._spans for moment in span.moments]
        self._date_column = table.column(dates)
        self._row_dates = table.read(self._date_column, parse_date) if self._spans else {}

    @property
    def dates(self) -> list[str]:
        return [*self._row_dates.values(), *(moment.date for moment in self._moments if moment.date)]

    @property
    def date_order(self) -> str | None:
        units = (column.unit for column in (*self._columns, self._date_column) if column)
        return next((unit for unit in units if unit in _DATE_ORDERS), None)

    def windows(self, calendar: Calendar, is_real_day: bool) -> dict[int, dict[int, list[Window]]]:
        """By row, and then by the index of their columns."""
        reader = WindowReader(self._table, self._spans, self._spellings(is_real_day), calendar)
        windows: dict[int, dict[int, list[Window]]] = {}
        for span in self._spans:
            try:
                window = reader.window(span, self._row_dates.get(span.row))
            except CellError as error:
                self._table.fault(span.row, f"{span.shown(self._table)} {error}")
            else:
                windows.setdefault(span.row, {}).setdefault(span.columns[0].index, []).append(window)
        reader.doubts.tell()
        if reader.zone == 0:
            warn("the file's times are in UTC, and so are the plan's", "time_zone")

        opening_dates = {span.moments[0].date for span in self._spans} | set(self._row_dates.values())
        days = {calendar.midnight(date) for date in opening_dates if date}
        if len(days) > 1 and calendar.first:
            plan = f"one plan that starts on {in_words(calendar.first)}"
            warn(f"the file has orders on {len(days)} dates, which make {plan}", "dates")
            for row, date in self._row_dates.items():  # With a date and no time, an order has that whole day.
                midnight = None if row in windows else calendar.midnight(date)
                if midnight is not None:
                    windows[row] = {1: [[midnight, midnight + DAY]]}
        return windows

    def _whole_spans(self, field: str | None) -> Iterator[WrittenSpan]:
        for column in self._table.columns_of(field):
            for row, spans in self._table.read(column, parse_spans).items():
                yield from (WrittenSpan(row, opens, closes, (column, column)) for opens, closes in spans)

    def _separate_ends(self, opens: str, closes: str | None) -> Iterator[WrittenSpan]:
        starts, ends = ({column.index: column for column in self._table.columns_of(field)} for field in (opens, closes))
        for index in sorted(starts.keys() | ends.keys()):
            openings = self._moments_in(starts.get(index))
            closings = self._moments_in(ends.get(index))
            columns = (starts.get(index) or ends[index], ends.get(index) or starts[index])
            for row in sorted(openings.keys() | closings.keys()):
                if openings.get(row) or closings.get(row):
                    yield WrittenSpan(row, openings.get(row), closings.get(row), columns)

    def _moments_in(self, column: Column | None) -> dict[int, Moment | None]:
        """Under `Due date`, 46090 is a date that has lost its format, and 43200 is still noon."""
        if column and column.unit is None and "date" in parse_heading(column.heading).words:
            cells = self._table.values(column).values()
            if all(map(serial_date, cells)) and any(int(cell) % 10 for cell in cells):
                return self._table.read(column, lambda cell: Moment(date=serial_date(cell)))
        return self._table.read(column, parse_moment)

    def _spellings(self, is_real_day: bool) -> dict[Column, Spelling]:
        """Columns with no unit of their own follow one that has one, and are decided together."""
        numbers = [moment.bare_number for moment in self._moments if moment.bare_number]
        has_clocks = any(moment.seconds is not None for moment in self._moments)
        has_ranges = any(span.is_one_cell and len(span.moments) == 2 for span in self._spans)
        units = {column: None if column.unit in _DATE_ORDERS else column.unit for column in self._columns}
        shared_unit = next(filter(None, units.values()), None)
        spellings = {}
        for column, unit in units.items():
            spelling = decide_spelling(
                numbers,
                unit or shared_unit,
                is_told=column.is_unit_told and unit is not None,
                is_real_day=is_real_day or has_clocks,
                shows_clock=has_clocks or has_ranges,
            )
            spellings[column] = spelling._replace(is_sure=True) if has_clocks and spelling.unit == "hh:mm" else spelling
            if numbers and column.unit is None:
                column.unit = spelling.unit
        return spellings
