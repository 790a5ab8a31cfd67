"""A search that shares its core. Sleeping stands for the time in which others have the core."""

import time
from dataclasses import replace

import pytest

from tests.support.service import solve_request
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve
from wellworn_service.execution.crowding import solve_in_a_crowd
from wellworn_service.http.problems import BusyError

TIME_LIMIT = 0.02


def day(**fleet):
    request = solve_request(40, time_limit=TIME_LIMIT)
    return parse_request(request | {"capacity": None, "vehicles": [fleet]})


class Crowd:
    """It takes ten times the time limit from the first search, and notes each search's limit."""

    def __init__(self):
        self.time_limits = []

    def solve(self, instance, started, most_seconds):
        self.time_limits.append(instance.options.time_limit)
        if len(self.time_limits) == 1:
            time.sleep(10 * TIME_LIMIT)
        quick = replace(instance, options=instance.options.model_copy(update={"time_limit": None, "effort": 1}))
        return solve(quick, None, model_version=None, started=started)


def test_a_crowded_search_that_serves_every_order_is_not_run_again():
    crowd = Crowd()
    assert solve_in_a_crowd(crowd.solve, day(capacity=30, count=40), time.monotonic(), 300).unassigned == []
    assert crowd.time_limits == [TIME_LIMIT]


def test_an_order_that_is_ruled_out_is_no_reason_to_wait():
    crowd = Crowd()
    solution = solve_in_a_crowd(crowd.solve, day(capacity=8, count=40), time.monotonic(), 300)
    assert {stop.reason for stop in solution.unassigned} == {"exceeds_capacity"}
    assert crowd.time_limits == [TIME_LIMIT]


def test_a_crowded_search_that_leaves_out_orders_gets_its_time_again():
    crowd = Crowd()
    solution = solve_in_a_crowd(crowd.solve, day(capacity=30, count=2), time.monotonic(), 300)
    assert crowd.time_limits[1] > 5 * TIME_LIMIT
    assert solution.elapsed_ms > 10_000 * TIME_LIMIT


def test_where_that_time_is_not_to_be_had_the_service_is_busy():
    with pytest.raises(BusyError):
        solve_in_a_crowd(Crowd().solve, day(capacity=30, count=2), time.monotonic(), 5 * TIME_LIMIT)
