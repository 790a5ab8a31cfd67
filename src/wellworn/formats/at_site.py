"""Reads a table with its site's settings. They supply what the file and the caller leave unsaid, and no more."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from wellworn.formats.base import Json, given
from wellworn.formats.reading import Reading, inspect
from wellworn.formats.spreadsheet.day import grids_of
from wellworn.formats.spreadsheet.typed import capacity_text
from wellworn.problem.instance import PlanWarning
from wellworn.sites.settings import MAX_LAYOUTS, FileLayout, SiteSettings

_TITLE_ROWS = 30
_LEAST_SHARED = 0.8
_LAYOUT_HINTS = ("sheet", "vehicles_sheet", "decimal", "timezone")


@dataclass(frozen=True)
class SiteReading:
    """`hints` are all that the file was read with. `supplied` are those of them that came from the site."""

    reading: Reading
    hints: Json
    supplied: Json


def inspect_at_site(
    data: bytes, name: str, settings: SiteSettings, places: Mapping[str, Json], **own_hints: Any
) -> SiteReading:
    """As `inspect`. `places` are those of the customers whom the site knows.

    The file is read again after each thing that it gets, since its columns may turn out to hold the others.
    """
    own = given(own_hints)
    supplied: Json = {}
    while True:
        hints = supplied | own | given({"columns": supplied.get("columns", {}) | own.get("columns", {}) or None})
        reading = inspect(data, name, places=places, **hints)
        if reading.preview is None:
            return SiteReading(reading, hints, supplied)
        offers = (
            _sheets(data, reading.preview, settings),
            _columns(reading.preview, settings),
            _figures(reading, settings, hints),
        )
        taken = {*supplied, *own} - ({"columns"} - supplied.keys())
        lacking = ({hint: value for hint, value in offer.items() if hint not in taken} for offer in offers)
        if not (more := next(filter(None, lacking), None)):
            return SiteReading(_with_doubts(reading, settings), hints, supplied)
        supplied |= more


def settings_after(read: SiteReading, settings: SiteSettings) -> SiteSettings:
    """The site's settings once this table, which was read without fault, has been planned."""
    request = read.reading.request
    preview = read.reading.preview
    assert request is not None and preview is not None
    hints = read.hints
    units = preview["load_units"]
    headings = _headings(preview)
    columns = {heading: meaning for heading, meaning in hints.get("columns", {}).items() if heading in _all(preview)}
    layout = FileLayout(headings=headings, columns=columns, **{hint: hints.get(hint) for hint in _LAYOUT_HINTS})
    others = [other for other in settings.layouts if set(other.headings) != set(headings)]
    if settings.in_degrees != preview["in_degrees"]:
        settings = SiteSettings(in_degrees=preview["in_degrees"])

    changes: Json = {"layouts": [layout, *others][:MAX_LAYOUTS], "depot": preview["depot"]["place"]}
    changes |= given({"depot": hints.get("depot"), "traffic": hints.get("traffic")})
    if "speed" in hints or "metric" in hints:
        changes |= {"speed": hints.get("speed"), "metric": hints.get("metric")}
    if preview["vehicles"] or "vehicles" in hints:
        if "vehicles" not in read.supplied:
            vehicles = [_with_unit(vehicle, units) for vehicle in request["vehicles"]]
            changes |= {"capacity": preview["capacity"], "vehicles": vehicles}
    elif "capacity" in hints:
        changes |= {"capacity": preview["capacity"], "vehicles": None}
    return settings.model_copy(update=changes)


def _with_unit(vehicle: Json, units: list[str | None]) -> Json:
    capacity = vehicle.get("capacity")
    return vehicle if capacity is None else vehicle | {"capacity": capacity_text(capacity, units)}


def _headings(table: Json) -> list[str]:
    return [column["heading"] for column in table["columns"]]


def _all(preview: Json) -> list[str]:
    """The headings of the stops and of the vehicles."""
    return _headings(preview) + _headings(preview["fleet"])


def _sheets(data: bytes, preview: Json, settings: SiteSettings) -> Json:
    for layout in settings.layouts:
        named = given({"sheet": layout.sheet, "vehicles_sheet": layout.vehicles_sheet})
        if named and set(named.values()) <= set(preview["sheets"]):
            if layout.sheet is not None and _sheets_with(data, layout.headings) != [layout.sheet]:
                del named["sheet"]  # A week's workbook has such a sheet for each day, and Monday's is not today's.
            return named
    return {}


def _sheets_with(data: bytes, headings: list[str]) -> list[str | None]:
    """The sheets that have most of these headings in one row."""

    def is_header(cells: list[str]) -> bool:
        return 2 * len({" ".join(cell.split()) for cell in cells}.intersection(headings)) > len(headings)

    grids = grids_of(data)
    return [grid.sheet for grid in grids if any(is_header(cells) for _, cells in islice(grid.rows(), _TITLE_ROWS))]


def _columns(preview: Json, settings: SiteSettings) -> Json:
    """Those of the most similar layout, so that a column more or less loses no correction."""
    headings = set(_headings(preview))

    def fits(layout: FileLayout) -> bool:
        shared = len(headings.intersection(layout.headings))
        return shared > 0 and shared >= _LEAST_SHARED * min(len(headings), len(layout.headings))

    fitting = filter(fits, settings.layouts)
    layout = min(fitting, key=lambda layout: len(headings.symmetric_difference(layout.headings)), default=None)
    if layout is None:
        return {}
    columns = {heading: meaning for heading, meaning in layout.columns.items() if heading in _all(preview)}
    return given({"columns": columns or None, "decimal": layout.decimal, "timezone": layout.timezone})


def _figures(reading: Reading, settings: SiteSettings, hints: Json) -> Json:
    preview = reading.preview
    if not preview or not preview["columns"] or preview["in_degrees"] != settings.in_degrees:
        return {}
    offer: Json = {}
    if reading.error is not None and reading.error.code == "needs_depot":
        offer["depot"] = settings.depot
    if "speed" not in hints and "metric" not in hints:
        offer |= {"speed": settings.speed, "metric": settings.metric}
    elif hints.get("metric") != "road":
        offer["speed"] = settings.speed
    if reading.request is not None and "traffic" not in reading.request:
        offer["traffic"] = settings.traffic
    has_fleet = preview["fleet"]["columns"] or "vehicles" in hints or "capacity" in hints
    if not has_fleet and settings.vehicles:
        offer["vehicles"] = settings.vehicles
    elif _has_loads(preview) and (not has_fleet or (reading.error and reading.error.code == "needs_capacity")):
        offer["capacity"] = settings.capacity
    return given(offer)


def _has_loads(preview: Json) -> bool:
    return any(column["field"] in ("demand", "collect") for column in preview["columns"])


def _with_doubts(reading: Reading, settings: SiteSettings) -> Reading:
    has_capacity = settings.capacity or any("capacity" in vehicle for vehicle in settings.vehicles or ())
    if not has_capacity or reading.preview is None or reading.error or _has_loads(reading.preview):
        return reading
    message = "the site's vehicles have a capacity, but no column holds loads: if one does, name it with --column"
    return replace(reading, warnings=[PlanWarning("no_loads", message), *reading.warnings])
