"""Leaves out the rows that are none of today's orders or vehicles: totals, remarks, cancelled ones, and other dates."""

import re
from contextlib import suppress
from datetime import date
from math import isclose

from wellworn.errors import InputError
from wellworn.formats.base import listed, quoted, warn
from wellworn.formats.clock import HOUR
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.headings import without_accents
from wellworn.formats.spreadsheet.numbers import number, without_unit
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.time_columns import DATE_ORDERS, TimeColumns, calendar_of

ALL_DATES = "all"

_TOTAL = (
    r"(grand |sub-? ?)?(totals?|totaa?le?|sum|summe|(ins)?gesamt(summe)?|zwischensumme|suma|somme|razem|celkem|итого)"
)
_IS_TOTAL = re.compile(rf"({_TOTAL}|average|mean|durchschnitt):?", re.I)
_SAYS_TOTAL = re.compile(rf"\b{_TOTAL}\b", re.I)
_MAY_SAY_TOTAL = re.compile(rf"\b({_TOTAL}|all|alle|fleet|flotte|flota|together|combined|overall|capacity)\b", re.I)
_LIKE_A_VEHICLE = re.compile(
    r"[^\W\d].*\d|\d\S*\d|\b(van|truck|lorry|trailer|car|bike|bus|lkw|camion|sprinter)\b", re.I
)
_IS_OFF = re.compile(
    r"cancell?ed|void|on hold|postponed|storniert|geannuleerd|annulee?|cancelad[oa]|anulad[oa]|annullato|anulowan[eoy]"
    r"|off|inactive|unavailable|not available|out of service|broken( down)?|sold|defekt|averiado|en panne"
    r"|(in |under |at )?(the )?(garage|workshop|repair|maintenance|werkstatt|onderhoud|taller)"
)
_FEWEST_WORDS_OF_A_REMARK = 4
_ONE_NIGHT = 12 * HOUR


def drop_totals(table: Table) -> None:
    totals: list[int] = []
    for row, (_, cells) in enumerate(table.rows):
        ids = [table.cell(row, column) for column in table.columns_of("id")]
        label = next((cell for cell in (*ids, *cells) if re.search(r"[^\W\d]", cell)), "")
        if _is_total(table, row, label, totals):
            totals.append(row)
        elif _may_be_total(table, row, label, totals):
            table.fault(row, f"{quoted(label)} looks like a row of totals: delete it, or if it is none, rename it")
    table.drop(totals)


def _is_total(table: Table, row: int, label: str, totals: list[int]) -> bool:
    """It is called so and has no place, or it hints at it and holds the sum of the rows above."""
    if any(table.cell(row, column) not in ("", label) for column in table.place_columns):
        return bool(_IS_TOTAL.fullmatch(label)) and _is_sum(table, row, totals)
    if _IS_TOTAL.fullmatch(label):
        return True
    hints_at_it = bool(_MAY_SAY_TOTAL.search(label)) if label else not _is_like_the_one_above(table, row)
    return hints_at_it and _is_sum(table, row, totals)


def _may_be_total(table: Table, row: int, label: str, totals: list[int]) -> bool:
    """A stop with no place is refused anyway. But a truck may well carry as much as two vans."""
    is_last = row == len(table.rows) - 1
    if table.place_columns:
        return is_last and bool(_IS_TOTAL.fullmatch(label))
    has_odd_name = bool(label) and not _LIKE_A_VEHICLE.search(label)
    return bool(_SAYS_TOTAL.search(label)) or (is_last and has_odd_name and _is_sum(table, row, totals))


def _is_like_the_one_above(table: Table, row: int) -> bool:
    return row > 0 and list(map(bool, table.rows[row][1])) == list(map(bool, table.rows[row - 1][1]))


def _is_sum(table: Table, row: int, totals: list[int]) -> bool:
    """Of all rows above, or of those since the last of the earlier `totals`. A row may count several times."""
    counts = _amounts(table, count) if (count := table.column("count")) else {}
    for column in table.columns_of("demand") + table.columns_of("capacity") + table.columns_of("count"):
        amounts = _amounts(table, column)
        for first in 0, max(totals, default=0):
            above = [other for other in amounts if first <= other < row and other not in totals]
            sums = sum(amounts[other] for other in above), sum(amounts[other] * counts.get(other, 1) for other in above)
            if len(above) > 1 and any(isclose(amounts.get(row, -1), total) for total in sums):
                return True
    return False


def _amounts(table: Table, column: Column) -> dict[int, float]:
    amounts = {}
    for row, cell in table.values(column).items():
        with suppress(CellError):
            amounts[row] = number(without_unit(cell)[0], table.marks(column))
    return amounts


def drop_remarks(table: Table) -> None:
    """A sentence that stands alone in its row, among vehicles that have more to say, is no vehicle."""
    filled = [set(filter(None, cells)) for _, cells in table.rows]
    if max(map(len, filled), default=0) < 2:
        return
    alone = {row: min(texts) for row, texts in enumerate(filled) if len(texts) == 1}
    remarks = {row: text for row, text in alone.items() if len(text.split()) >= _FEWEST_WORDS_OF_A_REMARK}
    names = [cells[0] for row, (_, cells) in enumerate(table.rows) if row not in alone and len(cells[0]) > 1]
    for row, text in alone.items():
        if row in remarks and not any(re.search(rf"\b{re.escape(name)}\b", text, re.I) for name in names):
            warn(f"{table.where(row)}: the remark {quoted(text)} is not used", "notes")
        elif row in remarks or (" " in text and not _LIKE_A_VEHICLE.search(text)):
            remarks.pop(row, None)
            table.fault(row, f"{quoted(text)} looks like a remark: change the vehicles as it says, and delete it")
    table.drop(remarks)


def is_off(cell: str) -> bool:
    """Whether a status says that an order is cancelled, or that a vehicle cannot drive."""
    return bool(_IS_OFF.fullmatch(without_accents(cell)))


def drop_those_off(table: Table) -> None:
    if column := table.column("status"):
        table.drop([row for row, cell in table.values(column).items() if is_off(cell)])


def choose_date(table: Table) -> date | None:
    """Keeps the orders of the date that the caller asks for, and those with none. Returns it, or else the file's."""
    times = TimeColumns(table, "window", "earliest", "latest", "date")
    calendar = calendar_of([times])
    written = times.row_dates | {
        span.row: span.moments[0].date for span in reversed(times.spans) if span.moments[0].date
    }
    if times.date_column:
        written |= times.row_dates  # A night's orders may all have the date on which it begins.
    days = {row: calendar.days[text] for row, text in sorted(written.items()) if text in calendar.days}
    wanted = None if table.hints.date in (None, ALL_DATES) else typed_date(table.hints.date or "")
    if not days:
        return wanted
    is_one_day = len(set(days.values())) == 1 or _is_one_night(times, calendar)
    if calendar.swapped and not is_one_day:
        row = next((row for row, text in written.items() if text in calendar.swapped), min(days))
        column = times.date_column or times.spans[0].columns[0]
        doubt = f"{table.where(row)}: {quoted(written[row])} may have the day first, or the month"
        option = column.option(*(f"{column.field}:{order}" for order in DATE_ORDERS))
        raise InputError(f"{doubt}: settle it with {option}", code="needs_columns")

    first = min(days.values())
    if table.hints.date == ALL_DATES or (is_one_day and wanted is None):
        return None if calendar.swapped else first
    if is_one_day and wanted in (first, *calendar.swapped.values()):
        return wanted
    if wanted not in days.values():
        row = next((row for row, day in days.items() if day != first), min(days))
        dates = listed(map(str, sorted(set(days.values()))))
        doubt = f"{table.where(row)} is for {quoted(written[row])}, and the file has orders for {dates}"
        raise InputError(f"{doubt}: choose one with --date, or `{ALL_DATES}` for one plan over all", code="needs_date")
    table.drop([row for row, day in days.items() if day != wanted])
    return wanted


def _is_one_night(times: TimeColumns, calendar: Calendar) -> bool:
    """Whether every dated order has a window, and all of these open within one night."""
    openings = {}
    for span in times.spans:
        midnight = calendar.midnight(span.moments[0].date or times.row_dates.get(span.row, ""))
        if midnight is not None:
            if span.opens is None or span.opens.seconds is None:
                return False
            openings[span.row] = midnight + span.opens.seconds
    return times.row_dates.keys() <= openings.keys() and max(openings.values()) - min(openings.values()) <= _ONE_NIGHT


def typed_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise InputError(f"--date {quoted(text)} is not a date like 2026-03-09", code="needs_date") from None
