"""The rows of a plan's CSV or of a telematics export, each as a visit."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given, listed
from wellworn.formats.clock import DAY
from wellworn.formats.driven.fields import VISITS
from wellworn.formats.driven.stamps import read_stamps
from wellworn.formats.spreadsheet.choice import choose_columns
from wellworn.formats.spreadsheet.dates import Calendar
from wellworn.formats.spreadsheet.day import check_told, grids_of
from wellworn.formats.spreadsheet.depot import DEPOT_WORDS
from wellworn.formats.spreadsheet.durations import read_durations
from wellworn.formats.spreadsheet.header import find_header
from wellworn.formats.spreadsheet.headings import without_accents
from wellworn.formats.spreadsheet.layout import named_sheet
from wellworn.formats.spreadsheet.loads import read_loads
from wellworn.formats.spreadsheet.moments import Moment, parse_date
from wellworn.formats.spreadsheet.numbers import number, whole_number
from wellworn.formats.spreadsheet.places import read_places
from wellworn.formats.spreadsheet.rows import is_off
from wellworn.formats.spreadsheet.table import Table, refuse_faults
from wellworn.formats.spreadsheet.time_columns import DATE_ORDERS, TimeColumns, calendar_of
from wellworn.formats.spreadsheet.unused import ask_about_visits
from wellworn.formats.spreadsheet.vocabulary import Certainty
from wellworn.formats.spreadsheet.windows import merged

MAX_VISITS = 1_200_000

_YEARS = range(2000, 2100)
_PLAN_HEADINGS = {"route", "sequence", "id", "unassigned"}
_PLAN_FIELDS = {"route", "vehicle", "unit", "sequence", "id", "trip", "window", "date", "customer", "zone"}
_NOBODY = {"unknown", "unknown location", "unknown customer", "n/a", "#n/a", "?", "unbekannt", "inconnu", "desconocido"}
_NOT_VISITED = {"skipped", "missed", "not visited", "planned", "scheduled", "pending"}


@dataclass
class Visit:
    """`arrival` and `departure` count from the midnight of `day`, which is None if the row does not tell."""

    row: int
    day: date | None
    is_day_stated: bool
    """If not, it is only that of the arrival, which may be after a night's midnight."""
    vehicle: str | None
    unit: int | None
    route: str | None
    trip: str | None
    sequence: float | None
    order: str | None
    stop: Json
    is_depot: bool
    arrival: float | None
    departure: float | None

    @property
    def time(self) -> float | None:
        return self.departure if self.arrival is None else self.arrival


def visits_table(data: bytes, hints: Hints) -> Table:
    grids = grids_of(data)
    told = hints.columns or {}
    if hints.sheet is not None:
        grids = [named_sheet(grids, hints.sheet, "--sheet")]
    headers = [find_header([grid], VISITS, told) for grid in grids if grid.sheet is not None and not grid.is_hidden]
    sheets = [header.grid for header in headers if header and header.fields & {"arrival", "departure", "sequence"}]
    if len(sheets) > 1:
        names = listed(grid.sheet or "" for grid in sheets)
        raise InputError(f"the sheets {names} all hold visits: choose one with --sheet", code="needs_sheet")
    header = find_header(sheets or grids, VISITS, told)
    if header is None:
        raise InputError("found no header: the file has no cells, or a quote is left open")
    table = Table(header, VISITS, hints, MAX_VISITS, "visits")
    check_told(table)
    if _is_a_plan(table):
        _keep_the_plans_own_columns(table)
    choose_columns(table)
    if not _is_a_plan(table):
        ask_about_visits(table)
    headings = listed(column.heading for column in table.columns)
    if not (table.column("vehicle") or table.column("route")):
        raise InputError(f"none of {headings} is a `vehicle` or a `route`: name it with --column", code="needs_columns")
    if not (table.column("customer") or table.place_columns):
        raise InputError(
            f"none of {headings} is a `customer`, or `lat` and `lon`: name them with --column", code="needs_columns"
        )
    return table


def _is_a_plan(table: Table) -> bool:
    return {column.heading.lower() for column in table.columns} >= _PLAN_HEADINGS


def _keep_the_plans_own_columns(table: Table) -> None:
    """Its times were only planned, and its notes may be called anything. Someone may have added the real times."""
    for column in table.columns:
        if column.certainty == Certainty.TOLD:
            continue
        if column.heading.lower() in _PLAN_FIELDS:
            column.field = column.heading.lower()
            column.certainty = Certainty.OWN_NAME
        elif column.certainty > Certainty.KNOWN_NAME or column.field in (
            "vehicle",
            "route",
            "stay",
            "customer",
            "kind",
        ):
            table.set_aside(column)


def read_visits(table: Table, default_date: date | None) -> list[Visit]:
    """Bad cells, and rows that cannot be used, become the table's faults."""
    texts = {
        field: _names(table, field)
        for field in ("vehicle", "route", "trip", "id", "customer", "zone", "kind", "status")
    }
    units = table.read(table.column("unit"), partial(whole_number, marks=frozenset("."), low=1))
    sequences = table.read(table.column("sequence"), lambda cell: number(cell.replace(",", "."), frozenset(".")))
    dates = table.read(table.column("date"), parse_date)
    arrivals = read_stamps(table, table.column("arrival"))
    departures = read_stamps(table, table.column("departure"))
    stays = read_durations(table, table.column("stay"))
    calendar = _calendar(table, dates, [arrivals, departures])
    stops = _stops(table, texts["customer"], texts["zone"])
    if table.asked_about:
        refuse_faults(table)
    if not calendar.days and default_date is None:
        detail = "it has no dates: give --date, name the column with --column, or put one like 2026-03-09 into its name"
        raise InputError(detail, code="needs_date")

    visits = []
    for row, stop in enumerate(stops):
        text = {field: by_row.get(row) for field, by_row in texts.items()}
        labels = [text[field] or "" for field in ("customer", "id", "kind")]
        is_depot = any(label == table.hints.depot or without_accents(label) in DEPOT_WORDS for label in labels)
        if fault := _why_unusable(table, row, text, is_known=is_depot or bool(stop.keys() & {"customer", "lat", "x"})):
            table.fault(row, fault)
            continue
        stamps = arrivals.get(row), departures.get(row)
        written = dates.get(row) or next((stamp.date for stamp in stamps if stamp and stamp.date), "")
        day = calendar.days.get(written) if calendar.days else default_date
        if day and day.year not in _YEARS:  # As the 1970 of a device that has lost its clock.
            day = None
        arrival, departure = (_seconds(stamp, day, calendar) for stamp in stamps)
        if (stamps[0] and arrival is None) or (stamps[1] and departure is None):
            table.fault(row, "it has a time on a date that cannot be right")
        if departure is None and arrival is not None and row in stays:
            departure = arrival + stays[row]
        visits.append(
            Visit(
                row=row,
                day=day,
                is_day_stated=row in dates or not calendar.days,
                vehicle=text["vehicle"],
                unit=units.get(row),
                route=text["route"],
                trip=text["trip"],
                sequence=sequences.get(row),
                order=text["id"],
                stop=stop,
                is_depot=is_depot,
                arrival=arrival,
                departure=departure,
            )
        )
    return visits


def _names(table: Table, field: str) -> dict[int, str]:
    """In one spelling, however their capitals and spaces were typed. A plan's CSV has an apostrophe before some."""
    names = table.read(table.column(field), lambda cell: " ".join(cell.removeprefix("'").split()))
    if field == "id":
        return names
    spellings: dict[str, str] = {}
    return {row: spellings.setdefault(name.casefold(), name) for row, name in names.items()}


def _why_unusable(table: Table, row: int, text: dict[str, str | None], is_known: bool) -> str | None:
    status = text["status"] or ""
    if status and (is_off(status) or status.lower() in _NOT_VISITED):
        return f"{table.shown(row, table.columns_of('status')[0])} says that it was not visited"
    if not (text["vehicle"] or text["route"]):
        return "it is on no vehicle or route"
    return None if is_known else "it has neither a customer nor coordinates"


def _calendar(table: Table, dates: dict[int, str], stamps: list[dict[int, Moment]]) -> Calendar:
    written = [("date", dates)]
    for field, by_row in zip(("arrival", "departure"), stamps, strict=True):
        written.append((field, {row: stamp.date for row, stamp in by_row.items() if stamp.date}))
    order = next((column.unit for column in table.columns if column.unit in DATE_ORDERS), None)
    calendar = Calendar((text for _, by_row in written for text in by_row.values()), order)
    unclear = ((field, row) for field, by_row in written for row, text in by_row.items() if text in calendar.swapped)
    if first := next(unclear, None):
        field, row = first
        column = table.columns_of(field)[0]
        doubt = f"{table.shown(row, column)} may have the day first, or the month"
        table.ask(row, column, doubt, *(f"{field}:{order}" for order in DATE_ORDERS))
    return calendar


def _seconds(stamp: Moment | None, day: date | None, calendar: Calendar) -> float | None:
    """None also for a stamp that is days away from its row's date."""
    if stamp is None or stamp.seconds is None:
        return None
    if stamp.date is None:
        return stamp.seconds
    own_day = calendar.days.get(stamp.date)
    days_later = (own_day - day).days if own_day and day else -1
    return stamp.seconds + days_later * DAY if days_later in (0, 1) else None


def _stops(table: Table, customers: dict[int, str], zones: dict[int, str]) -> list[Json]:
    """A stop for each row. One with no coordinates has those of its customer's other visits."""
    customers = {row: name for row, name in customers.items() if name.lower() not in _NOBODY}
    places = {
        row: place for row, place in read_places(table).items() if len(place) == 2 and place != {"lat": 0, "lon": 0}
    }
    homes = {customers[row]: place for row, place in places.items() if row in customers}
    loads = table.columns_of("demand")[:1]
    for other in table.columns_of("demand")[1:]:
        table.set_aside(other)
    demands: Mapping[int, object]
    if _is_a_plan(table):  # It has a number for each dimension.
        demands = table.read(
            table.column("demand"), lambda cell: number(cell.split()[0].replace(",", "."), frozenset("."), 0)
        )
    else:
        demands = read_loads(table, "demand", loads)
    services = read_durations(table, table.column("service"))
    windows = _windows(table)
    return [
        given({"customer": customers.get(row), "zone": zones.get(row)})
        | places.get(row, homes.get(customers.get(row, ""), {}))
        | given({"demand": demands.get(row), "service": services.get(row)})
        | windows.get(row, {})
        for row in range(len(table.rows))
    ]


def _windows(table: Table) -> dict[int, Json]:
    """Each counts from the midnight before it opens."""
    columns = TimeColumns(table, "window", "earliest", "latest")
    calendar = calendar_of([columns])
    windows: dict[int, Json] = {}
    for row, by_index in columns.windows(calendar).items():
        spans = merged([span for spans in by_index.values() for span in spans])
        midnight = spans[0][0] // DAY * DAY if calendar.days else 0
        spans = [[opens - midnight, closes - midnight] for opens, closes in spans]
        windows[row] = {"window": spans[0]} if len(spans) == 1 else {"windows": spans}
    return windows
