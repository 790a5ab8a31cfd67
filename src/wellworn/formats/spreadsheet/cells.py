"""Rows of text, whichever kind of file they come from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

MAX_COLUMNS = 1000

Row = tuple[int, list[str]]
"""Its number from 1, and its stripped cells."""


class Stored(str):
    """A workbook's number or time, written out here with a decimal point and on the 24-hour clock."""


class CellError(ValueError):
    """What is wrong with a cell, as the end of a sentence that starts with the cell and its heading."""


@dataclass(frozen=True)
class Grid:
    """A workbook's sheet, or a CSV file split at one separator. `rows` gives those that are not empty."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None
    separator: str | None = None
    is_hidden: bool = False
