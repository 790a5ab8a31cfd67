"""Numbers as spreadsheets write them, in any locale."""

import math
import re
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import normalize

from wellworn.formats.base import tidy
from wellworn.formats.spreadsheet.cells import CellError, Stored

EITHER_MARK = frozenset(".,")

_TWO_WAYS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '\N{RIGHT SINGLE QUOTATION MARK}])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:e[+-]?\d+)?")
_WITH_UNIT = re.compile(r"([+-]?[\d.,][\d.,' ]*?) ?([^\W\d_]{1,12}3?)\.?")
_OTHER_MARK = {".": ",", ",": "."}
_LONGEST = 400

Marks = frozenset[str]
"""The characters that may be a column's decimal mark."""


def plain(text: str) -> str:
    """In lower case, with ordinary digits, spaces and dashes."""
    if len(text) > _LONGEST:
        raise CellError("is too long")
    return re.sub(r"[\u2010-\u2015\u2212]", "-", normalize("NFKC", text)).lower().strip()


def marks_in(text: str) -> Marks:
    return EITHER_MARK.intersection(text)


def proven_marks(cells: Iterable[str]) -> Marks:
    """The decimal marks that these cells prove to be in use."""
    marks = set[str]()
    for cell in {cell for cell in cells if not isinstance(cell, Stored) and len(cell) <= _LONGEST}:
        text, _ = without_unit(cell)
        if _TWO_WAYS.fullmatch(text):
            continue
        if grouped := _GROUPED.fullmatch(text):
            marks.update(_OTHER_MARK.get(grouped[1], ""))
        elif decimal := _DECIMAL.fullmatch(text):
            marks.add(decimal[1])
    return frozenset(marks)


def without_unit(cell: str) -> tuple[str, str | None]:
    """The number and the word of a cell like `12.5 kg`."""
    if isinstance(cell, Stored):
        return cell, None
    text = plain(cell)
    with_unit = _WITH_UNIT.fullmatch(text)
    return (with_unit[1], with_unit[2]) if with_unit else (text, None)


def number(cell: str, marks: Marks, low: float = -math.inf, high: float = math.inf) -> float:
    """A finite number within the bounds. A whole one is an `int`, so that it prints as one."""
    text = cell if isinstance(cell, Stored) else _with_decimal_point(plain(cell), marks)
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not math.isfinite(value) or "_" in text:
        raise CellError("is not a number")
    if not low <= value <= high:
        raise CellError(f"must be at least {low}" if high == math.inf else f"must be from {low} to {high:,}")
    return tidy(value)


def is_amount(cell: str) -> bool:
    """Like `12,5`, `12 kg` or `1200/8.5`."""
    try:
        return all(number(without_unit(part)[0], frozenset(".")) >= 0 for part in cell.split("/"))
    except CellError:
        return False


def whole_number(cell: str, marks: Marks, low: int = 0) -> int:
    value = number(cell, marks, low)
    if value != int(value):
        raise CellError("is not a whole number")
    return int(value)


def scaled(value: float, factor: float, divisor: float = 1) -> float:
    """Without the dust of binary arithmetic: 0.1 minutes are exactly 6 seconds."""
    product = float(Decimal(str(value)) * Decimal(str(factor)) / Decimal(str(divisor)))
    if not math.isfinite(product):
        raise CellError("is too large")
    return tidy(product)


def _with_decimal_point(text: str, marks: Marks) -> str:
    """`1,234` may be a little over one, or over a thousand. It is read only if there is exactly one of `marks`."""
    if two_ways := _TWO_WAYS.fullmatch(text):
        whole = text.replace(two_ways[1], "")
        if len(marks) != 1:
            raise CellError(f"is ambiguous: write {whole} or {text}0, or give the file's decimal mark with --decimal")
        text = text if two_ways[1] in marks else whole
    elif grouped := _GROUPED.fullmatch(text):
        text = text.replace(grouped[1], "")
    elif not _DECIMAL.fullmatch(text):
        return text
    return text.replace(",", ".")
