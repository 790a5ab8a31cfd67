"""How a table was understood, for a person to check and to correct."""

from dataclasses import dataclass, field

from wellworn.formats.base import Json
from wellworn.formats.clock import clock, clock_spans, lasting
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.fields import NOTES
from wellworn.formats.spreadsheet.table import Table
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
        rows = [row for row in table.values(column) if row != depot_row][:_SAMPLES]
        understood = [_understood(table, column, stops[row]) if stops else "" for row in rows]
        columns.append(
            {
                "heading": column.heading,
                "field": column.field,
                "unit": column.unit,
                "is_asked_about": column in table.asked_about,
                "cells": [str(table.cell(row, column)[:_LONGEST_SAMPLE]) for row in rows],
                "read": [text[:_LONGEST_SAMPLE] for text in understood],
            }
        )
    fields = table.vocabulary.fields.items()
    return {
        "columns": columns,
        "fields": [{"field": key, "label": known.label, "units": known.units} for key, known in fields],
    }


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
