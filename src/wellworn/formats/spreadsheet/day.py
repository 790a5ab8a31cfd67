"""From the tables of a CSV file or a workbook to a request."""

from collections.abc import Mapping

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given, quoted, text_of, warn
from wellworn.formats.spreadsheet.assembly import assemble, match_names
from wellworn.formats.spreadsheet.cells import Grid
from wellworn.formats.spreadsheet.choice import choose_columns
from wellworn.formats.spreadsheet.columns import Column, heading_key
from wellworn.formats.spreadsheet.csv_rows import csv_grids
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.depot import find_depot_row, given_place, place_in_columns
from wellworn.formats.spreadsheet.fields import IGNORE, STOPS, VEHICLES, Certainty
from wellworn.formats.spreadsheet.header import Header
from wellworn.formats.spreadsheet.layout import find_fleet, find_layout
from wellworn.formats.spreadsheet.loads import choose_dimensions
from wellworn.formats.spreadsheet.places import read_places
from wellworn.formats.spreadsheet.preview import Preview
from wellworn.formats.spreadsheet.stops import StopColumns, drop_totals, is_in_degrees, place_columns
from wellworn.formats.spreadsheet.table import Table, refuse_faults
from wellworn.formats.spreadsheet.time_columns import TimeColumns
from wellworn.formats.spreadsheet.vehicles import VehicleColumns, capacity_count
from wellworn.formats.spreadsheet.workbook import is_workbook, workbook_grids
from wellworn.problem.limits import default_limits

_MOST_HEADINGS_SHOWN = 30
_STOP_TIME_RULES = ("window", "windows", "service", "setup", "release", "late_cost")
_VEHICLE_TIME_RULES = ("shift", "max_duration", "breaks", "time_cost", "reload_time", "speed_factor")


def read(data: bytes, hints: Hints, preview: Preview) -> Json:
    told = hints.columns or {}
    grids = _grids(data)
    preview.sheets = [grid.sheet for grid in grids if grid.sheet is not None]
    layout = find_layout(grids, hints.sheet, told)
    table = preview.table = Table(layout.stops, STOPS, told, default_limits().max_stops, "stops")
    fleet_table = _fleet_table(layout.vehicles, hints)
    _check_told(told, table, fleet_table)
    _settle_columns(table, has_fleet=bool(fleet_table or hints.vehicles))
    dimensions = _dimensions(table, fleet_table, hints)

    column_depot = place_in_columns(table)
    depot_row = preview.depot_row = find_depot_row(table, hints.depot, is_elsewhere=bool(column_depot or layout.depot))
    stop_columns = StopColumns(table)
    fleet_columns = fleet_table and VehicleColumns(fleet_table, is_in_degrees(table))
    calendar = _calendar([*stop_columns.times, *(fleet_columns.times if fleet_columns else ())])
    preview.stops = stop_columns.read(dimensions, calendar, depot_row)
    stops = [stop for row, stop in enumerate(preview.stops) if row != depot_row]
    vehicles = fleet_columns.read(dimensions, calendar) if fleet_columns else _typed_vehicles(hints)
    preview.vehicles = len(vehicles) if fleet_table else 0
    preview.needs_speed = _has_time_rules(preview.stops, vehicles)

    depot = {} if depot_row is None else preview.stops[depot_row]
    preview.is_depot_given = hints.depot is not None
    if hints.depot is not None and depot.get("id") != hints.depot:
        depot = depot | given_place(table, hints.depot)
    preview.depot = depot = depot or column_depot or _place_on_sheet(layout.depot) or _common_start(vehicles)
    if fleet_table:
        match_names(table, preview.stops, vehicles)
    refuse_faults(table, fleet_table)

    if not depot:
        detail = "no row has the id 'depot': add one, or give the depot's id or coordinates with --depot"
        raise InputError(detail, code="needs_depot")
    if preview.needs_speed and hints.speed is None and hints.metric != "road":
        detail = "service times and time windows need travel times: give --speed, or --metric road"
        raise InputError(detail, code="needs_speed")
    if fleet_table and not vehicles:
        raise InputError("the table of vehicles has none")
    return assemble(depot, stops, vehicles, hints) | given({"metric": hints.metric})


def read_vehicles(data: bytes, is_in_degrees: bool) -> list[Json]:
    """The vehicles in a file, for stops that do not come from a table."""
    table = _fleet_table(None, Hints(vehicles=data))
    assert table is not None
    columns = VehicleColumns(table, is_in_degrees)
    vehicles = columns.read([], _calendar(columns.times))
    refuse_faults(table)
    return vehicles


def _grids(data: bytes) -> list[Grid]:
    return workbook_grids(data) if is_workbook(data) else csv_grids(text_of(data))


def _fleet_table(own_sheet: Header | None, hints: Hints) -> Table | None:
    """The caller's vehicles take the place of the workbook's."""
    told = hints.columns or {}
    if isinstance(hints.vehicles, bytes):
        try:
            header = find_fleet(_grids(hints.vehicles), told)
            source = "the file of vehicles"
        except InputError as error:
            raise InputError(f"the file of vehicles: {error.detail}") from error
    elif own_sheet is not None and hints.vehicles is None:
        header = own_sheet
        source = f"sheet {quoted(own_sheet.grid.sheet or '')}"
    else:
        return None
    table = Table(header, VEHICLES, told, default_limits().max_vehicles, "vehicles", source)
    choose_columns(table)
    drop_totals(table)
    return table


def _typed_vehicles(hints: Hints) -> list[Json]:
    return [dict(vehicle) for vehicle in hints.vehicles] if isinstance(hints.vehicles, list) else []


def _check_told(told: Mapping[str, str], table: Table, fleet_table: Table | None) -> None:
    """Each of the caller's headings must have been found, and given its field."""
    columns = [*table.columns, *(fleet_table.columns if fleet_table else ())]
    for heading, wish in told.items():
        found = [column for column in columns if heading_key(column.heading) == heading_key(heading)]
        if not found:
            headings = ", ".join(quoted(column.heading) for column in columns)
            detail = f"--column {quoted(heading)} is no heading of the file, which has {headings}"
            raise InputError(detail, code="needs_columns")
        if all(column.certainty != Certainty.TOLD for column in found):
            fields = ", ".join((STOPS if found[0] in table.columns else VEHICLES).fields)
            detail = f"--column {quoted(heading)}: {quoted(wish)} is not one of the fields {fields}"
            raise InputError(detail, code="needs_columns")


def _settle_columns(table: Table, has_fleet: bool) -> None:
    choose_columns(table)
    if {column.field for column in place_columns(table)} not in ({"lat", "lon"}, {"x", "y"}, {"place"}):
        raise InputError(_no_places(table), code="needs_columns")
    if not has_fleet and (column := table.column("vehicles")):
        table.set_aside(column)
        warn(f"{quoted(column.heading)} would tie stops to vehicles, but there are none: give --vehicles", "no_fleet")
    drop_totals(table)


def _no_places(table: Table) -> str:
    if not table.header.fields:
        return (
            "this is not a format that Wellworn reads (JSON, VROOM, CSV, workbook, VRPLIB, TSPLIB, Solomon, Li and "
            "Lim). If it is a table of stops, found no header that names coordinates: name them with --column"
        )
    headings = ", ".join(quoted(column.heading) for column in table.columns[:_MOST_HEADINGS_SHOWN])
    return (
        f"found no header with the columns 'lat' and 'lon', or 'x' and 'y', but only {headings}. "
        "An address is not enough. If there are coordinates, name them with --column"
    )


def _dimensions(table: Table, fleet_table: Table | None, hints: Hints) -> list[Column]:
    typed = [hints.capacity, *(vehicle.get("capacity") for vehicle in _typed_vehicles(hints))]
    capacity = next((capacity for capacity in typed if capacity is not None), None)
    if fleet_table and capacity is None:
        dimensions = choose_dimensions(table, capacity_count(fleet_table), fleet_table.columns_of("capacity"))
        if not dimensions and fleet_table.column("capacity"):
            warn(
                "the vehicles have capacities, but no column of the stops is a load: name it with --column", "no_loads"
            )
        return dimensions
    overridden = fleet_table.columns_of("capacity") if fleet_table else []
    for column in overridden:
        column.field = IGNORE
        column.certainty = Certainty.TOLD
    count = None
    if capacity is not None:
        count = len(capacity) if isinstance(capacity, list) else 1
    dimensions = choose_dimensions(table, count)
    if not dimensions and capacity is not None:
        detail = "a capacity is given, but no column is called 'demand': name the loads with --column"
        raise InputError(detail, code="needs_columns")
    return dimensions


def _calendar(times: list[TimeColumns]) -> Calendar:
    order = next((columns.date_order for columns in times if columns.date_order), None)
    return Calendar((date for columns in times for date in columns.dates), order)


def _has_time_rules(stops: list[Json], vehicles: list[Json]) -> bool:
    return any(stop.get(rule) for stop in stops for rule in _STOP_TIME_RULES) or any(
        vehicle.get(rule) for vehicle in vehicles for rule in _VEHICLE_TIME_RULES
    )


def _place_on_sheet(header: Header | None) -> Json | None:
    if header is None:
        return None
    table = Table(header, STOPS, {}, default_limits().max_stops, "depots", f"sheet {quoted(header.grid.sheet or '')}")
    choose_columns(table)
    places = read_places(table)
    windows = TimeColumns(table, "window", "earliest", "latest")
    hours = windows.windows(_calendar([windows]), is_in_degrees(table)).get(0, {}).get(1)
    refuse_faults(table)
    if len(places) > 1:
        detail = f"{table.where(1)}: this is a second depot: choose one with --depot, or give each vehicle its start"
        raise InputError(detail, code="needs_depot")
    return next((place | given({"window": hours and hours[0]}) for place in places.values()), None)


def _common_start(vehicles: list[Json]) -> Json:
    """The place where all vehicles start, if there is one."""
    starts = [vehicle.get("start") for vehicle in vehicles]
    return dict(starts[0]) if starts and isinstance(starts[0], dict) and starts.count(starts[0]) == len(starts) else {}
