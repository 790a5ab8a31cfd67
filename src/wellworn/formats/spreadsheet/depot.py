"""Finds the depot: the row or the place that the caller names, or else the one that the file marks."""

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given, quoted
from wellworn.formats.nodes import place_of
from wellworn.formats.spreadsheet.assembly import within
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.choice import choose_columns
from wellworn.formats.spreadsheet.fields import IGNORE, NOTES
from wellworn.formats.spreadsheet.header import Header
from wellworn.formats.spreadsheet.headings import without_accents
from wellworn.formats.spreadsheet.numbers import number
from wellworn.formats.spreadsheet.places import parse_place, read_places
from wellworn.formats.spreadsheet.table import Table, refuse_faults
from wellworn.formats.spreadsheet.time_columns import TimeColumns, calendar_of
from wellworn.formats.spreadsheet.vocabulary import STOPS
from wellworn.problem.limits import default_limits

DEPOT_WORDS = {"depot", "warehouse", "hub", "lager", "magazijn", "entrepot", "deposito", "almacen", "magazyn"}


def find_depot_row(table: Table, wanted: str | None, is_elsewhere: bool) -> int | None:
    """`wanted` is a row's id, or coordinates, which then move the row that is called `depot`.

    `is_elsewhere` says that the file gives a depot outside these rows.
    """
    column = table.column("id")
    ids = table.cells(column) if column else []
    named = [row for row, name in enumerate(ids) if name == wanted][:1]
    rows = named + [row for row, name in enumerate(ids) if without_accents(name) == "depot" and row not in named]
    if len(rows) > 1:
        raise InputError(
            f"{table.where(rows[1])}: {quoted(ids[rows[1]])} would be a second depot, which is not supported"
        )
    if rows or wanted is not None or is_elsewhere:
        return rows[0] if rows else None
    return _marked_row(table)


def _marked_row(table: Table) -> int | None:
    """The only row that says `depot` or the like in another column, such as its type. Its id may be a number."""
    marked = {
        row: column
        for column in table.columns_of("id") + table.columns_of("kind") + table.columns_of(NOTES)
        for row, cell in enumerate(table.cells(column))
        if len(cell) < 12 and without_accents(cell) in DEPOT_WORDS
    }
    if len(marked) != 1:
        return None
    row, column = marked.popitem()
    if row > 0 and column.field != "id" and without_accents(table.cell(row, column)) != "depot":
        doubt = f"{table.where(row)}: {table.shown(row, column)} may mark the depot, or a kind of customer"
        raise InputError(f"{doubt}: give the depot's id or coordinates with --depot", code="needs_depot")
    return row


def given_place(table: Table, text: str) -> Json:
    """The place that the caller has typed."""
    try:
        if table.is_in_degrees:
            return parse_place(text)
        x, y = (number(part, frozenset(".")) for part in text.split(","))
    except (CellError, ValueError):
        axes = "LAT,LON" if table.is_in_degrees else "X,Y"
        raise InputError(f"--depot {quoted(text)} is neither a row's id nor {axes}", code="needs_depot") from None
    return {"x": x, "y": y}


def place_in_columns(table: Table) -> Json | None:
    """Some exports repeat the depot's coordinates beside each order. Columns that name several places are notes."""
    columns = table.columns_of("depot_lat") + table.columns_of("depot_lon")
    distinct_cells = [set(table.values(column).values()) for column in columns]
    are_constant = all(len(cells) == 1 for cells in distinct_cells)
    if len(columns) == 2 and are_constant and table.is_in_degrees:
        return next((place for place in read_places(table, "depot_").values() if len(place) == 2), None)
    for column in columns:
        table.set_aside(column)
    return None


def depots_on_sheet(header: Header | None, hints: Hints) -> dict[str, Json]:
    """The places on the depots' own sheet, with their hours, by their names in lower case."""
    if header is None:
        return {}
    table = Table(
        header, STOPS, hints, default_limits().max_stops, "depots", f"sheet {quoted(header.grid.sheet or '')}"
    )
    choose_columns(table)
    names = table.read(table.column("depot") or table.column("id"), str.casefold)
    windows = TimeColumns(table, "window", "earliest", "latest")
    hours = {row: by_index[min(by_index)][0] for row, by_index in windows.windows(calendar_of([windows])).items()}
    places = read_places(table)
    refuse_faults(table)
    return {names.get(row, str(row)): place | given({"window": hours.get(row)}) for row, place in places.items()}


def give_own_depots(
    table: Table, fleet: Table, depots: dict[str, Json], stops: list[Json], vehicles: list[Json]
) -> None:
    """Where vehicles name their depots, a stop that names one is tied to that depot's vehicles."""
    column = fleet.column("depot")
    names = fleet.read(column, str.casefold)
    if column is None or (len(set(names.values())) < 2 and len(depots) < 2):
        return
    for row, name in names.items():
        if name in depots:
            vehicles[row].setdefault("depot", place_of(depots[name]))
            if hours := depots[name].get("window"):
                vehicles[row]["shift"] = within(vehicles[row].get("shift"), hours)
        elif not vehicles[row].keys() & {"depot", "start"}:
            fleet.ask(
                row,
                column,
                f"{fleet.shown(row, column)} is on no sheet called 'Depots', and has no coordinates",
                IGNORE,
            )

    def own_vehicles(cell: str) -> list[str | int]:
        own = [vehicles[row].get("id", row + 1) for row, name in names.items() if name == cell.casefold()]
        if not own:
            raise CellError("is the depot of no vehicle")
        return own

    for row, own in table.read(table.column("depot"), own_vehicles).items():
        stops[row].setdefault("vehicles", own)
