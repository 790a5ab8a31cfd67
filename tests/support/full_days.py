"""Seeded working days that are full: a hidden plan fills each van's shift and each of its trips, but for some slack."""

import math
import random
from itertools import pairwise

HOUR = 3600
SPEED = 10
SKILLS = ("cold", "lift", "adr")
RULES = ("windows", "trips", "skills", "mixed", "lunch", "max_duration", "own_starts", "collect", "pairs")


def full_day(seed, stops, slack, rules=RULES, *, chance=0.5, extra=0):
    """Each of `rules` is used with this `chance`. The hidden plan serves every stop of priority 1.

    `extra` times as many stops of priority 0 overbook the day.
    """
    rng = random.Random(f"full {seed}")
    used = {rule for rule in RULES if rng.random() < chance and rule in rules}
    radius = rng.choice([8000, 15_000, 25_000])
    stops_a_van = rng.choice([6, 12, 12, 25])
    places = [_point(rng, radius) for _ in range(stops)]
    places.sort(key=lambda place: math.atan2(place["y"], place["x"]) + rng.gauss(0, 0.2))
    count = math.ceil(stops / stops_a_van)
    vans = [_van(rng, used, number, radius) for number in range(count)]
    for number, van in enumerate(vans):
        _fill(rng, used, van, places[number * stops // count : (number + 1) * stops // count], slack)
    for place in places:
        place["priority"] = 1
    single = [place for place in places if "demand" in place and "pickup_at" not in place]
    places += [
        rng.choice(single) | _point(rng, radius) | {"priority": 0, "id": f"x{k}"} for k in range(int(extra * stops))
    ]
    rng.shuffle(places)
    return {"depot": {"x": 0, "y": 0}, "speed": SPEED, "vehicles": vans, "stops": places, "options": {"seed": seed}}


def _point(rng, radius):
    return {"x": round(rng.uniform(-radius, radius)), "y": round(rng.uniform(-radius, radius))}


def _seconds(a, b):
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"]) / SPEED


def _van(rng, used, number, radius):
    van = {"id": f"v{number}", "capacity": 1000, "shift": [8 * HOUR, None]}
    if "mixed" in used:
        van |= {"capacity": rng.choice([600, 1000, 1500]), "shift": [rng.choice([7, 8, 9]) * HOUR, None]}
    if "trips" in used and rng.random() < 0.7:
        van |= {"max_trips": rng.choice([2, 2, 3]), "reload_time": 900}
    if "skills" in used:
        van["skills"] = rng.sample(SKILLS, rng.randint(1, 2))
    if "own_starts" in used and rng.random() < 0.5:
        van["start"] = _point(rng, radius)
    if "lunch" in used:
        van["breaks"] = [{"duration": 1800, "window": [11 * HOUR, 13.5 * HOUR]}]
    return van


def _fill(rng, used, van, stops, slack):
    """Gives the stops the loads and the visits that fill the van's day, and windows around when it comes."""
    depot = {"x": 0, "y": 0}
    trip_count = min(van.get("max_trips", 1), len(stops))
    trips = [stops[first:end] for first, end in pairwise(k * len(stops) // trip_count for k in range(trip_count + 1))]
    path = [van.get("start", depot)]
    for trip in trips:
        path += [*_tour(path[-1], trip, depot), depot]
    driving = sum(_seconds(*leg) for leg in pairwise(path))
    visits = _shares(rng, len(stops), max(8 * HOUR - driving, 120 * len(stops)))
    for number, (stop, seconds) in enumerate(zip(stops, visits, strict=True)):
        stop |= {"id": f"{van['id']}-{number}", "service": min(seconds, 2 * HOUR)}
        if "skills" in used and rng.random() < 0.3:
            stop["skills"] = [rng.choice(van["skills"])]
    for trip in trips:
        trip.sort(key=path.index)
        _load(rng, used, trip, van["capacity"] / (1 + slack))
    _time(rng, used, van, path, slack)


def _tour(start, stops, end):
    """Cheapest insertion, from the outside in."""
    path = [start, end]
    for stop in sorted(stops, key=lambda stop: -_seconds(stop, end)):
        detours = [_seconds(a, stop) + _seconds(stop, b) - _seconds(a, b) for a, b in pairwise(path)]
        path.insert(1 + detours.index(min(detours)), stop)
    return path[1:-1]


def _shares(rng, count, total):
    weights = [rng.uniform(0.2, 2) for _ in range(count)]
    return [int(total * weight / sum(weights)) for weight in weights]


def _load(rng, used, trip, total):
    for stop, demand in zip(trip, _shares(rng, len(trip), total), strict=True):
        stop["demand"] = demand
        if "collect" in used and rng.random() < 0.3:
            stop["collect"] = rng.randint(0, demand)
    if "pairs" in used and len(trip) > 3:
        pickup, delivery = (trip[k] for k in sorted(rng.sample(range(len(trip)), 2)))
        del pickup["demand"]
        pickup.pop("collect", None)
        delivery["pickup_at"] = pickup["id"]


def _time(rng, used, van, path, slack):
    start = clock = van["shift"][0]
    lunches = list(van.get("breaks", []))
    for here, there in pairwise(path):
        if lunches and clock >= lunches[0]["window"][0]:
            clock += lunches.pop()["duration"]
        clock += _seconds(here, there)
        if lunches and clock + there.get("service", 0) > lunches[0]["window"][1]:
            clock += lunches.pop()["duration"]
        if "windows" in used and "id" in there and rng.random() < 0.8:
            opens = clock // HOUR * HOUR
            there["window"] = [opens, opens + HOUR]
        clock += there.get("service", van.get("reload_time", 0))
    allowed = math.ceil((clock - van.get("reload_time", 0) - start) * (1 + slack))
    van["shift"][1] = start + allowed + HOUR * ("max_duration" in used)
    if "max_duration" in used:
        van["max_duration"] = allowed
