"""`Prefer: respond-async`, in a service that runs its jobs itself. tests/worker has them on workers."""

import json

import pytest

from tests.support.servers import wait_for
from tests.support.service import problem, solve_request


def submit(service, request, prefer="respond-async", **headers):
    return service.http.post("/solve", json=request, headers={"Prefer": prefer, **headers})


def log_lines(service, request_id):
    return [json.loads(line) for line in service.log().splitlines() if f'"{request_id}"' in line]


def test_a_job_gives_the_plan_that_a_waiting_caller_gets_and_is_logged_and_counted(service):
    day = solve_request(12)
    day["stops"][0]["demand"] = 1000
    unassigned = service.metric("wellworn_unassigned_stops_total", reason="exceeds_capacity")
    accepted = submit(service, day, **{"X-Request-ID": "a-job"})
    assert accepted.status_code == 202
    assert accepted.headers["preference-applied"] == "respond-async"
    assert accepted.headers["location"] == f"/solves/{accepted.json()['id']}"
    assert (accepted.json()["state"], accepted.json()["plan"]) == ("queued", None)

    job = service.ended(accepted.json()["id"])
    direct = service.http.post("/solve", json=day, headers={"X-Request-ID": "no-job"}).json()
    assert (job["state"], job["error"]) == ("solved", None)
    assert job["created_at"] < job["finished_at"] < job["expires_at"]
    assert job["plan"] | {"elapsed_ms": 0} == direct | {"elapsed_ms": 0}
    for _ in range(2):
        assert service.metric("wellworn_unassigned_stops_total", reason="exceeds_capacity") == unassigned + 2
    told = {"stops": 12, "unassigned": 1, "solver": "policy", "model_version": 1}.items()
    for name in "a-job", "no-job":
        wait_for(lambda name=name: any(told <= line.items() for line in log_lines(service, name)), seconds=30)

    assert service.http.delete(accepted.headers["location"]).status_code == 204
    assert problem(service.http.get(accepted.headers["location"]), 404)["code"] == "unknown_solve"


@pytest.mark.parametrize(
    ("prefer", "status"),
    [("Respond-Async", 202), ("wait=5, respond-async;x", 202), ("return=minimal", 200), ("no-respond-async", 200)],
)
def test_the_preference_is_found_among_others(service, prefer, status):
    assert submit(service, solve_request(3), prefer).status_code == status


def test_a_wrong_request_is_refused_at_once(service):
    assert problem(submit(service, solve_request(time_limit=3601)), 422)["errors"][0]["field"] == "options.time_limit"
    assert problem(submit(service, []), 422)["code"] == "invalid_input"


def test_a_job_that_fails_has_the_error(service):
    job = service.ended(submit(service, solve_request(model_version=99)).json()["id"])
    assert (job["state"], job["plan"]) == ("failed", None)
    assert (job["error"]["status"], job["error"]["code"]) == (404, "unknown_version")


def test_a_job_may_search_for_longer_and_delete_ends_the_search(service):
    day = solve_request(50, time_limit=3600)
    problem(service.http.post("/solve", json=day), 422)
    address = submit(service, day, **{"X-Request-ID": "long-job"}).headers["location"]
    wait_for(lambda: service.metric("wellworn_jobs", state="running") == 1 and log_lines(service, "long-job")[1:])
    assert service.http.delete(address).status_code == 204
    assert service.http.get(address).json()["state"] == "cancelled"
    wait_for(lambda: "solve is stopped" in [line["message"] for line in log_lines(service, "long-job")], seconds=60)


def test_notes_are_neither_stored_nor_logged(idle_service):
    day = solve_request(3)
    day["stops"][0] |= {"id": "order-4711", "notes": {"address": "12 Secret Lane"}}
    address = submit(idle_service, day).headers["location"]
    database = idle_service.log_file.with_name("data") / "wellworn.db"
    assert b"order-4711" in database.read_bytes()
    assert b"Secret Lane" not in database.read_bytes()
    assert "Secret Lane" not in idle_service.log()
    idle_service.http.delete(address).raise_for_status()
    assert b"order-4711" not in database.read_bytes()
