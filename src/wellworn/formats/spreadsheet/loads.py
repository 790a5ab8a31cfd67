"""Loads and capacities: which columns are dimensions, which capacity belongs to which load, and in what unit."""

from collections.abc import Sequence

from wellworn.errors import InputError
from wellworn.formats.base import listed, quoted
from wellworn.formats.spreadsheet.cells import CellError, UnclearError
from wellworn.formats.spreadsheet.columns import Column, conflict
from wellworn.formats.spreadsheet.fields import MEASURES
from wellworn.formats.spreadsheet.numbers import number, scaled, without_unit
from wellworn.formats.spreadsheet.table import Table
from wellworn.formats.spreadsheet.units import COUNTING_WORDS, LOAD_UNITS, UNIT_WORDS, unit_named
from wellworn.formats.spreadsheet.vocabulary import Certainty

Load = float | list[float]

_BULK = ("weight", "volume", "pallets")
_GENERAL_WORDS = {*UNIT_WORDS, *" ".join(MEASURES.values()).split(), "total", "load"}
_NO_LIMIT = 10**9
_NO_LIMIT_WORDS = ("unlimited", "no limit", "∞")


def choose_dimensions(stops: Table, count: int | None, capacities: Sequence[Column] = ()) -> list[Column]:
    """A column of stops for each dimension. There are `count`, if a capacity says so; `capacities` may name them."""
    field = "demand" if stops.column("demand") else "collect"
    candidates = sorted(stops.columns_of(field), key=lambda column: (column.index, column.position))
    if not candidates:
        return []
    named = [column for capacity in capacities if capacity.measure and (column := _partner(capacity, candidates))]
    if named and all(capacity.measure for capacity in capacities):
        chosen = [column for column in candidates if column in named]
    elif count is None:
        surest = min(map(_doubt, candidates))
        chosen = [column for column in candidates if _doubt(column) == surest]
        if surest > Certainty.OWN_NAME:
            chosen = [column for column in chosen if column.measure in _BULK] or chosen
    else:
        ranked = sorted(candidates, key=lambda column: (column not in named, _doubt(column)))
        if (
            len(ranked) > count
            and ranked[count - 1] not in named
            and _doubt(ranked[count]) == _doubt(ranked[count - 1])
        ):
            raise conflict(ranked[count - 1], ranked[count], "the load that the capacity limits")
        if len(ranked) < count:
            headings = listed(column.heading for column in candidates)
            detail = f"the capacity has {count} numbers, but the only loads are {headings}: name others with --column"
            raise InputError(detail, code="needs_columns")
        chosen = [column for column in candidates if column in ranked[:count]]
    for column in candidates:
        if column not in chosen:
            stops.set_aside(column)
    return chosen


def read_loads(table: Table, field: str, dimensions: list[Column]) -> dict[int, Load]:
    """By row, in the order and the units of the `dimensions`."""
    columns = _matched(table, field, dimensions)
    is_capacity = field == "capacity"
    amounts = [
        _amounts(table, column, like) if column else {} for column, like in zip(columns, dimensions, strict=True)
    ]
    if is_capacity:
        _refuse_gaps(table, [column for column in columns if column])
    loads: dict[int, Load] = {}
    for row in sorted(set().union(*amounts)):
        load = [by_row.get(row, _NO_LIMIT if is_capacity else 0) for by_row in amounts]
        loads[row] = load if len(load) > 1 else load[0]
    return loads


def _refuse_gaps(fleet: Table, columns: list[Column]) -> None:
    """An empty capacity may be none, or no limit. The caller's capacity is for the vehicles that have none at all."""
    filled = {column: fleet.values(column) for column in columns}
    for row in range(len(fleet.rows)):
        empty = [column.heading for column in columns if row not in filled[column]]
        if empty and (len(empty) < len(columns) or fleet.hints.capacity is None):
            label = next(filter(None, fleet.rows[row][1]))
            advice = "write a number or `unlimited`" + (", or give --capacity" if len(empty) == len(columns) else "")
            fleet.fault(row, f"there is nothing under {listed(empty)} in the row with {quoted(label)}: {advice}")


def _doubt(column: Column) -> Certainty:
    return min(column.certainty, Certainty.KNOWN_NAME)


def _partner(column: Column, others: Sequence[Column]) -> Column | None:
    """The only one of the others that is counted in the same thing. Of several, `Dry (kg)` goes with `Dry (t)`."""
    alike = [other for other in others if other.measure == column.measure]
    shared = {other: len(other.words & column.words - _GENERAL_WORDS) for other in alike}
    alike = [other for other in alike if shared[other] == max(shared.values())]
    surest = [other for other in alike if _doubt(other) == min(map(_doubt, alike))]
    return surest[0] if len(surest) == 1 else None


def _matched(table: Table, field: str, dimensions: list[Column]) -> list[Column | None]:
    """For each dimension, the table's column of that field: by what they count, and the rest in their order."""
    columns = sorted(table.columns_of(field), key=lambda column: (column.index, column.position))
    if not columns or columns == dimensions:
        return [*columns] or [None] * len(dimensions)
    matched = {like: _partner(like, columns) if like.measure else None for like in dimensions}
    open_dimensions = [like for like, column in matched.items() if column is None]
    rest = [column for column in columns if column not in matched.values()]
    if len(rest) == len(open_dimensions):
        for like, column in zip(open_dimensions, rest, strict=True):
            if not (like.measure and column.measure and like.measure != column.measure):
                matched[like] = column
    unmatched = [column for column in columns if column not in matched.values()]
    if unmatched and (field != "capacity" or not any(matched.values())):
        loads = " or ".join(quoted(like.heading) for like in dimensions)
        detail = f"it is not clear that {quoted(unmatched[0].heading)} is counted like {loads}"
        advice = f"give both the same unit, or leave one out, as with {unmatched[0].option('ignore')}"
        raise InputError(f"{detail}: {advice}", code="needs_columns")
    for column in unmatched:  # No order has such a load.
        table.set_aside(column)
    return list(matched.values())


def _amounts(table: Table, column: Column, like: Column) -> dict[int, float]:
    """A cell may name its own unit, like `12 kg`. With no unit in the heading, such cells give it, if they agree."""
    marks = table.marks(column)
    if column.unit is None:
        words = (without_unit(cell[:40])[1] for cell in table.values(column).values())
        named = sorted({unit for word in words if word and (unit := unit_named(word, LOAD_UNITS))})
        column.unit = named[0] if len(named) == 1 else None

    def amount(cell: str) -> float:
        if column.field == "capacity" and cell.lower() in _NO_LIMIT_WORDS:
            return _NO_LIMIT
        text, word = without_unit(cell)
        unit = unit_named(word, LOAD_UNITS) if word else column.unit
        if word and not unit and (word not in COUNTING_WORDS or column.unit):
            raise CellError("is not a number")
        value = number(text, marks, 0)
        if unit is None:
            return value
        if column.unit is None:
            raise UnclearError("is in another unit than others in its column, which has none", *named)
        measure, size = LOAD_UNITS[unit]
        wanted_measure, wanted_size = LOAD_UNITS[like.unit or column.unit]
        if measure != wanted_measure:
            raise CellError(f"is a {measure}, not a {wanted_measure}")
        return value if size == wanted_size else round(scaled(value, size, wanted_size), 6)

    return table.read(column, amount)
