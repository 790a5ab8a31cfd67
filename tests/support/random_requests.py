"""Seeded requests in which each rule is present about half the time, and usually binds."""

import math
import random
from itertools import pairwise


def random_request(seed, size, kinds=3, *, operation=False, traffic=True, timed=False):
    """Places lie in a square of side 100, and a unit of length takes about a second.

    With `operation`, there are also costs, breaks, trips, pairs and the other rules of a whole operation.
    """
    rng = random.Random(seed)
    maybe = lambda chance=0.4: rng.random() < chance  # noqa: E731
    origin = rng.choice([0, 28_800, 1_790_000_000])
    is_timed, dimensions, has_fleet = maybe(0.6) or timed, rng.choice([1, 1, 2]), maybe(0.75)
    per_route = rng.uniform(1.5, max(2, min(size, 30)))
    span = 150 + 40 * per_route

    def point():
        return {"x": round(rng.uniform(0, 100), 2), "y": round(rng.uniform(0, 100), 2)}

    def amount(low, high):
        amounts = [round(rng.uniform(low, high), rng.choice([0, 1])) for _ in range(dimensions)]
        return amounts if dimensions > 1 else amounts[0]

    def vehicle(name):
        opens = origin + rng.randrange(60)
        rules = {
            "count": maybe(0.6) and rng.randint(1, 1 + int(size / per_route)),
            "capacity": maybe(0.8) and amount(3 * per_route, 6 * per_route),
            "max_distance": maybe(0.3) and round(rng.uniform(0.4, 1) * span, 1),
            "max_duration": is_timed and maybe(0.3) and round(rng.uniform(0.4, 1) * span, 1),
            "shift": is_timed and maybe() and [opens, opens + round(rng.uniform(0.6, 1.2) * span)],
            "start": maybe(0.3) and point(),
            "end": maybe(0.2) and point(),
        }
        return {"id": name, "return_to_depot": maybe(0.8)} | {rule: value for rule, value in rules.items() if value}

    request = {"depot": point(), "stops": [point() | {"id": f"s{k}", "demand": amount(0, 9)} for k in range(size)]}
    stops = request["stops"]
    if has_fleet:
        request["vehicles"] = [vehicle(f"v{k}") for k in range(rng.randint(1, kinds))]
        for stop in stops if maybe() else ():
            if maybe(0.3):
                stop["vehicles"] = sorted({rng.choice(request["vehicles"])["id"] for _ in range(2)})
    elif maybe(0.7):
        request["capacity"] = amount(3 * per_route, 6 * per_route)
    levels = rng.choice([1, 1, 3, 100])
    for stop in stops:
        stop["priority"] = rng.randrange(levels)
    for stop in stops if is_timed and maybe(0.8) else ():
        opens = origin + round(rng.uniform(0, span))
        stop |= {"service": rng.randrange(15)} | ({"window": [opens, opens + rng.randrange(120)]} if maybe(0.7) else {})
    _add_roads(request, rng, is_timed)
    if maybe(0.25):
        names = rng.sample([stop["id"] for stop in stops] + ["gone"], rng.randint(1, size + 1))
        request["initial_routes"] = [names[::2], {"vehicle": "v0", "stops": names[1::2]}]
    request["options"] = {"seed": seed, "objective": "duration" if is_timed and maybe(0.3) else "distance"}
    if operation:
        _add_stop_rules(request, rng, amount)
        _add_vehicle_rules(request, rng, per_route)
        if is_timed:
            _add_time_rules(request, rng, origin, span)
        if objective := rng.choice([None, None, "cost", "cost", "longest", request["options"].pop("objective")]):
            request["options"]["objective"] = objective
        _add_prices_and_depots(request, rng, is_timed, span)
        if is_timed and traffic and maybe():
            changes = sorted(rng.sample(range(int(span)), 3))
            request["traffic"] = [[origin + change, rng.choice([0.8, 1, 1.3, 2])] for change in changes]
    return request


def _some(rng, entries, chance):
    """On about half of all days, each entry with this chance. On the others, none."""
    return [entry for entry in entries if rng.random() < chance] if rng.random() < 0.5 else []


def _add_stop_rules(request, rng, amount):
    stops = request["stops"]
    for stop in _some(rng, stops, 0.4):
        stop["collect"] = amount(0, 9)
    for stop in _some(rng, stops, 0.2) if "vehicles" in request else ():
        stop["skills"] = [rng.choice(["cold", 7])]
    for pickup, delivery in _some(rng, list(zip(stops[::2], stops[1::2], strict=False)), 0.5):
        del pickup["demand"]
        delivery |= {"pickup_at": pickup["id"], "priority": pickup["priority"]}


def _add_vehicle_rules(request, rng, per_route):
    vehicles = request.get("vehicles", [])
    for vehicle in vehicles:
        vehicle["skills"] = [skill for skill in ("cold", 7) if rng.random() < 0.7]
    for vehicle in _some(rng, vehicles, 0.8):
        vehicle |= {"fixed_cost": rng.randrange(200), "distance_cost": rng.choice([0, 0.5, 1, 2])}
    for vehicle in _some(rng, vehicles, 0.7):
        vehicle["max_trips"] = rng.choice([2, 3])
    for vehicle in _some(rng, vehicles, 0.4):
        vehicle["max_stops"] = rng.randint(1, 2 + int(per_route))


def _add_time_rules(request, rng, origin, span):
    def window(longest):
        opens = origin + round(rng.uniform(0, span))
        return [opens, opens + rng.randrange(longest)]

    stops, vehicles = request["stops"], request.get("vehicles", [])
    for stop in _some(rng, stops, 0.5):
        first = stop.pop("window", window(60))
        reopens = first[1] + rng.randint(1, 150)
        stop["windows"] = [first, [reopens, reopens + rng.randrange(60)]]
    for stop in _some(rng, stops, 0.5):
        stop["late_cost"] = rng.choice([0.1, 1, 5])
    for stop in _some(rng, stops, 0.5):
        stop["setup"] = rng.randint(1, 20)
    for stop, neighbour in _some(rng, list(pairwise(stops)), 0.2):
        stop |= {"x": neighbour["x"], "y": neighbour["y"]}
    for stop in _some(rng, stops, 0.25):
        stop["release"] = origin + rng.randrange(int(span / 2))
    for vehicle in _some(rng, vehicles, 0.7):
        breaks = [
            {"duration": rng.randint(5, 40), "window": window(100), "always": rng.random() < 0.3}
            for _ in range(rng.choice([1, 1, 2]))
        ]
        vehicle["breaks"] = [rest for rest in breaks if rest["window"][1] >= vehicle.get("shift", [0])[0]]
    for vehicle in _some(rng, vehicles, 0.7):
        vehicle["time_cost"] = rng.choice([0.2, 1, 3])
    for vehicle in _some(rng, vehicles, 0.5):
        vehicle["speed_factor"] = rng.choice([0.8, 1.5])
    for vehicle in vehicles:
        if "max_trips" in vehicle:
            vehicle["reload_time"] = rng.choice([0, 15])


def _add_prices_and_depots(request, rng, is_timed, span):
    vehicles = request.get("vehicles", [])
    for stop in _some(rng, request["stops"], 0.4):
        stop["skip_cost"] = rng.choice([0, 20, 80, 300])
    for vehicle in _some(rng, vehicles, 0.6) if is_timed else ():
        vehicle |= {"overtime_after": rng.randrange(int(span)), "overtime_cost": rng.choice([0.5, 2])}
    for vehicle in _some(rng, vehicles, 0.6) if is_timed else ():
        vehicle["min_paid"] = rng.randrange(int(span))
    for vehicle in _some(rng, vehicles, 0.6) if not {"matrix", "durations"} & request.keys() else ():
        vehicle["depot"] = {"x": rng.randrange(100), "y": rng.randrange(100)}


def _add_roads(request, rng, is_timed):
    own = [vehicle[side] for vehicle in request.get("vehicles", ()) for side in ("start", "end") if side in vehicle]
    points = [(place["x"], place["y"]) for place in (request["depot"], *request["stops"], *own)]
    closed = rng.choice([0, 0, 0.1, 0.5])

    def table():
        def cell(a, b):
            return None if rng.random() < closed else round(math.dist(a, b) * rng.uniform(0.6, 1.6), 1)

        return [[cell(a, b) for b in points] for a in points]

    if rng.random() < 0.35 and len(points) < 400:
        request["matrix"] = table()
    if is_timed:
        request |= {"durations": table()} if rng.random() < 0.3 and len(points) < 400 else {"speed": 1.1}
