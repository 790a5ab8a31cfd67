"""Which sheet of a workbook holds the stops, which the vehicles, and which the depot."""

import re
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import Hints, listed, quoted
from wellworn.formats.spreadsheet.cells import Grid, Stored
from wellworn.formats.spreadsheet.depot import DEPOT_WORDS
from wellworn.formats.spreadsheet.header import Header, find_header, first_rows
from wellworn.formats.spreadsheet.headings import parse_heading, without_accents
from wellworn.formats.spreadsheet.vocabulary import STOPS, VEHICLES

_FLEET_WORDS = {
    *("vehicle", "fleet", "van", "truck", "driver", "fahrzeug", "fuhrpark", "flotte", "voertuig", "wagenpark"),
    *("vehicule", "vehiculo", "flota", "veicoli", "flotta", "veiculo", "frota", "pojazdy"),
}
_FLEET_HEADINGS = {
    *("capacity", "kapazitat", "capaciteit", "capacite", "capacidad", "capacita", "capacidade"),
    *("payload", "nutzlast", "laadvermogen", "portata", "ładownosc", "shift"),
}
_TRAFFIC_WORDS = {"traffic", "rush", "verkehr", "verkeer", "trafic", "trafico", "traffico", "transito"}
_SHEET_WORDS = {"order", "orders", "stops", "deliveries", "sheet", "list", "of", "the"}


@dataclass(frozen=True)
class Layout:
    stops: Header
    vehicles: Header | None = None
    depot: Header | None = None
    traffic: Grid | None = None


def find_layout(grids: list[Grid], hints: Hints) -> Layout:
    """The sheets of the depot and of the vehicles are looked for only if the caller does not give these."""
    told = hints.columns or {}
    if grids and grids[0].sheet is None:
        if hints.sheet is not None or (hints.vehicles_sheet is not None and not isinstance(hints.vehicles, bytes)):
            raise InputError(f"{'--vehicles-sheet' if hints.sheet is None else '--sheet'} is only for a workbook")
        return Layout(find_header(grids, STOPS, told) or _unreadable(grids[0]))
    headers = {grid: header for grid in grids if (header := find_header([grid], STOPS, told))}
    if not headers:
        raise InputError("the workbook is empty")
    visible = [grid for grid in headers if not grid.is_hidden] or list(headers)
    traffics = [grid for grid in visible if _is_named(grid, _TRAFFIC_WORDS) and not headers[grid].has_places]
    visible = [grid for grid in visible if grid not in traffics]
    fleets = [grid for grid in visible if _holds_vehicles(grid) or _has_name(grid, hints.vehicles_sheet)]
    depots = [grid for grid in visible if headers[grid].has_places and _is_named(grid, DEPOT_WORDS)]
    days = [grid for grid in visible if grid not in fleets + depots and _may_hold_orders(headers[grid])]
    if hints.sheet is not None:
        stops = named_sheet(list(headers), hints.sheet, "--sheet")
    elif len(days) > 1 and any(headers[grid].has_places for grid in days):
        raise InputError(f"the sheets {_names(days)} may all hold orders: choose one with --sheet", code="needs_sheet")
    else:
        stops = min(
            headers,
            key=lambda grid: (
                grid in fleets,
                grid in depots,
                not headers[grid].has_places,
                grid.is_hidden,
                grid not in days,
            ),
        )

    vehicles = depot = traffic = None
    if hints.traffic is None:
        traffic = _of_the_day(traffics, stops, days, "traffic: give it with --traffic", "needs_traffic")
    if hints.vehicles is None and hints.vehicles_sheet is not None:
        vehicles = named_sheet(list(headers), hints.vehicles_sheet, "--vehicles-sheet")
    elif hints.vehicles is None:
        vehicles = _of_the_day(
            fleets, stops, days, "vehicles: choose one with --vehicles-sheet", "needs_vehicles_sheet"
        )
    if hints.depot is None or len(depots) == 1:
        depot = _of_the_day(depots, stops, days, "depot: give its coordinates with --depot", "needs_depot")
    return Layout(
        headers[stops],
        find_header([vehicles] if vehicles else [], VEHICLES, told),
        headers[depot] if depot else None,
        traffic,
    )


def find_fleet(grids: list[Grid], hints: Hints) -> Header:
    """The header of a file that holds vehicles."""
    if hints.vehicles_sheet is not None:
        grids = [named_sheet(grids, hints.vehicles_sheet, "--vehicles-sheet")]
    fleets = [grid for grid in grids if grid.sheet is not None and not grid.is_hidden and _holds_vehicles(grid)]
    if len(fleets) > 1:
        detail = f"the sheets {_names(fleets)} all hold vehicles: choose one with --vehicles-sheet"
        raise InputError(detail, code="needs_vehicles_sheet")
    header = find_header(fleets or grids, VEHICLES, hints.columns or {})
    if header is None:
        raise InputError("it has no cells")
    return header


def _of_the_day(grids: list[Grid], stops: Grid, days: list[Grid], advice: str, code: str) -> Grid | None:
    """`Tue vehicles` goes with `Tue orders`. A sheet that is named like another day's orders does not."""
    grids = [grid for grid in grids if grid is not stops]
    own_words = _words(stops)
    others_words = set().union(*(_words(day) for day in days if day is not stops))
    not_of_others = [grid for grid in grids if not _words(grid) & others_words - own_words]
    fitting = [grid for grid in not_of_others if _words(grid) & own_words - others_words] or not_of_others
    if grids and len(fitting) != 1:
        raise InputError(f"it is not clear which of {_names(grids)} has this day's {advice}", code=code)
    return next(iter(fitting), None)


def _words(grid: Grid) -> set[str]:
    """`Tuesday` counts as `Tue`."""
    words = re.findall(r"\d+|[^\W\d_]+", without_accents(grid.sheet or ""))
    is_numbered_by_program = len(words) == 2 and words[0] in ("sheet", "tabelle", "blad", "feuil", "hoja")
    return set() if is_numbered_by_program else {word[:3] for word in words if word not in _SHEET_WORDS}


def _unreadable(grid: Grid) -> Header:
    """No separator gives a first row. Reading it says why, if a quote is to blame."""
    next(grid.rows(), None)
    raise InputError("found no header: the file has no cells, or more columns than the limit of 1,000")


def named_sheet(grids: list[Grid], sheet: str, option: str) -> Grid:
    if found := next((grid for grid in grids if _has_name(grid, sheet)), None):
        return found
    raise InputError(f"{option} {quoted(sheet)} is empty or missing; the workbook has {_names(grids)}")


def _has_name(grid: Grid, name: str | None) -> bool:
    return name is not None and (grid.sheet or "").strip().casefold() == name.strip().casefold()


def _names(grids: list[Grid]) -> str:
    return listed(grid.sheet or "" for grid in grids)


def _may_hold_orders(header: Header) -> bool:
    """Orders may also lack coordinates, beside a list of all customers that has them."""
    return header.has_two_axes or (len(header.fields) > 1 and bool(header.fields & {"place", "demand", "window"}))


def _is_named(grid: Grid, names: set[str]) -> bool:
    words = parse_heading(grid.sheet or "").words
    return any(word.removesuffix(plural) in names for word in words for plural in ("", "s", "e", "en"))


def _holds_vehicles(grid: Grid) -> bool:
    """A sheet of vehicles is called so, or has a capacity or a shift. A mere list of drivers is none."""
    header = find_header([grid], VEHICLES, {})
    if header is None or not (header.fields - {"id"} or _has_numbers(grid)):
        return False
    as_stops = find_header([grid], STOPS, {})
    has_orders = as_stops is not None and as_stops.has_places and bool(as_stops.fields & {"demand", "service"})
    has_own_words = any(word in _FLEET_HEADINGS for cell in header.cells for word in parse_heading(cell).words)
    is_named = _is_named(grid, _FLEET_WORDS)
    return (is_named and has_own_words) if has_orders else (is_named or has_own_words)


def _has_numbers(grid: Grid) -> bool:
    return any(isinstance(cell, Stored) and len(cell) <= 5 for _, cells in first_rows(grid) for cell in cells)
