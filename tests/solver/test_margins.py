"""Plans at a site with recorded times: margins, head starts and ranges."""

import numpy as np
import pytest

from tests.support.timed_business import HOUR, TimedBusiness
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.sites.times.timing import with_learned_times
from wellworn.solver.edited.plan import check_plan
from wellworn.solver.solve import solve

BUSINESS = TimedBusiness(5, customers=80, window_hours=1, unrest=0)
HISTORY = History(
    "north",
    [
        parse_driven_day(BUSINESS.drive(day, BUSINESS.routes_by_window(day, 6)))[0]
        for day in map(BUSINESS.day, range(14))
    ],
)


def day(number=15, **options):
    return BUSINESS.day(number, **{"effort": 10, "habit_budget": 0} | options) | {"site": "north"}


def plan(request):
    return solve(parse_request(request), None, model_version=None, history=HISTORY).to_dict()


def outcome(**options):
    requests = [day(number, **options) for number in range(15, 21)]
    outcomes = [BUSINESS.outcome(request, plan(request)["routes"]) for request in requests]
    return {figure: np.mean([each[figure] for each in outcomes]) for figure in outcomes[0]}


def test_learned_times_and_then_margins_make_fewer_stops_late():
    given, learned, cautious = outcome(times="given"), outcome(on_time=0.5), outcome()
    assert cautious["late"] < 0.03 < learned["late"] < given["late"]
    assert cautious["error"] < 0.6 * given["error"]
    assert cautious["hours"] < 1.1 * learned["hours"]
    assert cautious["in range"] == pytest.approx(0.9, abs=0.07)


@pytest.mark.parametrize("habit_budget", [0, 0.03])
def test_the_times_are_the_expected_ones_and_a_check_repeats_them(habit_budget):
    request = day(habit_budget=habit_budget)
    answer = plan(request)
    checked = check_plan(parse_request(request), answer["routes"], history=HISTORY).to_dict()
    assert (checked["routes"], checked["violations"]) == (answer["routes"], [])
    assert checked["history"]["times"] == answer["history"]["times"] == "learned"
    for route in answer["routes"]:
        arrivals = np.subtract(route["service_starts"], route["waits"])
        earliest, latest = np.transpose(route["arrival_ranges"])
        assert (earliest <= arrivals).all()
        assert (arrivals <= latest).all()


def test_given_times_make_the_plan_of_no_site():
    request = day(times="given")
    assert plan(request)["routes"] == plan(request | {"site": None})["routes"]


def test_a_vehicle_comes_early_to_an_appointment():
    request = day()
    request["stops"] = [request["stops"][0] | {"window": [10 * HOUR, 10 * HOUR]}]
    (route,) = plan(request)["routes"]
    assert route["service_starts"] == [10 * HOUR]
    assert route["waits"][0] > 60


def chain_with_no_slack(**more):
    """One van can serve these four stops in one order, and reaches each as its window closes."""
    request = day(on_time=0.5)
    stops = [stop | {"window": None} for stop in request["stops"][:4]]
    request |= {"stops": stops, "vehicles": [{"id": "van", "shift": [11 * HOUR, 20 * HOUR]}]}
    stops[0]["window"] = [0, 12 * HOUR]
    (route,) = plan(request)["routes"]
    closing = dict(zip(route["stops"], route["service_starts"], strict=True))
    request["vehicles"][0]["shift"][0] = route["start"]
    stops = [stop | {"window": [0, closing[stop["id"]] + 1], **more} for stop in stops]
    return request | {"stops": stops, "options": request["options"] | {"on_time": 0.999}}, route


@pytest.mark.parametrize("options", [{}, {"habit_budget": 1}, {"effort": None, "time_limit": 0.2}])
def test_a_margin_costs_no_order(options):
    request, _ = chain_with_no_slack()
    assert plan(request | {"options": request["options"] | options})["unassigned"] == []


def test_a_plan_with_no_room_for_margins_says_so():
    request, _ = chain_with_no_slack()
    assert "likely_late" in [warning["code"] for warning in plan(request)["warnings"]]
    assert plan(day())["warnings"] == []


def test_a_margin_breaks_no_promise_and_is_no_lateness():
    request, route = chain_with_no_slack(late_cost=1)
    (kept,) = plan(request | {"initial_routes": [{"stops": route["stops"], "keep_order": True}]})["routes"]
    assert (kept["stops"], kept.get("late")) == (route["stops"], None)
    request, route = chain_with_no_slack()
    assert plan(request | {"initial_routes": [{"stops": route["stops"], "keep_first": 4}]})["unassigned"] == []


def test_a_day_under_way_has_learned_times_and_ranges_for_what_is_left():
    request = day()
    morning = plan(request)["routes"]
    now = 12 * HOUR
    under_way = [
        route | {"done": int(np.searchsorted(route["service_starts"], now))} if route["start"] < now else route
        for route in morning
    ]
    answer = plan(request | {"now": now, "initial_routes": under_way})
    assert (answer["history"]["times"], answer["unassigned"]) == ("learned", [])
    for route in answer["routes"]:
        assert len(route["arrival_ranges"]) == len(route["stops"])
        assert all(now <= earliest <= latest < earliest + HOUR for earliest, latest in route["arrival_ranges"])


def test_several_windows_breaks_and_trips_go_with_margins():
    request = day(objective="cost")
    for stop in request["stops"][::3]:
        opens, _ = stop.pop("window")
        stop["windows"] = [[opens, opens + 60], [opens + HOUR, opens + 2 * HOUR]]
    lunch = {"duration": 1800, "window": [12 * HOUR, 13 * HOUR]}
    request["vehicles"][0] |= {
        "breaks": [lunch],
        "capacity": 20,
        "max_trips": 3,
        "reload_time": 300,
        "fixed_cost": 9000,
    }
    answer = plan(request)
    assert with_learned_times(parse_request(request), HISTORY).variation is not None
    assert answer["unassigned"] == []
    assert any("reloads" in route and "breaks" in route for route in answer["routes"])
