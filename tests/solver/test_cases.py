"""Requests with known answers: those in tests/cases, and more of their kinds."""

import math

import pytest

import wellworn
from tests.support.cases import CASES, body, surprises
from tests.support.plans import faults
from tests.support.solving import solved
from wellworn.formats.json_body import load_json

NOON = 1_790_000_000


@pytest.mark.parametrize("name", CASES)
def test_case(name):
    case = CASES[name]
    try:
        answer = wellworn.solve(load_json(body(case))).to_dict()
    except wellworn.WellwornError as error:
        answer = error.to_dict()
    assert answer.get("status", 200) == case["expect"]["status"]
    assert surprises(answer, case["expect"], case.get("request")) == []
    assert "status" in answer or "now" in case["request"] or faults(case["request"], answer) == []


def on_a_line(*stops, **fields):
    return {"depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 0} | stop for stop in stops]} | fields


def ring(size):
    return [[1 if j == (i + 1) % (size + 1) else None for j in range(size + 1)] for i in range(size + 1)]


MORE = {
    "legs of 0.1 and 0.2 fit 0.3": (
        {"stops": [{}], "matrix": [[0, 0.1], [0.2, 0]], "vehicles": [{"max_distance": 0.3}]},
        {"served": 1},
    ),
    "a hair too far": (on_a_line({}, vehicles=[{"max_distance": 1.99999}]), {"reasons": ["route_limit"]}),
    "a hair too late in Unix time": (
        on_a_line({"window": [NOON, NOON + 0.999]}, speed=1, vehicles=[{"shift": [NOON, NOON + 9]}]),
        {"reasons": ["time_window"]},
    ),
    "a window after the shift": (
        on_a_line({"window": [50, 60]}, speed=1, vehicles=[{"shift": [0, 20]}]),
        {"reasons": ["route_limit"]},
    ),
    "leaving late spares the wait": (
        on_a_line({"window": [500, 600]}, speed=1, vehicles=[{"max_duration": 2}]),
        {"served": 1},
    ),
    "too heavy comes before too late": (
        on_a_line({"demand": 9, "window": [0, 0]}, speed=1, capacity=5),
        {"reasons": ["exceeds_capacity"]},
    ),
    "too heavy for its own van": (
        on_a_line({"demand": 9, "vehicles": [1]}, vehicles=[{"capacity": 5}, {"capacity": 50}]),
        {"reasons": ["exceeds_capacity"]},
    ),
    "too heavy for one and too far for the other": (
        on_a_line({"demand": 9}, vehicles=[{"capacity": 5}, {"max_distance": 1}]),
        {"reasons": ["route_limit"]},
    ),
    "each van lacks another dimension": (
        on_a_line({"demand": [5, 5]}, vehicles=[{"capacity": [9, 1]}, {"capacity": [1, 9]}]),
        {"reasons": ["exceeds_capacity"]},
    ),
    "a dead end cannot be left": (
        {"stops": [{}, {}], "matrix": [[0, 1, None], [1, 0, 1], [None, 1, 0]]},
        {"served": 1, "reasons": ["unreachable"]},
    ),
    "an open route needs no road home": (
        {"stops": [{}], "matrix": [[0, 4], [None, 0]], "vehicles": [{"return_to_depot": False}]},
        {"distance": 4},
    ),
    "in time only through another stop": (
        {"stops": [{}, {"window": [0, 5]}], "durations": [[0, 1, 99], [1, 0, 1], [1, 1, 0]]},
        {"distance": 3},
    ),
    "a ring is the only road": ({"stops": [{}] * 40, "matrix": ring(40)}, {"distance": 41}),
    "a ring is the only road for a fleet": (
        {"stops": [{}] * 40, "matrix": ring(40), "vehicles": [{"count": 3}]},
        {"distance": 41},
    ),
    "demands of every magnitude": (
        on_a_line({"demand": 1e-300}, {"demand": 1e30}, {"demand": 1 / 3}, capacity=1e30),
        {"routes": 2},
    ),
    "a hair too heavy": (
        on_a_line(*[{"demand": 5}, {"demand": 5.000000000001}] * 6, vehicles=[{"count": 9, "capacity": 10}]),
        {"routes": 9},
    ),
    "limits that mean none": (
        on_a_line(
            *({"x": k, "window": [0, 2**63]} for k in range(12)),
            speed=1,
            vehicles=[{"count": 10**18, "capacity": 1e30, "max_distance": 1e30, "shift": [0, 1e30]}],
        ),
        {"distance": 22},
    ),
    "an end that is never reached": (
        on_a_line({}, vehicles=[{"end": {"x": 9, "y": 0}, "return_to_depot": False}]),
        {"distance": 1, "warnings": ["end_ignored"]},
    ),
    "a slipped decimal point": (on_a_line({}, {"x": 2}, {"x": 3}, {"x": 4000}), {"warnings": ["far_stop"]}),
    "a swapped depot": (
        {"depot": {"lat": 4, "lon": 51}, "stops": [{"lat": 51, "lon": 4}, {"lat": 51.1, "lon": 4}]},
        {"warnings": ["far_depot"]},
    ),
    "across the date line": (
        {"depot": {"lat": 0, "lon": 179.99}, "stops": [{"lat": 0, "lon": -179.99}]},
        {"at_most": 4500, "warnings": []},
    ),
}


@pytest.mark.parametrize("name", MORE)
def test_more_cases(name):
    request, expect = MORE[name]
    assert surprises(solved(request), {"status": 200} | expect) == []


def test_the_schedule_leaves_as_late_as_helps():
    request = on_a_line({"window": [10, 20], "service": 5}, {"x": 3, "window": [40, 50]}, speed=1)
    (route,) = solved(request | {"options": {"objective": "duration"}})["routes"]
    assert route == {
        "vehicle": None,
        "stops": [1, 2],
        "load": 0,
        "distance": 6,
        "start": 19,
        "service_starts": [20, 40],
        "waits": [0, 13],
        "duration": 24,
        "cost": 6,
    }


@pytest.mark.parametrize("origin", [0, NOON])
def test_windows_of_one_instant_along_a_route_are_all_kept(origin):
    clock, here, stops = origin, (0, 0), []
    for k in range(1, 31):
        there = (math.sin(k) * 90, math.cos(3 * k) * 70)
        clock += math.dist(here, there) / 1.3
        stops.append({"x": there[0], "y": there[1], "window": [clock, clock], "service": 0.7})
        clock, here = clock + 0.7, there
    answer = solved(on_a_line(*stops, speed=1.3, vehicles=[{"shift": [origin, origin + 1e5]}]))
    assert answer["routes"][0]["stops"] == list(range(1, 31))


def test_decimal_loads_that_fill_every_van_are_all_served():
    demands = [0.1, 0.2, 0.7, 0.3, 0.3, 0.4, 0.55, 0.45, 0.15, 0.25, 0.6] * 2
    stops = [{"x": math.sin(k), "y": math.cos(k), "demand": demand} for k, demand in enumerate(demands)]
    answer = solved(on_a_line(*stops, vehicles=[{"count": 8, "capacity": 1}]))
    assert [route["load"] for route in answer["routes"]] == [1] * 8
