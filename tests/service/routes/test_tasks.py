"""Tasks as requests; test_learning.py trains them."""

import json

import pytest

from tests.support.driven import driven_body
from tests.support.ruled_days import slot_request
from tests.support.service import problem, solve_request
from wellworn.sources.days import MIN_DAYS
from wellworn_service.execution.pool import HUGE_BODY_BYTES

GENERATOR = {"problem": "tsp", "distribution": "ring", "size": 20}
DAYS = [solve_request(seed=seed) for seed in range(MIN_DAYS)]


@pytest.fixture(scope="module")
def http(idle_service):
    return idle_service.http


def test_a_task_is_queued_cancelled_and_deleted(http):
    created = http.post("/tasks", json={"name": "<b>north</b> é", "generator": GENERATOR, "budget": {"seconds": 5}})
    task, path = created.json(), created.headers["location"]
    assert created.status_code == 202
    assert (task["name"], task["problem"], task["state"], task["progress"]) == ("<b>north</b> é", "tsp", "queued", 0)
    assert http.get(path).json() == task
    assert task in http.get("/tasks").json()["tasks"]
    assert http.post(f"{path}/cancel").json()["state"] == "cancelled"
    assert http.delete(path).status_code == 204
    problem(http.get(path), 404)
    problem(http.delete(path), 404)


def test_a_retry_with_its_idempotency_key_gets_the_same_task(http):
    asked, key = {"name": "retried", "instances": DAYS}, {"Idempotency-Key": "a1"}
    first = http.post("/tasks", json=asked, headers=key).json()
    assert http.post("/tasks", content=json.dumps(asked).ljust(HUGE_BODY_BYTES + 1), headers=key).json() == first
    assert problem(http.post("/tasks", json=asked), 409)["code"] == "name_in_use"
    changed = http.post("/tasks", json=asked | {"promote": False}, headers=key)
    assert problem(changed, 422)["code"] == "idempotency_key_reused"


def test_stored_ids_may_stand_among_requests(http):
    ids = [http.post("/instances", json=day).json()["id"] for day in DAYS[:3]]
    assert http.post("/instances", json=DAYS[0]).json() == {"id": ids[0]}
    assert http.post("/tasks", json={"name": "mixed", "instances": ids + DAYS[3:]}).json()["problem"] == "cvrp"


def test_days_that_differ_only_in_their_rules_are_stored_apart(http):
    wide, narrow = slot_request(0), slot_request(0, window=1800)
    assert len({http.post("/instances", json=day).json()["id"] for day in (wide, narrow, wide)}) == 2


def test_a_task_has_the_options_that_it_was_given_or_those_of_its_plain_days(http):
    timed = [day | {"options": {"time_limit": 0.1, "seed": 4}} for day in DAYS]
    for name, asked, expected in [
        ("given", {"instances": timed, "options": {"decode": "greedy", "seed": 1}}, {"decode": "greedy"}),
        ("own", {"instances": timed}, {"time_limit": 0.1}),
        ("none", {"instances": DAYS}, None),
    ]:
        created = http.post("/tasks", json={"name": name, **asked})
        assert created.status_code == 202, created.text
        assert created.json()["options"] == expected


def test_a_stored_plain_day_keeps_its_options(http):
    variants = [DAYS[0], DAYS[0] | {"options": {"seed": 3}}, DAYS[0] | {"options": {"time_limit": 0.1}}]
    bare, seeded, timed = (http.post("/instances", json=day).json()["id"] for day in variants)
    assert bare == seeded != timed


def test_a_site_is_a_task_that_goes_with_its_site(http):
    for number in range(8):
        http.post("/sites/harbour/days", json=driven_body(number)).raise_for_status()
    created = http.post("/tasks", json={"name": "habits", "site": "harbour"})
    assert (created.status_code, created.json()["site"]) == (202, "harbour")
    assert http.delete("/sites/harbour/customers/ann").status_code == 204
    assert http.get(created.headers["location"]).json()["state"] == "queued"
    assert http.delete("/sites/harbour").status_code == 204
    problem(http.get(created.headers["location"]), 404)


@pytest.mark.parametrize(
    ("asked", "field"),
    [
        ({}, "instances"),
        ({"site": "nowhere"}, "site"),
        ({"instances": DAYS, "generator": GENERATOR}, "instances"),
        ({"instances": DAYS[:3]}, "instances"),
        ({"instances": [*DAYS, "unknown"]}, f"instances[{MIN_DAYS}]"),
        ({"instances": [DAYS[0], 7]}, "instances[1]"),
        ({"instances": [DAYS[0] | {"stops": [{"x": 1, "y": 1, "demand": -1}]}]}, "instances[0].stops[0].demand"),
        ({"generator": GENERATOR | {"distribution": "spiral"}}, "generator.distribution"),
        ({"generator": GENERATOR | {"size": "20"}}, "generator.size"),
        ({"generator": GENERATOR, "budget": {"seconds": 0}}, "budget.seconds"),
        ({"generator": GENERATOR, "budget": {"seconds": 10**400}}, "budget.seconds"),
        ({"generator": GENERATOR, "method": "restart"}, "method"),
        ({"generator": GENERATOR | {"distribution": "slots"}}, "generator.problem"),
        ({"generator": GENERATOR, "options": {"effort": -1}}, "options.effort"),
        ({"generator": GENERATOR, "options": {"time_limit": 1e6}}, "options.time_limit"),
        ({"instances": DAYS, "options": {"objective": "duration"}}, "options.objective"),
        ({"generator": GENERATOR, "promot": False}, "promot"),
        ({"generator": GENERATOR, "name": "a\0b"}, "name"),
    ],
)
def test_a_bad_task_names_its_field(http, asked, field):
    details = problem(http.post("/tasks", json={"name": "bad", **asked}), 422)
    assert [error["field"] for error in details["errors"]] == [field]
