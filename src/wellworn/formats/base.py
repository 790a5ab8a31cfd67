"""What every reader shares: the caller's hints, numbered lines, numbers, and errors that name their line."""

import math
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import chardetng_py
import webencodings

from wellworn.errors import InputError, TooLargeError
from wellworn.problem.limits import default_limits

Json = dict[str, Any]

HIDDEN_ROWS = ("skip", "read")
DECIMAL_MARKS = {"point": ".", "comma": ","}

_MAX_QUOTED = 80
_MAX_LISTED = 100


class FileWarning(UserWarning):
    """A file was read, but a part of it was not used."""

    def __init__(self, message: str, code: str = "file") -> None:
        super().__init__(message)
        self.code = code


@dataclass(frozen=True)
class Hints:
    """What the caller says about a file. `reading.read` has the meaning of each."""

    capacity: Any = None
    """A number, a list of them, or text as a person types it. Readers get it as numbers."""
    metric: str | None = None
    speed: float | None = None
    depot: str | None = None
    columns: Mapping[str, str] | None = None
    vehicles: bytes | list[Json] | None = None
    sheet: str | None = None
    vehicles_sheet: str | None = None
    hidden_rows: str | None = None
    decimal: str | None = None
    date: str | None = None
    timezone: str | None = None
    traffic: str | None = None
    places: Mapping[str, Json] | None = None
    """By customer, for the rows that have no coordinates."""

    def __post_init__(self) -> None:
        for name, choices in ("hidden_rows", HIDDEN_ROWS), ("decimal", DECIMAL_MARKS):
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"{name} must be {' or '.join(map(repr, choices))}")


@dataclass(frozen=True, slots=True)
class Line:
    """A line of a file, or a part of one, with the line's number from 1."""

    number: int
    text: str

    def error(self, message: str) -> InputError:
        return InputError(f"line {self.number}: {message}")

    def words(self, count: int, meaning: str) -> list["Line"]:
        """The line's words, which must be `count`. `meaning` says what they are."""
        words = self.text.split(maxsplit=count)
        if len(words) != count:
            raise self.error(f"expected {meaning}, not {quoted(self.text)}")
        return [Line(self.number, word) for word in words]

    def split(self) -> Iterator["Line"]:
        """The line's words, however many."""
        return (Line(self.number, word) for word in self.text.split())

    def as_number(self, what: str, low: float = -math.inf, high: float = math.inf) -> float:
        """The text as a finite number within the bounds. A whole one is an `int`, so that it prints as one."""
        try:
            value = float(self.text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value) or "_" in self.text:
            raise self.error(f"{what} must be a number, not {quoted(self.text)}")
        if not low <= value <= high:
            bounds = f"at least {low}" if high == math.inf else f"from {low} to {high}"
            raise self.error(f"{what} must be {bounds}, not {quoted(self.text)}")
        return tidy(value)

    def as_positive(self, what: str) -> float:
        value = self.as_number(what)
        if value <= 0:
            raise self.error(f"{what} must be above 0, not {quoted(self.text)}")
        return value

    def as_whole(self, what: str, low: float = 0) -> int:
        value = self.as_number(what, low)
        if value != int(value):
            raise self.error(f"{what} must be a whole number, not {quoted(self.text)}")
        return int(value)


def warn(message: str, code: str) -> None:
    warnings.warn(FileWarning(message, code), stacklevel=2)


def text_of(data: bytes) -> str:
    """Decoded as a browser decodes a file that does not name its encoding."""
    try:
        text: str = webencodings.decode(data, chardetng_py.detect(data, allow_utf8=True), errors="strict")[0]
    except UnicodeError as error:
        raise InputError(f"the file's text is damaged: {error}") from error
    if "\0" in text:
        raise InputError("this is not a text file, nor a workbook")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError("the file is empty")
    return text


def split_lines(text: str) -> Iterator[str]:
    """One at a time, with their ends, and no copy of the whole text."""
    return (line[0] for line in re.finditer(r".*\n|.+", text))


def filled_lines(text: str) -> Iterator[Line]:
    """The lines that are neither blank nor a `#` comment, stripped."""
    for number, line in enumerate(split_lines(text), 1):
        stripped = line.strip()
        if stripped and not stripped.startswith("#"):
            yield Line(number, stripped)


def check_size(line: Line, stops: int, *, matrix: bool = False) -> None:
    """Readers call this as they go, so that a file past a limit is refused before it is all in memory."""
    limit = default_limits().max_matrix_stops if matrix else default_limits().max_stops
    if stops > limit:
        detail = f"the file has more than the limit of {limit:,} stops{' with a matrix' if matrix else ''}"
        raise TooLargeError(f"line {line.number}: {detail}")


def check_file_size(data: bytes) -> None:
    limit = default_limits().max_body_bytes
    if len(data) > limit:
        raise TooLargeError(f"the file is past the limit of {limit:,} bytes")


def tidy(value: float) -> float:
    """A whole number as an `int`."""
    return int(value) if value == int(value) and abs(value) < 2**53 else value


def quoted(text: str) -> str:
    """A file's own text for a message: short, and with control characters spelt out."""
    return repr(text if len(text) <= _MAX_QUOTED else text[:_MAX_QUOTED] + "...")


def listed(texts: Iterable[str]) -> str:
    """Several of a file's texts for a message, but not all of very many."""
    shown = [quoted(text) for text in texts]
    return ", ".join(shown[:_MAX_LISTED]) + (", ..." if len(shown) > _MAX_LISTED else "")


def given(fields: Json) -> Json:
    """The fields that are not None."""
    return {name: value for name, value in fields.items() if value is not None}
