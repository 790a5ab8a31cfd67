"""Judges answers from the request's JSON alone. It imports nothing from Wellworn, and is slow and plain on purpose.

Times are left to the check that every answer has passed, and to exhaustive search.
"""

import math
from collections import Counter
from itertools import pairwise

from tests.support.best_routes import best_routes
from tests.support.day import TOLERANCE, Day, exact, pay

RULES = ["unreachable", "exceeds_capacity", "time_window", "route_limit"]
_NO_LIMITS = {"max_distance": math.inf, "max_duration": math.inf, "max_stops": math.inf, "breaks": []}
_SCHEDULING_RULES = {"windows", "late_cost", "release"}


def faults(request, answer):
    """Everything that is wrong with an answer; nothing if it is valid."""
    day, routes = Day(request), answer["routes"]
    listed = [stop for route in routes for stop in route["stops"]] + [stop["id"] for stop in answer["unassigned"]]
    if Counter(listed) != Counter(day.stops.keys()):
        return ["not every stop is listed once"]
    found = [*_unit_faults(day, routes), *_kept_faults(day, routes)]
    for number, route in enumerate(routes, 1):
        found += [f"route {number}: {fault}" for fault in _route_faults(day, route)]
    for stop in answer["unassigned"]:
        if stop["reason"] not in true_reasons(day, day.stops[stop["id"]]):
            found.append(f"stop {stop['id']!r} is not left out for {stop['reason']}")
    for figure, beside_routes in ("distance", 0), ("cost", skip_costs(day, answer)):
        stated = answer.get(figure)
        if stated is not None and not math.isclose(stated, beside_routes + sum(route[figure] for route in routes)):
            found.append(f"the {figure} is not the routes' sum")
    return found


def skip_costs(day, answer):
    return sum(day.places[day.stops[stop["id"]]].get("skip_cost", 0) for stop in answer["unassigned"])


def lateness_cost(day, route):
    stops = [day.stops[name] for name in route["stops"]]
    prices = [day.places[stop].get("late_cost", 0) for stop in stops]
    return sum(price * late for price, late in zip(prices, _lateness(day, stops, route), strict=False))


def route_cost(day, route):
    vehicle = day.fleet[route["vehicle"]]
    cost = vehicle["fixed_cost"] + vehicle["distance_cost"] * route["distance"]
    return cost + pay(vehicle, route.get("duration", 0)) + lateness_cost(day, route)


def true_reasons(day, stop):
    """The reasons that may be given for an unserved stop. In traffic, those of its best hour and of its worst."""
    factors = [1, *(factor for _, factor in day.request.get("traffic", []))]
    reasons = set.union(*(_reasons_at(day, stop, factor) for factor in {min(factors), max(factors)}))
    return reasons | {"route_limit"} if len(factors) > 1 and "time_window" in reasons else reasons


def _reasons_at(day, stop, factor):
    """A pair is judged as one."""
    delivery = day.delivery_of.get(stop, stop)
    stops = [day.pickup_of[delivery], delivery] if delivery in day.pickup_of else [stop]
    able = [vehicle for vehicle in day.fleet.values() if all(day.allows(vehicle, each) for each in stops)]
    if not able:
        return {"no_vehicle"}
    verdicts = [
        _broken_alone(day, vehicle | {"speed_factor": vehicle["speed_factor"] / factor}, stops) for vehicle in able
    ]
    no_room = {"fleet_full", "out_of_time"} if "time_limit" in day.request.get("options", {}) else {"fleet_full"}
    if any("skip_cost" in day.places[each] for each in stops):
        no_room = {"not_worth_it"}
    if not all(verdicts):
        return no_room
    closed = ["unreachable" in broken for broken in verdicts]
    if any(closed):
        return {*RULES[1:], *no_room, *RULES[:1] * all(closed)}
    shared = [rule for rule in RULES if all(rule in broken for broken in verdicts)]
    has_other_times = len(stops) > 1 or any(vehicle["breaks"] for vehicle in able)
    if has_other_times and shared[:1] != ["exceeds_capacity"]:
        return set.union(*verdicts, RULES[2:])
    return set(shared[:1]) or set.union(*verdicts)


def _broken_alone(day, vehicle, stops):
    """The rules that keep this vehicle from serving these stops and no others."""

    def can_serve(changes):
        return bool(best_routes(day, vehicle | {"capacity": None} | changes, stops, ordered=stops))

    rooms = exact(vehicle["capacity"])
    is_overloaded = any(load > room for load, room in zip(day.peak_load(stops, len(rooms)), rooms, strict=True))
    broken = {"exceeds_capacity"} if is_overloaded else set()
    if any(length == math.inf for hops in _legs(day, vehicle, stops, []) for length, _ in hops):
        return broken | {"unreachable"}
    if can_serve({}):
        return broken
    if can_serve(_NO_LIMITS | {"shift": [vehicle["shift"][0], math.inf]}):
        return broken | {"route_limit"}
    return broken | {"time_window"} | ({"route_limit"} if _has_limits(vehicle) else set())


def _has_limits(vehicle):
    return min(vehicle["max_distance"], vehicle["max_duration"], vehicle["shift"][1]) < math.inf


def _unit_faults(day, routes):
    names_units = any("unit" in route for route in day.request.get("initial_routes", []) if isinstance(route, dict))
    units_of = {name: [] for name in day.fleet}
    for route in routes:
        units_of[route["vehicle"]].append(route.get("unit"))
    for name, units in units_of.items():
        count = day.fleet[name]["count"]
        if "vehicles" not in day.request:
            are_right = True
        elif names_units or "site" in day.request:
            are_right = len(set(units)) == len(units) and all(1 <= unit <= count for unit in units)
        else:
            are_right = units == list(range(1, len(units) + 1))
        if len(units) > count or not are_right:
            yield f"vehicle {name!r} has the units {units}"


def _kept_faults(day, routes):
    for vehicle, unit, first, ordered in day.kept_routes():
        own = [route for route in routes if route["vehicle"] == vehicle["id"] and unit in (None, route.get("unit"))]
        visits = ([day.stops[name] for name in route["stops"]] for route in own)
        if not any(stops[: len(first)] == first and [s for s in stops if s in ordered] == ordered for stops in visits):
            yield f"vehicle {vehicle['id']!r} does not keep its stops"


def _legs(day, vehicle, stops, reloads):
    """For the way to each stop and to the end, the length and the seconds of its one or two hops."""
    path = [vehicle["start"], *stops, vehicle["end"] if vehicle["return_to_depot"] else stops[-1]]
    ways = ([i, vehicle["depot"], j] if k in reloads else [i, j] for k, (i, j) in enumerate(pairwise(path)))
    return [[day.leg(vehicle, *hop) for hop in pairwise(way)] for way in ways]


def _route_faults(day, route):
    vehicle, stops = day.fleet[route["vehicle"]], [day.stops[name] for name in route["stops"]]
    reloads = [reload["after"] for reload in route.get("reloads", [])]
    trips = [stops[first:last] for first, last in pairwise([0, *reloads, len(stops)])]
    if not all(trips):
        return ["has an empty trip"]
    legs = _legs(day, vehicle, stops, reloads)
    length = sum(length for hops in legs for length, _ in hops)
    if length == math.inf:
        return ["uses a closed road"]
    holds = {
        "serves a stop that it may not": all(day.allows(vehicle, stop) for stop in stops),
        "has too many stops": len(stops) <= vehicle["max_stops"],
        "has too many trips": len(trips) <= vehicle["max_trips"],
        "is too long": length <= vehicle["max_distance"] + TOLERANCE,
        f"is {length} long, not {route['distance']}": math.isclose(length, route["distance"], rel_tol=1e-7),
        "has a schedule without travel times, or the reverse": day.is_timed == ("start" in route),
    }
    found = [fault for fault, is_kept in holds.items() if not is_kept]
    found += _load_faults(day, vehicle, trips, route)
    if day.is_timed and not found and not _leaves_well(day, vehicle, stops, legs, route):
        found.append("does not leave at the best time")
    cost = route_cost(day, route)
    if "cost" in route and not math.isclose(cost, route["cost"], rel_tol=1e-7, abs_tol=1e-4):
        found.append(f"costs {cost}, not {route['cost']}")
    return found


def _load_faults(day, vehicle, trips, route):
    for trip in trips if day.pickup_of else ():
        for k, stop in enumerate(trip):
            if stop in day.pickup_of and day.pickup_of[stop] not in trip[:k]:
                yield "delivers what it has not picked up"
            if stop in day.delivery_of and day.delivery_of[stop] not in trip:
                yield "picks up what it does not deliver"
    if rooms := exact(vehicle["capacity"]):
        most = [max(loads) for loads in zip(*(day.peak_load(trip, len(rooms)) for trip in trips), strict=True)]
        if any(load > room for load, room in zip(most, rooms, strict=True)):
            yield "is overloaded"
        load = [float(amount) for amount in most]
        if route["load"] != (load if isinstance(vehicle["capacity"], list) else load[0]):
            yield f"carries {load}, not {route['load']}"


def _lateness(day, stops, route):
    starts = route.get("service_starts", [])
    return [max(0, begins - day.windows(stop)[-1][1]) for stop, begins in zip(stops, starts, strict=False)]


def _leaves_well(day, vehicle, stops, legs, route):
    """With single hard windows, a route leaves at the earliest time that makes it shortest."""
    has_other_times = vehicle["breaks"] or "reloads" in route or "traffic" in day.request
    if has_other_times or any(_SCHEDULING_RULES & day.places[stop].keys() for stop in stops):
        return True
    busy, no_wait_from, leave_by = 0, 0, math.inf
    for stop, ((length, seconds),) in zip(stops, legs, strict=False):
        ((opens, closes),) = day.windows(stop)
        busy += seconds
        no_wait_from, leave_by = max(no_wait_from, opens - busy), min(leave_by, closes - busy)
        busy += day.visit_seconds(stop, length)
    best = max(vehicle["shift"][0], min(no_wait_from, leave_by))
    return math.isclose(route["start"], best, rel_tol=1e-13, abs_tol=1e-4)
