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
from wellworn.formats.spreadsheet.assembly import with_capacity
from wellworn.formats.spreadsheet.preview import Preview
from wellworn.formats.spreadsheet.rows import typed_date
from wellworn.formats.spreadsheet.traffic import read_traffic
from wellworn.formats.spreadsheet.typed import with_read_capacities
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
    capacity: float | list[float] | str | None = None,
    metric: str | None = None,
    speed: float | None = None,
    depot: str | None = None,
    columns: Mapping[str, str] | None = None,
    vehicles: bytes | list[Json] | None = None,
    sheet: str | None = None,
    vehicles_sheet: str | None = None,
    hidden_rows: str | None = None,
    decimal: str | None = None,
    date: str | None = None,
    timezone: str | None = None,
    traffic: str | None = None,
) -> Json:
    """The request that a file holds, as JSON data, not yet validated. The keywords are `wellworn solve`'s options.

    `name` is used for its suffix. `vehicles` are a request's, or the content of a CSV file or workbook of them.
    For a table of stops, `depot` is a row's id, or coordinates like "51.2,4.4", and `columns` gives fields by heading,
    like `{"Stay": "service:min"}`.

    Raises a `WellwornError` that names every cell that is bad, or has two readings. Columns that became notes, and
    loads that no capacity limits, are named in a `FileWarning`.
    """
    about_tables = (depot, columns, vehicles, sheet, vehicles_sheet, hidden_rows, decimal, date, timezone)
    hints = Hints(capacity, metric, speed, *about_tables, traffic)
    return _read(data, name, hints, Preview())


def inspect(data: bytes, name: str, **hints: Any) -> Reading:
    """Reads a file that is to be planned as it is, so that loads need a capacity. Returns the refusal, if any.

    Only one thread may be in it at once.
    """
    request = None
    error = None
    preview = Preview()
    with warnings.catch_warnings(record=True, action="always", category=FileWarning) as caught:
        try:
            request = _read(data, name, Hints(**hints), preview)
        except WellwornError as refusal:
            error = refusal
    remarks = []
    for remark in (entry.message for entry in caught if isinstance(entry.message, FileWarning)):
        if remark.code == day.NEEDS_CAPACITY:
            request = None
            error = InputError(str(remark), code=remark.code)
        else:
            remarks.append(PlanWarning(remark.code, str(remark)))
    return Reading(request, error, remarks, preview.to_dict())


def _read(data: bytes, name: str, hints: Hints, preview: Preview) -> Json:
    check_file_size(data)
    if isinstance(hints.vehicles, bytes):
        check_file_size(hints.vehicles)
    speed = given({"speed": hints.speed})
    suffix = PurePath(name).suffix.lower()
    if not is_workbook(data) and suffix not in _TABLE_SUFFIXES:
        text = text_of(data)
        if reader := _reader_for(suffix, text):
            return _read_with(reader, text, with_read_capacities(hints)) | speed
    return day.read(data, hints, preview) | speed


def _reader_for(suffix: str, text: str) -> Reader | None:
    for reader in READERS:
        if suffix in reader.suffixes:
            return reader
    return next((reader for reader in READERS if reader.signature.search(text)), None)


def _read_with(reader: Reader, text: str, hints: Hints) -> Json:
    columns = None if isinstance(hints.vehicles, bytes) else hints.columns or None
    for flag, value in ("--depot", hints.depot), ("--column", columns), ("--sheet", hints.sheet):
        if value is not None:
            raise InputError(f"{flag} is only for a CSV file or a workbook of stops")
    date = hints.date and str(typed_date(hints.date))
    request = reader.read(text, hints) | given({"date": date, "traffic": read_traffic(hints)})
    vehicles = hints.vehicles
    if isinstance(vehicles, bytes):
        depot = request.get("depot")
        vehicles = day.read_vehicles(hints, is_in_degrees=isinstance(depot, dict) and "lat" in depot)
    if vehicles:
        own_capacity = given({"capacity": request.pop("capacity", None)})
        request["vehicles"] = [own_capacity | vehicle for vehicle in with_capacity(vehicles, hints.capacity)]
    return request
