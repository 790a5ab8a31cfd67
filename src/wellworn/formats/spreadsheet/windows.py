"""Gives a written span its seconds: which half of the day, which day, and what a bare number counts."""

from dataclasses import replace

from wellworn.formats.base import tidy
from wellworn.formats.clock import DAY, HOUR, OPEN_END, clock
from wellworn.formats.spreadsheet.cells import CellError, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.moments import DAWN, NOON, Moment, as_clock
from wellworn.formats.spreadsheet.numbers import number, scaled
from wellworn.formats.spreadsheet.spelling import CLOCK, Spelling
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import SECONDS_IN
from wellworn.formats.spreadsheet.written_span import Window, WrittenSpan

_LONGEST_NIGHT = 10 * HOUR
"""22:00-06:00 runs over midnight. 18:00-06:00 may as well be a day whose ends are swapped."""

_LATEST_GUESSED_PM = 7 * HOUR
"""9:00-5:00 ends in the afternoon. 12:00-10:00 is more likely a slip."""

_EARLY_MORNING = 5 * HOUR
_ONE_PM = 13 * HOUR
_LATEST = 10**12


class WindowReader:
    """Reads the spans of columns that belong together."""

    def __init__(
        self, table: Table, spans: list[WrittenSpan], spellings: dict[Column, Spelling], calendar: Calendar
    ) -> None:
        self._table = table
        self._spellings = spellings
        self._calendar = calendar
        self._clock = next((column.unit for column in spellings if column.unit in ("12h", "24h")), None)
        moments = [moment for span in spans for moment in span.moments]
        self._are_whole_days = not any(moment.seconds or moment.number for moment in moments)
        times = [_as_if_on_the_clock(moment) for moment in moments]
        self._shows_24_hours = any(time and not time.half and (time.seconds or 0) >= _ONE_PM for time in times)
        has_am_or_pm = any(moment.half for moment in moments)
        self._shows_12_hours = self._clock == "12h" or has_am_or_pm or any(map(_runs_past_noon, spans))

    def window(self, span: WrittenSpan, row_date: str | None) -> Window:
        """With no start it opens at midnight, and with no end it stays open for a week."""
        opens, closes = self._on_the_clock(span)
        if opens and closes:
            opens, closes = self._with_noon(opens, closes)
            opens = with_the_ends_half(opens, closes, span.is_one_cell)
            if self._clock != "24h":
                closes = _after_its_start(opens, closes, span.has_only_hours)
        if self._clock != "24h" and self._may_mean_afternoon(span, opens, closes):
            if self._clock is None:
                raise UnclearError("may be in the afternoon (12h), or as early as it is written (24h)", "12h", "24h")
            opens, closes = _half_a_day_later(opens), _half_a_day_later(closes)

        date = next((moment.date for moment in span.moments if moment.date), row_date)
        earliest = self._seconds(opens, span.columns[0], date) if opens else self._midnight(row_date)
        if closes is None:
            return [earliest, earliest + OPEN_END]
        latest = self._seconds(closes, span.columns[1], date)
        return [earliest, self._next_day_if_meant(opens, closes, earliest, latest)]

    def _on_the_clock(self, span: WrittenSpan) -> tuple[Moment | None, Moment | None]:
        """Bare numbers become times on the clock if their column is spelt so, or if the other end has am or pm."""
        has_half = any(moment.half for moment in span.moments)

        def on_the_clock(moment: Moment | None, column: Column) -> Moment | None:
            if moment is None or moment.bare_number is None:
                return moment
            units = self._spellings[column].units
            if not has_half and len(units) > 1:
                raise UnclearError("has no unit", *units)
            if not has_half and units != (CLOCK,):
                return moment
            time = as_clock(moment.bare_number)
            if time is None:
                raise CellError("is not a time on the clock, as the others in its column are")
            return time

        return on_the_clock(span.opens, span.columns[0]), on_the_clock(span.closes, span.columns[1])

    def _with_noon(self, opens: Moment, closes: Moment) -> tuple[Moment, Moment]:
        """Many write 12am for noon. `9-12am` is the morning, as `9-11am` is, but `9am-12am` may be the whole day."""
        if not _may_have_noon(opens, closes) or self._clock == "24h":
            return opens, closes
        if opens.half and self._clock is None:
            raise UnclearError("has 12 am, which may mean noon (12h) or midnight (24h)", "12h", "24h")
        opens, closes = (
            replace(end, seconds=NOON + (end.seconds or 0), half="p") if end.may_be_noon else end
            for end in (opens, closes)
        )
        return opens, closes

    def _may_mean_afternoon(self, span: WrittenSpan, opens: Moment | None, closes: Moment | None) -> bool:
        """Like `4-7` and `after 3`. Beside times such as 14:00, `5:00-9:00` is the morning, as are exported times."""
        ends = [end for end in (opens, closes) if end]
        if any(end.half or end.date or end.seconds is None or end.seconds >= NOON for end in ends):
            return False
        first = ends[0].seconds or 0
        if not ends[0].may_be_afternoon or (span.is_one_cell and not ends[-1].may_be_afternoon):
            return False
        is_typed_early = span.is_one_cell and (first < _EARLY_MORNING or len(ends) == 1)
        if self._shows_24_hours and self._clock is None and not span.has_only_hours and not is_typed_early:
            return False
        if len(ends) == 1:
            return first <= _LATEST_GUESSED_PM if span.is_one_cell else first < DAWN
        may_be_evening = self._shows_12_hours and first < _LATEST_GUESSED_PM and (ends[1].seconds or 0) <= 9 * HOUR
        return first < DAWN or may_be_evening

    def _seconds(self, moment: Moment, column: Column, date: str | None) -> float:
        if moment.number is None:
            return self._midnight(moment.date or date) + (moment.seconds or 0)
        spelling = self._spellings[column]
        unit = moment.unit or spelling.units[0]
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
        if closes.date and (self._are_whole_days or (closes.seconds is None and latest <= earliest)):
            latest += DAY
        has_own_date = closes.date is not None and (opens is None or opens.date != closes.date)
        if closes.seconds is not None and not has_own_date and latest <= earliest:
            is_night = latest < earliest and (latest + DAY - earliest <= _LONGEST_NIGHT or self._clock == "24h")
            if is_night or closes.seconds == 0:
                latest += DAY
            elif latest < earliest:
                raise UnclearError(f"ends before it starts; for the next day, write {clock(closes.seconds)} +1", "24h")
        if latest < earliest:
            raise CellError("ends before it starts")
        if latest == 0 and self._table.is_in_degrees:  # Exports write 0 and 0 for any time.
            return DAY
        return latest


def _as_if_on_the_clock(moment: Moment | None) -> Moment | None:
    return as_clock(moment.bare_number) if moment and moment.bare_number else moment


def _runs_past_noon(span: WrittenSpan) -> bool:
    """Like `11-1`."""
    opens, closes = _as_if_on_the_clock(span.opens), _as_if_on_the_clock(span.closes)
    return bool(opens and closes and _after_its_start(opens, closes, has_only_hours=False) != closes)


def _half_a_day_later(moment: Moment | None) -> Moment | None:
    return moment and replace(moment, seconds=(moment.seconds or 0) + NOON)


def _may_have_noon(opens: Moment, closes: Moment) -> bool:
    """As in `9am-12am` and `12am-2pm`. In `8pm-12am` and `12:00 AM-11:59 PM` it is midnight."""
    if opens.seconds is None or closes.seconds is None or closes.date not in (None, opens.date):
        return False
    if closes.may_be_noon:
        return HOUR <= opens.seconds < NOON
    return opens.may_be_noon and _ONE_PM <= closes.seconds <= NOON + _LATEST_GUESSED_PM


def with_the_ends_half(opens: Moment, closes: Moment, is_one_cell: bool) -> Moment:
    """In `2-4pm` and `9-5pm`, the start is the last such time before the end. `08:00` is always the morning."""
    if opens.seconds is None or closes.seconds is None or opens.half or not closes.half:
        return opens
    is_padded_afternoon = is_one_cell and HOUR <= opens.seconds < DAWN  # As in 02:00-04:00 PM.
    if closes.date not in (None, opens.date) or not (opens.may_be_afternoon or is_padded_afternoon):
        return opens
    length = (closes.seconds - opens.seconds) % NOON or NOON
    return replace(opens, seconds=(closes.seconds - length) % DAY, half=closes.half, may_be_afternoon=False)


def _after_its_start(opens: Moment, closes: Moment, has_only_hours: bool) -> Moment:
    """In `9am-5`, `9:00-5:00` and `8-8`, the end is the first such time after the start."""
    if opens.seconds is None or closes.seconds is None or not closes.may_be_afternoon:
        return closes
    is_backwards = HOUR <= opens.seconds < _ONE_PM and closes.seconds < min(opens.seconds, _LATEST_GUESSED_PM + 1)
    is_round_the_clock = has_only_hours and closes.seconds == opens.seconds > DAWN
    if closes.date not in (None, opens.date) or not (opens.half or is_backwards or is_round_the_clock):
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
