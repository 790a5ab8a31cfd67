"""A request's `initial_routes` as a start for the search."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from wellworn.errors import InputError
from wellworn.problem.fleet import Hint
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, Instance, PlanWarning
from wellworn.problem.validation import refusal
from wellworn.search.fleet import NONE
from wellworn.search.search import Itinerary, KeptStopsError, Outcome, Search, Start
from wellworn.solver.drivers import Assignment
from wellworn.solver.matching import MOST_PAIRINGS, MOST_TRIED_VISITS, match_vehicles, penalties_of
from wellworn.solver.violations import check_routes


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
        hint = instance.hints[error.route]
        raise _refusal(instance, hint, _broken_rule(search, hint, error.kept)) from None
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


def refuse_broken_promise(search: Search, outcome: Outcome) -> None:
    """A kept pickup must be delivered."""
    instance = search.instance
    for delivery in set(search.data.stops.owed).intersection(outcome.waiting):
        hint = next(hint for hint in instance.hints if instance.pickups[delivery] in hint.stops)
        raise _refusal(
            instance, hint, f"pickup_at: no place was found for the delivery at {instance.ids[delivery - 1]!r}"
        )


def _broken_rule(search: Search, hint: Hint, kept: Itinerary) -> str:
    (checked,) = check_routes(search, [Assignment(hint.vehicle or 0, hint.unit or 1, kept)])
    return "; ".join(f"{violation.code}: {violation.message}" for violation in checked.violations[:3])


def _refusal(instance: Instance, hint: Hint, rule: str) -> InputError:
    field = "keep_order" if hint.keep_order else "keep_first"
    return refusal(
        f"initial_routes[{hint.position}].{field}", f"the kept stops of {_name(instance, hint)} break a rule ({rule})"
    )


def _warning(instance: Instance, hint: Hint) -> PlanWarning:
    message = f"{_name(instance, hint)} cannot be driven as it is given, so some or all of its stops were planned anew"
    return PlanWarning("initial_route_repaired", f"initial_routes[{hint.position}]: {message}")


def _name(instance: Instance, hint: Hint) -> str:
    vehicle = None if hint.vehicle is None else instance.vehicles[hint.vehicle].id
    if vehicle is None and hint.stops[0] in instance.on_board:
        return "its route"
    if vehicle is None:
        return f"the route that begins with stop {instance.ids[hint.stops[0] - 1]!r}"
    return f"the route of vehicle {vehicle!r}"
