"""Reads a table of instances' best known lengths."""

from wellworn.errors import InputError
from wellworn.formats.base import Line, quoted
from wellworn.formats.spreadsheet.cells import CellError, Grid
from wellworn.formats.spreadsheet.csv_rows import csv_grids
from wellworn.formats.spreadsheet.header import first_rows
from wellworn.formats.spreadsheet.headings import parse_heading
from wellworn.formats.spreadsheet.numbers import EITHER_MARK, Marks, number, proven_marks

_COLUMNS = "name", "optimum"


def read(text: str) -> dict[str, float]:
    """Each name, in lower case, with its length."""
    grid, header, names = _header(text)
    if any(names.count(column) > 1 for column in _COLUMNS):
        raise header.error("only one column may be called 'name', and one 'optimum'")
    cells: dict[str, Line] = {}
    for line, row in grid.rows():
        if line <= header.number:
            continue
        by_column = dict(zip(names, row, strict=False))
        name = by_column.get("name", "")
        optimum = by_column.get("optimum", "")
        cell = Line(line, optimum)
        if any(row[len(names) :]):
            raise cell.error("has more cells than the header; a cell that holds the separator needs quotes")
        if not (name and optimum):
            continue
        first = cells.setdefault(name.casefold(), cell)
        if first.text != optimum:
            raise cell.error(f"{quoted(name)} has another optimum in line {first.number}")
    texts = [cell.text for cell in cells.values()]
    marks = proven_marks(texts) or EITHER_MARK  # Most optima are whole, so 7.542 is as likely to be grouped.
    return {name: _optimum(cell, marks) for name, cell in cells.items()}


def _header(text: str) -> tuple[Grid, Line, list[str]]:
    for grid in csv_grids(text):
        for line, headings in first_rows(grid):
            names = [parse_heading(heading).name for heading in headings]
            if set(names) >= set(_COLUMNS):
                return grid, Line(line, ""), names
    first_line = text.strip().partition("\n")[0]
    raise InputError(f"found no header with the columns 'name' and 'optimum'; the file starts {quoted(first_line)}")


def _optimum(cell: Line, marks: Marks) -> float:
    try:
        return Line(cell.number, str(number(cell.text, marks))).as_positive("optimum")
    except CellError as error:
        raise cell.error(f"optimum {quoted(cell.text)} {error}") from None
