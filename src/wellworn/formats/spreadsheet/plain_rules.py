"""Reads the rules that are one number. Such a rule needs only its line in `fields`, which says what it `holds`."""

from functools import partial

from wellworn.formats.spreadsheet.cells import Stored, UnclearError
from wellworn.formats.spreadsheet.columns import Column
from wellworn.formats.spreadsheet.durations import read_durations
from wellworn.formats.spreadsheet.fields import Holds
from wellworn.formats.spreadsheet.numbers import number, scaled, whole_number
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import METRES_IN, SECONDS_IN


def read_plain_rules(table: Table, is_real_day: bool) -> dict[str, dict[int, float]]:
    """By field, and then by row."""
    rules: dict[str, dict[int, float]] = {}
    for field, known in table.vocabulary.fields.items():
        column = table.column(field)
        if column is None or known.holds is None:
            continue
        marks = table.marks(column)
        match known.holds:
            case Holds.MINUTES | Holds.HOURS:
                rules[field] = read_durations(table, column, is_real_day=is_real_day)
            case Holds.COUNT:
                rules[field] = table.read(column, partial(whole_number, marks=marks, low=1))
            case Holds.FACTOR:
                rules[field] = table.read(column, partial(number, marks=marks, low=0.001, high=1000))
            case Holds.COST | Holds.WAGE:
                rules[field] = table.read(column, partial(_cost, table, column))
    return rules


def _cost(table: Table, column: Column, cell: str) -> float:
    """One such as `per hour` becomes a cost for one of the smallest unit. On a plane, no length has a unit."""
    cost = number(cell if isinstance(cell, Stored) else cell.strip("€$£ "), table.marks(column), 0)
    is_wage = table.vocabulary.fields[column.field].holds == Holds.WAGE
    if is_wage and column.unit is None and cost > 1 and table.is_in_degrees:
        raise UnclearError("is a cost, but not for how long", *SECONDS_IN)
    sizes = {**SECONDS_IN, **(METRES_IN if table.is_in_degrees else {})}
    return scaled(cost, 1, sizes.get(column.unit or "", 1))
