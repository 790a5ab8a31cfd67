"""A body's `matrix` and `durations`, read into arrays a row at a time.

Whole, as lists of Python numbers, they take far more memory, and twice the time. Only a square table of numbers
and nulls is read here. Whatever else is left in the body, so that the usual way names its fault.
"""

import re
import secrets
import struct
from typing import Any

import numpy as np
from pydantic_core import from_json

from wellworn.problem.geometry import Floats

_FIELDS = ("matrix", "durations")
_TABLE_START = re.compile(rb'"(?:matrix|durations)"\s*+:[ \t\r\n]*+(\[)\s*+\[')
_AFTER_ROW = re.compile(rb"[ \t\r\n]*+([,\]])")


def load_with_arrays(body: bytes) -> dict[str, Any] | None:
    """The JSON object in `body`, with its tables as arrays in which nulls are masked; or None if it is not that simple.

    Each table is cut out of the text, and a random mark stands in for it while the rest is parsed.
    """
    tables: dict[str, Floats] = {}
    rest: list[bytes] = []
    position = 0
    try:
        while len(tables) < len(_FIELDS) and (start := _TABLE_START.search(body, position)):
            mark = secrets.token_hex(16)
            rest += [body[position : start.start(1)], f'"{mark}"'.encode()]
            tables[mark], position = _read_table(body, start.start(1))
        data = from_json(b"".join([*rest, body[position:]]), allow_inf_nan=False) if tables else None
    except (ValueError, OverflowError, struct.error):
        return None
    for field in _FIELDS:
        if isinstance(data, dict) and isinstance(data.get(field), str) and data[field] in tables:
            data[field] = tables.pop(data[field])
    return None if tables else data  # A table that is left over stood somewhere else than at the top.


def _read_table(body: bytes, start: int) -> tuple[Floats, int]:
    """The table whose bracket is at `start`, and where it ends."""
    width = 1 + body.count(b",", start, body.index(b"]", start))
    if width**2 > len(body):
        raise ValueError("the body is too short for a square table")
    table = np.empty((width, width))
    packer = struct.Struct(f"{width}d")  # It is the quickest way from a list, and refuses text.
    position = start + 1
    for number, row in enumerate(table, 1):
        end = body.index(b"]", position) + 1
        packer.pack_into(row.data, 0, *_read_row(body[position:end]))
        after = _AFTER_ROW.match(body, end)
        if after is None or after[1] != (b"," if number < width else b"]"):
            raise ValueError("the table is not square")
        position = after.end()
    is_null = np.isnan(table)
    return np.ma.MaskedArray(table, is_null) if is_null.any() else table, position


def _read_row(text: bytes) -> list[Any]:
    """With NaN for null. `text` ends with a bracket, so it is a list if it is JSON at all."""
    if any(letter in text for letter in b"tfNI"):
        raise ValueError("a row holds true, false, NaN or Infinity")
    row: list[Any] = from_json(text.replace(b"null", b"NaN") if b"n" in text else text, allow_inf_nan=True)
    return row
