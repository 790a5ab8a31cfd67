"""A request's `initial_routes` as a start for the search."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from wellworn.errors import InputError
from wellworn.problem.fleet import Hint
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, Instance, PlanWarning
from wellworn.problem.validation import refusal
from wellworn.search.fleet import NONE
from wellworn.search.search import Itinerary, KeptStopsError, Search, Start
from wellworn.solver.matching import MOST_PAIRINGS, MOST_TRIED_VISITS, match_vehicles, penalties_of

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
    instance = search.instance
    type_of = search.data.fleet.type_of
    routes = [
        Itinerary(NONE if hint.vehicle is None else type_of[hint.vehicle], hint.stops, hint.reloads)
        for hint in instance.hints
    ]
    try:
        start = search.construct(_with_vehicles(search, routes), seed, seconds)
    except KeptStopsError as error:
        raise _refusal(instance, instance.hints[error.route], error.fault) from None
    repaired = [instance.hints[position] for position in sorted(start.repaired)[:MAX_WARNINGS_OF_A_KIND]]
    return EarlierPlan(start, [_warning(instance, hint) for hint in repaired])


def _with_vehicles(search: Search, routes: list[Itinerary]) -> list[Itinerary]:
    """Routes that name no vehicle share the free ones, so that the most can be driven as they are, and most cheaply.

    The others, and all on a very large day, are left to the search, which serves them one by one.
    """
    counts = search.data.fleet.counts
    unnamed = [number for number, route in enumerate(routes) if route.kind == NONE]
    if len(unnamed) < 2 or len(counts) == 1:
        return routes
    used = Counter(route.kind for route in routes)
    free_counts = [min(max(0, count - used[kind]), len(unnamed)) for kind, count in enumerate(counts)]
    visits = len(counts) * sum(len(routes[number].stops) for number in unnamed)
    if visits > MOST_TRIED_VISITS or len(unnamed) * sum(free_counts) > MOST_PAIRINGS:
        return routes

    trials = [routes[number]._replace(kind=kind) for number in unnamed for kind in range(len(counts))]
    costs = np.reshape(search.day.costs(trials), (len(unnamed), len(counts)))
    is_drivable = np.isfinite(costs)
    penalties = penalties_of(~is_drivable, np.where(is_drivable, costs, 0))
    chosen = list(routes)
    for row, kind in match_vehicles(penalties, free_counts).items():
        if is_drivable[row, kind]:
            chosen[unnamed[row]] = routes[unnamed[row]]._replace(kind=kind)
    return chosen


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
