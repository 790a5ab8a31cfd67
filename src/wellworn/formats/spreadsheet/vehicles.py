"""Reads the rows of a table of vehicles as the vehicles of a request."""

from collections.abc import Mapping
from functools import partial
from statistics import mode

from wellworn.formats.base import Json, listed, warn
from wellworn.formats.spreadsheet.cells import CellError, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.durations import read_durations
from wellworn.formats.spreadsheet.fields import IGNORE
from wellworn.formats.spreadsheet.loads import Load, read_loads
from wellworn.formats.spreadsheet.names import is_yes_or_no, read_ids, read_names, yes_or_no
from wellworn.formats.spreadsheet.numbers import Marks, number, scaled, whole_number, without_unit
from wellworn.formats.spreadsheet.places import read_places
from wellworn.formats.spreadsheet.plain_rules import read_plain_rules
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.time_columns import TimeColumns
from wellworn.formats.spreadsheet.units import METRES_IN, unit_named
from wellworn.formats.spreadsheet.vocabulary import Certainty
from wellworn.formats.spreadsheet.written_span import Window

_SHORTEST_RANGE = 3000  # Metres.


def capacity_count(table: Table) -> int | None:
    """How many dimensions the capacities have: one for each column, or for each number of a cell like `1200/8.5`."""
    columns = table.columns_of("capacity")
    if len(columns) != 1:
        return len(columns) or None
    counts = [cell.count("/") + 1 for cell in table.values(columns[0]).values()]
    return mode(counts) if counts else None


class VehicleColumns:
    """Times are read in two steps, because the first date of the file may be on another sheet."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._shifts = TimeColumns(table, "window", "earliest", "latest")
        self._break_windows = TimeColumns(table, "break_window", "break_earliest", "break_latest")
        self.times = [self._shifts, self._break_windows]

    def read(self, dimensions: list[Column], calendar: Calendar) -> list[Json]:
        """`dimensions` are the stops' columns of loads."""
        table = self._table
        lengths = METRES_IN if table.is_in_degrees else {}  # On a plane, the unit of a distance is not known.
        is_real_day = table.is_in_degrees or self._shifts.shows_clock
        by_field: dict[str, Mapping[int, object]] = {
            "id": read_ids(table),
            "count": _counts(table),
            "capacity": self._capacities(dimensions),
            "shift": self._read_shifts(calendar),
            **read_plain_rules(table, is_real_day),
            "max_distance": self._max_distances(lengths),
            "skills": read_names(table, "skills"),
            "return_to_depot": table.read(table.column("return_to_depot"), yes_or_no),
            "breaks": self._breaks(calendar),
            "start": read_places(table, "start_"),
            "end": read_places(table, "end_"),
            "depot": read_places(table, "depot_"),
        }
        unused = [column.heading for column in table.columns_of(IGNORE) if column.certainty != Certainty.TOLD]
        if unused:
            warn(f"these columns of the vehicles are not used: {listed(unused)}", "unused_columns")
        return [
            {field: values[row] for field, values in by_field.items() if row in values}
            for row in range(len(table.rows))
        ]

    def _capacities(self, dimensions: list[Column]) -> Mapping[int, Load]:
        table = self._table
        columns = table.columns_of("capacity")
        if len(columns) == 1 and capacity_count(table) not in (None, 1):
            marks = table.marks(columns[0])
            return table.read(columns[0], lambda cell: [number(part, marks, 0) for part in cell.split("/")])
        return read_loads(table, "capacity", dimensions or columns)

    def _read_shifts(self, calendar: Calendar) -> dict[int, Window]:
        shifts = {}
        for row, by_index in self._shifts.windows(calendar).items():
            shifts[row], *others = (window for windows in by_index.values() for window in windows)
            if others:
                self._table.fault(row, "a vehicle has one shift: give it a break, or a row for each shift")
        return shifts

    def _max_distances(self, lengths: Mapping[str, float]) -> dict[int, float]:
        column = self._table.column("max_distance")
        if column is None:
            return {}

        def distance(cell: str) -> float:
            text, word = without_unit(cell)
            unit = unit_named(word, METRES_IN) if word else column.unit
            if word and not unit:
                raise CellError("is not a distance like 150 km")
            length = scaled(number(text, self._table.marks(column), 0), lengths.get(unit or "", 1))
            if lengths and unit is None and length < _SHORTEST_RANGE:
                raise UnclearError("has no unit", *lengths)
            return length

        return self._table.read(column, distance)

    def _breaks(self, calendar: Calendar) -> dict[int, list[Json]]:
        """A break has a length, and a window in which it starts. With no length, it fills that window."""
        table = self._table
        windows = self._break_windows.windows(calendar)
        is_real_day = table.is_in_degrees or self._break_windows.shows_clock
        lengths = {
            column.index: read_durations(table, column, is_real_day=is_real_day) for column in table.columns_of("break")
        }
        breaks: dict[int, list[Json]] = {}
        for row in range(len(table.rows)):
            own_windows = windows.get(row, {})
            own_lengths = {index: by_row[row] for index, by_row in lengths.items() if by_row.get(row)}
            if own_lengths.keys() - own_windows.keys():
                table.fault(row, "a break needs a time: add a column 'Break window', with cells like 11:30-13:30")
            for index, spans in sorted(own_windows.items()):
                for opens, closes in spans:
                    is_fixed = index not in lengths
                    length = closes - opens if is_fixed else own_lengths.get(index)
                    if length:
                        window = [opens, opens if is_fixed else closes]
                        breaks.setdefault(row, []).append({"duration": length, "window": window})
        return breaks


def drop_unused_vehicles(table: Table) -> None:
    """A vehicle with a `count` of 0, or of `no`, is off today."""
    table.drop([row for row, count in _counts(table).items() if count == 0])


def _counts(table: Table) -> dict[int, int]:
    column = table.column("count")
    return table.read(column, partial(_count, marks=table.marks(column))) if column else {}


def _count(cell: str, marks: Marks) -> int:
    return int(yes_or_no(cell)) if is_yes_or_no(cell) else whole_number(cell, marks)
