"""Holds a request to its limits and its schema, with errors that name the field and the stop."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from wellworn.errors import Fault, InputError, TooLargeError
from wellworn.problem.limits import Limits
from wellworn.problem.schema import (
    ROUTE_FORMS,
    BreakEntry,
    FetchEntry,
    InitialRoute,
    Options,
    Place,
    Request,
    Stop,
    VehicleEntry,
)
from wellworn.problem.schema_faults import fault_of, findings
from wellworn.problem.solution import Route
from wellworn.problem.values import MAX_UNDER_WAY_WITH_A_MATRIX, Id

_Schema = TypeVar("_Schema", bound=BaseModel)

_ID: TypeAdapter[str | int] = TypeAdapter(Id)
_FIGURES = ({field.name for field in fields(Route)} | {"line"}) - InitialRoute.model_fields.keys()
_SCHEMA_OF_FIELD: dict[str, type[BaseModel]] = {
    "stops": Stop,
    "vehicles": VehicleEntry,
    "breaks": BreakEntry,
    "initial_routes": InitialRoute,
    "routes": InitialRoute,
    "options": Options,
    "fetches": FetchEntry,
}


def refusal(field: str, message: str, stop: str | int | None = None) -> InputError:
    return InputError(faults=[Fault(field, message, stop)])


def unique_ids(field: str, entries: Sequence[Stop | VehicleEntry | BreakEntry]) -> list[str | int]:
    """Each entry's id, which by default is its position. An integer and its text are the same id."""
    ids = [position if entry.id is None else entry.id for position, entry in enumerate(entries, 1)]
    first_use: dict[str, int] = {}
    for position, name in enumerate(ids):
        earlier = first_use.setdefault(str(name), position)
        if earlier != position:
            message = f"{name!r} is also the id of {field}[{earlier}]"
            raise refusal(f"{field}[{position}].id", message, name if field == "stops" else None)
    return ids


def validate(data: Any, limits: Limits) -> Request:
    if not isinstance(data, Mapping):
        raise refusal("", "a request must be an object with stops")
    if "stops" not in data and ("jobs" in data or "shipments" in data):
        raise refusal("stops", "is required; a request in VROOM's format goes to POST /vroom, or to `wellworn solve`")
    if faults := list(_size_faults(data, limits)):
        raise TooLargeError(faults=faults)
    earlier = data.get("initial_routes")
    if isinstance(earlier, list | tuple):
        data = {**data, "initial_routes": [without_figures(route) for route in earlier]}
    request = validate_as(Request, data)
    if (request.options.time_limit or 0) > limits.max_time_limit:
        raise refusal("options.time_limit", f"must be at most {limits.max_time_limit:g} seconds")
    under_way = sum(isinstance(route, InitialRoute) and route.is_under_way for route in request.initial_routes or ())
    most = min(limits.max_vehicles, MAX_UNDER_WAY_WITH_A_MATRIX) if _has_table(data) else limits.max_vehicles
    if under_way > most:
        raise TooLargeError(faults=[Fault("initial_routes", f"has {under_way:,} under way; the limit is {most:,}")])
    return request


def validate_as(schema: type[_Schema], data: Mapping[str, Any]) -> _Schema:
    try:
        return schema.model_validate(data)
    except ValidationError as error:
        raise InputError(faults=[_fault(data, finding) for finding in findings(error)]) from None


def without_figures(route: Any) -> Any:
    """A route of an answer as an `InitialRoute`. Any change outdates its times and loads, so they are not read."""
    if isinstance(route, Route):
        route = route.to_dict()
    if not isinstance(route, Mapping):
        return route
    order = {field: value for field, value in route.items() if field not in _FIGURES}
    if order.get("done") is None and order.get("position") is None and not order.get("broken"):
        order = {field: value for field, value in order.items() if field not in ("start", "breaks")}
    reloads = order.get("reloads")
    if isinstance(reloads, list):
        order["reloads"] = [reload.get("after") if isinstance(reload, Mapping) else reload for reload in reloads]
    return order


def _has_table(data: Mapping[str, Any]) -> bool:
    return data.get("matrix") is not None or data.get("durations") is not None or str(data.get("metric")) == "road"


def _size_faults(data: Mapping[str, Any], limits: Limits) -> Iterator[Fault]:
    has_table = _has_table(data)
    most_stops = min(limits.max_stops, limits.max_matrix_stops) if has_table else limits.max_stops
    most_entries = {"stops": most_stops, "vehicles": limits.max_vehicles, "initial_routes": limits.max_stops}
    for field, most in most_entries.items():
        entries = data.get(field)
        if isinstance(entries, list | tuple) and len(entries) > most:
            case = " with a matrix" if has_table and field == "stops" else ""
            yield Fault(field, f"has {len(entries):,} entries; the limit{case} is {most:,}")


def _fault(data: Mapping[str, Any], finding: ErrorDetails) -> Fault:
    path = tuple(part for part in finding["loc"] if part not in ROUTE_FORMS)
    fault = fault_of({**finding, "loc": path}, _stop_at(data, path))
    return replace(fault, message=fault.message + _suggestion(path)) if finding["type"] == "extra_forbidden" else fault


def _suggestion(path: Sequence[str | int]) -> str:
    owner = next((part for part in reversed(path[:-1]) if isinstance(part, str)), None)
    schema = Request if owner is None else _SCHEMA_OF_FIELD.get(owner, Place)
    unknown = str(path[-1])[:100].lower()
    close = get_close_matches(unknown, schema.model_fields, n=1)
    return f"; did you mean {close[0]}?" if close else ""


def _stop_at(data: Mapping[str, Any], path: Sequence[str | int]) -> str | int | None:
    """The id of the stop that the path leads into, if it has a valid one."""
    match path:
        case ("stops", int(position), *_):
            try:
                return _ID.validate_python(data["stops"][position].get("id", position + 1))
            except (ValidationError, AttributeError, TypeError):
                return None
    return None
