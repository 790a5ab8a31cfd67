"""Reads the rows of a table of orders as the stops of a request."""

import re
from collections.abc import Mapping

from wellworn.formats.base import Json, quoted, warn
from wellworn.formats.spreadsheet.cells import Stored
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.durations import read_durations
from wellworn.formats.spreadsheet.fields import NOTES, STOP_FIELDS, Certainty
from wellworn.formats.spreadsheet.loads import read_loads
from wellworn.formats.spreadsheet.names import read_ids, read_names
from wellworn.formats.spreadsheet.numbers import number, scaled, whole_number
from wellworn.formats.spreadsheet.places import doubt_places, read_places
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.time_columns import TimeColumns
from wellworn.formats.spreadsheet.units import SECONDS_IN
from wellworn.formats.spreadsheet.windows import merged
from wellworn.problem.schema import MAX_NOTE_LENGTH, MAX_NOTES

_PLACE_FIELDS = ("lat", "lon", "x", "y", "place")
_TOTAL = re.compile(r"(grand |sub-? ?)?(totals?|totaal|totale|sum|summe|gesamt|gesamtsumme|zwischensumme):?", re.I)
_TIME_OF_DAY = re.compile(r"[ T]\d\d?:\d\d.*")
_CLOCK_TIME = re.compile(r"(\d\d? ?[-–] ?)?\d\d?([:h]\d\d| ?[ap]m)\b", re.I)
_PRIORITIES = {"low": 0, "normal": 1, "medium": 1, "standard": 1, "high": 2, "urgent": 3, "critical": 3}


def place_columns(table: Table) -> list[Column]:
    return [column for column in table.columns if column.field in _PLACE_FIELDS]


def is_in_degrees(table: Table) -> bool:
    return table.column("x") is None


def drop_totals(table: Table) -> None:
    """A row of totals is labelled so, and has no place. Any but the last might be an order, and gets a warning."""
    places = place_columns(table)
    dropped = []
    for row, (_, cells) in enumerate(table.rows):
        label = next(filter(None, cells))
        if not _TOTAL.fullmatch(label) and not any(
            _TOTAL.fullmatch(table.cell(row, c)) for c in table.columns_of("id")
        ):
            continue
        is_last = row == len(table.rows) - 1
        if all(table.cell(row, column) in ("", label) for column in places):
            dropped.append(row)
            if not is_last:
                table.warn([row], "this row is taken for a total, and left out", "total_row")
        elif is_last:
            dropped.append(row)
            table.fault(row, "this looks like a row of totals: delete it, or if it is a stop, rename it")
    for row in reversed(dropped):
        del table.rows[row]


def _doubt_notes_with_times(table: Table) -> None:
    """Windows under an unknown heading would otherwise be one name among the notes, and the plan would ignore them."""
    for column in table.columns_of(NOTES):
        cells = table.values(column).values()
        if column.certainty == Certainty.GUESS and cells and all(map(_CLOCK_TIME.match, cells)):
            advice = "if they say when to deliver, give the column its field with --column"
            warn(f"{quoted(column.heading)} holds times, which the plan does not keep: {advice}", "unused_times")


class StopColumns:
    """Times are read in two steps, because the first date of the file may be on another sheet."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._windows = TimeColumns(table, "window", "earliest", "latest", "date")
        self._releases = TimeColumns(table, None, "release", None)
        self.times = [self._windows, self._releases]

    def read(self, dimensions: list[Column], calendar: Calendar, depot_row: int | None) -> list[Json]:
        """A stop for each row, the depot's too. One with a bad cell lacks that field."""
        table = self._table
        is_real_day = is_in_degrees(table)
        windows = {
            row: merged([window for windows in by_index.values() for window in windows])
            for row, by_index in self._windows.windows(calendar, is_real_day).items()
        }
        releases = self._releases.windows(calendar, is_real_day)
        self._set_dates_aside(has_windows=bool(windows))
        if not windows:
            _doubt_notes_with_times(table)
        by_field: dict[str, Mapping[int, object]] = {
            "demand": read_loads(table, "demand", dimensions),
            "collect": read_loads(table, "collect", dimensions),
            "priority": self._priorities(),
            "service": read_durations(table, table.column("service")),
            "setup": read_durations(table, table.column("setup")),
            "window": {row: spans[0] for row, spans in windows.items() if len(spans) == 1},
            "windows": {row: spans for row, spans in windows.items() if len(spans) > 1},
            "release": {row: next(iter(by_index.values()))[0][0] for row, by_index in releases.items()},
            "late_cost": read_rates(table, table.column("late_cost"), SECONDS_IN),
            "skills": read_names(table, "skills"),
            "vehicles": read_names(table, "vehicles"),
            "pickup_at": table.read(table.column("pickup_at"), str),
            NOTES: self._notes(),
        }
        ids = read_ids(table, depot_row)
        places = read_places(table)
        stops = [({"id": ids[row]} if row in ids else {}) | places.get(row, {}) for row in range(len(table.rows))]
        for field, values in by_field.items():
            for row, value in values.items():
                stops[row][field] = value
        self._check_places(ids)
        doubt_places(table, places)
        self._check_pickups(stops)
        return stops

    def _set_dates_aside(self, has_windows: bool) -> None:
        """With no times, a date is only a note, as is one that cannot be read. Several may still matter."""
        table = self._table
        column = table.column("date")
        if column and not has_windows:
            table.set_aside(column)
        if table.column("date"):
            return
        for column in table.columns_of(NOTES):
            if column.name in STOP_FIELDS["date"].guesses.split() and column.certainty != Certainty.TOLD:
                dates = {_TIME_OF_DAY.sub("", cell) for cell in table.values(column).values()}
                if len(dates) > 1:
                    warn(
                        f"{quoted(column.heading)} has {len(dates):,} dates, but all orders are planned for one day",
                        "dates",
                    )

    def _priorities(self) -> dict[int, int]:
        column = self._table.column("priority")
        marks = self._table.marks(column) if column else frozenset()
        return self._table.read(
            column, lambda cell: _PRIORITIES[cell.lower()] if cell.lower() in _PRIORITIES else whole_number(cell, marks)
        )

    def _notes(self) -> dict[int, dict[str, str]]:
        columns = self._table.columns_of(NOTES)
        kept = columns[:MAX_NOTES]
        beyond = columns[MAX_NOTES:]
        if unasked := [quoted(column.heading) for column in kept if column.certainty != Certainty.TOLD]:
            warn(f"these columns are kept as notes, and otherwise not used: {', '.join(unasked)}", "notes")
        if beyond:
            warn(
                f"only {MAX_NOTES} columns can be notes: those from {quoted(beyond[0].heading)} on are left out",
                "notes",
            )
        notes: dict[int, dict[str, str]] = {}
        for column in kept:
            for row, text in self._table.values(column).items():
                shortened = str(text) if len(text) <= MAX_NOTE_LENGTH else text[: MAX_NOTE_LENGTH - 1] + "…"
                notes.setdefault(row, {})[column.heading] = shortened
        return notes

    def _check_places(self, ids: dict[int, str]) -> None:
        table = self._table
        filled = {column: table.values(column) for column in place_columns(table)}
        for row, (_, cells) in enumerate(table.rows):
            if empty := [quoted(column.heading) for column, values in filled.items() if row not in values]:
                label = ids.get(row) or next(filter(None, cells))
                table.fault(row, f"there is nothing under {' and '.join(empty)} in the row with {quoted(label)}")

    def _check_pickups(self, stops: list[Json]) -> None:
        if (column := self._table.column("pickup_at")) and self._table.column("id"):
            ids = {stop.get("id") for stop in stops}
            for row, stop in enumerate(stops):
                if "pickup_at" in stop and stop["pickup_at"] not in ids:
                    self._table.fault(row, f"{self._table.shown(row, column)} is the id of no stop")


def read_rates(table: Table, column: Column | None, sizes: Mapping[str, float]) -> dict[int, float]:
    """Costs such as `per hour`, as costs for one of the smallest unit."""
    if column is None:
        return {}
    marks = table.marks(column)
    size = sizes.get(column.unit or "", 1)

    def rate(cell: str) -> float:
        amount = cell if isinstance(cell, Stored) else cell.strip("€$£ ")
        return scaled(number(amount, marks, 0), 1, size)

    return table.read(column, rate)
