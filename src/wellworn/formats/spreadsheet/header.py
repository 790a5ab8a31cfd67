"""Finds the header of a table: below a title, under the right separator, on the right sheet."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from wellworn.errors import InputError
from wellworn.formats.spreadsheet.cells import MAX_COLUMNS, Grid, Row
from wellworn.formats.spreadsheet.columns import heading_key
from wellworn.formats.spreadsheet.headings import parse_heading
from wellworn.formats.spreadsheet.vocabulary import Vocabulary

MAX_TITLE_ROWS = 30

_NUMBER = re.compile(r"[-+]?\d[\d.,: ]*")
_SEPARATOR = re.compile(r"[;|\t]")  # In a heading, it shows that the row was split at another.


@dataclass(frozen=True)
class Header:
    """The row of a grid that names the most fields. In a table with no header, `number` is 0 and `cells` are empty."""

    grid: Grid
    number: int
    cells: list[str]
    fields: frozenset[str]

    @property
    def has_two_axes(self) -> bool:
        return self.fields >= {"lat", "lon"} or self.fields >= {"x", "y"}

    @property
    def has_places(self) -> bool:
        return self.has_two_axes or "place" in self.fields


def find_header(grids: Iterable[Grid], vocabulary: Vocabulary, told: Mapping[str, str]) -> Header | None:
    """The best in any of the grids. None if they are all empty."""
    told = {heading_key(heading): wish.partition(":")[0].strip().lower() for heading, wish in told.items()}
    headers = [
        Header(grid, number, cells, _fields(cells, vocabulary, told))
        for grid in grids
        for number, cells in first_rows(grid)
    ]
    best = max(headers, key=_merit, default=None)
    if best is None or best.has_two_axes:
        return best
    is_data = sum(bool(_NUMBER.fullmatch(cell)) for cell in best.cells) >= 2
    return Header(best.grid, 0, [], frozenset(told.values())) if is_data else best


def first_rows(grid: Grid) -> list[Row]:
    rows = []
    with suppress(InputError):  # Under the wrong separator, quotes fall in odd places.
        for number, cells in islice(grid.rows(), MAX_TITLE_ROWS):
            if not any(cells[MAX_COLUMNS:]):
                rows.append((number, cells[:MAX_COLUMNS]))
    return rows


def _fields(cells: list[str], vocabulary: Vocabulary, told: Mapping[str, str]) -> frozenset[str]:
    """A heading that the caller has given another field still shows that this row is the header."""
    matches = (vocabulary.match(parse_heading(cell)) for cell in cells if cell and not _SEPARATOR.search(cell))
    keys = [heading_key(cell) for cell in cells] if told else []
    named = {told[key] for key in keys if key in told}
    return frozenset({match.field for match in matches if match} | named)


def _merit(header: Header) -> tuple[bool, int, int]:
    """A title such as `Location: Antwerp` names one field too, so one alone counts for nothing."""
    named = len(header.fields)
    return header.has_two_axes, named if named > 1 else 0, sum(map(bool, header.cells))
