"""Messages in the page's words, in place of the command's flags and a request's fields."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from wellworn.errors import Fault, WellwornError
from wellworn.formats.base import quoted
from wellworn.formats.spreadsheet.vocabulary import STOPS, VEHICLES

_OPTIONS = {
    "capacity": "Capacity",
    "column": "Columns",
    "date": "Date",
    "decimal": "Decimal mark",
    "depot": "Depot",
    "hidden-rows": "Hidden rows",
    "metric": "Distances",
    "sheet": "Sheet",
    "site": "Site",
    "speed": "Speed",
    "timezone": "Time zone",
    "traffic": "Traffic",
    "vehicles-sheet": "Sheet of vehicles",
    "vehicles": "Fleet",
}
_FIELDS = {field: known.label for field, known in {**STOPS.fields, **VEHICLES.fields}.items()}
_FIELDS |= _OPTIONS | {"id": "Name", "demand": "Load", "time_limit": "Time limit", "stops": "Orders"}
_ENTRIES = {"stops": "Order", "vehicles": "Vehicle"}

_QUOTED = r"""(?P<quoted>(?<!\w)'[^']*'|"[^"]*")"""
_MEANING = r"""(?:'[^']*=[^']*'|"[^"]*=[^"]*")"""
_PHRASES = re.compile(
    rf"(?P<settling>: settle it with --column {_MEANING}(?: or {_MEANING})*)"
    rf"|(?P<told>--column {_MEANING})"
    r"|(?P<road>--metric road)"
    rf"|(?<!\S)--(?P<flag>{'|'.join(_OPTIONS)})\b"
    rf"|{_QUOTED}"
    r"|\b(?P<field>[a-z]+(?:_[a-z]+)+|demand)\b"
)
_PATH = re.compile(r"(?P<list>stops|vehicles)\[(?P<position>\d+)\](?:\.(?P<field>\w+))?|(?:options\.)?(?P<own>\w+)")


def worded(message: str) -> str:
    """What is in quotes is the user's own text, and stays."""
    return _PHRASES.sub(_phrase, message)


def reworded(error: WellwornError, request: Any = None) -> WellwornError:
    """With the `request` that was refused, its entries are named as the user knows them."""
    faults = [Fault(_where(fault.field, request), worded(fault.message)) for fault in error.faults]
    detail = "\n".join(map(str, faults)) if faults and request is not None else worded(error.detail)
    return type(error)(detail, faults=faults, code=error.code)


@contextmanager
def in_the_pages_words(request: Any = None) -> Iterator[None]:
    try:
        yield
    except WellwornError as error:
        raise (reworded(error, request) if error.status < 500 and error.status != 429 else error) from None


def _phrase(found: re.Match[str]) -> str:
    if found["settling"]:
        return ""
    if found["told"]:
        heading, _, meaning = found["told"].removeprefix("--column ")[1:-1].rpartition("=")
        return f"set the column {quoted(heading)} to “{_FIELDS.get(meaning, meaning)}”"
    if found["road"]:
        return "choose “by road” under “Distances”"
    if found["flag"]:
        return f"the option “{_OPTIONS[found['flag']]}”"
    return f"“{_FIELDS[found['field']]}”" if found["field"] in _FIELDS else found[0]


def _where(path: str, request: Any) -> str:
    """Like "Vehicle 'van', Capacity" for `vehicles[1].capacity`."""
    found = _PATH.match(path)
    if found is None or not isinstance(request, dict):
        return path
    if found["own"]:
        return _FIELDS.get(found["own"], path)
    position = int(found["position"])
    entries = request.get(found["list"]) or []
    entry = entries[position] if position < len(entries) else None
    name = entry.get("id") if isinstance(entry, dict) else None
    subject = f"{_ENTRIES[found['list']]} {position + 1 if name is None else quoted(str(name))}"
    return f"{subject}, {_FIELDS.get(found['field'], found['field'])}" if found["field"] else subject
