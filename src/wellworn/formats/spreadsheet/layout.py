"""Which sheet of a workbook holds the stops, which the vehicles, and which the depot."""

from collections.abc import Mapping
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import quoted, warn
from wellworn.formats.spreadsheet.cells import Grid
from wellworn.formats.spreadsheet.depot import DEPOT_WORDS
from wellworn.formats.spreadsheet.fields import STOPS, VEHICLES
from wellworn.formats.spreadsheet.header import Header, find_header
from wellworn.formats.spreadsheet.headings import parse_heading

_FLEET_WORDS = {"vehicle", "fleet", "van", "truck", "driver", "fahrzeug", "fuhrpark", "voertuig", "vehicule", "flota"}
_FLEET_HEADINGS = {"capacity", "kapazitat", "capaciteit", "capacite", "capacidad", "payload", "shift"}


@dataclass(frozen=True)
class Layout:
    stops: Header
    vehicles: Header | None = None
    depot: Header | None = None


def find_layout(grids: list[Grid], sheet: str | None, told: Mapping[str, str]) -> Layout:
    """Without `sheet`, the stops are on the first visible sheet that has coordinates."""
    if grids and grids[0].sheet is None:
        if sheet is not None:
            raise InputError("--sheet is only for a workbook")
        return Layout(find_header(grids, STOPS, told) or _unreadable(grids[0]))
    headers = [header for grid in grids if (header := find_header([grid], STOPS, told))]
    if not headers:
        raise InputError("the workbook is empty")
    if sheet is None:
        stops = min(headers, key=lambda header: (not header.has_places, _is_for_others(header), header.grid.is_hidden))
    else:
        stops = _named(headers, sheet)
    others = [header for header in headers if header is not stops and not header.grid.is_hidden]
    depot = next((header for header in others if header.has_places and _is_named(header.grid, DEPOT_WORDS)), None)
    fleets = [header.grid for header in others if _holds_vehicles(header.grid)]
    vehicles = find_header(fleets, VEHICLES, told)
    used = [header.grid for header in (depot, vehicles) if header]
    unread = [header for header in others if header.grid not in used and (sheet is None or not header.has_places)]
    if names := [quoted(header.grid.sheet or "") for header in unread if header.has_places or len(header.fields) > 1]:
        detail = f"the stops are those of the sheet {quoted(stops.grid.sheet or '')}, and not of {', '.join(names)}"
        warn(f"{detail}; choose another with --sheet", "unused_sheets")
    return Layout(stops, vehicles, depot)


def find_fleet(grids: list[Grid], told: Mapping[str, str]) -> Header:
    """The header of a file that holds vehicles."""
    header = find_header([grid for grid in grids if _holds_vehicles(grid)] or grids, VEHICLES, told)
    if header is None or not header.fields:
        raise InputError("--vehicles: found no header with columns such as 'vehicle', 'count', 'capacity' or 'shift'")
    return header


def _unreadable(grid: Grid) -> Header:
    """No separator gives a first row. Reading it says why, if a quote is to blame."""
    next(grid.rows(), None)
    raise InputError("found no header: the file has no cells, or more columns than the limit of 1,000")


def _named(headers: list[Header], sheet: str) -> Header:
    names = [header.grid.sheet or "" for header in headers]
    for header, name in zip(headers, names, strict=True):
        if name.strip().casefold() == sheet.strip().casefold():
            return header
    raise InputError(f"--sheet {quoted(sheet)} is empty or missing; the workbook has {', '.join(map(quoted, names))}")


def _is_for_others(header: Header) -> bool:
    return _is_named(header.grid, DEPOT_WORDS) or _holds_vehicles(header.grid)


def _is_named(grid: Grid, names: set[str]) -> bool:
    words = parse_heading(grid.sheet or "").words
    return any(word.removesuffix(plural) in names for word in words for plural in ("s", "e", "en"))


def _holds_vehicles(grid: Grid) -> bool:
    """A sheet of vehicles is called so, or has a capacity or a shift. A mere list of drivers is none."""
    header = find_header([grid], VEHICLES, {})
    if header is None or not header.fields - {"id"}:
        return False
    as_stops = find_header([grid], STOPS, {})
    has_orders = as_stops is not None and as_stops.has_places and bool(as_stops.fields & {"demand", "service"})
    has_own_words = any(word in _FLEET_HEADINGS for cell in header.cells for word in parse_heading(cell).words)
    is_named = _is_named(grid, _FLEET_WORDS)
    return (is_named and has_own_words) if has_orders else (is_named or has_own_words)
