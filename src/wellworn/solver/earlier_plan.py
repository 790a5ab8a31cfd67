"""A request's `initial_routes` as a start for the search."""

from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.instance.fleet import Hint
from wellworn.instance.instance import MAX_WARNINGS_OF_A_KIND, Instance, PlanWarning
from wellworn.instance.validation import refusal
from wellworn.search.fleet import NONE
from wellworn.search.search import Itinerary, KeptStopsError, Search, Start

_BROKEN_RULES = (
    "use a closed road",
    "include one that this vehicle may not serve, by its `vehicles` or its `skills`",
    "do not have each pickup before its delivery on one trip (`pickup_at`)",
    "are more than its `capacity`",
    "cannot keep their time windows, its `shift`, its `breaks` and its `max_duration` in this order",
    "break its `max_distance`, `max_duration`, `max_stops`, `max_trips` or `shift`",
)
"""In the order of `Fault` in `native/search/inspector.hpp`."""


@dataclass(frozen=True)
class EarlierPlan:
    start: Start
    warnings: list[PlanWarning]


def repair_earlier_plan(search: Search, seed: int, seconds: float) -> EarlierPlan:
    """Makes the routes keep the rules, and inserts the new stops. Kept stops that break a rule are refused."""
    instance, type_of = search.instance, search.data.fleet.type_of
    routes = [
        Itinerary(NONE if hint.vehicle is None else type_of[hint.vehicle], hint.stops, hint.reloads)
        for hint in instance.hints
    ]
    try:
        start = search.construct(routes, seed, seconds)
    except KeptStopsError as error:
        raise _refusal(instance, instance.hints[error.route], error.fault) from None
    repaired = [instance.hints[position] for position in sorted(start.repaired)[:MAX_WARNINGS_OF_A_KIND]]
    return EarlierPlan(start, [_warning(instance, hint) for hint in repaired])


def _refusal(instance: Instance, hint: Hint, fault: int) -> InputError:
    field = "keep_order" if hint.keep_order else "keep_first"
    message = f"the kept stops of {_name(instance, hint)} {_BROKEN_RULES[fault]}"
    return refusal(f"initial_routes[{hint.position}].{field}", message)


def _warning(instance: Instance, hint: Hint) -> PlanWarning:
    message = f"{_name(instance, hint)} cannot be driven as it is given, so some or all of its stops were planned anew"
    return PlanWarning("initial_route_repaired", f"initial_routes[{hint.position}]: {message}")


def _name(instance: Instance, hint: Hint) -> str:
    vehicle = None if hint.vehicle is None else instance.vehicles[hint.vehicle].id
    if vehicle is None:
        return f"the route that begins with stop {instance.ids[hint.stops[0] - 1]!r}"
    return f"the route of vehicle {vehicle!r}"
