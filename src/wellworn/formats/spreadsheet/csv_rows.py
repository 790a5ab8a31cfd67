"""The rows of a CSV file, under each separator that it might have."""

import csv
import re
from collections.abc import Iterator
from functools import partial

from wellworn.errors import InputError
from wellworn.formats.base import split_lines
from wellworn.formats.spreadsheet.cells import Grid, Row

_SEPARATORS = ",;\t|"
_KEPT_AS_TEXT = re.compile(r'="([^"]*)"')  # How exports stop Excel from dropping the zeros of 007.


def csv_grids(text: str) -> list[Grid]:
    return [Grid(partial(_rows, text, separator), separator=separator) for separator in _SEPARATORS]


def _rows(text: str, separator: str) -> Iterator[Row]:
    """A row has the number of the line on which it starts."""
    reader = csv.reader(split_lines(text), delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for row in reader:
            if any(cells := list(map(_cell, row))):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"line {number}: {error}; is a quote left open?") from error


def _cell(text: str) -> str:
    kept = text.startswith('="') and _KEPT_AS_TEXT.fullmatch(text)
    return (kept[1] if kept else text).strip()
