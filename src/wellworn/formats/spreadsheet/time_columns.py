"""Turns columns of times into spans of seconds: windows, shifts, and the windows of breaks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from wellworn.errors import InputError
from wellworn.formats.base import warn
from wellworn.formats.clock import DAY, MINUTE
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar, serial_date
from wellworn.formats.spreadsheet.moments import Moment, parse_date, parse_moment, parse_spans
from wellworn.formats.spreadsheet.spelling import Spelling, decide_spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.windows import WindowReader
from wellworn.formats.spreadsheet.written_span import Window, WrittenSpan
from wellworn.formats.spreadsheet.zones import in_zone, zone_for

DATE_ORDERS = ("day-first", "month-first")


class TimeColumns:
    """Columns whose cells are spelt alike, such as the starts and the ends of a table's windows."""

    def __init__(self, table: Table, spans: str | None, opens: str, closes: str | None, dates: str | None = None):
        """Takes the fields of the columns that hold whole spans, their two ends, and their dates."""
        self.table = table
        self.spans = [*self._whole_spans(spans), *self._separate_ends(opens, closes)]
        self._columns = list(dict.fromkeys(column for span in self.spans for column in span.columns))
        self.date_column = table.column(dates)
        self.row_dates = table.read(self.date_column, parse_date)

    @property
    def moments(self) -> list[Moment]:
        return [moment for span in self.spans for moment in span.moments]

    @property
    def shows_clock(self) -> bool:
        return any(moment.seconds is not None for moment in self.moments)

    @property
    def date_order(self) -> str | None:
        units = (column.unit for column in (*self._columns, self.date_column) if column)
        return next((unit for unit in units if unit in DATE_ORDERS), None)

    def windows(self, calendar: Calendar) -> dict[int, dict[int, list[Window]]]:
        """By row, and then by the index of their columns."""
        reader = WindowReader(self.table, self.spans, self._spellings(), calendar)
        windows: dict[int, dict[int, list[Window]]] = {}
        for span in self.spans:
            try:
                window = reader.window(span, self.row_dates.get(span.row))
            except CellError as error:
                self.table.refuse(span.row, span.columns[0], error, span.shown(self.table))
            else:
                windows.setdefault(span.row, {}).setdefault(span.columns[0].index, []).append(window)
        midnights = {row: calendar.midnight(date) for row, date in self.row_dates.items()}
        if windows and len(set(midnights.values())) > 1:
            for row, midnight in midnights.items():  # With a date and no time, an order has that whole day.
                if midnight is not None:
                    windows.setdefault(row, {1: [[midnight, midnight + DAY]]})
        return windows

    def _whole_spans(self, field: str | None) -> Iterator[WrittenSpan]:
        for column in self.table.columns_of(field):
            for row, spans in self.table.read(column, parse_spans).items():
                yield from (WrittenSpan(row, opens, closes, (column, column)) for opens, closes in spans)

    def _separate_ends(self, opens: str, closes: str | None) -> Iterator[WrittenSpan]:
        starts, ends = ({column.index: column for column in self.table.columns_of(field)} for field in (opens, closes))
        for index in sorted(starts.keys() | ends.keys()):
            openings = self._moments_in(starts.get(index))
            closings = self._moments_in(ends.get(index))
            columns = (starts.get(index) or ends[index], ends.get(index) or starts[index])
            for row in sorted(openings.keys() | closings.keys()):
                if openings.get(row) or closings.get(row):
                    yield WrittenSpan(row, openings.get(row), closings.get(row), columns)

    def _moments_in(self, column: Column | None) -> dict[int, Moment | None]:
        """Under `Due date`, 46090 is a date that has lost its format, and 43200 is still noon."""
        if column and column.unit is None and "date" in column.words:
            cells = self.table.values(column).values()
            if all(map(serial_date, cells)) and any(int(cell) % (15 * MINUTE) for cell in cells):
                return self.table.read(column, lambda cell: Moment(date=serial_date(cell)))
        return self.table.read(column, parse_moment)

    def _spellings(self) -> dict[Column, Spelling]:
        """Columns with no unit of their own follow one that has one, and are decided together."""
        numbers = [moment.bare_number for moment in self.moments if moment.bare_number]
        shows_clock = self.shows_clock
        has_ranges = any(span.is_one_cell and len(span.moments) == 2 for span in self.spans)
        units = {column: None if column.unit in DATE_ORDERS else column.unit for column in self._columns}
        leader = next((column for column, unit in units.items() if unit), None)
        spellings = {}
        for column, unit in units.items():
            source = column if unit or leader is None else leader
            spelling = spellings[column] = decide_spelling(
                numbers,
                units[source],
                is_told=source.is_unit_told,
                is_real_day=self.table.is_in_degrees or shows_clock,
                shows_clock=shows_clock or has_ranges,
            )
            if numbers and column.unit is None and len(spelling.units) == 1:
                column.unit = spelling.units[0]
        return spellings


def calendar_of(times: Sequence[TimeColumns]) -> Calendar:
    """The dates of all these columns, after their times have been moved into one zone."""
    zones = [moment.zone for columns in times for moment in columns.moments if moment.zone is not None]
    if zones:
        zone = zone_for(times[0].table.hints.timezone, zones[0])
        for columns in times:
            columns.spans = [
                replace(span, opens=in_zone(span.opens, zone), closes=in_zone(span.closes, zone))
                for span in columns.spans
            ]
    dates = [moment.date for columns in times for moment in columns.moments if moment.date]
    dates += [date for columns in times for date in columns.row_dates.values()]
    return Calendar(dates, next((columns.date_order for columns in times if columns.date_order), None))


def check_utc(times: Sequence[TimeColumns], has_local_times: bool) -> None:
    """Times in UTC are seldom the driver's own, so they cannot be laid beside those that are."""
    spans = [(columns.table, span) for columns in times for span in columns.spans]
    in_utc = [(table, span) for table, span in spans if any(moment.zone == 0 for moment in span.moments)]
    if not in_utc or times[0].table.hints.timezone:
        return
    table, span = in_utc[0]
    example = f"{table.where(span.row)}: {span.shown(table)} is in UTC"
    if has_local_times or len(in_utc) < len(spans):
        detail = f"{example}, and other times are not: name the local zone, like Europe/Paris, with --timezone"
        raise InputError(detail, code="needs_timezone")
    warn(f"{example}, and so are the plan's times; for local ones, give --timezone", "time_zone")
