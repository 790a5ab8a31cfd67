"""Gives a written span its seconds: which half of the day, which day, and what a bare number counts."""

from dataclasses import replace

from wellworn.formats.base import tidy
from wellworn.formats.clock import DAY, HOUR, MINUTE, OPEN_END, clock
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.doubts import Doubt, Doubts
from wellworn.formats.spreadsheet.moments import NOON, Moment, as_clock
from wellworn.formats.spreadsheet.numbers import number, scaled
from wellworn.formats.spreadsheet.spelling import Spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import SECONDS_IN
from wellworn.formats.spreadsheet.written_span import Window, WrittenSpan

_LONGEST_NIGHT = 14 * HOUR
"""22:00-02:00 runs over midnight. 14:00-12:00 would last 22 hours, and is more likely a slip."""

_LATEST_GUESSED_PM = 7 * HOUR
"""9:00-5:00 ends in the afternoon. 12:00-10:00 is more likely a slip."""

_DAWN = 6 * HOUR
_ONE_PM = 13 * HOUR
_LATEST = 10**12


class WindowReader:
    """Reads the spans of columns that belong together, and gathers its `doubts`."""

    def __init__(
        self, table: Table, spans: list[WrittenSpan], spellings: dict[Column, Spelling], calendar: Calendar
    ) -> None:
        self._table = table
        self._spellings = spellings
        self._calendar = calendar
        self.doubts = Doubts(table)
        moments = [moment for span in spans for moment in span.moments]
        self.zone = next((moment.zone for moment in moments if moment.zone is not None), None)
        """That of the first time that has one. All others are moved into it."""
        self._are_whole_days = not any(moment.seconds or moment.number for moment in moments)
        times = [as_clock(moment.bare_number) if moment.bare_number else moment for moment in moments]
        self._has_24_hours = any(time and not time.half and (time.seconds or 0) >= _ONE_PM for time in times)

    def window(self, span: WrittenSpan, row_date: str | None) -> Window:
        """With no start it opens at midnight, and with no end it stays open for a week."""
        opens, closes = self._on_the_clock(span)
        is_pm_guessed = is_twelve_am_unclear = False
        if opens and closes:
            is_twelve_am_unclear = _is_twelve_am_unclear(opens, closes)
            closes = _as_noon_if_meant(opens, closes)
            opens = _with_the_ends_half(opens, closes, span.is_one_cell)
            moved = _after_its_start(opens, closes)
            is_pm_guessed = moved != closes and not opens.half
            closes = moved

        date = next((moment.date for moment in span.moments if moment.date), row_date)
        earliest = self._seconds(opens, span.columns[0], date) if opens else self._midnight(row_date)
        as_written = self._seconds(closes, span.columns[1], date) if closes else earliest + OPEN_END
        latest = self._next_day_if_meant(opens, closes, earliest, as_written) if closes else as_written
        window = [earliest, latest]

        spellings = [self._spellings[column] for column in span.columns_with_bare_numbers]
        if unsure := next((spelling for spelling in spellings if not spelling.is_sure), None):
            self.doubts.add(Doubt.SPELLING, span, window, unsure.unit)
        if latest - earliest < MINUTE and (spellings or latest > earliest or not latest):
            self.doubts.add(Doubt.SHORT, span, window)
        if is_twelve_am_unclear:
            self.doubts.add(Doubt.TWELVE_AM, span, window)
        if is_pm_guessed:
            self.doubts.add(Doubt.AFTERNOON, span, window)
        elif self._may_mean_afternoon(opens, closes):
            self.doubts.add(Doubt.NIGHT, span, window)
        if latest != as_written and closes and not closes.half and (closes.seconds or 0) > _DAWN:
            self.doubts.add(Doubt.OVERNIGHT, span, window)
        return window

    def _on_the_clock(self, span: WrittenSpan) -> tuple[Moment | None, Moment | None]:
        """Bare numbers become times on the clock if their column is spelt so, or if the other end has am or pm."""
        has_half = any(moment.half for moment in span.moments)

        def on_the_clock(moment: Moment | None, column: Column) -> Moment | None:
            if moment is None or moment.bare_number is None:
                return moment
            if not has_half and self._spellings[column].unit != "hh:mm":
                return moment
            time = as_clock(moment.bare_number)
            if time is None:
                raise CellError("is not a time on the clock, as the others in its column are")
            return time

        return on_the_clock(span.opens, span.columns[0]), on_the_clock(span.closes, span.columns[1])

    def _seconds(self, moment: Moment, column: Column, date: str | None) -> float:
        if moment.number is None:
            to_first_zone = 0 if moment.zone is None or self.zone is None else self.zone - moment.zone
            return max(0, self._midnight(moment.date or date) + (moment.seconds or 0) + to_first_zone)
        spelling = self._spellings[column]
        unit = moment.unit or spelling.unit
        if unit == "days":
            days = number(moment.number, frozenset("."), spelling.first_day, _LATEST) - spelling.first_day
            return self._midnight(date) + round(days * DAY)
        amount = number(moment.number, self._table.marks(column), 0, _LATEST)
        return tidy(self._midnight(date) + scaled(amount, SECONDS_IN[unit]))

    def _midnight(self, date: str | None) -> int:
        midnight = 0 if date is None else self._calendar.midnight(date)
        if midnight is None:
            raise CellError("has its day and month in another order than the file's other dates")
        return midnight

    def _next_day_if_meant(self, opens: Moment | None, closes: Moment, earliest: float, latest: float) -> float:
        """A date with no time closes when that day is over, and 02:00 after 22:00 is on the next day."""
        is_whole_day = self._are_whole_days or (closes.seconds is None and latest <= earliest)
        has_own_date = closes.date is not None and (opens is None or opens.date != closes.date)
        if closes.date and is_whole_day:
            latest += DAY
        elif closes.seconds is not None and not has_own_date:
            is_midnight = closes.seconds == 0 and latest <= earliest
            if is_midnight or (latest < earliest and latest + DAY - earliest <= _LONGEST_NIGHT):
                latest += DAY
        if latest < earliest:
            is_clock_alone = closes.seconds and not closes.date
            advice = f"; for the next day, write {clock(closes.seconds or 0)} +1" if is_clock_alone else ""
            raise CellError(f"ends before it starts{advice}")
        return latest

    def _may_mean_afternoon(self, opens: Moment | None, closes: Moment | None) -> bool:
        """Like 2:00-4:00. Beside times such as 14:00, a window from 5:00 to 9:00 is surely the morning's."""
        first = opens or closes
        if first is None or not first.may_be_afternoon or (first.seconds or 0) >= _DAWN:
            return False
        return not self._has_24_hours or (closes is not None and (closes.seconds or 0) <= _DAWN)


def _is_twelve_am_unclear(opens: Moment, closes: Moment) -> bool:
    """As in `9am-12am` and `12am-2pm`. In `8pm-12am` and `12:00 AM-11:59 PM` it is midnight."""
    if opens.seconds is None or closes.seconds is None or closes.date not in (None, opens.date):
        return False
    if closes.may_be_noon:
        return HOUR <= opens.seconds < NOON
    return opens.may_be_noon and _ONE_PM <= closes.seconds <= NOON + _LATEST_GUESSED_PM


def _as_noon_if_meant(opens: Moment, closes: Moment) -> Moment:
    """`9-12am` is the morning, as `9-11am` is."""
    if closes.may_be_noon and not opens.half and _is_twelve_am_unclear(opens, closes):
        return replace(closes, seconds=NOON + (closes.seconds or 0), half="p")
    return closes


def _with_the_ends_half(opens: Moment, closes: Moment, is_one_cell: bool) -> Moment:
    """In `2-4pm` and `9-5pm`, the start is the last such time before the end. `08:00` is always the morning."""
    if opens.seconds is None or closes.seconds is None or opens.half or not closes.half:
        return opens
    is_padded_afternoon = is_one_cell and HOUR <= opens.seconds < _DAWN  # As in 02:00-04:00 PM.
    if closes.date not in (None, opens.date) or not (opens.may_be_afternoon or is_padded_afternoon):
        return opens
    length = (closes.seconds - opens.seconds) % NOON or NOON
    return replace(opens, seconds=(closes.seconds - length) % DAY, half=closes.half, may_be_afternoon=False)


def _after_its_start(opens: Moment, closes: Moment) -> Moment:
    """In `9am-5` and `9:00-5:00`, the end is the first such time after the start."""
    if opens.seconds is None or closes.seconds is None or not closes.may_be_afternoon:
        return closes
    is_backwards = opens.may_be_afternoon and closes.seconds < opens.seconds and closes.seconds <= _LATEST_GUESSED_PM
    if closes.date not in (None, opens.date) or not (opens.half or is_backwards):
        return closes
    length = (closes.seconds - opens.seconds) % NOON or NOON
    return replace(closes, seconds=opens.seconds + length)


def merged(windows: list[Window]) -> list[Window]:
    """In order and apart."""
    apart: list[Window] = []
    for opens, closes in sorted(windows):
        if apart and opens <= apart[-1][1]:
            apart[-1][1] = max(apart[-1][1], closes)
        else:
            apart.append([opens, closes])
    return apart
