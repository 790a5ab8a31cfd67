"""A body's `matrix` and `durations`, read straight into arrays.

As lists of Python numbers they take ten times as long, which would be a third of a short time limit. Only a square
table of numbers and nulls is read here. Whatever else is left in the body, so that the usual way names its fault.
"""

import re
import secrets
from typing import Any

import numpy as np
import simdjson
from pydantic_core import from_json

from wellworn.problem.geometry import Floats

_FIELDS = ("matrix", "durations")
_TABLE_START = re.compile(rb'"(?:matrix|durations)"\s*+:[ \t\r\n]*+(\[)\s*+\[')
_AFTER_ROW = re.compile(rb"[ \t\r\n]*+([,\]])")
_NULL = -1
"""Stands for null while a row is parsed, since simdjson fills an array with numbers only."""


def load_with_arrays(body: bytes) -> dict[str, Any] | None:
    """The JSON object in `body`, with its tables as arrays in which nulls are masked; or None if it is not that simple.

    Each table is cut out of the text, and a random mark stands in for it while the rest is parsed.
    """
    tables: dict[str, Floats] = {}
    rest: list[bytes] = []
    position = 0
    while len(tables) < len(_FIELDS):
        start = _TABLE_START.search(body, position)
        if start is None:
            break
        try:
            table, end = _read_table(body, start.start(1))
        except (ValueError, TypeError, RuntimeError):  # simdjson's three ways to refuse a row.
            return None
        mark = secrets.token_hex(16)
        tables[mark] = table
        rest += [body[position : start.start(1)], f'"{mark}"'.encode()]
        position = end
    if not tables:
        return None
    try:
        data = from_json(b"".join([*rest, body[position:]]), allow_inf_nan=False)
    except ValueError:
        return None
    for field in _FIELDS:
        if isinstance(data, dict) and isinstance(data.get(field), str) and data[field] in tables:
            data[field] = tables.pop(data[field])
    return None if tables else data  # A table that is left over stood somewhere else than at the top.


def _read_table(body: bytes, start: int) -> tuple[Floats, int]:
    """The table whose bracket is at `start`, and where it ends. Row by row, so that the parser needs little memory."""
    parser = simdjson.Parser()
    rows: list[Floats] = []
    position = start + 1
    separator = b","
    while separator == b",":
        end = body.index(b"]", position) + 1
        rows.append(_read_row(parser, body[position:end]))
        after = _AFTER_ROW.match(body, end)
        if after is None or len(rows) > len(rows[0]):
            raise ValueError("the table is not square")
        position = after.end()
        separator = after[1]
    table = np.stack(rows)
    is_null = np.isnan(table)
    if is_null.any():
        table = np.ma.MaskedArray(table, is_null)
    return table, position


def _read_row(parser: simdjson.Parser, text: bytes) -> Floats:
    """With NaN for null. `text` has one closing bracket, so it holds no list in a list."""
    if not text.isascii():
        raise ValueError("a row holds more than numbers")
    nulls = text.count(b"null") if b"n" in text else 0
    row = parser.parse(text.replace(b"null", b" %d " % _NULL) if nulls else text)
    if not isinstance(row, simdjson.Array):
        raise TypeError("a row is not a list")
    cells = np.frombuffer(row.as_buffer(of_type="d"), dtype=np.float64)
    if not nulls:
        return cells
    if np.count_nonzero(cells == _NULL) != nulls:
        raise ValueError("a cell is negative")
    return np.where(cells == _NULL, np.nan, cells)
