"""Rows of text, whichever kind of file they come from."""

from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass

MAX_COLUMNS = 1000

Row = tuple[int, list[str]]
"""Its number from 1, and its stripped cells."""


class Stored(str):
    """A workbook's number or time, written out here with a decimal point and on the 24-hour clock."""


class CellError(ValueError):
    """What is wrong with a cell, as the end of a sentence that starts with the cell and its heading."""


class UnclearError(CellError):
    """A cell has several readings. Each of `units` settles it, if the caller gives it to the cell's column."""

    def __init__(self, message: str, *units: str) -> None:
        super().__init__(message)
        self.units = units


@dataclass(frozen=True, eq=False)
class Grid:
    """A workbook's sheet, or a CSV file split at one separator. `rows` gives those that are not empty."""

    rows: Callable[[], Iterator[Row]]
    sheet: str | None = None
    separator: str | None = None
    is_hidden: bool = False
    hidden_rows: Container[int] = ()


def column_letters(position: int) -> str:
    """As a spreadsheet calls its columns: A to Z, then AA."""
    higher, letter = divmod(position, 26)
    return (column_letters(higher - 1) if higher else "") + chr(ord("A") + letter)
