"""Cells that hold words: ids, lists of skills or vehicles, yes and no."""

import re

from wellworn.formats.base import quoted
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.table import Table

_BETWEEN = re.compile(r"[,;|\n]")
_YES = {"yes", "y", "true", "x", "ja", "j", "oui", "si", "sí", "sì", "sim", "tak", "wahr", "waar", "vrai"}
_NO = {"no", "n", "false", "nein", "nee", "non", "não", "nie", "falsch", "onwaar", "faux"}


def is_yes_or_no(cell: str) -> bool:
    return cell.lower() in _YES | _NO


def yes_or_no(cell: str) -> bool:
    if not is_yes_or_no(cell) and cell not in ("0", "1"):
        raise CellError("is neither yes nor no")
    return cell == "1" or cell.lower() in _YES


def read_ids(table: Table, depot_row: int | None = None) -> dict[int, str]:
    """By row; none if the table has no column of ids. The depot needs none."""
    column = table.column("id")
    if column is None:
        return {}
    ids = {}
    first_rows: dict[str, int] = {}
    for row, name in enumerate(table.cells(column)):
        if not name:
            if row != depot_row:
                table.fault(row, f"the cell under {quoted(column.heading)} is empty")
            continue
        ids[row] = str(name)
        first = first_rows.setdefault(name, row)
        if first != row:
            table.fault(row, f"the id {quoted(name)} is already on {table.where(first)}")
    return ids


def read_names(table: Table, field: str) -> dict[int, list[str]]:
    """By row, the names in all of a field's columns, like `fridge, tail lift`."""
    names: dict[int, list[str]] = {}
    for column in table.columns_of(field):
        for row, cell in table.values(column).items():
            listed = [*names.get(row, ()), *(name.strip() for name in _BETWEEN.split(cell))]
            if filled := list(dict.fromkeys(filter(None, listed))):
                names[row] = filled
    return names
