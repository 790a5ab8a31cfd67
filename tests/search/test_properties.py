"""Seeded days that mix the rules, judged by the tests' own checker and exhaustive search."""

import pytest

import wellworn
from tests.support.built_days import ALL_RULES, DISPATCH_RULES, day_around_a_plan
from tests.support.oracle import best_score, score, small_day
from tests.support.random_requests import random_request
from tests.support.solving import solved

BOTH_KINDS_OF_DAY = pytest.mark.parametrize("operation", [False, True], ids=["dispatch", "operation"])


@BOTH_KINDS_OF_DAY
@pytest.mark.parametrize("seed", range(48))
def test_any_mix_of_rules_gets_a_valid_plan_that_the_check_of_edited_plans_confirms(seed, operation):
    size, kinds = 300 if seed % 16 == 0 else 8 + seed, 20 if seed % 8 == 0 else 3
    request = random_request(seed, size, kinds, operation=operation)
    answer = solved(request, effort=3)
    checked = wellworn.check(request, answer["routes"])
    assert checked.violations == []
    assert checked.cost == pytest.approx(answer["cost"], abs=1e-3)


@pytest.mark.parametrize("rules", [DISPATCH_RULES, ALL_RULES], ids=["dispatch", "operation"])
@pytest.mark.parametrize("seed", range(25))
def test_a_day_with_room_for_every_stop_loses_none(seed, rules):
    assert solved(day_around_a_plan(seed, 3 + 3 * seed, 0.2, rules))["unassigned"] == []


@BOTH_KINDS_OF_DAY
def test_small_days_get_their_optimum(operation):
    requests = {seed: small_day(seed, operation=operation) for seed in range(100)}
    missed = [seed for seed, day in requests.items() if not score(day, solved(day)).matches(best_score(day))]
    assert len(missed) <= 1, missed


@BOTH_KINDS_OF_DAY
@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_a_valid_plan_never_comes_back_worse(seed, named, operation):
    request = random_request(seed, size=25, kinds=4, operation=operation)
    first = solved(request, effort=10)
    routes = [
        {"stops": route["stops"], "reloads": [reload["after"] for reload in route.get("reloads", [])]}
        | ({"vehicle": route["vehicle"]} if named else {})
        for route in first["routes"]
    ]
    before, after = score(request, first), score(request, solved(request | {"initial_routes": routes}, time_limit=1e-9))
    assert after.matches(before) or after < before
