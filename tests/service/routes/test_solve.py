import json

import numpy as np
import psutil
import pytest

from tests.support.cases import CASES, body, surprises
from tests.support.plans import faults
from tests.support.service import problem, solve_request
from tests.support.vroom_requests import small_vroom_request
from wellworn_service.execution.pool import HUGE_BODY_BYTES
from wellworn_service.http.body_limits import LARGE_BODY_BYTES


def without_time(plan):
    return {**plan, "elapsed_ms": None}


def padded(request):
    """The same request, in a body large enough for a process of its own."""
    return json.dumps(request) + " " * HUGE_BODY_BYTES


@pytest.mark.parametrize("name", [name for name in CASES if not name.startswith("tight/")])
def test_case(service, name):
    """The tight ones try only the search, and take it seconds."""
    case = CASES[name]
    status, response = case["expect"]["status"], service.http.post("/solve", content=body(case))
    if status == 200:
        answer = response.raise_for_status().json()
        is_under_way = "now" in case["request"]  # `faults` knows only days that have not begun.
        assert is_under_way or faults(case["request"], answer) == []
    else:
        problem(response, status)
    assert surprises(response.json(), case["expect"]) == []


@pytest.mark.parametrize("content_type", ["application/x-www-form-urlencoded", "text/plain", "multipart/form-data"])
def test_the_content_type_does_not_matter(service, content_type):
    response = service.http.post("/solve", content=json.dumps(solve_request()), headers={"content-type": content_type})
    assert response.json()["solver"] == "policy"


def test_a_large_body_gets_the_same_plan_and_the_same_error(service):
    request = solve_request(60)
    small, large = service.http.post("/solve", json=request), service.http.post("/solve", content=padded(request))
    assert without_time(large.json()) == without_time(small.json())

    request["stops"][3]["demand"] = -1
    small, large = service.http.post("/solve", json=request), service.http.post("/solve", content=padded(request))
    assert problem(large, 422) == problem(small, 422)
    assert large.json()["errors"][0]["field"] == "stops[3].demand"


def test_a_large_matrix_is_solved(service):
    matrix = np.random.default_rng(0).random((201, 201)).tolist()
    request = {"stops": [{"demand": 1}] * 200, "capacity": 25, "matrix": matrix}
    response = service.http.post("/solve", json=request)
    assert len(response.request.content) > LARGE_BODY_BYTES
    assert faults(request, response.json()) == []


def test_a_version_of_the_other_problem_is_refused(service):
    details = problem(service.http.post("/solve", json=solve_request(model_version=2)), 422)
    assert details["errors"][0]["field"] == "options.model_version"


def test_a_batch_answers_each_request_in_order(service):
    requests = [solve_request(30), {"stops": 7}, solve_request(capacity=None), None, solve_request(model_version=99)]
    solved = service.metric("wellworn_solve_seconds_count")
    results = service.http.post("/solve/batch", json={"requests": requests}).json()["results"]
    assert service.metric("wellworn_solve_seconds_count") == solved + 2
    assert [result.get("status") for result in results] == [None, 422, None, 422, 404]
    for request, result in zip(requests, results, strict=True):
        alone = service.http.post("/solve", content=json.dumps(request)).json()
        assert without_time(result) == without_time(alone)


def test_an_empty_batch_has_no_results(service):
    assert service.http.post("/solve/batch", json={"requests": []}).json() == {"results": []}


@pytest.mark.parametrize(
    ("batch", "status", "field"),
    [({}, 422, "requests"), ({"requests": [], "seed": 1}, 422, "seed"), ({"requests": [{}] * 1001}, 413, "requests")],
)
def test_a_bad_batch_is_refused_as_a_whole(service, batch, status, field):
    assert problem(service.http.post("/solve/batch", json=batch), status)["errors"][0]["field"] == field


def test_serving_does_not_load_torch(service):
    service.http.post("/solve", json=solve_request(time_limit=0.05)).raise_for_status()
    libraries = [mapping.path for mapping in psutil.Process(service.process.pid).memory_maps()]
    assert any("numpy" in path for path in libraries)
    assert not any("libtorch" in path for path in libraries)


def test_an_effort_ends_at_the_longest_time_limit_on_every_route(idle_service):
    endless = solve_request(50, effort=1e6)
    plan = idle_service.http.post("/solve", json=endless).json()
    assert [warning["code"] for warning in plan["warnings"]] == ["search_cut_short"]
    assert idle_service.http.post("/console/solve", json=endless).is_success
    assert idle_service.http.post("/vroom", json=small_vroom_request(options={"effort": 1e6})).is_success


def test_the_longest_time_limit_holds_for_a_batch_as_a_whole(idle_service):
    batch = {"requests": [solve_request(time_limit=0.2)] * 300}
    results = idle_service.http.post("/solve/batch", json=batch).json()["results"]
    assert (results[-1]["status"], results[-1]["code"]) == (413, "too_slow")
