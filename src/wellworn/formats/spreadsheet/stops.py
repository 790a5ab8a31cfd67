"""Reads the rows of a table of orders as the stops of a request."""

import re
from collections.abc import Mapping

from wellworn.formats.base import Json, listed, quoted, warn
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.choice import find_identities
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.fields import NOTES
from wellworn.formats.spreadsheet.headings import without_accents
from wellworn.formats.spreadsheet.kinds import turn_into_pickups
from wellworn.formats.spreadsheet.loads import read_loads
from wellworn.formats.spreadsheet.names import read_ids, read_names
from wellworn.formats.spreadsheet.numbers import whole_number
from wellworn.formats.spreadsheet.places import check_places, read_places
from wellworn.formats.spreadsheet.plain_rules import read_plain_rules
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.time_columns import TimeColumns
from wellworn.formats.spreadsheet.vocabulary import Certainty
from wellworn.formats.spreadsheet.windows import merged
from wellworn.problem.values import MAX_NOTE_LENGTH, MAX_NOTES

_LONGEST_NAME = 200
_PRIORITY_WORDS = (
    "low economy niedrig laag basse baja bassa baixa niski",
    "normal medium standard regular mittel normaal normale moyenne media normalny",
    "high express priority hoch hoog haute alta wysoki",
    "urgent veryhigh sameday critical rush dringend eilig spoed urgente pilne",
)
_PRIORITIES = {word: level for level, words in enumerate(_PRIORITY_WORDS) for word in words.split()}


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
        is_real_day = table.is_in_degrees or self._windows.shows_clock
        windows = {
            row: merged([window for windows in by_index.values() for window in windows])
            for row, by_index in self._windows.windows(calendar).items()
        }
        releases = self._releases.windows(calendar)
        by_field: dict[str, Mapping[int, object]] = {
            "demand": read_loads(table, "demand", dimensions),
            "collect": read_loads(table, "collect", dimensions),
            "priority": self._priorities(),
            **read_plain_rules(table, is_real_day),
            "window": {row: spans[0] for row, spans in windows.items() if len(spans) == 1},
            "windows": {row: spans for row, spans in windows.items() if len(spans) > 1},
            "release": {row: next(iter(by_index.values()))[0][0] for row, by_index in releases.items()},
            "skills": read_names(table, "skills"),
            "vehicles": read_names(table, "vehicles"),
            **{field: table.read(column, _one_line) for field, column in find_identities(table).items()},
            "pickup_at": table.read(table.column("pickup_at"), str),
            NOTES: self._notes(),
        }
        ids = read_ids(table, depot_row)
        places = read_places(table)
        known = self._known_places(by_field.get("customer", {}))
        places |= known
        stops = [({"id": ids[row]} if row in ids else {}) | places.get(row, {}) for row in range(len(table.rows))]
        for field, values in by_field.items():
            for row, value in values.items():
                stops[row][field] = value
        turn_into_pickups(table, stops)
        self._check_places(ids, known)
        check_places(table, places)
        self._check_pickups(stops)
        return stops

    def _priorities(self) -> dict[int, int]:
        column = self._table.column("priority")
        marks = self._table.marks(column) if column else frozenset()

        def priority(cell: str) -> int:
            if not cell[0].isalpha():
                return whole_number(cell, marks)
            word = re.sub(r"[ -]", "", without_accents(cell))
            if word not in _PRIORITIES:
                raise CellError("is neither a whole number, nor low, normal, high or urgent")
            return _PRIORITIES[word]

        return self._table.read(column, priority)

    def _notes(self) -> dict[int, dict[str, str]]:
        columns = [column for column in self._table.columns if column.field in (NOTES, "customer", "zone")]
        kept = columns[:MAX_NOTES]
        beyond = columns[MAX_NOTES:]
        if unasked := [
            column.heading for column in kept if column.field == NOTES and column.certainty != Certainty.TOLD
        ]:
            warn(f"these columns are kept as notes, and otherwise not used: {listed(unasked)}", "notes")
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

    def _known_places(self, customers: Mapping[int, object]) -> dict[int, Json]:
        """Of the rows that have no coordinates, and whose customer the site knows."""
        table = self._table
        places = table.hints.places or {}
        axis = "lat" if table.is_in_degrees else "x"
        located = {row for column in table.place_columns for row in table.values(column)}
        found = {row: places.get(str(customer), {}) for row, customer in customers.items() if row not in located}
        return {row: dict(place) for row, place in found.items() if axis in place}

    def _check_places(self, ids: dict[int, str], known: dict[int, Json]) -> None:
        table = self._table
        filled = {column: table.values(column) for column in table.place_columns}
        for row, (_, cells) in enumerate(table.rows):
            if row in known:
                continue
            label = ids.get(row) or next(filter(None, cells))
            if not filled:
                table.fault(row, f"the site does not know where the customer of {quoted(label)} is: add coordinates")
            if empty := [quoted(column.heading) for column, values in filled.items() if row not in values]:
                table.fault(row, f"there is nothing under {' and '.join(empty)} in the row with {quoted(label)}")

    def _check_pickups(self, stops: list[Json]) -> None:
        if (column := self._table.column("pickup_at")) and self._table.column("id"):
            ids = {stop.get("id") for stop in stops}
            for row, stop in enumerate(stops):
                if "pickup_at" in stop and stop["pickup_at"] not in ids:
                    self._table.fault(row, f"{self._table.shown(row, column)} is the id of no stop")


def _one_line(cell: str) -> str:
    return " ".join(cell[:_LONGEST_NAME].split())
