from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.drift import as_request, drawn
from tests.support.servers import wait_for
from tests.support.service import problem, running_service

READER = {"Authorization": "Bearer reader"}


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    folder = tmp_path_factory.mktemp("drift")
    with running_service(folder, api_key="reader", admin_key="admin", drift_auto_register=True) as running:
        yield running


@pytest.fixture(autouse=True)
def no_task_left(service):
    yield
    for task in tasks(service):
        service.http.delete(f"/tasks/{task['id']}").raise_for_status()


def tasks(service):
    return service.http.get("/tasks").json()["tasks"]


def days(*args, **more):
    return [as_request(instance) for instance in drawn(*args, **more)]


def ask(service, instances, headers=None, **more):
    return service.http.post("/drift", json={"instances": instances, **more}, headers=headers)


def test_a_base_task_is_known_from_the_first_start(service):
    answer = ask(service, days("ring", 20, 20)).json()
    assert answer.pop("p_value") >= 0.01
    assert answer == {
        "drifted": False,
        "verdict": "known",
        "problem": "cvrp",
        "summary": "These instances follow the known pattern base-ring.",
        "nearest_task": "base-ring",
        "learned": True,
        "task_id": None,
        "site": None,
    }


def test_a_new_pattern_is_registered_once_however_many_ask(service):
    with ThreadPoolExecutor(3) as threads:
        answers = list(threads.map(lambda seed: ask(service, days("grid", 20, 12, seed=seed)).json(), range(3)))
    [task] = tasks(service)
    assert sorted((each["verdict"], each["task_id"] or each["nearest_task"]) for each in answers) == [
        ("known", task["name"]),
        ("known", task["name"]),
        ("new", task["id"]),
    ]


def test_the_first_key_may_only_ask(service):
    instances = days("grid", 20, 12)
    problem(ask(service, instances, READER), 403)
    answer = ask(service, instances, READER, register=False).json()
    assert (answer["drifted"], answer["task_id"], tasks(service)) == (True, None, [])
    assert "as many stops" in answer["summary"]
    assert service.http.get("/drift", headers=READER).status_code == 200


@pytest.mark.parametrize("instances", [[], days("grid", 9), days("grid", 1) * 40, days("grid", 20, 4)], ids=len)
def test_too_few_different_instances_are_insufficient(service, instances):
    answer = ask(service, instances).json()
    assert (answer["verdict"], answer["drifted"], answer["p_value"]) == ("insufficient", False, None)


def test_stored_instances_may_be_listed_by_id(service):
    ids = [service.http.post("/instances", json=day).json()["id"] for day in days("grid", 15, 12)]
    assert ask(service, ids).json()["task_id"] == tasks(service)[0]["id"]


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ({"instances": days("ring", 1) + days("ring", 1, problem="tsp")}, "instances[1]"),
        ({"instances": [days("ring", 1)[0] | {"capacity": 0}]}, "instances[0].capacity"),
        ({"instances": [], "problem": "tsp"}, "problem"),
        ({"instances": ["no-such-id"]}, "instances[0]"),
        ({"instances": [], "register": "no"}, "register"),
        ({"instances": [], "may_register": False}, "may_register"),
    ],
)
def test_bad_input_names_the_field(service, body, field):
    assert problem(service.http.post("/drift", json=body), 422)["errors"][0]["field"] == field


def test_traffic_is_watched_and_its_new_pattern_registered(service):
    assert service.http.get("/drift").json()["verdict"] == "insufficient"
    assert service.metric("wellworn_drift_detected", problem="cvrp") == 0
    first, *others = days("grid", 40, 12)
    service.http.post("/solve", json=first).raise_for_status()
    service.http.post("/solve/batch", json={"requests": others[:19]}).raise_for_status()
    wait_for(lambda: service.metric("wellworn_drift_detected", problem="cvrp") == 1)
    answer = service.http.get("/drift").json()
    assert (answer["verdict"], answer["problem"], answer["task_id"], tasks(service)) == ("new", "cvrp", None, [])
    assert service.http.get("/drift", params={"problem": "tsp"}).json()["verdict"] == "insufficient"

    service.http.post("/solve/batch", json={"requests": others[19:]}).raise_for_status()
    [task] = wait_for(lambda: tasks(service))
    answer = service.http.get("/drift").json()
    assert (answer["verdict"], answer["nearest_task"]) == ("known", task["name"])
    assert service.metric("wellworn_drift_detected", problem="cvrp") == 0
    assert service.metric("wellworn_drift_window_instances", problem="cvrp") == 40


def test_a_call_without_instances_registers_the_new_pattern_in_recent_traffic(service):
    tours = days("grid", 20, 12, problem="tsp")
    service.http.post("/solve/batch", json={"requests": tours}).raise_for_status()
    wait_for(lambda: service.metric("wellworn_drift_window_instances", problem="tsp") == 20)
    problem(service.http.post("/drift", json={}, headers=READER), 403)
    asked = service.http.post("/drift", json={"problem": "tsp", "register": False}, headers=READER).json()
    assert (asked["verdict"], asked["task_id"]) == ("new", None)

    registered = service.http.post("/drift", json={"problem": "tsp"}).json()
    assert service.http.get(f"/tasks/{registered['task_id']}").json()["problem"] == "tsp"
    again = service.http.post("/drift", json={"problem": "tsp"}).json()
    assert (again["verdict"], again["task_id"]) == ("known", None)
