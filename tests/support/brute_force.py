"""The best plan of a tiny day in traffic, or under way, by trying every order, reload and departure on a grid.

It knows no breaks, kept stops or broken vehicles, and prices a plan by the objective `cost`.
"""

import math
import operator
import random
from collections import Counter
from itertools import combinations, pairwise, permutations
from typing import NamedTuple

import wellworn
from tests.support.day import TOLERANCE, Day, exact, pay
from tests.support.oracle import Score, best_plans, missed
from tests.support.random_requests import random_request

_DEPARTURES = 120


class UnderWay(NamedTuple):
    """A vehicle on its first trip. Stops and `place` are rows of the day."""

    start: float
    place: int
    done: list
    on_board: list


class Drive(NamedTuple):
    cost: float
    lateness: float
    """The seconds by which hard windows are missed."""
    keeps_limits: bool


def tiny_day(seed, size):
    request = random_request(seed, size, kinds=2, operation=True, timed=True)
    request.pop("initial_routes", None)
    request.setdefault("vehicles", [{"id": "v0", "count": 2, "capacity": request.pop("capacity", None)}])
    for vehicle in request["vehicles"]:
        vehicle.pop("breaks", None)
    request["options"]["objective"] = "cost"
    return request


def day_in_traffic(seed):
    rng = random.Random(f"traffic {seed}")
    request = tiny_day(seed, rng.randint(1, 4))
    openings = [window[0] for stop in request["stops"] for window in stop.get("windows", [stop.get("window", [0])])]
    origin = max(0, max(openings) - 250)
    changes = sorted(rng.sample(range(300), 4))
    return request | {"traffic": [[origin + change, rng.choice([0.7, 1, 1.5, 3])] for change in changes]}


def day_under_way(seed, most_delay=40):
    """The first trips of a morning's plan have begun. That plan had none of the last two stops."""
    rng = random.Random(f"under way {seed}")
    request = tiny_day(seed, rng.randint(4, 6))
    early = request["stops"][: 2 * ((len(request["stops"]) - 1) // 2)]
    closed = {"release": 1e12, "window": [0, 0], "windows": None, "late_cost": None}
    morning = request | {"stops": early + [stop | closed for stop in request["stops"][len(early) :]]}
    routes, now = [], 0
    for route in wellworn.solve(morning).routes[:2]:
        stops = route.stops[: route.reloads[0].after] if route.reloads else route.stops
        done = rng.randrange(len(stops))
        routes.append({"vehicle": route.vehicle, "stops": stops, "done": done, "start": route.start})
        now = max(now, route.service_starts[done - 1] if done else route.start)
    return request | {"initial_routes": routes, "now": now + rng.uniform(0, most_delay)}


def is_as_good(request, best):
    """A grid may miss the best departure, so a plan may be cheaper. Its own check vouches for that."""
    day, solution = Day(request), wellworn.solve(request)
    left_out = missed(day, [day.stops[stop.id] for stop in solution.unassigned])
    is_exact = len(request.get("initial_routes", ())) == len(solution.routes) and left_out == best.missed
    assert not is_exact or solution.cost > best.total - 1e-2
    return (left_out, solution.cost) <= (best.missed, best.total + 1e-2)


def excess_lateness(request):
    """For each vehicle under way that is late, by how much more than it must be."""
    day = Day(request)
    routes = wellworn.solve(request).routes
    for vehicle, state in vehicles_under_way(day):
        own = {day.places[stop]["id"] for stop in state.on_board}
        (route,) = (route for route in routes if own <= set(route.stops))
        late = zip(route.stops, route.late or (), strict=False)
        hard = sum(seconds for name, seconds in late if "late_cost" not in day.places[day.stops[name]])
        if hard:
            yield hard - least_lateness(day, vehicle, state)


def best_score(request):
    """None where some vehicle cannot finish its present trip within the rules."""
    day = Day(request)
    under_way = vehicles_under_way(day)
    taken = {stop for _, state in under_way for stop in (*state.done, *state.on_board)}
    free = [stop for stop in day.stops.values() if stop not in taken]
    units = [_routes(day, vehicle, free, state) for vehicle, state in under_way]
    busy = Counter(vehicle["id"] for vehicle, _ in under_way)
    for name, vehicle in day.fleet.items():
        if idle := min(vehicle["count"] - busy[name], len(free)):
            units += [_routes(day, vehicle, free, None) | {0: 0}] * idle
    scores = []
    for served, cost in best_plans(units, operator.add).items():
        left_out = [stop for k, stop in enumerate(free) if not served >> k & 1]
        skipped = sum(day.places[stop].get("skip_cost", 0) for stop in left_out)
        scores.append(Score(missed(day, left_out), 0, cost + skipped))
    return min(scores, default=None) if all(0 in routes for routes in units) else None


def least_lateness(day, vehicle, state):
    """Of the orders of its present trip that the vehicle can carry."""
    orders = (order for order in permutations(state.on_board) if _can_carry(day, vehicle, [order], state))
    return min(_drive(day, vehicle, [order], day.request["now"], state).lateness for order in orders)


def vehicles_under_way(day):
    found = []
    for route in day.request.get("initial_routes", []):
        vehicle = day.fleet[route["vehicle"]]
        stops = [day.stops[name] for name in route["stops"]]
        done, on_board = stops[: route["done"]], stops[route["done"] :]
        found.append((vehicle, UnderWay(route["start"], done[-1] if done else vehicle["start"], done, on_board)))
    return found


def _routes(day, vehicle, free, state):
    """The least cost of serving each set of free stops, in which bit k stands for `free[k]`."""
    allowed = [stop for stop in free if day.allows(vehicle, stop)]
    own, done = (state.on_board, state.done) if state else ([], [])
    best = {}
    for size in range(0 if state else 1, min(len(allowed), vehicle["max_stops"] - len(own + done)) + 1):
        for more in combinations(allowed, size):
            served = sum(1 << free.index(stop) for stop in more)
            for trips in _ways([*own, *more], vehicle["max_trips"], may_begin_empty=state is not None):
                if _can_carry(day, vehicle, trips, state):
                    cost = _least_cost(day, vehicle, trips, state)
                    best |= {served: cost} if cost < best.get(served, math.inf) else {}
    return best


def _ways(stops, most_trips, may_begin_empty):
    for order in permutations(stops):
        for reloads in range(most_trips):
            for cuts in combinations(range(0 if may_begin_empty else 1, len(order)), reloads):
                yield [order[first:end] for first, end in pairwise([0, *cuts, len(order)])]


def _can_carry(day, vehicle, trips, state):
    if state:
        for row in set(trips[0]).difference(state.on_board):
            stop, is_paired = day.places[row], row in day.pickup_of | day.delivery_of
            needs_goods = not is_paired and ("collect" not in stop or any(exact(stop.get("demand"))))
            if needs_goods or stop.get("release", 0) > day.request["now"]:
                return False
        if not set(state.on_board) <= {*trips[0], *day.pickup_of, *day.delivery_of}:
            return False
        trips = [(*state.done, *trips[0]), *trips[1:]]
    rooms = exact(vehicle["capacity"])
    for number, trip in enumerate(trips):
        for k, stop in enumerate(trip):
            if day.pickup_of.get(stop, stop) not in trip[: k + 1] or day.delivery_of.get(stop, stop) not in trip[k:]:
                return False
        peaks = day.peak_load(trip, len(rooms), since=len(state.done) if state and number == 0 else 0)
        if any(load > room for load, room in zip(peaks, rooms, strict=True)):
            return False
    return True


def _least_cost(day, vehicle, trips, state):
    now = day.request.get("now", 0)
    first = now if state else max(now, vehicle["shift"][0], _release(day, trips[0]))
    openings = [opens for trip in trips for stop in trip for opens, _ in day.windows(stop)]
    events = [*openings, *(change for change, _ in day.request.get("traffic", []))]
    last = first if state else max([first, *events, *(_release(day, trip) for trip in trips)])
    since = max(first, min(events, default=0) - 500)  # Nothing changes before that.
    least = math.inf
    for departure in sorted({first, *(since + (last - since) * k / _DEPARTURES for k in range(_DEPARTURES + 1))}):
        drive = _drive(day, vehicle, trips, departure, state)
        if drive.lateness > TOLERANCE:
            break
        least = min(least, drive.cost) if drive.keeps_limits else least
    return least


def _release(day, trip):
    return max((day.places[stop].get("release", 0) for stop in trip), default=0)


def _drive(day, vehicle, trips, departure, state):
    here, clock = state.place if state else vehicle["start"], departure
    distance = lateness = lateness_cost = 0

    def go_to(place):
        nonlocal here, clock, distance
        length, seconds = day.leg(vehicle, here, place)
        here, clock, distance = place, day.arrival(clock, seconds), distance + length
        return length

    for number, trip in enumerate(trips):
        if number:
            go_to(vehicle["depot"])
            clock = max(clock + vehicle["reload_time"], _release(day, trip))
        for stop in trip:
            length = go_to(stop)
            windows = day.windows(stop)
            clock = next((max(clock, opens) for opens, closes in windows if clock <= closes + TOLERANCE), clock)
            late = max(0, clock - windows[-1][1])
            lateness += 0 if "late_cost" in day.places[stop] else late
            lateness_cost += late * day.places[stop].get("late_cost", 0)
            clock += day.visit_seconds(stop, length)
    go_to(vehicle["end"] if vehicle["return_to_depot"] else here)
    duration = clock - (state.start if state else departure)
    behind = pairwise([vehicle["start"], *state.done]) if state else ()
    excesses = (
        clock - vehicle["shift"][1],
        duration - vehicle["max_duration"],
        distance + sum(day.leg(vehicle, *leg)[0] for leg in behind) - vehicle["max_distance"],
    )
    for_being_used = 0 if state else vehicle["fixed_cost"]
    cost = for_being_used + vehicle["distance_cost"] * distance + pay(vehicle, duration) + lateness_cost
    return Drive(cost, lateness, distance < math.inf and max(excesses) <= TOLERANCE)
