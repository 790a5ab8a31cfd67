"""From the tables of a CSV file or a workbook to a request."""

import datetime

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given, listed, quoted, text_of, warn
from wellworn.formats.spreadsheet.assembly import assemble, match_names
from wellworn.formats.spreadsheet.cells import Grid
from wellworn.formats.spreadsheet.choice import choose_columns, find_identities
from wellworn.formats.spreadsheet.columns import Column, heading_key
from wellworn.formats.spreadsheet.csv_rows import csv_grids
from wellworn.formats.spreadsheet.depot import (
    depots_on_sheet,
    find_depot_row,
    give_own_depots,
    given_place,
    place_in_columns,
)
from wellworn.formats.spreadsheet.fields import NOTES
from wellworn.formats.spreadsheet.header import Header
from wellworn.formats.spreadsheet.kinds import find_kinds
from wellworn.formats.spreadsheet.layout import find_fleet, find_layout
from wellworn.formats.spreadsheet.loads import choose_dimensions
from wellworn.formats.spreadsheet.preview import Preview
from wellworn.formats.spreadsheet.rows import choose_date, drop_remarks, drop_those_off, drop_totals
from wellworn.formats.spreadsheet.stops import StopColumns
from wellworn.formats.spreadsheet.table import Table, refuse_faults
from wellworn.formats.spreadsheet.time_columns import calendar_of, check_utc
from wellworn.formats.spreadsheet.traffic import read_traffic
from wellworn.formats.spreadsheet.typed import count_amounts, with_read_capacities
from wellworn.formats.spreadsheet.unused import ask_about_stops, ask_about_vehicles
from wellworn.formats.spreadsheet.vehicles import VehicleColumns, capacity_count, drop_unused_vehicles
from wellworn.formats.spreadsheet.vocabulary import STOPS, VEHICLES, Certainty
from wellworn.formats.spreadsheet.workbook import is_workbook, workbook_grids
from wellworn.problem.limits import default_limits

NEEDS_CAPACITY = "needs_capacity"

_TIME_RULES = (
    *("window", "windows", "release", "shift", "breaks", "speed_factor"),
    *(field for field, known in {**STOPS.fields, **VEHICLES.fields}.items() if known.holds and "s" in known.units),
)


def read(data: bytes, hints: Hints, preview: Preview) -> Json:
    grids = grids_of(data)
    preview.sheets = [grid.sheet for grid in grids if grid.sheet is not None]
    layout = find_layout(grids, hints)
    table = preview.table = Table(layout.stops, STOPS, hints, default_limits().max_stops, "stops")
    fleet = preview.fleet = _fleet_table(layout.vehicles, hints)
    check_told(table, fleet)
    date = _settle_stops(table, has_fleet=bool(fleet or hints.vehicles))
    fleet_columns = fleet and _settled_vehicles(fleet, table.is_in_degrees)
    if (column := table.column("depot")) and not (fleet and fleet.column("depot")):
        table.set_aside(column)
    column_depot = place_in_columns(table)
    dimensions = _dimensions(table, fleet)

    depot_row = preview.depot_row = find_depot_row(table, hints.depot, is_elsewhere=bool(column_depot or layout.depot))
    stop_columns = StopColumns(table)
    times = [*stop_columns.times, *(fleet_columns.times if fleet_columns else ())]
    calendar = calendar_of(times)
    preview.stops = stop_columns.read(dimensions, calendar, depot_row)
    stops = [stop for row, stop in enumerate(preview.stops) if row != depot_row]
    preview.load_units = [column.unit for column in dimensions]
    hints = with_read_capacities(hints, table.typed_marks, preview.load_units)
    preview.capacity = hints.capacity
    vehicles = fleet_columns.read(dimensions, calendar) if fleet_columns else _typed_vehicles(hints)
    traffic = read_traffic(hints, layout.traffic)

    depot = {} if depot_row is None else preview.stops[depot_row]
    preview.is_depot_given = hints.depot is not None
    if hints.depot is not None and depot.get("id") != hints.depot:
        depot = depot | given_place(table, hints.depot)
    depots = {} if depot and not (fleet and fleet.column("depot")) else depots_on_sheet(layout.depot, hints)
    if fleet:
        match_names(table, preview.stops, vehicles)
        give_own_depots(table, fleet, depots, preview.stops, vehicles)
    preview.depot = depot = depot or column_depot or _main_depot(depots, vehicles)
    preview.needs_speed = bool(traffic) or any(
        entry.get(rule) for entry in (depot, *stops, *vehicles) for rule in _TIME_RULES
    )
    refuse_faults(table, fleet)

    has_typed_shifts = any("shift" in vehicle for vehicle in _typed_vehicles(hints))
    check_utc(times, has_local_times=has_typed_shifts or (depot_row is None and "window" in depot))
    if not depot:
        detail = "no row has the id 'depot': add one, or give the depot's id or coordinates with --depot"
        raise InputError(detail, code="needs_depot")
    if preview.needs_speed and hints.speed is None and hints.metric != "road":
        detail = "service times and time windows need travel times: give --speed, or --metric road"
        raise InputError(detail, code="needs_speed")
    if fleet and not vehicles:
        raise InputError("the table of vehicles has none")
    request = assemble(depot, stops, vehicles, hints) | given(
        {"metric": hints.metric, "date": date and str(date), "traffic": traffic}
    )
    _tell_of_loads_without_limit(request, dimensions)
    return request


def read_vehicles(hints: Hints, is_in_degrees: bool) -> list[Json]:
    """The vehicles in the caller's file, for stops that do not come from a table."""
    table = _fleet_table(None, hints)
    assert table is not None
    check_told(table)
    columns = _settled_vehicles(table, is_in_degrees)
    vehicles = columns.read([], calendar_of(columns.times))
    refuse_faults(table)
    return vehicles


def grids_of(data: bytes) -> list[Grid]:
    return workbook_grids(data) if is_workbook(data) else csv_grids(text_of(data))


def check_told(table: Table, other: Table | None = None) -> None:
    """Each of the caller's headings must have been found, and given its field."""
    columns = [*table.columns, *(other.columns if other else ())]
    for heading, wish in (table.hints.columns or {}).items():
        found = [column for column in columns if heading_key(column.heading) == heading_key(heading)]
        if not found:
            headings = listed(column.heading for column in columns)
            detail = f"--column {quoted(heading)} is no heading of the file, which has {headings}"
            raise InputError(detail, code="needs_columns")
        if all(column.certainty != Certainty.TOLD for column in found):
            fields = ", ".join((other if other and found[0] in other.columns else table).vocabulary.fields)
            detail = f"--column {quoted(heading)}: {quoted(wish)} is not one of the fields {fields}"
            raise InputError(detail, code="needs_columns")


def _fleet_table(own_sheet: Header | None, hints: Hints) -> Table | None:
    if isinstance(hints.vehicles, bytes):
        source = "the file of vehicles"
        try:
            header = find_fleet(grids_of(hints.vehicles), hints)
        except InputError as error:
            raise InputError(f"{source}: {error.detail}", code=error.code) from error
    elif own_sheet is not None:
        source = f"sheet {quoted(own_sheet.grid.sheet or '')}"
        header = own_sheet
    else:
        return None
    return Table(header, VEHICLES, hints, default_limits().max_vehicles, "vehicles", source)


def _settled_vehicles(table: Table, is_in_degrees: bool) -> VehicleColumns:
    if not table.header.fields:
        detail = "the vehicles have no headings such as 'vehicle', 'count', 'capacity' or 'shift'"
        raise InputError(f"{detail}: name their columns with --column", code="needs_columns")
    table.is_on_a_plane = not is_in_degrees
    drop_remarks(table)
    choose_columns(table)
    drop_totals(table)
    drop_those_off(table)
    drop_unused_vehicles(table)
    ask_about_vehicles(table)
    return VehicleColumns(table)


def _typed_vehicles(hints: Hints) -> list[Json]:
    return [dict(vehicle) for vehicle in hints.vehicles] if isinstance(hints.vehicles, list) else []


def _settle_stops(table: Table, has_fleet: bool) -> datetime.date | None:
    """Leaves the columns and the rows that are to be read. Returns their date."""
    choose_columns(table)
    if not table.place_columns and table.hints.places and "customer" in find_identities(table):
        table.is_on_a_plane = "x" in next(reversed(list(table.hints.places.values())))
    elif {column.field for column in table.place_columns} not in ({"lat", "lon"}, {"x", "y"}, {"place"}):
        raise InputError(_no_places(table), code="needs_columns")
    drop_totals(table)
    drop_those_off(table)
    date = choose_date(table)
    find_kinds(table)
    column = table.column("vehicles")
    if column and not has_fleet and (tied := table.values(column)):
        doubt = f"{table.shown(min(tied), column)} ties the stop to a vehicle, but no --vehicles are given"
        table.ask(min(tied), column, doubt, NOTES)
    return date


def _no_places(table: Table) -> str:
    if not table.header.fields and table.header.grid.sheet is None:
        return (
            "this is not a format that Wellworn reads (JSON, VROOM, CSV, workbook, VRPLIB, TSPLIB, Solomon, Li and "
            "Lim). If it is a table of stops, found no header that names coordinates: name them with --column"
        )
    headings = listed(column.heading for column in table.columns)
    return (
        f"found no header with the columns 'lat' and 'lon', or 'x' and 'y', but only {headings}. "
        "An address is not enough. If there are coordinates, name them with --column"
    )


def _dimensions(table: Table, fleet: Table | None) -> list[Column]:
    """The columns of the loads that the capacities limit. Each capacity that has none may have an unknown one."""
    typed = [table.hints.capacity, *(vehicle.get("capacity") for vehicle in _typed_vehicles(table.hints))]
    capacity = next((capacity for capacity in typed if capacity is not None), None)
    capacities = fleet.columns_of("capacity") if fleet else []
    count = capacity_count(fleet) if fleet else None
    if count is None and capacity is not None:
        count = count_amounts(capacity)
    dimensions = choose_dimensions(table, count, capacities)
    ask_about_stops(table, lacks_a_load=len(dimensions) < (count or 1) or not table.column("demand"))
    if not dimensions and table.hints.capacity is not None:
        detail = "a capacity is given, but no column is called 'demand': name the loads with --column"
        refuse_faults(table, fleet)
        raise InputError(detail, code="needs_columns")
    return dimensions


def _tell_of_loads_without_limit(request: Json, dimensions: list[Column]) -> None:
    """A program may still add a capacity to the request. For a person, `reading.inspect` makes this a refusal."""
    has_capacity = any(entry.get("capacity") is not None for entry in (request, *request.get("vehicles", ())))
    loads = (stop.get(field) for stop in request["stops"] for field in ("demand", "collect"))
    if not has_capacity and any(any(load) if isinstance(load, list) else load for load in loads):
        detail = f"{quoted(dimensions[0].heading)} holds loads, but no vehicle has a capacity"
        warn(f"{detail}: give --capacity or --vehicles, or else {dimensions[0].option(NOTES)}", NEEDS_CAPACITY)


def _main_depot(depots: dict[str, Json], vehicles: list[Json]) -> Json:
    """The only one on its sheet; or any, if each vehicle has its own; or the place where all vehicles start."""
    if len(depots) == 1:
        return next(iter(depots.values()))
    own_depots = [vehicle.get("depot") for vehicle in vehicles]
    starts = [vehicle.get("start") for vehicle in vehicles]
    if own_depots and all(isinstance(place, dict) for place in own_depots):
        return dict(vehicles[0]["depot"])
    if depots:
        detail = "the sheet of depots has several: name each vehicle's in a column 'Depot', or give one with --depot"
        raise InputError(detail, code="needs_depot")
    return dict(starts[0]) if starts and isinstance(starts[0], dict) and starts.count(starts[0]) == len(starts) else {}
