"""The grammar that TSPLIB and VRPLIB share: `KEY : value` lines, and sections of numbers.

The `vrplib` package is not used: it drops the node numbers, misreads triangular matrices whose lines wrap,
and cannot say on which line a fault is.
"""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import chain

import numpy as np

from wellworn.errors import InputError
from wellworn.formats.base import Line, check_size, filled_lines, quoted
from wellworn.problem.geometry import Floats

_KEYWORD = re.compile(r"([A-Za-z]\w*)\s*:?\s*(.*)", re.DOTALL)
_DOS_END_OF_FILE = "\x1a"

# For each layout, the triangle and its distance from the diagonal. Columns of one triangle are rows of the other.
_TRIANGLES = {
    "UPPER_ROW": (np.triu_indices, 1),
    "LOWER_COL": (np.triu_indices, 1),
    "UPPER_DIAG_ROW": (np.triu_indices, 0),
    "LOWER_DIAG_COL": (np.triu_indices, 0),
    "LOWER_ROW": (np.tril_indices, -1),
    "UPPER_COL": (np.tril_indices, -1),
    "LOWER_DIAG_ROW": (np.tril_indices, 0),
    "UPPER_DIAG_COL": (np.tril_indices, 0),
}
MATRIX_LAYOUTS = ("FULL_MATRIX", *_TRIANGLES)


@dataclass(frozen=True)
class Section:
    """A section's rows. `heading` holds its name and the line on which it starts."""

    heading: Line
    rows: list[Line] = field(default_factory=list)

    def words(self) -> Iterator[Line]:
        for row in self.rows:
            yield from row.split()

    def add(self, row: Line) -> None:
        if self.heading.text == "EDGE_WEIGHT_SECTION":  # at most a line for each cell
            check_size(row, math.isqrt(len(self.rows)), matrix=True)
        else:
            check_size(row, len(self.rows))
        self.rows.append(row)

    def by_node(self, size: int, columns: tuple[str, ...]) -> dict[int, list[Line]]:
        """The cells after each node's number, for exactly `size` nodes, in the file's order."""
        name = self.heading.text
        table: dict[int, list[Line]] = {}
        for row in self.rows:
            number, *cells = row.words(1 + len(columns), f"'node {' '.join(columns)}' in {name}")
            node = number.as_whole("a node number")
            if node in table:
                raise row.error(f"node {node} is in {name} twice")
            table[node] = cells
        if len(table) != size:
            raise self.heading.error(f"{name} has {len(table)} nodes, but DIMENSION is {size}")
        return table

    def by_vehicle(self, count: int) -> list[Line]:
        """What follows the number of each vehicle from 1 to `count`. It may be nothing."""
        name = self.heading.text
        table: dict[int, Line] = {}
        for row in self.rows:
            number, *rest = row.text.split(maxsplit=1)
            vehicle = Line(row.number, number).as_whole("a vehicle's number", 1)
            if vehicle > count:
                raise row.error(f"vehicle {vehicle} is in {name}, but VEHICLES is {count}")
            if vehicle in table:
                raise row.error(f"vehicle {vehicle} is in {name} twice")
            table[vehicle] = Line(row.number, "".join(rest))
        if len(table) != count:
            raise self.heading.error(f"{name} has {len(table)} vehicles, but VEHICLES is {count}")
        return [table[vehicle] for vehicle in range(1, count + 1)]

    def matrix(self, size: int, layout: str) -> Floats:
        """The numbers as a square matrix. Lines may wrap anywhere."""
        if layout not in _TRIANGLES:
            return self._cells(size * size, size, layout).reshape(size, size)
        triangle_indices, offset = _TRIANGLES[layout]
        below_diagonal = size * (size - 1) // 2
        needed = below_diagonal + size if offset == 0 else below_diagonal
        values = self._cells(needed, size, layout)
        rows, columns = triangle_indices(size, offset)
        matrix = np.zeros((size, size))
        matrix[rows, columns] = values
        matrix[columns, rows] = values
        return matrix

    def _cells(self, needed: int, size: int, layout: str) -> Floats:
        count = sum(len(row.text.split()) for row in self.rows)
        if count != needed:
            raise self.heading.error(
                f"{self.heading.text} has {count} numbers, but {layout} of DIMENSION {size} takes {needed}"
            )
        cells = chain.from_iterable(_distances(row) for row in self.rows)
        return np.fromiter(cells, np.float64, count)


def _distances(row: Line) -> list[float]:
    """A matrix has millions of cells, so they are looked at one by one only to find a fault."""
    with suppress(ValueError):
        values = list(map(float, row.text.split()))
        if math.isfinite(sum(values)) and min(values) >= 0 and "_" not in row.text:
            return values
    return [word.as_number("a distance", 0) for word in row.split()]


@dataclass(frozen=True)
class Document:
    """A file's keywords with their values, and its sections, by their names in capitals."""

    values: dict[str, Line]
    sections: dict[str, Section]

    def value(self, keyword: str) -> Line:
        if keyword not in self.values:
            raise InputError(f"the file has no {keyword} line")
        return self.values[keyword]

    def section(self, name: str) -> Section:
        if name not in self.sections:
            raise InputError(f"the file has no {name}")
        return self.sections[name]

    def choice(self, keyword: str, choices: Collection[str]) -> str:
        """The value's first word, which must be one of the choices. A remark may follow it."""
        line = self.value(keyword)
        words = line.text.upper().split()
        word = words[0] if words else ""
        if word not in choices:
            raise line.error(f"{keyword} {quoted(line.text)} is not supported, only {', '.join(choices)}")
        return word

    def amount(self, keyword: str) -> float | None:
        return self.values[keyword].as_number(keyword, 0) if keyword in self.values else None


def parse(text: str, supported: Collection[str]) -> Document:
    """Refuses each keyword and section that is not `supported`, since it might change the problem."""
    document = Document(values={}, sections={})
    section = None
    lines = filled_lines(text)
    for line in lines:
        keyword = _KEYWORD.fullmatch(line.text)
        if keyword is None:
            if section is None:
                raise line.error(f"expected 'KEYWORD : value' or a section's name, not {quoted(line.text)}")
            section.add(line)
            continue
        name = keyword[1].upper()
        rest = Line(line.number, keyword[2])
        if name == "EOF":
            break
        if name not in supported:
            raise line.error(f"{quoted(keyword[1])} is not supported, and leaving it out might change the problem")
        if name != "COMMENT" and (name in document.values or name in document.sections):
            raise line.error(f"{name} is given twice")
        if name == "DIMENSION":
            check_size(rest, rest.as_whole("DIMENSION", 1) - 1)
        if name.endswith("_SECTION"):
            section = Section(heading=Line(line.number, name), rows=[rest] if rest.text else [])
            document.sections[name] = section
        else:
            section = None
            document.values[name] = rest
    for line in lines:
        if line.text.upper() not in ("EOF", _DOS_END_OF_FILE):
            raise line.error(f"{quoted(line.text)} comes after EOF")
    return document
