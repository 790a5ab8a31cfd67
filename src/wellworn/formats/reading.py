"""Turns a file of any supported format into a `/solve` request. A new format is a module and a line of `READERS`."""

import re
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any, NamedTuple

from wellworn.errors import InputError, WellwornError
from wellworn.formats import json_request, li_lim, solomon, vrplib
from wellworn.formats.base import FileWarning, Hints, Json, check_file_size, given, text_of
from wellworn.formats.spreadsheet import day
from wellworn.formats.spreadsheet.preview import Preview
from wellworn.formats.spreadsheet.workbook import is_workbook
from wellworn.problem.instance import PlanWarning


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
)
"""What none of them takes is read as a table."""

_TABLE_SUFFIXES = (".csv", ".tsv")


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

    `name` is used for its suffix. `vehicles` are a request's, or the content of a CSV file or workbook of them.
    For a table of stops, `depot` is a row's id, or coordinates like "51.2,4.4"; `columns` gives fields by heading,
    like `{"Stay": "service:min"}`; and `sheet` is a workbook's sheet of stops.

    Raises a `WellwornError` that names every bad line. Columns that became notes, and times that may not mean what
    they were taken for, are named in a `FileWarning`.
    """
    return _read(data, name, Hints(capacity, metric, speed, depot, columns, vehicles, sheet), Preview())


def inspect(data: bytes, name: str, **hints: Any) -> Reading:
    """Reads a file as `read` does, but returns its refusal and its warnings. Only one thread may be in it at once."""
    request = None
    error = None
    preview = Preview()
    with warnings.catch_warnings(record=True, action="always", category=FileWarning) as caught:
        try:
            request = _read(data, name, Hints(**hints), preview)
        except WellwornError as refusal:
            error = refusal
    remarks = [entry.message for entry in caught if isinstance(entry.message, FileWarning)]
    return Reading(request, error, [PlanWarning(remark.code, str(remark)) for remark in remarks], preview.to_dict())


def _read(data: bytes, name: str, hints: Hints, preview: Preview) -> Json:
    check_file_size(data)
    if isinstance(hints.vehicles, bytes):
        check_file_size(hints.vehicles)
    speed = given({"speed": hints.speed})
    suffix = PurePath(name).suffix.lower()
    if not is_workbook(data) and suffix not in _TABLE_SUFFIXES:
        text = text_of(data)
        if reader := _reader_for(suffix, text):
            return _read_with(reader, text, hints) | speed
    return day.read(data, hints, preview) | speed


def _reader_for(suffix: str, text: str) -> Reader | None:
    for reader in READERS:
        if suffix in reader.suffixes:
            return reader
    return next((reader for reader in READERS if reader.signature.search(text)), None)


def _read_with(reader: Reader, text: str, hints: Hints) -> Json:
    for flag, value in ("--depot", hints.depot), ("--column", hints.columns or None), ("--sheet", hints.sheet):
        if value is not None:
            raise InputError(f"{flag} is only for a CSV file or a workbook of stops")
    request = reader.read(text, hints)
    vehicles = hints.vehicles
    if isinstance(vehicles, bytes):
        depot = request.get("depot")
        vehicles = day.read_vehicles(vehicles, is_in_degrees=isinstance(depot, dict) and "lat" in depot)
    if vehicles:
        request.pop("capacity", None)
        request["vehicles"] = [vehicle | given({"capacity": hints.capacity}) for vehicle in vehicles]
    return request
