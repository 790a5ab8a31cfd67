"""Days on which a search easily loses a stop, or its numbers."""

import random

import pytest

from benchmarks.generated import mixed_fleet_day, plain_day, windowed_day
from tests.support.built_days import ALL_RULES, DISPATCH_RULES, day_around_a_plan
from tests.support.cases import CASES
from tests.support.solving import reasons, solved

NOON = 1_790_000_000


def on_a_line(*stops, **fields):
    return {"depot": {"x": 0, "y": 0}, "stops": [{"x": 1, "y": 0} | stop for stop in stops]} | fields


def ring(order):
    """The only roads lead from the depot through the stops in this order."""
    following = dict(zip([0, *order], [*order, 0], strict=True))
    return [[1 if j == following[i] else None for j in range(len(following))] for i in range(len(following))]


@pytest.mark.parametrize("size", [60, 400])
def test_many_priorities_are_served_in_order(size):
    request, rng = plain_day(size, 0), random.Random(0)
    del request["capacity"]
    for stop in request["stops"]:
        stop["priority"] = rng.randrange(100)
    answer = solved(request | {"vehicles": [{"count": 4, "capacity": size // 2}]}, effort=10)
    served = [request["stops"][stop - 1] for route in answer["routes"] for stop in route["stops"]]
    best_missed = max(request["stops"][stop["id"] - 1]["priority"] for stop in answer["unassigned"])
    # What is served below that priority only fills gaps, in which the largest demand has no room.
    assert sum(stop["demand"] for stop in served if stop["priority"] < best_missed) < 4 * 9


def test_parcels_on_board_start_on_their_own_vans():
    request = plain_day(400, 0) | {"capacity": None, "vehicles": [{}] * 20}
    for k, stop in enumerate(request["stops"]):
        stop["vehicles"] = [1 + k % 20]
    assert solved(request, effort=0)["unassigned"] == []


def test_a_thousand_stops_of_which_many_are_tied_are_all_served():
    request = day_around_a_plan(1, 1000, 0.1, ("tied",), chance=1, per_route=25)
    assert solved(request, decode="greedy")["unassigned"] == []


def test_a_van_with_no_room_in_a_dimension_takes_only_what_needs_none():
    vans = [{"id": "dry", "capacity": [9, 0]}, {"id": "cold", "capacity": [0, 9]}]
    answer = solved(on_a_line({"demand": [0, 2]}, {"demand": [2, 0]}, {"demand": [1, 1]}, vehicles=vans))
    assert [(route["vehicle"], route["stops"]) for route in answer["routes"]] == [("dry", [2]), ("cold", [1])]
    assert reasons(answer) == {3: "exceeds_capacity"}


@pytest.mark.parametrize("unit", [1e-12, 1, 1e25])
def test_loads_of_any_magnitude_fill_their_vans_exactly(unit):
    stops = [{"x": k, "demand": float(f"{share * unit:.1e}")} for k, share in enumerate([0.1, 0.2, 0.7, 0.6, 0.4] * 2)]
    answer = solved(on_a_line(*stops, vehicles=[{"count": 4, "capacity": unit}]))
    assert [route["load"] for route in answer["routes"]] == [unit] * 4


def test_loads_with_seventeen_digits_never_overload():
    rng = random.Random(0)
    stops = [
        {"x": rng.random(), "demand": rng.random() * 10 ** rng.randint(-9, 3), "collect": 1 / 3} for _ in range(40)
    ]
    assert solved(on_a_line(*stops, vehicles=[{"count": 9, "capacity": 1000}]), effort=10)["unassigned"] == []


@pytest.mark.parametrize(("scale", "shift"), [(1e-9, 0), (1e9, 0), (1, 1e9)])
@pytest.mark.parametrize("day", [plain_day, windowed_day, mixed_fleet_day])
def test_scaling_and_shifting_keep_the_quality(day, scale, shift):
    request, moved = day(40, 1, per_route=10), day(40, 1, per_route=10)
    for place in moved["depot"], *moved["stops"]:
        place |= {axis: place[axis] * scale + shift for axis in "xy"}
    if "speed" in moved:
        moved["speed"] *= scale
    assert solved(moved)["distance"] / scale == pytest.approx(solved(request)["distance"], rel=0.03)


@pytest.mark.parametrize("seed", range(4))
def test_a_day_in_unix_time_is_planned_as_well_as_one_from_midnight(seed):
    request = day_around_a_plan(seed, 25, 0.2, ("windows", "service", "breaks", "release", "trips"), chance=1)
    request["vehicles"] = [{"shift": [0, 1e5]} | van for van in request["vehicles"]]
    from_midnight = solved(request)
    breaks = [rest for van in request["vehicles"] for rest in van.get("breaks", [])]
    for entry in (*request["stops"], *request["vehicles"], *breaks):
        entry |= {span: [NOON + time for time in entry[span]] for span in ("window", "shift") if span in entry}
        entry |= {"release": NOON + entry["release"]} if "release" in entry else {}
    in_unix_time = solved(request)
    assert in_unix_time["unassigned"] == []
    assert in_unix_time["distance"] == pytest.approx(from_midnight["distance"], rel=0.03)


@pytest.mark.parametrize("rules", [{}, {"vehicles": [{"count": 3}]}, {"speed": 1, "vehicles": [{"shift": [0, 99]}]}])
def test_a_one_way_ring_in_no_order_is_followed(rules):
    order = random.Random(0).sample(range(1, 31), 30)
    answer = solved({"stops": [{}] * 30, "matrix": ring(order)} | rules)
    assert [route["stops"] for route in answer["routes"]] == [order]


def test_an_earlier_plan_that_drives_against_the_ring_is_mended():
    order = random.Random(1).sample(range(1, 21), 20)
    answer = solved({"stops": [{}] * 20, "matrix": ring(order), "initial_routes": [order[::-1]]})
    assert [route["stops"] for route in answer["routes"]] == [order]
    assert [warning["code"] for warning in answer["warnings"]] == ["initial_route_repaired"]


@pytest.mark.parametrize("seed", range(1, 7))
def test_a_tight_day_with_half_its_roads_closed_is_served_from_any_seed(seed):
    assert solved(CASES["tight/closed-roads-small"]["request"], seed=seed)["unassigned"] == []


@pytest.mark.parametrize(("seed", "size", "rules"), [(57, 83, ALL_RULES), (175, 172, DISPATCH_RULES)])
def test_a_day_with_most_roads_closed_is_served(seed, size, rules):
    assert solved(day_around_a_plan(seed, size, 0.2, rules))["unassigned"] == []


@pytest.mark.parametrize(
    "van", [{"breaks": [{"duration": 5, "window": [20, 30], "always": True}]}, {"start": {"x": 50, "y": 0}}]
)
def test_goods_that_only_a_second_trip_can_wait_for_are_delivered(van):
    """A first trip would leave after the break, or too far from the stop."""
    stops = {"id": "first"}, {"id": "later", "release": 100, "window": [0, 110]}
    (route,) = solved(on_a_line(*stops, speed=1, vehicles=[van | {"max_trips": 2}]))["routes"]
    assert (route["stops"], route["reloads"][0]["after"]) == (["first", "later"], 1)


def test_only_a_stop_with_no_way_there_and_back_is_unreachable():
    """The ring's stops have a way, but no van can carry them all. The fourth has none."""
    matrix = [[*row, None] for row in ring([1, 2, 3])] + [[1] * 5]
    answer = solved({"stops": [{"demand": 1}] * 4, "matrix": matrix, "vehicles": [{"capacity": 2}]})
    assert reasons(answer) == {1: "fleet_full", 2: "fleet_full", 3: "fleet_full", 4: "unreachable"}


def test_a_pair_is_left_out_as_a_whole():
    request = on_a_line({"id": "from", "x": 9}, {"id": "to", "pickup_at": "from", "window": [0, 5]}, {}, speed=1)
    assert reasons(solved(request)) == {"from": "time_window", "to": "time_window"}


def test_a_short_break_is_taken_before_a_long_one_that_closes_earlier():
    breaks = [{"id": "long", "duration": 60, "window": [20, 30]}, {"id": "short", "duration": 5, "window": [0, 40]}]
    van = {"breaks": [rest | {"always": True} for rest in breaks]}
    (route,) = solved(on_a_line({"x": 100, "window": [0, 170]}, speed=1, vehicles=[van]))["routes"]
    assert [taken["id"] for taken in route["breaks"]] == ["short", "long"]


def test_a_large_day_with_every_rule_is_served():
    request = day_around_a_plan(0, 600, 0.5, ALL_RULES, chance=1, per_route=12)
    assert solved(request, decode="greedy")["unassigned"] == []


def test_a_break_after_a_wait_for_goods_takes_its_time():
    stops = {"x": 5, "demand": 1, "window": [0, 10]}, {"x": 50, "demand": 1, "release": 100}
    van = {"capacity": 1, "max_trips": 2, "breaks": [{"duration": 30, "window": [110, 112]}]}
    (route,) = solved(on_a_line(*stops, speed=1, vehicles=[van]))["routes"]
    assert (route["reloads"], route["service_starts"][1]) == ([{"after": 1, "leaves": 140}], 190)
