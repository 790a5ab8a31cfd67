"""The quick path for one break and for traffic, which days of over twelve stops take."""

import random

import pytest

import wellworn
from tests.support.full_days import HOUR, full_day
from tests.support.solving import solved
from wellworn.problem.request import parse_request
from wellworn.search.rules import Rules


def clocked_day(seed):
    rng = random.Random(seed)
    request = full_day(seed, 40, 0.3, ("windows",), chance=0.7)
    van = {"count": 12, "capacity": 1000, "shift": [7 * HOUR, 20 * HOUR]}
    if seed % 3:
        van["breaks"] = [
            {"duration": 1800, "window": [11 * HOUR, rng.choice([11.5, 13]) * HOUR], "always": seed % 4 == 0}
        ]
    if seed % 3 != 1:
        request["traffic"] = [[8 * HOUR, 1.5], [9.5 * HOUR, 0.9], [11.2 * HOUR, 1.8], [12 * HOUR, 1], [16 * HOUR, 1.4]]
    van |= rng.choice([{}, {"fixed_cost": 9000}, {"time_cost": 5}, {"max_duration": 7 * HOUR}])
    others = [{"count": 2, "capacity": 500, "shift": [9 * HOUR, 15 * HOUR]}] * rng.randrange(2)
    return request | {"vehicles": [van, *others]}


@pytest.mark.parametrize("seed", range(18))
def test_its_plans_are_valid_and_as_cheap_as_those_of_a_pass_along_each_route(seed):
    request = clocked_day(seed)
    assert Rules.of(parse_request(request)).fits_a_clock
    quick = solved(request, effort=100)
    assert wellworn.check(request, quick["routes"]).violations == []

    request["stops"][0]["setup"] = 1e-6
    assert not Rules.of(parse_request(request)).fits_a_clock
    inspected = solved(request, effort=15)
    assert len(quick["unassigned"]) <= len(inspected["unassigned"])
    assert quick["cost"] <= 1.03 * inspected["cost"]
