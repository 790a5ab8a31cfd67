"""VROOM's requests from end to end, with VROOM as the judge."""

import pytest

from tests.support.vroom import solved_by_vroom, solved_by_wellworn, standing, vroom_faults, with_steps
from tests.support.vroom_requests import random_vroom_request, small_vroom_request
from wellworn.formats.vroom.answer_schema import VroomAnswer


def ids(route):
    return [step["id"] for step in route["steps"] if step["type"] not in ("start", "break", "end")]


def judged(request):
    answer = solved_by_wellworn(request)
    assert vroom_faults(request, answer) == []
    return answer


@pytest.mark.parametrize("seed", range(24))
def test_every_answer_keeps_vrooms_rules_and_adds_up(seed):
    request = random_vroom_request(seed, 20 + seed, chance=0.6 if seed % 4 else 1) | {"options": {"x": 0}}
    VroomAnswer.model_validate(judged(request))


@pytest.mark.parametrize("seed", range(12))
def test_small_requests_are_planned_at_least_as_well_as_by_vroom(seed):
    request = random_vroom_request(seed, 8)
    assert standing(judged(request), rounding=2) <= standing(solved_by_vroom(request))


@pytest.mark.parametrize("seed", range(6))
def test_the_plan_is_no_worse_than_its_steps(seed):
    request = random_vroom_request(seed, 30, chance=0.8)
    theirs = solved_by_vroom(request, level=1)
    ours = solved_by_wellworn(with_steps(request, theirs) | {"options": {"effort": 0.1}})
    assert standing(ours, rounding=10) <= standing(theirs)


@pytest.mark.parametrize(("small_priority", "served"), [(40, {1}), (60, {2, 3}), (50, {2, 3})])
def test_priorities_are_summed_and_then_tasks_counted(small_priority, served):
    small = {"location_index": 2, "delivery": [2], "priority": small_priority}
    jobs = [{"id": 1, "location_index": 1, "delivery": [4], "priority": 100}, {"id": 2} | small, {"id": 3} | small]
    (route,) = judged(small_vroom_request(jobs=jobs))["routes"]
    assert set(ids(route)) == served


def test_a_shipments_priority_counts_for_both_of_its_tasks():
    request = small_vroom_request(jobs=[{"id": 1, "location_index": 1, "priority": 100}])
    ends = {"pickup": {"id": 2, "location_index": 1}, "delivery": {"id": 3, "location_index": 2}}
    request["shipments"] = [ends | {"priority": 51}]
    request["vehicles"][0]["max_tasks"] = 2
    assert judged(request)["summary"]["priority"] == 102


def test_a_matrix_of_costs_decides_the_order_and_durations_the_times():
    request = small_vroom_request()
    request["matrices"]["car"]["costs"] = [[0, 9, 1], [1, 0, 9], [9, 1, 0]]
    (route,) = judged(request)["routes"]
    assert (ids(route), route["cost"], route["duration"]) == ([8, 7], 3, 1940)


@pytest.mark.parametrize(("side", "order", "cost"), [("start_index", [7, 8], 1000), ("end_index", [8, 7], 1040)])
def test_a_route_may_have_no_start_or_no_end(side, order, cost):
    (route,) = judged(small_vroom_request(vehicles=[{"id": 1, side: 0, "capacity": [4]}]))["routes"]
    assert (ids(route), route["cost"]) == (order, cost)


def test_a_task_goes_to_the_type_of_vehicle_that_is_quick_enough():
    van = {"start_index": 0, "end_index": 0, "time_window": [0, 1500]}
    vehicles = [van | {"id": 1, "type": "trainee"}, van | {"id": 2, "type": "senior", "costs": {"fixed": 100}}]
    jobs = [{"id": 7, "location_index": 1, "service": 300, "service_per_type": {"senior": 280}}]
    (route,) = judged(small_vroom_request(vehicles=vehicles, jobs=jobs))["routes"]
    assert (route["vehicle"], route["service"]) == (2, 280)


@pytest.mark.parametrize(("most", "unassigned"), [(1880, 0), (1879, 1), (1219, 2)])
def test_max_travel_time_counts_only_the_driving(most, unassigned):
    request = small_vroom_request()
    request["vehicles"][0]["max_travel_time"] = most
    assert judged(request)["summary"]["unassigned"] == unassigned


def test_entries_with_one_id_are_the_shifts_of_one_vehicle():
    van = {"id": 4, "start_index": 0, "end_index": 0}
    morning, evening = [0, 5000], [9000, 14000]
    jobs = [{"id": 7, "location_index": 1, "time_windows": [evening]}]
    jobs += [{"id": 8, "location_index": 2, "time_windows": [morning]}]
    request = small_vroom_request(vehicles=[van | {"time_window": shift} for shift in (morning, evening)], jobs=jobs)
    answer = solved_by_wellworn(request)
    assert [(route["vehicle"], ids(route)) for route in answer["routes"]] == [(4, [8]), (4, [7])]
    assert answer["routes"] == solved_by_vroom(request)["routes"]
