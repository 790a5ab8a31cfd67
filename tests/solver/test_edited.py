"""`wellworn.check`: what a given plan costs and breaks."""

import json
import random
from dataclasses import replace

import pytest

import wellworn
from tests.support.built_days import ALL_RULES, day_and_its_plan
from tests.support.plans import faults
from wellworn.errors import InputError, TooLargeError, WellwornError
from wellworn.problem.request import parse_request
from wellworn.problem.solution import Solution, Unassigned
from wellworn.solver.check import check as solvers_check

LINE = {"a": 10, "b": 20, "c": 30}


def day(van=None, others=(), **rules):
    """Three stops on a line, with a demand of 2 and a visit of 5 s each."""
    stops = [{"id": name, "x": x, "y": 0, "demand": 2, "service": 5} | rules.pop(name, {}) for name, x in LINE.items()]
    vehicles = [{"id": "van", "capacity": 6} | (van or {}), *others]
    return {"depot": {"x": 0, "y": 0}, "stops": stops, "vehicles": vehicles, "speed": 1} | rules


def broken(request, routes):
    return [(each.code, each.route, each.stop, each.amount) for each in wellworn.check(request, routes).violations]


def test_a_valid_plan_gets_its_times_and_its_cost():
    request = day({"fixed_cost": 100, "time_cost": 2}, b={"window": [40, 50]})
    checked = wellworn.check(request | {"routes": [["a", "b"]]})
    (route,) = checked.routes
    assert (route.vehicle, route.unit, route.load, route.start, route.service_starts) == ("van", 1, 4, 15, [25, 40])
    assert (checked.distance, checked.cost, checked.violations) == (40, 100 + 40 + 2 * 50, [])
    assert [(stop.id, stop.reason) for stop in checked.unassigned] == [("c", "not_in_plan")]


@pytest.mark.parametrize(
    ("rules", "expected"),
    [
        ({"van": {"capacity": 5.5}}, ("capacity", 0, None, 0.5)),
        ({"van": {"capacity": [6, 1]}, "b": {"collect": [0, 1.1]}}, ("capacity", 0, "b", 0.1)),
        ({"b": {"window": [0, 21]}}, ("time_window", 0, "b", 4)),
        ({"b": {"windows": [[0, 1], [2, 21]]}}, ("time_window", 0, "b", 4)),
        ({"van": {"shift": [0, 70]}}, ("shift", 0, None, 5)),
        ({"van": {"shift": [0, 80]}, "c": {"release": 7}}, ("shift", 0, None, 2)),
        ({"van": {"max_duration": 74}}, ("max_duration", 0, None, 1)),
        ({"van": {"max_distance": 57}}, ("max_distance", 0, None, 3)),
        ({"van": {"max_stops": 1}}, ("max_stops", 0, None, 2)),
        ({"van": {"breaks": [{"duration": 9, "window": [0, 5], "always": True}] * 2}}, ("break", 0, None, 4)),
        ({"c": {"skills": ["cold"]}}, ("skills", 0, "c", None)),
        ({"c": {"vehicles": ["bike"]}, "others": [{"id": "bike"}]}, ("vehicle_not_allowed", 0, "c", None)),
        ({"a": {"pickup_at": "c"}, "c": {"demand": 0}}, ("pair", 0, "a", None)),
        ({"initial_routes": [{"stops": ["a", "c"], "keep_first": 2}]}, ("keep_first", 0, "c", None)),
        ({"initial_routes": [{"stops": ["c", "a"], "keep_order": True}]}, ("keep_order", 0, "c", None)),
    ],
)
def test_each_broken_rule_is_named_with_its_amount(rules, expected):
    if isinstance(rules.get("van", {}).get("capacity"), list):
        rules = {name: {"demand": [2, 0]} | rules.get(name, {}) for name in LINE} | {"van": rules["van"]}
    assert broken(day(**rules), [{"vehicle": "van", "stops": ["a", "b", "c"]}]) == [expected]


def test_after_a_late_stop_the_clock_runs_on():
    request = day(a={"window": [0, 4]}, b={"window": [0, 20], "late_cost": 3}, c={"window": [0, 39]})
    checked = wellworn.check(request, [["a", "b", "c"]])
    assert (checked.routes[0].service_starts, checked.routes[0].late) == ([10, 25, 40], [6, 5, 1])
    assert [(each.stop, each.amount) for each in checked.violations] == [("a", 6), ("c", 1)]
    assert checked.cost == 60 + 3 * 5


def test_a_route_does_not_leave_long_before_its_breaks_and_its_window():
    breaks = [{"duration": 5, "window": [1000, 1020]}, {"duration": 5, "window": [1030, 1040]}]
    checked = wellworn.check(day({"breaks": breaks, "capacity": 1}, a={"window": [1100, 1200]}), [["a"]])
    assert checked.routes[0].start >= 1020


def test_each_trip_is_loaded_anew():
    route = {"stops": ["a", "b", "c"], "reloads": [1]}
    assert broken(day({"capacity": 4, "max_trips": 2}), [route]) == []
    assert broken(day({"capacity": 3}), [route]) == [("capacity", 0, None, 1), ("max_trips", 0, None, 1)]


def test_stops_that_are_unknown_or_repeated_are_reported_and_not_driven():
    checked = wellworn.check(day({"count": 2}), [[], ["a", "z", "b"], ["b", "c"]])
    assert [route.stops for route in checked.routes] == [[], ["a", "b"], ["c"]]
    found = [(each.code, each.route, each.stop) for each in checked.violations]
    assert found == [("unknown_stop", 1, "z"), ("repeated_stop", 2, "b")]


def test_the_fleet_has_its_count():
    assert broken(day({"count": 2}), [["a"], ["b"], ["c"]]) == [("vehicle_count", 2, None, 1)]
    assert broken(day({"count": 9}), [{"stops": ["a"], "unit": 9}, {"stops": ["b"], "unit": 8}]) == []
    assert broken(day({"count": 9}), [{"stops": [name], "unit": 2} for name in "ab"]) == [("vehicle_count", 1, None, 1)]
    assert broken(day(vehicles=None), [["a"], ["b"]]) == [("vehicle_count", 1, None, 1)]


def test_routes_that_name_no_vehicle_get_those_that_suit_them():
    checked = wellworn.check(day({"capacity": 4}, [{"id": "bike", "capacity": 2}]), [["a"], ["b", "c"]])
    assert ([route.vehicle for route in checked.routes], checked.violations) == (["bike", "van"], [])


def test_a_closed_road_is_named_and_the_answer_is_still_json():
    request = {"stops": [{"id": "a"}, {"id": "b"}], "durations": [[0, 1, 1], [1, 0, None], [4, 1, 0]]}
    answer = json.loads(json.dumps(wellworn.check(request, [["a", "b"]]).to_dict(), allow_nan=False))
    assert [(each["code"], each["stop"]) for each in answer["violations"]] == [("closed_road", "b")]
    assert answer["distance"] == 5


def test_the_routes_of_an_answer_can_be_given_back():
    request = day({"max_trips": 2})
    first = wellworn.check(request, [{"stops": ["c", "a", "b"], "reloads": [2]}])
    assert wellworn.check(request, first.routes) == wellworn.check(request, first.to_dict()["routes"]) == first


@pytest.mark.parametrize(
    ("routes", "field"),
    [
        (None, "routes"),
        ("a", "routes"),
        (["a"], "routes[0]"),
        ([{"stop": ["a"]}], "routes[0].stops"),
        ([{"stops": ["a"], "vehicle": "lorry"}], "routes[0].vehicle"),
        ([{"stops": ["a"], "reloads": [1]}], "routes[0].reloads"),
    ],
)
def test_bad_routes_are_refused_by_their_field(routes, field):
    with pytest.raises(InputError) as refusal:
        wellworn.check(day() | {"routes": routes})
    assert refusal.value.faults[0].field == field


def test_routes_have_a_limit_of_size():
    with pytest.raises(TooLargeError, match="60,000"):
        wellworn.check(day(), [["a"] * 60_001])


@pytest.mark.parametrize("seed", range(60))
def test_the_plan_that_a_day_was_built_around_is_valid(seed):
    request, routes = day_and_its_plan(seed, 3 + seed, 0.05, ALL_RULES)
    answer = wellworn.check(request, routes).to_dict()
    assert answer["violations"] == []
    assert faults(request, answer) == []


def passes_the_solvers_check(request, checked):
    left_out = [Unassigned(stop.id, "fleet_full", "") for stop in checked.unassigned]
    routes = [route for route in checked.routes if route.stops]
    plan = Solution(routes, left_out, checked.distance, "", "cvrp", None, "search", 0, [])
    try:
        solvers_check(parse_request(request), replace(plan, cost=checked.cost))
    except WellwornError:
        return False
    return True


def edited(routes, rng):
    """One stop is moved to any position of any route, or dropped."""
    routes = [route | {"stops": list(route["stops"])} for route in routes]
    source, target = rng.choice(routes)["stops"], rng.choice([*routes, {"stops": []}])["stops"]
    target.insert(rng.randrange(len(target) + 1), source.pop(rng.randrange(len(source))))
    for route in routes:
        route["reloads"] = [after for after in route.get("reloads", []) if after < len(route["stops"])]
    return routes


def test_it_agrees_with_the_solvers_check_on_edited_plans():
    verdicts = []
    for seed in range(200):
        request, routes = day_and_its_plan(seed, 4 + seed % 12, 0.2, ALL_RULES, chance=0.3, per_route=5)
        checked = wellworn.check(request, edited(routes, random.Random(seed)))
        verdicts.append(not checked.violations)
        assert verdicts[-1] == passes_the_solvers_check(request, checked), seed
    assert 50 < sum(verdicts) < 150
