"""VROOM's own routes, written by us."""

from copy import deepcopy

import pytest

from tests.support.vroom import comparable, solved_by_vroom, steps_as_trips, vroom_faults, with_steps
from tests.support.vroom_requests import random_vroom_request, small_vroom_request
from wellworn.formats.vroom.answer import write_answer
from wellworn.formats.vroom.problem import read_problem


def written(request):
    return write_answer(read_problem(request), steps_as_trips(request))


@pytest.mark.parametrize("seed", range(25))
def test_without_breaks_the_answer_equals_vrooms_in_every_field(seed):
    request = random_vroom_request(seed, 16)
    for vehicle in request["vehicles"]:
        vehicle.pop("breaks", None)
    theirs = solved_by_vroom(request, level=0)
    assert comparable(written(with_steps(request, theirs))) == comparable(theirs)


@pytest.mark.parametrize("seed", range(15))
def test_with_breaks_plan_mode_finds_no_fault_and_no_route_ends_later_than_vrooms(seed):
    request = random_vroom_request(seed, 16, chance=1)
    theirs = solved_by_vroom(request, level=0)
    ours = written(with_steps(request, theirs))
    assert vroom_faults(request, ours) == []
    for our_route, their_route in zip(ours["routes"], theirs["routes"], strict=True):
        assert our_route["steps"][-1]["arrival"] <= their_route["steps"][-1]["arrival"]


def test_a_break_waits_until_the_load_allows_it():
    request = small_vroom_request()
    request["vehicles"][0] |= {
        "breaks": [{"id": 4, "service": 60, "max_load": [0]}],
        "steps": [{"type": "job", "id": 8}, {"type": "job", "id": 7}],
    }
    (route,) = written(request)["routes"]
    assert [step.get("id") for step in route["steps"]] == [None, 8, 7, 4, None]


@pytest.mark.parametrize(
    "spoil",
    [
        lambda request, answer: request["vehicles"][0].update(capacity=[0]),
        lambda request, answer: request["jobs"][0].update(time_windows=[[0, 10]]),
        lambda request, answer: answer["routes"][0].update(cost=1),
        lambda request, answer: answer["summary"].update(service=1),
        lambda request, answer: answer["routes"][0]["steps"][1].update(load=[3]),
    ],
)
def test_the_judge_notices_a_wrong_answer(spoil):
    request = small_vroom_request()
    answer = deepcopy(solved_by_vroom(request))
    assert vroom_faults(request, answer) == []
    spoil(request, answer)
    assert vroom_faults(request, answer)
