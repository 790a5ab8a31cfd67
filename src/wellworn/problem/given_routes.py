"""The `routes` of a plan that is to be checked."""

from collections.abc import Mapping
from typing import Any

from wellworn.errors import Fault, TooLargeError
from wellworn.problem.initial_routes import checked_routes
from wellworn.problem.instance import Instance
from wellworn.problem.limits import Limits, default_limits
from wellworn.problem.request import parse_request
from wellworn.problem.schema import GivenRoutes, InitialRoute
from wellworn.problem.validation import refusal, validate_as, without_figures

_VISITS_PER_STOP = 2


def parse_check_request(data: Any, limits: Limits | None = None) -> tuple[Instance, list[InitialRoute]]:
    """The body of a `POST /check`: a request, and its `routes`."""
    if not isinstance(data, Mapping):
        raise refusal("", "a request must be an object with stops and routes")
    if data.get("routes") is None:
        raise refusal("routes", "is required")
    request = {field: value for field, value in data.items() if field != "routes"}
    return parse_request(request, limits), parse_routes(data["routes"], limits)


def parse_routes(routes: Any, limits: Limits | None = None) -> list[InitialRoute]:
    """Routes in the form of `initial_routes`, or as a solve answered them."""
    most = _VISITS_PER_STOP * (limits or default_limits()).max_stops
    if isinstance(routes, list | tuple):
        _refuse_above(most, len(routes), "entries")
        routes = [without_figures(route) for route in routes]
    parsed = checked_routes("routes", validate_as(GivenRoutes, {"routes": routes}).routes)
    _refuse_above(most, sum(len(route.stops) for route in parsed), "stops")
    return parsed


def _refuse_above(most: int, count: int, what: str) -> None:
    if count > most:
        raise TooLargeError(faults=[Fault("routes", f"has {count:,} {what}; the limit is {most:,}")])
