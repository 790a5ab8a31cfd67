"""Orders that join a day after it was planned: one that is typed in, or those of a newer file."""

import csv
import io
from collections.abc import Mapping

from pydantic import Field

from wellworn.errors import InputError
from wellworn.formats.base import Json, given, quoted
from wellworn.formats.reading import inspect
from wellworn.formats.spreadsheet.cells import CellError
from wellworn.formats.spreadsheet.numbers import EITHER_MARK, number
from wellworn.formats.spreadsheet.places import parse_place
from wellworn.formats.spreadsheet.typed import typed_amounts
from wellworn.formats.tours import by_id, coordinates
from wellworn_service.http.bodies import Fields

_TIME_COLUMNS = {"Time window": "window", "Minutes on site": "service:min"}


class TypedOrder(Fields):
    """The form's text. `load_units` are those of the day's file."""

    id: str = Field(min_length=1)
    customer: str = ""
    place: str = ""
    load: str = ""
    window: str = ""
    minutes: str = ""
    load_units: list[str | None] = Field(default_factory=list)


def with_order(request: Json, order: TypedOrder, known_places: Mapping[str, Json]) -> Json:
    """A customer of this day, or one whom the site knows, needs no place."""
    if request.get("matrix") is not None or request.get("durations") is not None:
        raise InputError("this day has its own matrix, so a new order must come in its file")
    if order.id in by_id(request["stops"]):
        raise InputError(f"the day already has an order {quoted(order.id)}")
    places = {**known_places, **{str(stop["customer"]): stop for stop in request["stops"] if "customer" in stop}}
    spellings = {name.casefold(): name for name in places}
    customer = order.customer if order.customer in places else spellings.get(order.customer.casefold(), order.customer)
    stop = {"id": order.id, **_place(request, order.place, places.get(customer, {})), **_times(request, order)}
    if customer:
        stop |= {"customer": customer, "notes": {"Customer": customer}}
    if order.load:
        try:
            stop["demand"] = typed_amounts(order.load, EITHER_MARK, order.load_units or [None])
        except CellError as error:
            raise InputError(f"the load {quoted(order.load)} {str(error).partition(', or give')[0]}") from None
    return request | {"stops": [*request["stops"], stop]}


def with_newer_file(request: Json, newer: Json, typed_ids: list[str]) -> Json:
    """The newer file's day, with the orders that were typed in and that it lacks."""
    if any(stop.get("id") is None for stop in (*request["stops"], *newer["stops"])):
        raise InputError("every order needs an id, or a new one could be taken for one that is planned")
    lacking = set(typed_ids) - by_id(newer["stops"]).keys()
    typed = [stop for stop in request["stops"] if str(stop["id"]) in lacking]
    return newer | {"stops": [*newer["stops"], *typed]}


def _place(request: Json, typed: str, known: Json) -> Json:
    axes = coordinates(request)
    if not typed:
        if not all(axis in known for axis in axes):
            raise InputError("give the order's place, or a customer who is known")
        return {axis: known[axis] for axis in axes}
    try:
        if "lat" in axes:
            return parse_place(typed)
        return {axis: number(part, frozenset(".")) for axis, part in zip(axes, typed.split(","), strict=True)}
    except (CellError, ValueError):
        example = "51.2301, 4.4160" if "lat" in axes else "120, 45.5"
        raise InputError(f"the place {quoted(typed)} is not coordinates like {example}") from None


def _times(request: Json, order: TypedOrder) -> Json:
    """They are read as a table of one row, so that whatever a file may say may be typed."""
    table = io.StringIO()
    rows = [("id", "lat", "lon", *_TIME_COLUMNS), ("order", 1, 1, order.window, order.minutes)]
    csv.writer(table).writerows(rows)
    shifts = [given({"shift": vehicle.get("shift")}) for vehicle in request.get("vehicles") or ()]
    reading = inspect(
        table.getvalue().encode(), "order.csv", depot="1,1", speed=1, columns=_TIME_COLUMNS, vehicles=shifts
    )
    if reading.request is None:
        assert reading.error is not None
        raise InputError("\n".join(fault.message for fault in reading.error.faults) or reading.error.detail)
    (stop,) = reading.request["stops"]
    return given({field: stop.get(field) for field in ("window", "windows", "service")})
