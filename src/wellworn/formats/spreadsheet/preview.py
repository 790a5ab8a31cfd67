"""How a table was understood, for a person to check and to correct."""

import re
from collections import Counter
from dataclasses import dataclass, field

from wellworn.formats.base import Json
from wellworn.formats.clock import clock, clock_spans, lasting
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.fields import NOTES
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.typed import capacity_text
from wellworn.formats.tours import plain, windows_of

_SAMPLES = 3
_LONGEST_SAMPLE = 80
_AXES = ("lat", "lon", "x", "y")


@dataclass
class Preview:
    """The reader fills it in as it goes, so that it shows as much as was understood before a refusal."""

    sheets: list[str] = field(default_factory=list)
    table: Table | None = None
    fleet: Table | None = None
    stops: list[Json] = field(default_factory=list)
    """One for each row of the table, the depot's too."""
    depot_row: int | None = None
    depot: Json | None = None
    is_depot_given: bool = False
    needs_speed: bool = False
    load_units: list[str | None] = field(default_factory=list)
    capacity: float | list[float] | None = None
    """The caller's, in those units."""

    def to_dict(self) -> Json | None:
        table = self.table
        if table is None and not self.sheets:
            return None
        return {
            "sheets": self.sheets,
            "sheet": table and table.header.grid.sheet,
            "stops": len(table.rows) - (self.depot_row is not None) if table else 0,
            "vehicles": len(self.fleet.rows) if self.fleet else 0,
            "in_degrees": bool(table and table.is_in_degrees),
            "needs_speed": self.needs_speed,
            "load_units": self.load_units,
            "capacity": None if self.capacity is None else capacity_text(self.capacity, self.load_units),
            "depot": self.depot
            and {"id": self.depot.get("id"), "place": _place(self.depot), "is_given": self.is_depot_given},
            **_columns(table, self.stops, self.depot_row),
            "fleet": _columns(self.fleet, [], None),
        }


def _columns(table: Table | None, stops: list[Json], depot_row: int | None) -> Json:
    """A table's columns, and the fields that they may be given."""
    if table is None:
        return {"columns": [], "fields": []}
    columns = []
    for column in table.columns:
        rows = _telling_rows(table, column, depot_row)
        understood = [_understood(table, column, stops[row]) if stops else "" for row in rows]
        columns.append(
            {
                "heading": column.heading,
                "field": column.field,
                "unit": column.unit,
                "question": _question(table, column),
                "refused": [table.rows[row][0] in table.refused_cells.get(column, ()) for row in rows],
                "cells": [str(table.cell(row, column)[:_LONGEST_SAMPLE]) for row in rows],
                "read": [text[:_LONGEST_SAMPLE] for text in understood],
            }
        )
    fields = table.vocabulary.fields.items()
    return {
        "columns": columns,
        "fields": [{"field": key, "label": known.label, "units": known.units} for key, known in fields],
    }


def _telling_rows(table: Table, column: Column, depot_row: int | None) -> list[int]:
    """Those whose cells were refused, then one of the usual shape, then one of each other shape, the rarest first."""
    shapes = {row: _shape(cell) for row, cell in table.values(column).items() if row != depot_row}
    counts = Counter(shapes.values())
    first_row = {shape: row for row, shape in reversed(shapes.items())}
    by_count = [first_row[shape] for shape, _ in counts.most_common()]
    numbers = set(table.refused_cells.get(column, ()))
    refused = [row for row in shapes if table.rows[row][0] in numbers][: _SAMPLES - 1]
    wanted = dict.fromkeys([*refused, *by_count[:1], *reversed(by_count), *shapes])
    return sorted(list(wanted)[:_SAMPLES])


def _shape(cell: str) -> str:
    """`12 kg` and `7 t` have one shape, and `1,5` has another."""
    return re.sub(r"[^\W\d]+( [^\W\d]+)*", "a", re.sub(r"\d+", "9", cell[:_LONGEST_SAMPLE]))


def _question(table: Table, column: Column) -> Json | None:
    question = table.asked_about.get(column)
    return None if question is None else question._asdict()


def _understood(table: Table, column: Column, stop: Json) -> str:
    """Empty for a cell that was refused."""
    name = column.field
    windows = windows_of(stop)
    if name == "window":
        return clock_spans(windows)
    if name in ("earliest", "latest") and windows:
        return clock(windows[min(column.index, len(windows)) - 1][name == "latest"])
    if name == "place":
        return _place(stop)
    if name == NOTES:
        return str(stop.get(NOTES, {}).get(column.heading, ""))
    value = stop.get(name)
    if value is None or isinstance(value, str):
        return value or ""
    if name in ("skills", "vehicles"):
        return ", ".join(value)
    if isinstance(value, list):
        columns = sorted(table.columns_of(name), key=lambda other: (other.index, other.position))
        return plain(value[columns.index(column)]) if name == "demand" else " / ".join(map(plain, value))
    return {"service": lasting, "setup": lasting, "release": clock}.get(name, plain)(value)


def _place(place: Json) -> str:
    return ", ".join(plain(place[axis]) for axis in _AXES if axis in place)
