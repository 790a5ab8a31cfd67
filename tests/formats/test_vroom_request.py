import pickle

import pytest
import vroom

from tests.support.vroom import solved_by_vroom, steps_as_trips
from tests.support.vroom_requests import random_vroom_request, small_vroom_request
from wellworn.errors import InputError, TooLargeError
from wellworn.formats.vroom.problem import read_problem
from wellworn.formats.vroom.translation import translate
from wellworn.problem.limits import Limits
from wellworn.problem.request import parse_request


def changed(path, value):
    """The small request with one value replaced, or with `...` removed."""
    request = owner = small_vroom_request()
    *parents, last = (int(part) if part.isdigit() else part for part in path.split("."))
    for part in parents:
        owner = owner[part]
    if value is ...:
        del owner[last]
    else:
        owner[last] = value
    return request


def steps(*ids):
    return [{"type": "job", "id": number} for number in ids]


REFUSED_BY_BOTH = [
    ("vehicles", [], "vehicles: must not be empty"),
    ("jobs", [], "there is no task"),
    ("jobs.1.id", 7, "jobs[1].id: 7 is a duplicate of the id of jobs[0]"),
    ("jobs.1.id", "eight", "jobs[1].id: must be a whole number"),
    ("jobs.1.location_index", ..., "jobs[1].location_index (stop 8): is required"),
    ("jobs.1.location_index", 3, "jobs[1].location_index (stop 8): is 3, but matrices.car.durations has 3 rows"),
    ("jobs.0.delivery", [1, 2], "jobs[0].delivery (stop 7): has 2 amounts"),
    ("jobs.0.service", -1, "jobs[0].service (stop 7): must be greater"),
    ("jobs.0.service", 1.5, "jobs[0].service (stop 7): must be a whole number"),
    ("jobs.0.priority", 101, "jobs[0].priority (stop 7): must be less"),
    ("jobs.0.skills", ["crane"], "jobs[0].skills[0] (stop 7): must be a whole number"),
    ("jobs.0.time_windows", [], "jobs[0].time_windows (stop 7): must not be empty"),
    ("jobs.0.time_windows", [[900, 600]], "jobs[0].time_windows (stop 7): [900, 600] ends before it starts"),
    ("jobs.0.time_windows", [[0, 600], [600, 900]], "[0, 600] and [600, 900] overlap"),
    ("shipments", [{"pickup": {"id": 1, "location_index": 1}}], "shipments[0].delivery: is required"),
    ("vehicles.0", {"id": 1, "capacity": [4]}, "vehicles[0]: needs a start or an end"),
    ("vehicles.0.speed_factor", 6, "vehicles[0].speed_factor: must be less"),
    ("vehicles.0.breaks", [{"id": 1}, {"id": 1}], "vehicles[0].breaks[1].id: 1 is a duplicate"),
    ("vehicles.0.breaks", [{"id": 1, "max_load": [1, 1]}], "vehicles[0].breaks[0].max_load: has 2 amounts"),
    ("vehicles.0.profile", "truck", "vehicles[0].start: is required, because"),
    ("vehicles.0.steps", steps(9), "vehicles[0].steps[0].id: no job has the id 9"),
    ("vehicles.0.steps", steps(7, 7), "vehicles[0].steps[1].id: job 7 is also at vehicles[0].steps[0]"),
    ("matrices.car.durations.1", [0, 1], "matrices.car.durations[1]: must be a list of 3 cells"),
    ("matrices.car.durations.1.2", None, "matrices.car.durations[1][2]: must be a whole number"),
    ("matrices.car.durations.1.2", 2.5, "matrices.car.durations[1][2]: must be a whole number"),
    ("matrices", ..., "vehicles[0].start_index: is given, but the request has no matrices"),
]


@pytest.mark.parametrize(("path", "value", "message"), REFUSED_BY_BOTH)
def test_what_vroom_refuses_is_refused_with_its_field(path, value, message):
    request = changed(path, value)
    with pytest.raises(vroom._vroom.VroomInputException):
        solved_by_vroom(request)
    with pytest.raises(InputError) as refused:
        steps_as_trips(request)
    assert message in refused.value.detail


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"capacity": [0]}, "is over its capacity"),
        ({"max_tasks": 1}, "is over its max_tasks"),
        ({"max_travel_time": 1879}, "is over its max_travel_time"),
        ({"time_window": [0, 2179]}, "cannot keep its time windows"),
    ],
)
def test_steps_that_break_a_rule_are_refused(rule, message):
    request = small_vroom_request()
    request["vehicles"][0] |= {"steps": steps(7, 8), "max_travel_time": 1880, "time_window": [0, 2180]}
    assert [task.place for task in steps_as_trips(request)[0].tasks] == [1, 2]
    request["vehicles"][0] |= rule
    with pytest.raises(vroom._vroom.VroomInputException):
        solved_by_vroom(request)
    with pytest.raises(InputError, match=rf"vehicles\[0\].steps: the route of vehicle 1 {message}"):
        steps_as_trips(request)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("vehicles.0.max_distance", 9000, "vehicles[0].max_distance needs matrices.car.distances"),
        ("jobs.0.amount", [3], "jobs[0].amount (stop 7): has no effect beside delivery"),
        ("matrix", [[0, 1, 1]] * 3, "matrix: has no effect beside matrices"),
    ],
)
def test_what_vroom_would_ignore_in_silence_is_refused(path, value, message):
    with pytest.raises(InputError) as refused:
        read_problem(changed(path, value))
    assert message in refused.value.detail


@pytest.mark.parametrize(
    "nulls",
    [
        {"options": None},
        {"options": []},
        {"options": dict.fromkeys(["g", "c", "x", "l", "t", "time_limit", "effort", "seed", "model_version"])},
        {"shipments": None, "matrix": None},
    ],
)
def test_null_is_as_good_as_left_out(nulls):
    assert read_problem(small_vroom_request(**nulls)).options == read_problem(small_vroom_request()).options


def test_a_vroom_request_sent_as_one_of_ours_is_told_where_to_go():
    with pytest.raises(InputError, match="VROOM's format goes to POST /vroom"):
        parse_request(small_vroom_request())


def test_plan_mode_is_refused_by_name():
    with pytest.raises(InputError, match=r"options\.c: plan mode"):
        read_problem(small_vroom_request(options={"c": True}))
    assert read_problem(small_vroom_request(options={"c": False})).tasks


def test_older_names_whole_floats_and_unknown_fields_are_read_as_vroom_express_reads_them():
    request = small_vroom_request(company="ours")
    request["matrix"] = request.pop("matrices")["car"]["durations"]
    request["matrix"][0][1] = 600.0
    request["jobs"][0] = {"id": 7.0, "location_index": 1, "service": 300.0, "amount": [1], "customer": {"no": 4}}
    instance = translate(read_problem(request)).instance
    assert instance.ids == [7, 8]
    assert instance.durations.tolist() == small_vroom_request()["matrices"]["car"]["durations"]
    assert instance.services.tolist() == [0, 300, 0]
    assert instance.loads.demands.tolist() == [[0], [1], [0]]


@pytest.mark.parametrize(
    ("options", "effort", "time_limit"),
    [
        ({}, 500, None),
        ({"x": 0, "t": 8}, 15, None),
        ({"x": 2, "l": 3}, 60, 3),
        ({"l": 9999}, 500, 300),
        ({"time_limit": 2}, None, 2),
    ],
)
def test_options_set_the_searchs_budget(options, effort, time_limit):
    read = read_problem(small_vroom_request(options=options), Limits()).options
    assert (read.effort, read.time_limit) == (effort, time_limit)


def test_equal_vehicles_are_one_kind():
    vans = [{"id": number, "start_index": 0, "capacity": [4 + number // 12]} for number in (10, 11, 12)]
    instance = translate(read_problem(small_vroom_request(vehicles=vans))).instance
    assert [(vehicle.id, vehicle.count) for vehicle in instance.vehicles] == [(10, 2), (12, 1)]


@pytest.mark.parametrize(
    ("limits", "message"),
    [({"max_matrix_stops": 29}, "have 30 tasks; the limit is 29"), ({"max_vehicles": 1}, "vehicles: has 2 entries")],
)
def test_a_request_past_a_limit_is_too_large(limits, message):
    request = random_vroom_request(0, 30)
    request["vehicles"] = request["vehicles"][:1] * 2
    with pytest.raises(TooLargeError, match=message):
        read_problem(request, Limits(**limits))


def test_a_field_past_its_limit_is_too_large():
    with pytest.raises(TooLargeError, match=r"jobs\[0\].service_per_type \(stop 7\): must have at most 3,000"):
        read_problem(changed("jobs.0.service_per_type", dict.fromkeys(map(str, range(3001)), 1)))


def test_a_short_request_cannot_ask_for_huge_tables():
    profiles = [f"profile {number}" for number in range(9)]
    request = {
        "vehicles": [{"id": number, "start_index": 0, "profile": name} for number, name in enumerate(profiles)],
        "jobs": [{"id": number, "location_index": 0} for number in range(20)],
        "matrices": {name: {"durations": [[0]]} for name in profiles},
    }
    with pytest.raises(TooLargeError, match="18 matrices"):
        read_problem(request, Limits(max_matrix_stops=20))


def test_a_problem_can_come_from_another_process():
    problem = pickle.loads(pickle.dumps(read_problem(random_vroom_request(0, 20, chance=1))))
    assert translate(problem).instance.size == 20
