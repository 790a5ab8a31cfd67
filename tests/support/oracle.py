"""The best score that any plan of a small request can have, by exhaustive search."""

import math
import operator
import random
from typing import NamedTuple

from tests.support.best_routes import LATENESS_FIRST, best_routes
from tests.support.day import Day
from tests.support.plans import lateness_cost, route_cost, skip_costs
from tests.support.random_requests import random_request


class Score(NamedTuple):
    """Less is better, field by field."""

    missed: list
    """The priorities of the stops that are left out, but for those with a price, highest first."""
    longest: float
    """0 unless the objective is `longest`."""
    total: float
    """With lateness, which outweighs all else under another objective than `cost`."""

    def matches(self, other):
        figures = zip(self[1:], other[1:], strict=True)
        return self.missed == other.missed and all(math.isclose(a, b, rel_tol=1e-11, abs_tol=1e-2) for a, b in figures)


def score(request, answer):
    day = Day(request)
    routes = answer["routes"]
    if day.objective == "cost":
        values = [route_cost(day, route) for route in routes]
    else:
        measure = "distance" if day.objective == "distance" or not day.is_timed else "duration"
        values = [route[measure] for route in routes]
    lateness = 0 if day.objective == "cost" else LATENESS_FIRST * sum(lateness_cost(day, route) for route in routes)
    homes = _homes(day)
    staying = [day.stops[name] for route in routes for name in route["stops"] if homes.get(name) == route["vehicle"]]
    extra = skip_costs(day, answer) + _move_cost(day) * (len(homes) - len(staying))
    longest = lateness + max(values, default=0) + extra if day.objective == "longest" else 0
    left_out = missed(day, [day.stops[stop["id"]] for stop in answer["unassigned"]])
    return Score(left_out, longest, lateness + sum(values) + extra)


def best_score(request):
    """For up to about 8 stops. None if no plan keeps the stops that are to be kept.

    Under the objective `longest`, there must be no lateness and no price for skipping or moving.
    """
    day = Day(request)
    stops = list(day.stops.values())
    units = list(_routes_of_each_unit(day, stops))

    def left_out(served):
        return [stop for k, stop in enumerate(stops) if not served >> k & 1]

    def score_of(served, value):
        skipped = sum(day.places[stop].get("skip_cost", 0) for stop in left_out(served))
        return Score(missed(day, left_out(served)), longest, value + skipped + _move_cost(day) * len(_homes(day)))

    longest = 0
    if day.objective == "longest":
        plans = best_plans(units, max)
        _, longest = min(((missed(day, left_out(served)), value) for served, value in plans.items()), default=(None, 0))
        units = [{served: value for served, value in routes.items() if value <= longest + 1e-6} for routes in units]
    return min((score_of(served, value) for served, value in best_plans(units, operator.add).items()), default=None)


def missed(day, stops):
    partners = day.pickup_of | day.delivery_of
    required = [
        stop for stop in stops if not any("skip_cost" in day.places[k] for k in (stop, partners.get(stop, stop)))
    ]
    return sorted((day.places[stop].get("priority", 0) for stop in required), reverse=True)


def _move_cost(day):
    return day.request.get("options", {}).get("move_cost", 0)


def _homes(day):
    """By id, the vehicle that a stop pays to leave. Such a vehicle must have one unit."""
    routes = day.request.get("initial_routes", []) if _move_cost(day) else []
    return {name: route["vehicle"] for route in routes for name in route["stops"]}


def _routes_of_each_unit(day, stops):
    """A unit with no stops to keep may stay at home. A stop that stays on its vehicle gets its `move_cost` back."""

    def routes_of(vehicle, *promises):
        own = sum(1 << stops.index(day.stops[name]) for name, home in _homes(day).items() if home == vehicle["id"])
        routes = best_routes(day, vehicle, stops, *promises)
        return {served: value - _move_cost(day) * (served & own).bit_count() for served, value in routes.items()}

    free = {name: vehicle["count"] for name, vehicle in day.fleet.items()}
    for vehicle, _, first, ordered in day.kept_routes():
        free[vehicle["id"]] -= 1
        yield routes_of(vehicle, first, ordered)
    for name, count in free.items():
        if count:
            yield from [routes_of(day.fleet[name]) | {0: 0}] * min(count, len(stops))


def best_plans(units, combine):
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
    request = random_request(seed, size or rng.randint(1, 7), kinds=2, operation=operation, traffic=False)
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
    elif operation and "vehicles" in request and rng.random() < 0.4:
        vehicles = request["vehicles"]
        names = [stop["id"] for stop in request["stops"]][:4]
        request["initial_routes"] = [
            {"vehicle": each["id"], "stops": names[k :: len(vehicles)]} for k, each in enumerate(vehicles)
        ]
        request["options"]["move_cost"] = rng.choice([5, 40, 200])
        for vehicle in vehicles:
            vehicle["count"] = 1
    if request["options"].get("objective") == "longest":
        request["options"].pop("move_cost", None)
        for stop in request["stops"]:
            stop.pop("late_cost", None), stop.pop("skip_cost", None)
    return request
