"""The rows below a header, read a column at a time. Bad cells are gathered, so that all can be reported at once."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from wellworn.errors import Fault, InputError, TooLargeError
from wellworn.formats.base import DECIMAL_MARKS, Hints, quoted
from wellworn.formats.spreadsheet.cells import MAX_COLUMNS, CellError, Row, UnclearError
from wellworn.formats.spreadsheet.columns import Column, columns_of
from wellworn.formats.spreadsheet.header import Header
from wellworn.formats.spreadsheet.numbers import EITHER_MARK, Marks, marks_in, proven_marks
from wellworn.formats.spreadsheet.units import UNIT_WORDS
from wellworn.formats.spreadsheet.vocabulary import Vocabulary

MAX_FAULTS = 200

T = TypeVar("T")

_NOTHING = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "none", "\\n"}
"""What exports write for no value. `n/a` and `NaN` are not among them, as they often stand for a failed look-up."""

_DEGREES = ("lat", "lon")
_AMOUNTS = ("x", "y", "demand", "collect", "capacity", "max_distance")
_UNIT_LABEL = re.compile(
    r"[(\[].*[)\]]|[hms]{1,2}(:[ms]{2})+|°|deg(rees)?|pcs|m³|-|([€$£]|eur|usd|gbp|chf)( ?/ ?\w+)?", re.I
)


class Question(NamedTuple):
    """A doubt about a column, and the meanings that would settle it, like `service:min`."""

    doubt: str
    meanings: tuple[str, ...]


class Table:
    """A row is known by its position in `rows`, and shown to the user by its number in the file."""

    def __init__(
        self, header: Header, vocabulary: Vocabulary, hints: Hints, most_rows: int, what: str, source: str = ""
    ) -> None:
        """`what` names the rows in a message, and `source` the table, where it is not the only one."""
        self.header = header
        self.vocabulary = vocabulary
        self.hints = hints
        self.asked_about: dict[Column, Question] = {}
        """The first question about each column."""
        self.refused_cells: dict[Column, list[int]] = {}
        """By their rows' numbers in the file."""
        self.is_on_a_plane = False
        """For a table with no places of its own: whether the stops have `x` and `y`."""
        self._source = source
        self._faults: dict[tuple[int, str], None] = {}
        self.rows = self._without_hidden(list(self._data_rows(most_rows, what)))
        self._marks: dict[Column, Marks] = {}
        headings = self._with_units_row(header.cells)
        width = max((len(cells) for _, cells in self.rows), default=0)
        if header.grid.separator is not None and header.number:
            self._refuse_cells_beyond(len(headings))
        else:
            headings += [""] * (min(width, MAX_COLUMNS) - len(headings))
        columns = columns_of(headings, vocabulary, hints.columns or {})
        self.columns = [column for column in columns if headings[column.position] or any(self.cells(column))]

    @property
    def is_in_degrees(self) -> bool:
        return self.column("x") is None and not self.is_on_a_plane

    @property
    def place_columns(self) -> list[Column]:
        return [column for column in self.columns if column.field in ("lat", "lon", "x", "y", "place")]

    def columns_of(self, field: str | None) -> list[Column]:
        return [column for column in self.columns if column.field == field]

    def column(self, field: str | None) -> Column | None:
        return next(iter(self.columns_of(field)), None)

    def set_aside(self, column: Column) -> None:
        """The column is not used for the field that it seemed to hold."""
        column.field = self.vocabulary.leftover
        column.unit = None

    def drop(self, rows: Collection[int]) -> None:
        """The rows are not read, and what is wrong with them does not matter. Those below move up."""
        numbers = {self.rows[row][0] for row in rows}
        self.rows = [row for row in self.rows if row[0] not in numbers]
        self._faults = {fault: None for fault in self._faults if fault[0] not in numbers}

    def cell(self, row: int, column: Column) -> str:
        cells = self.rows[row][1]
        return cells[column.position] if column.position < len(cells) else ""

    def cells(self, column: Column) -> list[str]:
        return [self.cell(row, column) for row in range(len(self.rows))]

    def values(self, column: Column) -> dict[int, str]:
        """The cells that hold something, by row."""
        return {row: cell for row, cell in enumerate(self.cells(column)) if cell.lower() not in _NOTHING}

    def read(self, column: Column | None, parse: Callable[[str], T]) -> dict[int, T]:
        """The value of each filled cell, by row. A cell that `parse` refuses becomes a fault."""
        parsed = {}
        for row, cell in (self.values(column) if column else {}).items():
            try:
                parsed[row] = parse(cell)
            except CellError as error:
                assert column is not None
                self.refuse(row, column, error)
        return parsed

    def marks(self, column: Column) -> Marks:
        """What may be a column's decimal mark: the one that it proves, or else the one that the others prove.

        Degrees are often pasted in from elsewhere, so they settle it only if they agree with the mark that is usual
        with the file's separator. With no proof at all, so must the mark that is written.
        """
        if self.hints.decimal:
            return frozenset(DECIMAL_MARKS[self.hints.decimal])
        if column not in self._marks:
            usual = {None: EITHER_MARK, ";": frozenset(",")}.get(self.header.grid.separator, frozenset("."))
            cells = self.cells(column)
            rules = [field for field, known in self.vocabulary.fields.items() if known.holds]
            unproven = (self._proven(_DEGREES) or marks_in("".join(cells))) | usual
            self._marks[column] = proven_marks(cells) or self._proven([*_AMOUNTS, *rules]) or unproven
        return self._marks[column]

    @property
    def typed_marks(self) -> Marks:
        """What may be the decimal mark of a number that the caller typed: only one that the file's amounts prove."""
        return frozenset(DECIMAL_MARKS[self.hints.decimal]) if self.hints.decimal else self._proven(_AMOUNTS)

    def shown(self, row: int, column: Column) -> str:
        return f"{quoted(self.cell(row, column))} under {quoted(column.heading)}"

    def where(self, row: int) -> str:
        return self._line(self.rows[row][0])

    def fault(self, row: int, message: str) -> None:
        self._faults[self.rows[row][0], message] = None

    def refuse(self, row: int, column: Column, error: CellError, shown: str | None = None) -> None:
        """`shown` quotes the cells, if they are several."""
        message = f"{shown or self.shown(row, column)} {error}"
        if isinstance(error, UnclearError):
            self.ask(row, column, message, *(f"{column.field}:{unit}" for unit in error.units))
        else:
            self.refused_cells.setdefault(column, []).append(self.rows[row][0])
            self.fault(row, message)

    def ask(self, row: int, column: Column, doubt: str, *meanings: str) -> None:
        """A fault that the caller settles, by giving the column one of these meanings."""
        self.asked_about.setdefault(column, Question(doubt, meanings))
        self.refused_cells.setdefault(column, []).append(self.rows[row][0])
        self.fault(row, f"{doubt}: settle it with {column.option(*meanings)}")

    @property
    def faults(self) -> list[Fault]:
        in_order = sorted(self._faults, key=lambda fault: fault[0])
        return [Fault(self._line(number), message) for number, message in in_order]

    def _proven(self, fields: Sequence[str]) -> Marks:
        return proven_marks(cell for column in self.columns if column.field in fields for cell in self.cells(column))

    def _line(self, number: int) -> str:
        line = f"line {number}" if self.header.grid.sheet is None else f"row {number}"
        return f"{self._source}, {line}" if self._source else line

    def _data_rows(self, most: int, what: str) -> Iterator[Row]:
        """A report repeats its header on each page."""
        count = 0
        for number, cells in self.header.grid.rows():
            if number > self.header.number and cells != self.header.cells:
                count += 1
                if count > most + 1:  # One more may be the depot.
                    raise TooLargeError(f"{self._line(number)}: the file has more than the limit of {most:,} {what}")
                yield number, cells

    def _without_hidden(self, rows: list[Row]) -> list[Row]:
        """A filter may pick today's orders, or may have been left on by mistake."""
        hidden = [number for number, _ in rows if number in self.header.grid.hidden_rows]
        if hidden and self.hints.hidden_rows is None:
            others = f", as are {len(hidden) - 1:,} more" if len(hidden) > 1 else ""
            detail = f"{self._line(hidden[0])} is hidden, by a filter or by hand{others}"
            raise InputError(f"{detail}: say `skip` or `read` with --hidden-rows", code="needs_hidden_rows")
        if self.hints.hidden_rows == "skip":
            return [row for row in rows if row[0] not in self.header.grid.hidden_rows]
        return rows

    def _with_units_row(self, headings: list[str]) -> list[str]:
        """A row of units below the header becomes part of the headings."""
        labels = self.rows[0][1] if self.rows and headings else ["no header"]
        if not _are_units(labels):
            return list(headings)
        del self.rows[0]
        units = (label.strip("()[]-") for label in labels)
        return [
            f"{heading} ({unit})" if unit else heading for heading, unit in zip_longest(headings, units, fillvalue="")
        ]

    def _refuse_cells_beyond(self, width: int) -> None:
        """The row's other cells are likely to have slid too, so it is not read."""
        for number, cells in self.rows:
            if extra := next(filter(None, cells[width:]), None):
                message = f"{quoted(extra)} is beyond the last column; a cell that holds the separator needs quotes"
                self._faults[number, message] = None
        self.rows = [(number, cells) for number, cells in self.rows if not any(cells[width:])]


def _are_units(labels: list[str]) -> bool:
    """Beside a sure one such as `kg`, and with nothing where a name would be, any short word is a unit too."""
    unknown = [
        label for label in labels if label and label.lower() not in UNIT_WORDS and not _UNIT_LABEL.fullmatch(label)
    ]
    has_sure_unit = any(len(label) > 1 and label.lower() in UNIT_WORDS for label in labels)
    return not unknown or (
        has_sure_unit and not labels[0] and all(re.fullmatch(r"\D{1,8}", label) for label in unknown)
    )


def refuse_faults(*tables: Table | None) -> None:
    """One error with every bad cell, each on a line of its own."""
    faults = [fault for table in tables if table for fault in table.faults]
    if faults:
        lines = list(map(str, faults[:MAX_FAULTS]))
        if len(faults) > MAX_FAULTS:
            lines.append(f"and {len(faults) - MAX_FAULTS:,} more")
        code = "needs_columns" if any(table and table.asked_about for table in tables) else None
        raise InputError("\n".join(lines), faults=faults[:MAX_FAULTS], code=code)
