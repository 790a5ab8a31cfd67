"""Turns columns of times into spans of seconds: windows, shifts, and the windows of breaks."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from wellworn.formats.base import quoted, tidy, warn
from wellworn.formats.clock import DAY, HOUR, OPEN_END, clock, clock_span, lasting
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar, in_words, is_date
from wellworn.formats.spreadsheet.moments import NOON, Moment, as_clock, parse_moment, parse_spans
from wellworn.formats.spreadsheet.numbers import number, plain, scaled
from wellworn.formats.spreadsheet.spelling import Spelling, decide_spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import SECONDS_IN

Window = list[float]

_LONGEST_NIGHT = 14 * HOUR
"""22:00-02:00 runs over midnight. 14:00-12:00 would last 22 hours, and is more likely a slip."""

_DAWN = 6 * HOUR
_SHORTEST_WINDOW = 60
_LATEST = 10**12
_DATE_ORDERS = ("day-first", "month-first")
_UNIT_NAMES = {"hh:mm": "times on the clock", "h": "hours", "min": "minutes", "s": "seconds", "days": "parts of a day"}


@dataclass(frozen=True)
class _Written:
    """One span of one row. Both of its ends may come from one column."""

    row: int
    opens: Moment | None
    closes: Moment | None
    columns: tuple[Column, Column]

    @property
    def moments(self) -> list[Moment]:
        return [moment for moment in (self.opens, self.closes) if moment]


class TimeColumns:
    """Columns whose cells are spelt alike, such as the starts and the ends of a table's windows."""

    def __init__(self, table: Table, spans: str | None, opens: str, closes: str | None, dates: str | None = None):
        """Takes the fields of the columns that hold whole spans, their two ends, and their dates."""
        self._table = table
        self._written = [*self._whole_spans(spans), *self._separate_ends(opens, closes)]
        self._row_dates = table.read(table.column(dates), _date) if self._written else {}
        self._columns = list(dict.fromkeys(column for span in self._written for column in span.columns))
        self._moments = [moment for span in self._written for moment in span.moments]
        self._date_column = table.column(dates)

    @property
    def dates(self) -> list[str]:
        return [*self._row_dates.values(), *(moment.date for moment in self._moments if moment.date)]

    @property
    def date_order(self) -> str | None:
        units = (column.unit for column in (*self._columns, self._date_column) if column)
        return next((unit for unit in units if unit in _DATE_ORDERS), None)

    def windows(self, calendar: Calendar, is_real_day: bool) -> dict[int, dict[int, list[Window]]]:
        """By row, and then by the index of their columns."""
        meaning = _Meaning(self._table, self._written, self._spellings(is_real_day), calendar)
        windows: dict[int, dict[int, list[Window]]] = {}
        for span in self._written:
            try:
                window = meaning.window(span, self._row_dates.get(span.row))
            except CellError as error:
                self._table.fault(span.row, f"{_shown(self._table, span)} {error}")
            else:
                windows.setdefault(span.row, {}).setdefault(span.columns[0].index, []).append(window)
        meaning.tell_doubts(is_real_day)
        if len(set(self._row_dates.values())) > 1:  # An order with a date and no time may come at any time of that day.
            for row, date in self._row_dates.items():
                if row not in windows and (midnight := calendar.midnight(date)) is not None:
                    windows[row] = {1: [[midnight, midnight + DAY]]}
        return windows

    def _whole_spans(self, field: str | None) -> Iterator[_Written]:
        for column in self._table.columns_of(field):
            for row, spans in self._table.read(column, parse_spans).items():
                yield from (_Written(row, opens, closes, (column, column)) for opens, closes in spans)

    def _separate_ends(self, opens: str, closes: str | None) -> Iterator[_Written]:
        sides = [{column.index: column for column in self._table.columns_of(field)} for field in (opens, closes)]
        for index in sorted(sides[0].keys() | sides[1].keys()):
            first, last = (side.get(index) for side in sides)
            openings, closings = (self._table.read(column, parse_moment) for column in (first, last))
            columns = (first or sides[1][index], last or sides[0][index])
            for row in sorted(openings.keys() | closings.keys()):
                if openings.get(row) or closings.get(row):
                    yield _Written(row, openings.get(row), closings.get(row), columns)

    def _spellings(self, is_real_day: bool) -> dict[Column, Spelling]:
        """Columns with no unit of their own follow one that has one, and are decided together."""
        numbers = [moment.number for moment in self._moments if moment.number and not moment.unit]
        has_clocks = any(moment.seconds is not None for moment in self._moments)
        has_ranges = any(span.columns[0] is span.columns[1] and len(span.moments) == 2 for span in self._written)
        units = {column: None if column.unit in _DATE_ORDERS else column.unit for column in self._columns}
        shared_unit = next(filter(None, units.values()), None)
        spellings = {}
        for column, unit in units.items():
            if unit and column.is_unit_told:
                spellings[column] = Spelling(unit, True)
                continue
            spelling = decide_spelling(
                numbers,
                unit or shared_unit,
                is_real_day=is_real_day or has_clocks,
                shows_clock=has_clocks or has_ranges,
            )
            spellings[column] = Spelling("hh:mm", True) if has_clocks and spelling.unit == "hh:mm" else spelling
            if numbers and column.unit is None:
                column.unit = spelling.unit
        return spellings


class _Meaning:
    """Gives each span its seconds, and keeps the doubts that the user is to be told of."""

    def __init__(
        self, table: Table, written: list[_Written], spellings: dict[Column, Spelling], calendar: Calendar
    ) -> None:
        self._table, self._spellings, self._calendar = table, spellings, calendar
        moments = [moment for span in written for moment in span.moments]
        self._are_whole_days = not any(moment.seconds or moment.number for moment in moments)
        self._zone = next((moment.zone for moment in moments if moment.zone is not None), None)
        self._first_day = min((int(_leading_digits(moment.number)) for moment in moments if moment.number), default=0)
        self._has_24_hours = any(
            moment.half is None and (moment.seconds or 0) >= 13 * HOUR for moment in moments
        ) or any(int(_leading_digits(moment.number)) >= 13 for moment in moments if moment.number)
        self._doubts: dict[str, list[tuple[_Written, Window]]] = {}
        self._days = set[int]()
        self._latest: float = 0

    def window(self, span: _Written, row_date: str | None) -> Window:
        """With no start it opens at midnight, and with no end it stays open for a week."""
        opens, closes = self._on_the_clock(span)
        doubts = []
        if opens and closes:
            opens, closes, is_guess = self._with_halves(opens, closes, span.columns[0] is span.columns[1])
            doubts += ["afternoon"] * is_guess
        date = next((moment.date for moment in span.moments if moment.date), row_date)
        earliest = self._seconds(opens, span.columns[0], date) if opens else self._midnight(row_date)
        latest = self._seconds(closes, span.columns[1], date) if closes else earliest + OPEN_END
        if closes:
            latest = self._closing(opens, closes, earliest, latest)
        window = [earliest, latest]

        first = opens or closes
        if first and first.may_be_afternoon and not doubts and (first.seconds or 0) < _DAWN:
            is_night = not self._has_24_hours or (closes is not None and (closes.seconds or 0) <= _DAWN)
            doubts += ["night"] * is_night
        ends = zip((span.opens, span.closes), span.columns, strict=True)
        spellings = [self._spellings[column] for moment, column in ends if moment and moment.number and not moment.unit]
        doubts += ["spelling"] * any(not spelling.is_sure for spelling in spellings)
        doubts += ["short"] * (latest - earliest < _SHORTEST_WINDOW and (bool(spellings) or not latest))
        doubts += ["seconds"] * any(spelling.unit == "s" for spelling in spellings)
        for doubt in doubts:
            self._doubts.setdefault(doubt, []).append((span, window))
        if date:
            self._days.add(self._midnight(date))
        self._latest = max(self._latest, latest if closes else earliest)
        return window

    def _on_the_clock(self, span: _Written) -> tuple[Moment | None, Moment | None]:
        """Bare numbers become times on the clock if their column is spelt so, or if the other end has am or pm."""
        has_half = any(moment.half for moment in span.moments)

        def on_the_clock(moment: Moment | None, column: Column) -> Moment | None:
            if moment is None or moment.number is None or moment.unit:
                return moment
            if not has_half and self._spellings[column].unit != "hh:mm":
                return moment
            if (time := as_clock(moment.number)) is None:
                raise CellError("is not a time on the clock, as the others in its column are")
            return time

        return on_the_clock(span.opens, span.columns[0]), on_the_clock(span.closes, span.columns[1])

    def _with_halves(self, opens: Moment, closes: Moment, is_one_cell: bool) -> tuple[Moment, Moment, bool]:
        """An end with no am or pm is the one nearest to the other end. Also says whether that was only a guess."""
        if opens.seconds is None or closes.seconds is None or closes.date not in (None, opens.date):
            return opens, closes, False
        length = (closes.seconds - opens.seconds) % NOON or NOON
        can_move_opening = opens.may_be_afternoon or (
            is_one_cell and not opens.half and HOUR <= opens.seconds < 13 * HOUR
        )
        is_morning_shift = not opens.may_be_afternoon and _DAWN <= opens.seconds < NOON
        if closes.half and can_move_opening and not is_morning_shift:
            return replace(opens, seconds=(closes.seconds - length) % DAY, half=closes.half), closes, False
        if closes.may_be_afternoon and (opens.half or (opens.may_be_afternoon and closes.seconds < opens.seconds)):
            return opens, replace(closes, seconds=opens.seconds + length), not opens.half
        return opens, closes, False

    def _seconds(self, moment: Moment, column: Column, date: str | None) -> float:
        if moment.number is None:
            to_first_zone = 0 if moment.zone is None or self._zone is None else self._zone - moment.zone
            return max(0, self._midnight(moment.date or date) + (moment.seconds or 0) + to_first_zone)
        unit = moment.unit or self._spellings[column].unit
        amount = number(moment.number, frozenset(".") if unit == "days" else self._table.marks(column), 0, _LATEST)
        seconds = round((amount - self._first_day) * DAY) if unit == "days" else scaled(amount, SECONDS_IN[unit])
        return tidy(self._midnight(date) + seconds)

    def _midnight(self, date: str | None) -> int:
        midnight = 0 if date is None else self._calendar.midnight(date)
        if midnight is None:
            raise CellError("has its day and month in another order than the file's other dates")
        return midnight

    def _closing(self, opens: Moment | None, closes: Moment, earliest: float, latest: float) -> float:
        """Moves an end that lies before its start to the next day, where that is what people mean."""
        if (
            closes.date
            and not closes.seconds
            and (self._are_whole_days or (closes.seconds is None and latest <= earliest))
        ):
            latest += DAY
        elif closes.seconds is not None and (closes.date is None or (opens and opens.date == closes.date)):
            is_midnight = closes.seconds == 0 and latest <= earliest
            if is_midnight or (latest < earliest and 0 <= latest + DAY - earliest <= _LONGEST_NIGHT):
                latest += DAY
        if latest < earliest:
            next_day = (
                f"; for the next day, write {clock(closes.seconds)} +1" if closes.seconds and not closes.date else ""
            )
            raise CellError(f"ends before it starts{next_day}")
        return latest

    def tell_doubts(self, is_real_day: bool) -> None:
        how_to_mend = "if that is wrong, write times like 14:00, or give the column's unit with --column"
        if doubted := self._doubts.get("spelling"):
            unit = self._spellings[doubted[0][0].columns[0]].unit
            self._tell(doubted, f"numbers are taken for {_UNIT_NAMES[unit]}", how_to_mend, "time_spelling")
        if doubted := self._doubts.get("afternoon"):
            self._tell(doubted, "an end before its start is taken for pm", "write am or pm", "time_spelling")
        if doubted := self._doubts.get("night"):
            self._tell(doubted, "a time with no am or pm lies in the night", "if it is pm, write so", "unlikely_time")
        if doubted := self._doubts.get("short"):
            earliest, latest = doubted[0][1]
            self._tell(doubted, f"a window lasts only {lasting(latest - earliest)}", how_to_mend, "unlikely_time")
        elif is_real_day and (doubted := self._doubts.get("seconds")):
            is_unix_time = 10**9 <= self._latest < 10**10
            if not is_unix_time and not HOUR <= self._latest <= OPEN_END:
                self._tell(doubted, "numbers are taken for seconds after midnight", how_to_mend, "unlikely_time")
        if len(self._days) > 1 and self._calendar.first:
            first = in_words(self._calendar.first)
            warn(f"the file has orders on {len(self._days)} dates, which make one plan that starts on {first}", "dates")
        if self._zone == 0:
            warn("the file's times are in UTC, and so are the plan's", "time_zone")

    def _tell(self, doubted: list[tuple[_Written, Window]], doubt: str, advice: str, code: str) -> None:
        span, window = doubted[0]
        example = f"{_shown(self._table, span)} is read as {clock_span(*window) or 'any time'}"
        self._table.warn([span.row for span, _ in doubted], f"{doubt}: {example}; {advice}", code)


def _shown(table: Table, span: _Written) -> str:
    """The cells as the user wrote them."""
    columns = [column for column in dict.fromkeys(span.columns) if table.cell(span.row, column)]
    cells = " to ".join(quoted(table.cell(span.row, column)) for column in columns)
    return f"{cells} under {' and '.join(quoted(column.heading) for column in columns)}"


def _leading_digits(text: str) -> str:
    return text[: len(text) - len(text.lstrip("0123456789"))] or "0"


def _date(cell: str) -> str:
    moment = parse_moment(cell)
    if moment is None or moment.date is None or not is_date(plain(moment.date)):
        raise CellError("is not a date like 2026-03-09")
    return moment.date


def merged(windows: list[Window]) -> list[Window]:
    """In order and apart."""
    apart: list[Window] = []
    for opens, closes in sorted(windows):
        if apart and opens <= apart[-1][1]:
            apart[-1][1] = max(apart[-1][1], closes)
        else:
            apart.append([opens, closes])
    return apart
