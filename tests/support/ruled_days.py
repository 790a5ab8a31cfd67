"""Requests of days with rules, to store, resample and watch."""

import numpy as np

from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request

HOUR = 3600


def slot_request(seed, size=40, window=2 * HOUR, service=300, vans=5, opening=8 * HOUR):
    """A day in a town of 10 km, whose windows open on one of six full hours."""
    rng = np.random.default_rng(seed)
    places = rng.uniform(0, 10_000, (size, 2)).round().tolist()
    openings = (opening + HOUR * rng.integers(6, size=size)).tolist()
    demands = rng.integers(1, 10, size).tolist()
    return {
        "depot": {"x": 5000, "y": 5000},
        "stops": [
            {"x": x, "y": y, "demand": demand, "service": service, "window": [opens, opens + window]}
            for (x, y), demand, opens in zip(places, demands, openings, strict=True)
        ],
        "vehicles": [{"count": vans, "capacity": 60}],
        "speed": 8,
    }


def priced_request(seed, size=20):
    """As `slot_request`, with traffic, a depot of the vans' own, and every kind of price."""
    request = slot_request(seed, size) | {"traffic": [[8 * HOUR, 1.4], [10 * HOUR, 1]], "options": {"move_cost": 500}}
    request["vehicles"][0] |= {"depot": {"x": 4000, "y": 4000}, "max_trips": 2, "time_cost": 1, "min_paid": 2 * HOUR}
    request["vehicles"][0] |= {"overtime_after": 4 * HOUR, "overtime_cost": 2}
    for stop in request["stops"][::3]:
        stop["skip_cost"] = 1500
    return request | {"initial_routes": [[1, 2, 3]]}


def slot_day(seed, **rules):
    return day_of(parse_request(slot_request(seed, **rules)))


def request_with_every_rule():
    """Each text of the user's has "secret" in it."""
    rules = [
        {"demand": [1.5, 2], "window": [0, 900], "service": 30, "priority": 2, "notes": {"secret": "a secret"}},
        {"demand": [1, 1], "windows": [[0, 100], [500, 900]], "late_cost": 0.5, "setup": 20},
        {"skills": ["secret cold", 7]},
        {"demand": [2, 0], "pickup_at": "secret 3", "release": 15},
        {"collect": [1, 1], "vehicles": ["secret bike"]},
        {"demand": [1, 3], "skip_cost": 700, "customer": "secret bakery", "zone": "secret 2000"},
    ]
    van = {
        "id": "secret van",
        "count": 3,
        "capacity": [4, 5],
        "skills": ["secret cold", "secret unused", 7],
        "breaks": [{"id": "secret lunch", "duration": 60, "window": [200, 400]}],
        "shift": [0, 2000],
        "max_trips": 2,
        "reload_time": 10,
        "fixed_cost": 50,
        "time_cost": 0.5,
        "min_paid": 90,
        "overtime_after": 120,
        "overtime_cost": 2,
        "depot": {"x": 1, "y": 2},
    }
    bike = {"id": "secret bike", "capacity": [2, 2], "start": {"x": 9, "y": 9}, "return_to_depot": False}
    kept = {"vehicle": "secret van", "stops": ["secret 1", "secret 6", "secret 2"], "reloads": [2], "keep_first": 2}
    return {
        "depot": {"x": 0, "y": 0},
        "stops": [{"id": f"secret {k}", "x": 10 * k, "y": k % 3} | rule for k, rule in enumerate(rules, 1)],
        "vehicles": [van, bike],
        "speed": 1.5,
        "traffic": [[100, 1.5], [300, 1]],
        "initial_routes": [kept],
        "options": {"time_limit": 2, "decode": "greedy", "move_cost": 3},
    }
