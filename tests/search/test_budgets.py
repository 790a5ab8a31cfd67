"""How much the search does, and what ends it."""

import itertools
import time

import pytest

from benchmarks.generated import mixed_fleet_day, plain_day, windowed_day
from tests.support.built_days import ALL_RULES, day_around_a_plan
from tests.support.plans import faults
from tests.support.solving import reasons, solved
from wellworn import cores
from wellworn.errors import CancelledError
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.search.search import Search
from wellworn.search.settings import SearchBudget
from wellworn.solver.reasons import explain
from wellworn.solver.solve import solve

KINDS_OF_DAY = pytest.mark.parametrize("day", [plain_day, windowed_day, mixed_fleet_day])


def one_van_too_few(size=30):
    request = plain_day(size, 0)
    return request | {"capacity": None, "vehicles": [{"capacity": 2 * size}]}


@KINDS_OF_DAY
def test_an_effort_gives_the_same_plan_on_any_number_of_threads(day, monkeypatch):
    request, plans = day(2100, 0), []
    search = Search(parse_request(request))
    assert search.parts_wanted(search.construct([], 0).outcome, SearchBudget.of(2100, effort=1, seconds=None)) > 1
    for count in 1, 2:
        monkeypatch.setattr(cores, "CORES", count)
        plans.append(solved(request, effort=1, decode="greedy")["routes"])
    assert plans[0] == plans[1]


def test_the_default_effort_gives_the_same_plan_every_time_and_a_seed_another():
    request = windowed_day(100, 2)
    assert solved(request)["routes"] == solved(request)["routes"] != solved(request, seed=1)["routes"]


@pytest.mark.parametrize("seed", range(3))
def test_threads_search_a_large_day_with_rules_side_by_side(seed, monkeypatch):
    monkeypatch.setattr(cores, "CORES", 3)
    assert solved(day_around_a_plan(seed, 650, 0.5, ALL_RULES, per_route=10), time_limit=0.3)["routes"]


def test_the_answer_says_how_much_search_there_was():
    answer = solved(windowed_day(100, 0), effort=7)
    assert answer["search"]["iterations"] == pytest.approx(700, rel=0.05)
    assert answer["distance"] < answer["search"]["start_distance"]
    assert solved(windowed_day(100, 0), effort=0)["search"] is None


def test_an_effort_ends_the_search_before_a_long_time_limit():
    assert solved(windowed_day(50, 0), effort=4, time_limit=300)["search"]["iterations"] <= 210


def test_the_search_tries_longer_while_stops_are_left_out_unless_it_is_given_a_small_effort():
    request = one_van_too_few(200)
    by_default, by_effort = solved(request), solved(request, effort=29)
    assert by_default["search"]["iterations"] > by_effort["search"]["iterations"]
    assert set(reasons(by_default).values()) == set(reasons(by_effort).values()) == {"fleet_full"}


def test_a_stop_is_out_of_time_only_if_more_time_could_help():
    request = one_van_too_few()
    request["stops"][0]["demand"] = 999
    assert set(reasons(solved(request, time_limit=1e-9)).values()) == {"exceeds_capacity", "fleet_full"}
    left_out = reasons(solve(parse_request(request), None, model_version=None, most_seconds=1e-9).to_dict())
    assert left_out.pop(1) == "exceeds_capacity"
    assert set(left_out.values()) == {"out_of_time"}


@KINDS_OF_DAY
def test_a_limit_that_has_run_out_still_gets_a_valid_plan(day):
    request = day(500, 5) | {"options": {"time_limit": 1}}
    solution = solve(parse_request(request), shipped_model("cvrp"), model_version=1, started=time.monotonic() - 1.01)
    assert faults(request, solution.to_dict()) == []
    assert solution.unassigned == []


def test_stops_that_no_vehicle_can_serve_are_not_tried_on_every_vehicle_once_time_is_up():
    stops = [{"x": 1000 + k, "y": 0, "demand": 99 if k % 2 else 1, "window": [0, 5]} for k in range(400)]
    vehicles = [{"capacity": 10 + k} for k in range(50)]
    search = Search(parse_request({"depot": {"x": 0, "y": 0}, "speed": 1, "stops": stops, "vehicles": vehicles}))
    search.find_prospects(seconds=0)
    found = [stop.reason for stop in explain(search, range(1, 401), ran_out_of_time=True)]
    assert (set(found[1::2]), found[0], found[-2]) == ({"exceeds_capacity"}, "time_window", "out_of_time")


@pytest.mark.parametrize("size", [60, 900])
@pytest.mark.parametrize("options", [{"time_limit": 300}, {"effort": 1e6}])
def test_a_search_that_is_under_way_can_be_cancelled(options, size, monkeypatch):
    monkeypatch.setattr(cores, "CORES", 2)
    asked = itertools.count()
    instance = parse_request(windowed_day(size, 0) | {"options": options})
    with pytest.raises(CancelledError):
        solve(instance, None, model_version=None, is_cancelled=lambda: next(asked) >= 4)
    assert next(asked) <= 6
