"""Two replicas on one PostgreSQL database."""

import pytest

from tests.support.driven import driven_body
from tests.support.servers import wait_for
from tests.support.service import problem, running_service, solve_request, steady_traffic
from tests.support.stores import learn, quick_settings, seed_small, spec


@pytest.fixture(scope="module")
def replicas(tmp_path_factory, postgres_server):
    """Version 3 is live. The second replica was started while the database was down."""
    postgres_server.start()
    folder, url = tmp_path_factory.mktemp("replicas"), postgres_server.new_database()
    with seed_small(quick_settings(folder, database_url=url)) as store:
        learn(store, spec("north"))
    with running_service(folder, database_url=url) as first:
        postgres_server.stop()
        with running_service(folder, database_url=url, until="/healthz") as second:
            problem(second.http.get("/readyz"), 503)
            for path in "/solve", "/instances", "/tasks":
                assert problem(second.http.post(path, json=solve_request()), 503)["code"] == "not_ready"
            postgres_server.start()
            wait_for(lambda: first.answers("/models") and second.answers("/readyz"))
            yield first, second


def served(replica, **options):
    return replica.http.post("/solve", json=solve_request(**options)).raise_for_status().json()["model_version"]


def test_a_rollback_on_one_is_followed_by_the_other_without_a_failed_request(replicas):
    first, second = replicas
    with steady_traffic(second) as versions:
        for version in 1, 3:
            assert first.http.post(f"/models/{version}/promote").json()["live"]
            assert served(first) == version
            wait_for(lambda version=version: versions[-1] == version, seconds=30)


def test_a_promotion_that_expects_another_live_version_is_refused(replicas):
    first, second = replicas
    stale = second.http.post("/models/1/promote", json={"expected_live": 2})
    assert problem(stale, 409)["code"] == "live_changed"
    assert served(first) == served(second) == 3


def test_an_older_version_can_be_asked_for(replicas):
    assert served(replicas[0], model_version=1) == 1
    batch = replicas[0].http.post("/solve/batch", json={"requests": [solve_request(model_version=1)]})
    assert batch.json()["results"][0]["model_version"] == 1
    problem(replicas[0].http.post("/solve", json=solve_request(model_version=2**62)), 404)


def test_both_report_the_same_model_metrics(replicas):
    def model_metrics(replica):
        lines = replica.http.get("/metrics").text.splitlines()
        return [line for line in lines if line.startswith(("wellworn_task", "wellworn_model", "wellworn_lifelong"))]

    first, second = map(model_metrics, replicas)
    assert first == second
    assert 'wellworn_task_gap_ratio{problem="cvrp",task="north"} 0.05' in first


def test_a_frozen_database_holds_up_no_scrape_and_no_route(replicas, postgres_server):
    replica = replicas[0]
    with postgres_server.frozen():
        assert replica.metric("wellworn_database_up") == 0
        for path in "/tasks", "/models", "/forgetting":
            assert problem(replica.http.get(path), 503)["code"] == "database_unavailable"
        assert served(replica) == 3
    wait_for(lambda: all(each.metric("wellworn_database_up") == 1 for each in replicas))


def test_solving_goes_on_while_the_database_is_down_and_all_recovers(replicas, postgres_server):
    replica = replicas[0]
    gap = replica.metric("wellworn_task_gap_ratio", task="north")
    with steady_traffic(replica):
        postgres_server.stop()
        try:
            wait_for(lambda: replica.metric("wellworn_database_up") == 0)
            assert replica.metric("wellworn_task_gap_ratio", task="north") == gap
            assert replica.answers("/healthz")
            assert replica.answers("/readyz")
            assert served(replica, model_version=3) == 3
            for path in "/tasks", "/models", "/forgetting":
                problem(replica.http.get(path), 503)
            problem(replica.http.post("/models/1/promote"), 503)
            problem(replica.http.post("/instances", json=solve_request()), 503)
            problem(replica.http.post("/solve", json=solve_request(model_version=1)), 503)
        finally:
            postgres_server.start()
        wait_for(lambda: replica.metric("wellworn_database_up") == 1)
    assert [task["name"] for task in replica.http.get("/tasks").json()["tasks"]] == ["north"]


def test_a_day_that_one_records_or_erases_counts_on_the_other(replicas):
    first, second = replicas
    request = {field: value for field, value in driven_body(1, site="north").items() if field != "routes"}

    def known_stops():
        return second.http.post("/solve", json=request).raise_for_status().json()["history"]["known_stops"]

    assert known_stops() == 0
    first.http.post("/sites/north/days", json=driven_body(0)).raise_for_status()
    assert known_stops() == 1
    first.http.delete("/sites/north/customers/ann").raise_for_status()
    assert known_stops() == 0.75
    wait_for(lambda: second.metric("wellworn_site_days", site="north") == 1)
