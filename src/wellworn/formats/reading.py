"""Turns a file of any supported format into a `/solve` request. A new format is a module and a line of `READERS`."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from ftfy import guess_bytes

from wellworn.errors import InputError, TooLargeError, WellwornError
from wellworn.formats import csv_stops, json_request, li_lim, solomon, vrplib
from wellworn.formats.base import FileWarning, Hints, Json, given
from wellworn.instance.instance import PlanWarning
from wellworn.instance.limits import default_limits


class Reader(NamedTuple):
    """A file goes to the reader of its suffix, or with another suffix, to the first whose signature it shows."""

    read: Callable[[str, Hints], Json]
    suffixes: tuple[str, ...]
    signature: re.Pattern[str]


READERS = (
    Reader(json_request.read, (".json",), json_request.SIGNATURE),
    Reader(vrplib.read, (".vrp", ".tsp", ".atsp"), vrplib.SIGNATURE),
    Reader(solomon.read, (), solomon.SIGNATURE),
    Reader(li_lim.read, (), li_lim.SIGNATURE),
    Reader(csv_stops.read, (".csv", ".tsv"), re.compile("")),
)


@dataclass(frozen=True)
class Reading:
    """What came of a file: a request or an error, its warnings, and for a table, how it was understood."""

    request: Json | None
    error: WellwornError | None
    warnings: list[PlanWarning]
    preview: Json | None


def read(
    data: bytes,
    name: str,
    *,
    capacity: float | list[float] | None = None,
    metric: str | None = None,
    speed: float | None = None,
    depot: str | None = None,
    columns: Mapping[str, str] | None = None,
    vehicles: bytes | list[Json] | None = None,
    sheet: str | None = None,
) -> Json:
    """The request that a file holds, as JSON data, not yet validated. The keywords override the file.

    `name` is used for its suffix. `depot` is for a CSV file: a row's id, or coordinates like "51.2,4.4".
    Raises a `WellwornError` that names the line; columns that are left unused are named in a `FileWarning`.
    """
    if len(data) > (limit := default_limits().max_body_bytes):
        raise TooLargeError(f"the file is past the limit of {limit:,} bytes")
    text = text_of(data)
    by_suffix = (reader for reader in READERS if PurePath(name).suffix.lower() in reader.suffixes)
    reader = next(by_suffix, None) or next(reader for reader in READERS if reader.signature.search(text))
    if depot is not None and reader.read is not csv_stops.read:
        raise InputError("--depot is only for a CSV of stops: this file names its own depot")
    hints = Hints(capacity, metric, speed, depot, columns, vehicles, sheet)
    return reader.read(text, hints) | given({"speed": speed})


def inspect(data: bytes, name: str, **hints: Any) -> Reading:
    """Reads a file as `read` does, but returns its refusal and its warnings. Only one thread may be in it at once."""
    request, error = None, None
    with warnings.catch_warnings(record=True, action="always", category=FileWarning) as caught:
        try:
            request = read(data, name, **hints)
        except WellwornError as refusal:
            error = refusal
    remarks = [entry.message for entry in caught if isinstance(entry.message, FileWarning)]
    return Reading(request, error, [PlanWarning(remark.code, str(remark)) for remark in remarks], None)


def text_of(data: bytes) -> str:
    try:
        text, _ = guess_bytes(data)
    except UnicodeError as error:
        raise InputError(f"the file's text is damaged: {error}") from error
    if "\0" in text:
        raise InputError("this is not a text file; save a workbook as CSV UTF-8")
    text = text.removeprefix("\N{BYTE ORDER MARK}").replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise InputError("the file is empty")
    return text
