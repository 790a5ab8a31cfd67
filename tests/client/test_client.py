"""The client against a real server process."""

import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import wellworn
from tests.support.service import running_service, solve_request
from tests.support.stores import learn, quick_settings, seed_small, spec
from wellworn.client import Client, Drift, Forgetting, ModelVersion, Task
from wellworn.errors import CancelledError, ConflictError, InputError, NotFoundError, UnavailableError, WellwornError

RING = {"problem": "cvrp", "distribution": "ring", "size": 20}
BAD_REQUEST = {"depot": {"x": 0, "y": 0}, "stops": [{"id": "A", "x": 1, "y": 1, "demand": -1}]}


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("client")
    with seed_small(quick_settings(folder)) as store:
        learn(store, spec("south", promote=False))
    with running_service(folder, api_key="reader-key", admin_key="admin-key", gate_instances=6) as service:
        yield service.url


@pytest.fixture
def client(url):
    with Client(url, key="admin-key") as opened:
        yield opened


def has_fields(answer, kind):
    return answer.keys() >= kind.__required_keys__


def test_a_check_is_the_same_as_the_librarys(client):
    request = solve_request(10)
    routes = client.solve(request).routes
    assert client.check(request, routes).violations == []
    request["stops"][0]["demand"] = 99
    remote = client.check(request, routes)
    assert [violation.code for violation in remote.violations] == ["capacity"]
    assert remote == wellworn.check(request, routes)
    with pytest.raises(InputError, match="routes: is required"):
        client.check(request)


def test_a_plan_is_the_same_as_the_librarys(client):
    request = solve_request(10, model_version=1)
    request["stops"][0]["demand"] = 99
    remote, local = client.solve(request), wellworn.solve(request)
    assert remote.unassigned[0].reason == "exceeds_capacity"
    assert replace(remote, elapsed_ms=0) == replace(local, elapsed_ms=0)


def test_a_matrix_may_be_an_array_but_nan_is_not_sent(client):
    assert client.solve({"stops": [{}], "matrix": np.array([[0, 2], [3, 0]])}).distance == 5
    with pytest.raises(InputError, match="cannot be written as JSON"):
        client.solve({"stops": [{}], "matrix": np.array([[0, np.nan], [3, 0]])})


def test_a_refusal_is_raised_with_its_faults(client):
    with pytest.raises(InputError) as raised:
        client.solve(BAD_REQUEST)
    assert [(fault.field, fault.stop) for fault in raised.value.faults] == [("stops[0].demand", "A")]


def test_a_job_gives_its_plan_or_raises_why_it_has_none(client):
    request = solve_request(5)
    assert client.result(client.submit(request)).routes == client.solve(request).routes
    with pytest.raises(NotFoundError, match="99"):
        client.result(client.submit(solve_request(model_version=99)))
    endless = client.submit(solve_request(50, time_limit=3600))
    with pytest.raises(TimeoutError):
        client.result(endless, timeout=0)
    client.delete_solve(endless)
    with pytest.raises(CancelledError):
        client.result(endless)


def test_a_batch_returns_errors_in_place(client):
    error, plan = client.solve_batch([BAD_REQUEST, solve_request(5, capacity=None)])
    assert isinstance(error, InputError)
    assert sorted(plan.routes[0].stops) == [1, 2, 3, 4, 5]


@pytest.mark.parametrize(("key", "status"), [(None, 401), ("wrong", 401), ("reader-key", 403)])
def test_keys(url, key, status):
    with Client(url, key=key) as client, pytest.raises(WellwornError) as raised:
        client.promote(1)
    assert raised.value.status == status


@pytest.mark.parametrize("answers", [False, True])
def test_silence_or_a_proxys_page_is_unavailable(answers):
    with HTTPServer(("127.0.0.1", 0), BaseHTTPRequestHandler) as server:  # its only answer is an HTML 501
        if answers:
            threading.Thread(target=server.handle_request).start()
        client = Client(f"http://127.0.0.1:{server.server_port}", timeout=60 if answers else 0.1)
        with client, pytest.raises(UnavailableError, match="HTTP 501" if answers else "Timeout"):
            client.models()


def test_a_task_from_stored_days_can_be_cancelled_and_deleted(client):
    days = [client.add_instance(solve_request(seed=seed)) for seed in range(12)]
    task = client.create_task("north", days, seconds=200, idempotency_key="once")
    assert client.create_task("north", days, seconds=200, idempotency_key="once")["id"] == task["id"]
    with pytest.raises(ConflictError) as raised:
        client.create_task("north", generator=RING)
    assert raised.value.code == "name_in_use"
    with pytest.raises(TimeoutError, match="north"):
        client.wait(task["id"], timeout=0)

    client.cancel_task(task["id"])
    assert client.wait(task["id"])["state"] == "cancelled"
    assert [listed["name"] for listed in client.tasks()] == ["south", "north"]
    assert has_fields(client.task(task["id"]), Task)
    client.delete_task(task["id"])
    with pytest.raises(NotFoundError):
        client.task(task["id"])


def test_models_and_forgetting(client):
    assert [(model["version"], model["problem"], model["live"]) for model in client.models()] == [
        (1, "cvrp", True),
        (2, "tsp", True),
        (3, "cvrp", False),
    ]
    assert has_fields(client.promote(1, expected_live=1), ModelVersion)
    with pytest.raises(ConflictError):
        client.promote(3, expected_live=2)
    cvrp, _ = client.forgetting()
    assert has_fields(cvrp, Forgetting)
    assert (cvrp["tasks"], cvrp["versions"]) == (["base-uniform", "base-ring"], [1])


def test_drift(client):
    for answer in client.check_drift([solve_request()], register=False), client.drift():
        assert has_fields(answer, Drift)
        assert (answer["verdict"], answer["task_id"]) == ("insufficient", None)
