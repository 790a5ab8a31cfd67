"""Gives each column of a table its field: the one that the caller names, or else the one that its heading suggests."""

from collections.abc import Mapping
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import quoted
from wellworn.formats.spreadsheet.cells import column_letters
from wellworn.formats.spreadsheet.fields import MEASURES
from wellworn.formats.spreadsheet.headings import Heading, parse_heading, without_accents
from wellworn.formats.spreadsheet.units import LOAD_UNITS, unit_named
from wellworn.formats.spreadsheet.vocabulary import Certainty, Vocabulary

_LONGEST_HEADING = 180  # A note's name may have 200 characters.
_ORDER_BY_FIRST_AXIS = {"lat": "lat,lon", "lon": "lon,lat", "lng": "lon,lat"}


@dataclass(eq=False)
class Column:
    """`heading` is unique in its table. `name` is the known name by which the column was recognised."""

    position: int
    heading: str
    field: str
    certainty: Certainty
    name: str = ""
    unit: str | None = None
    is_unit_told: bool = False
    index: int = 1
    measure: str | None = None
    """What a load is counted in: a key of `MEASURES`."""

    @property
    def words(self) -> set[str]:
        heading = parse_heading(self.heading)
        return {*heading.words, *heading.units}

    def option(self, *meanings: str) -> str:
        """What the caller types to give this column one of these meanings, such as `service:min`."""
        return "--column " + " or ".join(repr(f"{self.heading}={meaning}") for meaning in meanings)


def columns_of(headings: list[str], vocabulary: Vocabulary, told: Mapping[str, str]) -> list[Column]:
    """`told` has the caller's `field` or `field:unit` by heading. Several columns may still claim one field."""
    told = {heading_key(heading): wish for heading, wish in told.items()}
    columns = []
    taken: set[str] = set()
    for position, text in enumerate(headings):
        heading = " ".join(text[:_LONGEST_HEADING].split()) or f"column {column_letters(position)}"
        if heading_key(heading) in taken:
            heading = f"{heading} (column {column_letters(position)})"
        taken.add(heading_key(heading))
        columns.append(_column(position, heading, parse_heading(text), vocabulary, told.get(heading_key(heading))))
    return columns


def heading_key(heading: str) -> str:
    """The caller may write a heading in another letter case, and with other spaces."""
    return "".join(without_accents(heading).split())


def conflict(first: Column, second: Column, what: str) -> InputError:
    detail = f"the columns {quoted(first.heading)} and {quoted(second.heading)} could both be {what}"
    return InputError(f"{detail}: say which is not, as with {second.option('ignore')}", code="needs_columns")


def _column(position: int, text: str, heading: Heading, vocabulary: Vocabulary, wish: str | None) -> Column:
    match = vocabulary.match(heading)
    column = Column(position, text, vocabulary.leftover, Certainty.UNKNOWN, index=heading.index or 1)
    if match:
        column.field, column.certainty, column.name = match
    field, _, told_unit = (wish or "").strip().lower().partition(":")
    field = field.replace(" ", "_")
    if field in vocabulary.fields:
        column.field = field
        column.certainty = Certainty.TOLD

    units = vocabulary.fields[column.field].units
    is_named_by_its_unit = column.name in ("kg", "kgs", "lbs", "m3", "cbm")
    words = [*heading.units, column.name] if is_named_by_its_unit else heading.units
    column.unit = next(filter(None, (unit_named(word, units) for word in words)), None)
    if "lon,lat" in units:
        axes = [word[:3] for word in (*heading.words, *heading.units) if word[0] == "l"]
        if axes:
            column.unit = next((_ORDER_BY_FIRST_AXIS[axis] for axis in axes if axis in _ORDER_BY_FIRST_AXIS), None)
    if told_unit and column.certainty == Certainty.TOLD:
        column.unit = unit_named(told_unit.strip(), units)
        column.is_unit_told = True
        if column.unit is None:
            allowed = f"one of {', '.join(units)}" if units else "left out"
            raise InputError(f"--column {quoted(text)}: the unit of {field} must be {allowed}", code="needs_columns")

    if column.unit in LOAD_UNITS:
        column.measure = LOAD_UNITS[column.unit][0]
    else:
        named = {*heading.words, *heading.units, column.name}
        column.measure = next((measure for measure, names in MEASURES.items() if named & set(names.split())), None)
    return column
