"""Full days lose no order that fits, whatever the clock, and overbooked ones keep those that matter most."""

import itertools
import random
import time

import pytest

from tests.support.full_days import full_day
from tests.support.solving import solved
from tests.support.vroom import solved_by_wellworn
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve

WITH_RELOADS = ("windows", "trips", "skills", "mixed")


@pytest.mark.parametrize("seed", range(8))
def test_a_full_day_of_hundreds_of_stops_with_a_tenth_to_spare_loses_none(seed):
    assert solved(full_day(seed, 100 + 20 * seed, 0.1))["unassigned"] == []


@pytest.mark.parametrize(("seed", "stops"), [(103, 125), (107, 145), (110, 160), (123, 75)])
def test_a_day_on_which_no_valid_plan_leads_to_a_better_one_loses_none(seed, stops):
    """Pushing orders out, which keeps every limit, leaves some of each of these days unserved."""
    rules = (*WITH_RELOADS, "lunch", "max_duration")
    assert solved(full_day(seed, stops, 0.05 if seed % 2 else 0.1, rules, chance=0.75))["unassigned"] == []


@pytest.mark.parametrize("seed", [20, 21, 22])
def test_an_overbooked_day_serves_every_urgent_stop_if_those_fit(seed):
    request = full_day(seed, 50, 0.05, extra=0.3)
    urgent = {stop["id"] for stop in request["stops"] if stop["priority"]}
    assert urgent.isdisjoint(stop["id"] for stop in solved(request)["unassigned"])


def test_a_limit_that_is_too_short_to_find_room_is_overrun():
    request = full_day(110, 160, 0.3, WITH_RELOADS, chance=1)
    assert solved(request, effort=0)["unassigned"] != []
    assert solved(request, time_limit=0.001)["unassigned"] == []


def test_time_in_which_others_have_the_core_costs_no_order():
    request = full_day(110, 160, 0.3, WITH_RELOADS, chance=1) | {"options": {"time_limit": 1}}
    solution = solve(parse_request(request), None, model_version=None, started=time.monotonic() - 60)
    assert solution.unassigned == []


@pytest.mark.parametrize("seed", range(4))
def test_with_too_few_vans_the_sum_of_priorities_is_that_of_the_best_choice(seed):
    rng = random.Random(seed)
    loads = [rng.randint(1, 12) for _ in range(14)]
    priorities = [7 * load + rng.randrange(10) for load in loads]
    room = sum(loads) // 2
    points = [(rng.random(), rng.random()) for _ in range(15)]
    jobs = [{"id": k, "location_index": k + 1, "delivery": [loads[k]], "priority": priorities[k]} for k in range(14)]
    durations = [[round(1800 * (abs(x - u) + abs(y - v))) for u, v in points] for x, y in points]
    van = {"id": 1, "start_index": 0, "end_index": 0, "capacity": [room]}
    answer = solved_by_wellworn({"vehicles": [van], "jobs": jobs, "matrices": {"car": {"durations": durations}}})
    choices = (
        choice for choice in itertools.product((0, 1), repeat=14) if sum(itertools.compress(loads, choice)) <= room
    )
    assert answer["summary"]["priority"] == max(sum(itertools.compress(priorities, choice)) for choice in choices)
