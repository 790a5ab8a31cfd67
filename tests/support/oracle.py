"""The best score that any plan of a small request can have, by exhaustive search."""

import math
import operator
import random
from typing import NamedTuple

from tests.support.best_routes import best_routes
from tests.support.day import Day
from tests.support.plans import route_cost
from tests.support.random_requests import random_request


class Score(NamedTuple):
    """Less is better, field by field."""

    missed: list
    """The priorities of the stops that are left out, highest first."""
    longest: float
    """0 unless the objective is `longest`."""
    total: float

    def matches(self, other):
        figures = zip(self[1:], other[1:], strict=True)
        return self.missed == other.missed and all(math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-3) for a, b in figures)


def score(request, answer):
    day = Day(request)
    missed = [day.places[day.stops[stop["id"]]].get("priority", 0) for stop in answer["unassigned"]]
    if day.objective == "cost":
        values = [route_cost(day, route) for route in answer["routes"]]
    else:
        measure = "distance" if day.objective == "distance" or not day.is_timed else "duration"
        values = [route[measure] for route in answer["routes"]]
    longest = max(values, default=0) if day.objective == "longest" else 0
    return Score(sorted(missed, reverse=True), longest, sum(values))


def best_score(request):
    """For up to about 8 stops. None if no plan keeps the stops that are to be kept."""
    day = Day(request)
    stops = list(day.stops.values())
    units = list(_routes_of_each_unit(day, stops))

    def missed(served):
        left_out = (stop for k, stop in enumerate(stops) if not served >> k & 1)
        return sorted((day.places[stop].get("priority", 0) for stop in left_out), reverse=True)

    longest = 0
    if day.objective == "longest":
        plans = _best_plans(units, max)
        _, longest = min(((missed(served), value) for served, value in plans.items()), default=(None, 0))
        units = [{served: value for served, value in routes.items() if value <= longest + 1e-6} for routes in units]
    plans = _best_plans(units, operator.add)
    return min((Score(missed(served), longest, total) for served, total in plans.items()), default=None)


def _routes_of_each_unit(day, stops):
    """A unit with no stops to keep may also stay at home."""
    free = {name: vehicle["count"] for name, vehicle in day.fleet.items()}
    for vehicle, _, first, ordered in day.kept_routes():
        free[vehicle["id"]] -= 1
        yield best_routes(day, vehicle, stops, first, ordered)
    for name, count in free.items():
        if count:
            yield from [best_routes(day, day.fleet[name], stops) | {0: 0}] * min(count, len(stops))


def _best_plans(units, combine):
    plans = {0: 0}
    for routes in units:
        larger = {}
        for served, value in plans.items():
            for more, route_value in routes.items():
                if not served & more:
                    larger[served | more] = min(combine(value, route_value), larger.get(served | more, math.inf))
        plans = larger
    return plans


def small_day(seed, size=None, *, operation=True):
    """A request of 1 to 7 stops that mixes the rules. Some stops may not fit; those that are to be kept do."""
    rng = random.Random(f"small {seed}")
    request = random_request(seed, size or rng.randint(1, 7), kinds=2, operation=operation)
    if operation and "vehicles" in request and rng.random() < 0.25:
        day = Day(request)
        unpaired = [name for name, stop in day.stops.items() if stop not in day.pickup_of | day.delivery_of]
        names = rng.sample(unpaired, min(len(unpaired), rng.randint(1, 3)))
        vehicle, stops = rng.choice(list(day.fleet.values())), [day.stops[name] for name in names]
        if stops and best_routes(day, vehicle | {"max_trips": 1}, stops, ordered=stops):
            keeps = rng.choice(
                [{"keep_order": True}, {"keep_first": len(names)}, {"keep_order": True, "keep_first": 1}]
            )
            request["initial_routes"] = [{"vehicle": vehicle["id"], "stops": names} | keeps]
    return request
