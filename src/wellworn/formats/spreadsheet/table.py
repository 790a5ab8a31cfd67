"""The rows below a header, read a column at a time. Bad cells are gathered, so that all can be reported at once."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import TypeVar

from wellworn.errors import Fault, InputError, TooLargeError
from wellworn.formats.base import quoted, warn
from wellworn.formats.spreadsheet.cells import MAX_COLUMNS, CellError, Row
from wellworn.formats.spreadsheet.columns import Column, columns_of
from wellworn.formats.spreadsheet.fields import Vocabulary
from wellworn.formats.spreadsheet.header import Header
from wellworn.formats.spreadsheet.numbers import EITHER_MARK, Marks, marks_in, proven_marks
from wellworn.formats.spreadsheet.units import UNIT_WORDS

MAX_FAULTS = 200

T = TypeVar("T")

_NOTHING = {"", "-", "--", "\N{EN DASH}", "\N{EM DASH}", "null", "none", "\\n"}
"""What exports write for no value. `n/a` and `NaN` are not among them, as they often stand for a failed look-up."""

_DEGREES = ("lat", "lon")
_AMOUNTS = ("x", "y", "demand", "collect", "capacity", "service", "setup", "late_cost", "max_distance", "fixed_cost")
_PLAIN_NUMBERS = (*_AMOUNTS, "distance_cost", "time_cost", "speed_factor")
_UNIT_LABEL = re.compile(r"[(\[].*[)\]]|[hms]{1,2}(:[ms]{2})+|°|deg(rees)?|pcs|-", re.I)


class Table:
    """A row is known by its position in `rows`, and shown to the user by its number in the file."""

    def __init__(
        self,
        header: Header,
        vocabulary: Vocabulary,
        told: Mapping[str, str],
        most_rows: int,
        what: str,
        source: str = "",
    ) -> None:
        """`what` names the rows in a message, and `source` the table, where it is not the only one."""
        self.header = header
        self.vocabulary = vocabulary
        self._source = source
        self.rows = list(self._data_rows(most_rows, what))
        self._faults: list[tuple[int, str]] = []
        self._marks: dict[Column, Marks] = {}
        headings = self._with_units_row(header.cells)
        width = max((len(cells) for _, cells in self.rows), default=0)
        if header.grid.separator is not None and header.number:
            self._refuse_cells_beyond(len(headings))
        else:
            headings += [""] * (min(width, MAX_COLUMNS) - len(headings))
        columns = columns_of(headings, vocabulary, told)
        self.columns = [column for column in columns if headings[column.position] or any(self.cells(column))]

    def columns_of(self, field: str | None) -> list[Column]:
        return [column for column in self.columns if column.field == field]

    def column(self, field: str | None) -> Column | None:
        return next(iter(self.columns_of(field)), None)

    def set_aside(self, column: Column) -> None:
        """The column is not used for the field that it seemed to hold."""
        column.field = self.vocabulary.leftover
        column.unit = None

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
                self.fault(row, f"{self.shown(row, column)} {error}")
        return parsed

    def marks(self, column: Column) -> Marks:
        """What may be a column's decimal mark: the one that it proves, or else the one that the others prove.

        Degrees are often pasted in from elsewhere, so they settle it only if they agree with the mark that is usual
        with the file's separator. With no proof at all, so must the mark that is written.
        """
        if column not in self._marks:
            usual = {None: EITHER_MARK, ";": frozenset(",")}.get(self.header.grid.separator, frozenset("."))
            cells = self.cells(column)
            unproven = (self._proven(_DEGREES) or marks_in("".join(cells))) | usual
            self._marks[column] = proven_marks(cells) or self._proven(_PLAIN_NUMBERS) or unproven
        return self._marks[column]

    def shown(self, row: int, column: Column) -> str:
        return f"{quoted(self.cell(row, column))} under {quoted(column.heading)}"

    def where(self, row: int) -> str:
        return self._line(self.rows[row][0])

    def fault(self, row: int, message: str) -> None:
        self._faults.append((self.rows[row][0], message))

    @property
    def faults(self) -> list[Fault]:
        in_order = sorted(self._faults, key=lambda fault: fault[0])
        return [Fault(self._line(number), message) for number, message in in_order]

    def warn(self, rows: Sequence[int], message: str, code: str) -> None:
        """One warning for all the rows. The message is about the first."""
        others = len(set(rows)) - 1
        warn(f"{self.where(rows[0])}{f' and {others:,} more' if others else ''}: {message}", code)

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

    def _with_units_row(self, headings: list[str]) -> list[str]:
        """A row of units below the header becomes part of the headings."""
        labels = self.rows[0][1] if self.rows and headings else ["no header"]
        if not all(not label or label.lower() in UNIT_WORDS or _UNIT_LABEL.fullmatch(label) for label in labels):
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
                self._faults.append((number, message))
        self.rows = [(number, cells) for number, cells in self.rows if not any(cells[width:])]


def refuse_faults(*tables: Table | None) -> None:
    """One error with every bad cell, each on a line of its own."""
    faults = [fault for table in tables if table for fault in table.faults]
    if faults:
        lines = list(map(str, faults[:MAX_FAULTS]))
        if len(faults) > MAX_FAULTS:
            lines.append(f"and {len(faults) - MAX_FAULTS:,} more")
        raise InputError("\n".join(lines), faults=faults[:MAX_FAULTS])
