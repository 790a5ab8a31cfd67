import asyncio
import gc
import json
import weakref

import numpy as np
import pytest

from tests.support.servers import wait_for
from tests.support.service import problem, solve_request
from wellworn.errors import TooLargeError
from wellworn.logs import JsonFormatter
from wellworn.store.store import Store
from wellworn_service.context import Service
from wellworn_service.http.problems import problem_response
from wellworn_service.http.request_log import RequestLog
from wellworn_service.settings import ServiceSettings


def logged(service, request_id):
    def find():
        whole_lines = service.log().split("\n")[:-1]
        return next((line for line in map(json.loads, whole_lines) if line.get("request_id") == request_id), None)

    return wait_for(find)


@pytest.mark.parametrize(
    ("method", "path", "status", "code"),
    [
        ("GET", "/nowhere", 404, "not_found"),
        ("GET", "/docs/other.js", 404, "not_found"),
        ("GET", "/solve", 405, "method_not_allowed"),
        ("POST", "/solve", 400, "malformed_json"),
        ("GET", "/tasks/%00", 404, "unknown_task"),
        ("POST", "/models/latest/promote", 422, "invalid_input"),
        ("POST", f"/models/{10**30}/promote", 404, "unknown_version"),
    ],
)
def test_every_error_is_problem_details(service, method, path, status, code):
    assert problem(service.http.request(method, path), status)["code"] == code


def test_a_wrong_method_names_the_right_one(service):
    assert service.http.get("/solve").headers["allow"] == "POST"


@pytest.mark.parametrize("method", ["GET", "HEAD"])
@pytest.mark.parametrize("path", ["/healthz", "/readyz"])
def test_probes_answer_and_stay_out_of_the_log(service, method, path):
    probe = service.http.request(method, path).raise_for_status()
    logged(service, service.http.get("/models").headers["x-request-id"])
    assert probe.headers["x-request-id"] not in service.log()


def test_a_request_is_logged_under_its_id(service):
    response = service.http.post("/solve", json=solve_request())
    line = logged(service, response.headers["x-request-id"])
    assert (line["method"], line["route"], line["status"]) == ("POST", "/solve", 200)


@pytest.mark.parametrize(("given", "is_kept"), [("order-17.a", True), ('a "b"', False), ("x" * 200, False)])
def test_a_callers_id_is_kept_if_it_is_plain(service, given, is_kept):
    answered = service.http.get("/models", headers={"x-request-id": given}).headers["x-request-id"]
    assert (answered == given) == is_kept
    assert logged(service, answered)["route"] == "/models"


def test_places_and_ids_stay_out_of_logs_and_metrics(service):
    stop = {"id": "Mrs-Peeters", "lat": 51.987654, "lon": 4.4}
    request = {"depot": {"lat": 51.2, "lon": 4.4}, "stops": [stop]}
    service.http.post("/solve", json=request).raise_for_status()
    assert "Mrs-Peeters" in service.http.post("/solve", json=request | {"stops": [stop, stop]}).text
    service.http.get("/tasks/Mrs-Peeters")
    last = service.http.get("/Mrs-Peeters?lat=51.987654")
    assert logged(service, last.headers["x-request-id"])["route"] == "other"
    told = service.log() + service.http.get("/metrics").text
    assert "Peeters" not in told
    assert "51.987654" not in told


def test_a_refused_body_is_freed_without_the_garbage_collector(tmp_path):
    bodies, sent = [], []

    async def refusing(*_):
        body, refusal = np.zeros(1), TooLargeError("too large")
        bodies.append(weakref.ref(body))
        raise refusal

    async def send(message):
        sent.append(message)

    settings = ServiceSettings(data_dir=tmp_path)
    door = RequestLog(refusing, Service(settings, Store(settings), wake=lambda: None).metrics)
    gc.disable()
    try:
        asyncio.run(door({"type": "http", "method": "POST", "headers": []}, None, send))
        assert (sent[0]["status"], bodies[0]()) == (413, None)
    finally:
        gc.enable()


def test_an_unexpected_error_is_told_and_logged_without_its_text(caplog):
    with pytest.raises(KeyError) as raised:
        {}["Mrs-Peeters"]
    code, response = problem_response(raised.value)
    assert (code, response.status_code) == ("internal", 500)
    line = JsonFormatter().format(*caplog.records)
    assert json.loads(line)["exception"] == "KeyError"
    assert __file__ in line
    assert "Peeters" not in line + response.body.decode()
