"""JSON from bytes, with the checks that keep an oversized body from costing time and memory."""

import codecs
import re
from typing import Any

import numpy as np
from pydantic_core import from_json

from wellworn.errors import MalformedError, TooLargeError
from wellworn.formats.json_tables import load_with_arrays
from wellworn.problem.limits import Limits, default_limits

_SMALL_BYTES = 2**20
_FIRST_ROW = re.compile(rb'"(?:matrix|durations)"\s*+:\s*+\[\s*+\[([^\]]*+)')
_FIELDS_WITH_A_ROW = (b'"start"', b'"end"', b'"depot"', b'"position"')
# Averages at the most stops: every field, 15 windows and 25 notes, with room for such marks inside texts.
_MARKS_PER_STOP = {"{": 6, "[": 24, '"': 200, ",": 120}
_STOPS_FACTOR_OF_MANY = 10


def load_json(body: bytes, limits: Limits | None = None, *, many: bool = False) -> Any:
    """The JSON data in `body`. `many` allows for a body that holds many requests.

    A number too large for a float becomes `inf`, so that validation can name its field.
    """
    _check_size(body, limits or default_limits(), many)
    return _parse(body)


def load_request(body: bytes, limits: Limits | None = None) -> Any:
    """As `load_json`, but quicker, for data that goes straight to `parse_request`: its tables may be arrays."""
    _check_size(body, limits or default_limits(), many=False)
    return load_with_arrays(body.removeprefix(codecs.BOM_UTF8)) or _parse(body)


def _check_size(body: bytes, limits: Limits, many: bool) -> None:
    if len(body) > limits.max_body_bytes:
        raise TooLargeError(f"the body has {len(body):,} bytes; the limit is {limits.max_body_bytes:,}")
    if len(body) > _SMALL_BYTES:
        columns = _matrix_columns(body, limits)
        cells = 0
        if columns:
            cells = len(body) if many else 2 * max(columns, limits.max_matrix_stops) ** 2
        _check_value_count(body, limits, cells, many)


def _parse(body: bytes) -> Any:
    try:
        return from_json(body.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)
    except ValueError as error:
        raise MalformedError(f"the body is not JSON: {error}") from None


def _matrix_columns(body: bytes, limits: Limits) -> int:
    """The width of the first matrix, or 0. Its first row tells whether it is too large."""
    row = _FIRST_ROW.search(body)
    columns = 1 + body.count(b",", *row.span(1)) if row else 0
    excess = columns - 1 - limits.max_matrix_stops
    if excess > 0 and excess > sum(map(body.count, _FIELDS_WITH_A_ROW)):
        raise TooLargeError(f"the matrix has {columns:,} columns; the limit is {limits.max_matrix_stops:,} stops")
    return columns


def _check_value_count(body: bytes, limits: Limits, cells: int, many: bool) -> None:
    """Three bytes of JSON can become a hundred in memory, so count the parts before building them."""
    stops = (limits.max_stops + limits.max_vehicles) * (_STOPS_FACTOR_OF_MANY if many else 1)
    room = {mark: most * stops for mark, most in _MARKS_PER_STOP.items()}
    room[","] += cells
    text = np.frombuffer(body, dtype=np.uint8)
    for offset in range(0, len(text), _SMALL_BYTES):
        chunk = text[offset : offset + _SMALL_BYTES]
        for mark in room:
            room[mark] -= int(np.count_nonzero(chunk == ord(mark)))
        if min(room.values()) < 0:
            raise TooLargeError(
                f"the body holds too many values; a request may have {limits.max_stops:,} stops, "
                f"or {limits.max_matrix_stops:,} with a matrix"
            )
