"""The solver's check on one plan, worked out by hand, that uses every rule."""

from contextlib import nullcontext
from dataclasses import replace

import numpy as np
import pytest

from wellworn.errors import WellwornError
from wellworn.problem.fleet import Break, Hint, Profile
from wellworn.problem.request import parse_request
from wellworn.problem.rest_of_day import RestOfDay
from wellworn.problem.solution import Reload, Route, Solution, TakenBreak, Unassigned
from wellworn.search.search import Search
from wellworn.solver.check import check
from wellworn.solver.drivers import assignment_of
from wellworn.solver.report import report_routes

NOON = 1_790_000_000.1
LUNCH = {"id": "lunch", "duration": 7, "window": [20, 30]}
VAN = {"id": "van", "count": 2, "capacity": 5, "max_trips": 2, "reload_time": 4, "breaks": [LUNCH], "skills": ["cold"]}
VAN |= {"speed_factor": 2, "fixed_cost": 100, "distance_cost": 2, "time_cost": 0.5}
STOPS = {
    "a": {"x": 10, "demand": 2, "collect": 1, "setup": 3, "service": 1, "windows": [[0, 1], [6, 9]]},
    "b": {"x": 10, "setup": 50, "skills": ["cold"]},
    "c": {"x": 30, "demand": 4, "pickup_at": "b", "window": [0, 25], "late_cost": 10},
    "d": {"x": 4, "demand": 3, "release": 50},
}
ROUTE = Route(
    vehicle="van",
    unit=1,
    stops=list("abcd"),
    load=5,
    distance=68,
    start=0,
    service_starts=[6, 10, 27, 52],
    waits=[1, 0, 0, 0],
    duration=54,
    cost=100 + 2 * 68 + 0.5 * 54 + 10 * 2,
    breaks=[TakenBreak("lunch", 2, 20)],
    reloads=[Reload(3, 50)],
    late=[0, 0, 2, 0],
)


def day(van=None, initial_routes=None, traffic=None, **changes):
    stops = [{"id": name, "y": 0} | stop | changes.get(name, {}) for name, stop in STOPS.items()]
    request = {"depot": {"x": 0, "y": 0}, "stops": stops, "vehicles": [VAN | (van or {})], "speed": 1}
    return parse_request(request | {"initial_routes": initial_routes, "traffic": traffic})


def plan(route):
    return Solution([route], [], route.distance, "euclidean", "cvrp", None, "search", 0, [], route.cost)


def with_vehicle(instance, **fields):
    return replace(instance, vehicles=[replace(instance.vehicles[0], **fields)])


def test_the_plan_passes():
    check(day(initial_routes=[{"stops": ["a", "d"], "keep_order": True, "keep_first": 1, "unit": 1}]), plan(ROUTE))


@pytest.mark.parametrize(
    ("rules", "fault"),
    [
        ({"a": {"collect": 1.001}}, "overloaded"),
        ({"a": {"windows": [[0, 1], [6.001, 9]]}}, "misses a window"),
        ({"a": {"windows": [[0, 1], [5, 9]]}}, "no reason"),
        ({"a": {"setup": 3.001}}, "its schedule"),
        ({"a": {"release": 0.001}}, "released"),
        ({"b": {"skills": ["cold", "crane"]}}, "skill"),
        ({"c": {"late_cost": None}}, "misses a window"),
        ({"c": {"late_cost": 11}}, "its cost"),
        ({"c": {"pickup_at": None, "demand": 0}, "d": {"pickup_at": "b"}}, "one trip"),
        ({"d": {"release": 50.001}}, "released"),
        ({"van": {"max_stops": 3}}, "max_stops"),
        ({"van": {"max_trips": 1}}, "max_trips"),
        ({"van": {"reload_time": 8.001}}, "before it is loaded"),
        ({"van": {"speed_factor": 1.999}}, "its schedule"),
        ({"van": {"min_paid": 54.01}}, "its cost"),
        ({"van": {"overtime_after": 53.99, "overtime_cost": 1}}, "its cost"),
        ({"van": {"depot": {"x": -1, "y": 0}, "start": {"x": 0, "y": 0}, "end": {"x": 0, "y": 0}}}, "its distance"),
        ({"traffic": [[10, 1.01], [11, 1]]}, "its schedule"),
        ({"traffic": [[51, 1.01], [52, 1]]}, "its schedule"),
        ({"van": {"breaks": []}}, "does not have"),
        ({"van": {"breaks": [LUNCH | {"window": [20.001, 30]}]}}, "outside its window"),
        ({"van": {"breaks": [LUNCH | {"duration": 7.001}]}}, "its schedule"),
        ({"van": {"breaks": [LUNCH, {"duration": 1, "window": [0, 53.999]}]}}, "skips a break"),
        ({"van": {"breaks": [LUNCH, {"duration": 1, "window": [0, 99], "always": True}]}}, "skips a break"),
        ({"initial_routes": [{"stops": ["d", "a"], "keep_order": True}]}, "in order"),
        ({"initial_routes": [{"stops": ["a", "c"], "keep_first": 2}]}, "first stops"),
        ({"initial_routes": [{"stops": ["a"], "keep_first": 1, "unit": 2}]}, "not on its vehicle"),
    ],
)
def test_the_plan_fails_under_a_stricter_rule(rules, fault):
    with pytest.raises(WellwornError, match=fault):
        check(day(**rules), plan(ROUTE))


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"late": None}, "how late"),
        ({"late": [1, 0, 2, 0]}, "how late"),
        ({"cost": 283.001}, "its cost"),
        ({"waits": [1, 0, 7, 0]}, "its schedule"),
        ({"service_starts": [6, 10, 27, float("nan")]}, "its schedule"),
        ({"reloads": [Reload(4, 50)]}, "not between"),
        ({"breaks": [TakenBreak("lunch", 3, 20)]}, "before the vehicle is free"),
    ],
)
def test_a_misstated_figure_fails(change, fault):
    with pytest.raises(WellwornError, match=fault):
        check(day(), plan(replace(ROUTE, **change)))


def test_a_break_is_not_needed_by_a_route_that_has_ended():
    check(day(van={"breaks": [LUNCH, {"duration": 1, "window": [0, 54]}]}), plan(ROUTE))


def test_nor_by_one_that_leaves_when_its_window_has_closed_unless_it_is_always_taken():
    early = {"duration": 1, "window": [0, 0]}
    check(day(van={"breaks": [early, LUNCH]}), plan(ROUTE))
    with pytest.raises(WellwornError, match="skips a break"):
        check(day(van={"breaks": [early | {"always": True}, LUNCH]}), plan(ROUTE))


def test_the_cost_includes_what_is_skipped():
    instance = parse_request({"depot": {"x": 0, "y": 0}, "stops": [{"x": 9, "y": 0, "skip_cost": 5}]})
    skipping = replace(plan(ROUTE), routes=[], unassigned=[Unassigned(1, "not_worth_it", "")], distance=0)
    check(instance, replace(skipping, cost=5))
    with pytest.raises(WellwornError, match="leaves out"):
        check(instance, replace(skipping, cost=0))


@pytest.mark.parametrize(
    ("routes", "fault"),
    [
        ({"van": ["outset", "b", "reload", "new"]}, None),
        ({"van": ["outset", "b", "new"]}, "has not loaded"),
        ({"van": ["outset", "reload", "b", "new"]}, "before its next reload"),
        ({"van": ["outset"]}, "drops an order"),
        ({"van": ["outset"], "spare": ["b"]}, "may not"),
        ({"van": ["b", "outset"]}, "misses a window"),
    ],
)
def test_a_day_under_way(routes, fault):
    stops = [{"id": name, "x": 10 * k, "y": 0, "demand": 1} for k, name in enumerate(["a", "b", "new"], 1)]
    request = {"depot": {"x": 0, "y": 0}, "stops": stops, "speed": 1, "now": 100}
    request["vehicles"] = [{"id": "van", "max_trips": 2}, {"id": "spare"}]
    request["initial_routes"] = [{"vehicle": "van", "stops": ["a", "b"], "done": 1, "start": 0}]
    search = Search(RestOfDay(parse_request(request)).instance)
    place_of = {"b": 1, "new": 2, "outset": 3}
    hints = [
        Hint(
            vehicle,
            [place_of[name] for name in calls if name != "reload"],
            reloads=(calls.index("reload"),) if "reload" in calls else (),
        )
        for vehicle, calls in enumerate(routes.values())
    ]
    timed = report_routes(search, [assignment_of(search, hint) for hint in hints])
    left_out = [
        Unassigned(name, "fleet_full", "") for name in ("b", "new") if all(name not in route.stops for route in timed)
    ]
    solution = replace(
        plan(ROUTE), routes=timed, unassigned=left_out, distance=sum(route.distance for route in timed), cost=None
    )
    with pytest.raises(WellwornError, match=fault) if fault else nullcontext():
        check(search.instance, solution)


def test_the_load_at_a_break_and_the_time_on_the_road_have_limits():
    def limited(max_load, max_driving):
        lunch = Break("lunch", 7, ((1, 2), (20, 30)), max_load=(max_load,))
        return with_vehicle(day(), breaks=(lunch,), max_driving=max_driving)

    check(limited(5, 34), plan(ROUTE))
    with pytest.raises(WellwornError, match="max_load"):
        check(limited(4, 34), plan(ROUTE))
    with pytest.raises(WellwornError, match="drives for longer"):
        check(limited(5, 33.999), plan(ROUTE))


def test_a_vehicle_with_its_own_profile_and_no_start():
    instance = parse_request({"stops": [{}, {}, {}], "durations": np.ones((4, 4)), "vehicles": [{}]})
    roads = 10 * instance.durations
    profile = Profile(
        instance.geometry, roads, None, np.array([0, 1, 1, 1]), np.array([0, 5, 5, 5]), np.full((4, 4), 100)
    )
    instance = replace(instance, profiles=(profile,), sites=np.array([0, 1, 1, 2]))
    instance = with_vehicle(instance, start=None, profile=0, driving_cost=2, visit_cost=3)
    starts = [NOON, NOON + 16, NOON + 27]
    route = Route(1, [1, 2, 3], 0, 3, 1, NOON, starts, [0, 0, 0], 43, cost=3 + 2 * 30 + 3 * 13 + 300)
    check(instance, plan(route))
    with pytest.raises(WellwornError, match="its schedule"):
        check(replace(instance, sites=None), plan(route))
