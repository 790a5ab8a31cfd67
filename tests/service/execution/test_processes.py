"""One replica of two server processes. The tests share it, and the last one stops it."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace

import httpx
import psutil
import pytest

from tests.support.drift import as_request, drawn
from tests.support.servers import wait_for
from tests.support.service import problem, running_service, solve_request
from tests.support.stores import learn, quick_settings, seed_small, spec
from tests.support.workers import has_ended
from wellworn_service.execution.pool import HUGE_BODY_BYTES

ENDLESS = solve_request(50, time_limit=300)


@pytest.fixture(scope="module")
def replica(tmp_path_factory):
    """Version 3 is live."""
    folder = tmp_path_factory.mktemp("processes")
    with seed_small(quick_settings(folder)) as store:
        learn(store, spec("north"))
    with running_service(folder, processes=2, max_long_solves=2, shutdown_seconds=1) as running:
        yield running


@pytest.fixture
def both(replica):
    """The replica as two callers see it: one is connected to its first process, and one to the further one."""
    first = psutil.Process(replica.process.pid)
    further = wait_for(lambda: further_process(replica))
    with ExitStack() as stack:

        def connected_while_paused(other):
            http = stack.enter_context(
                httpx.Client(base_url=replica.url, timeout=120, limits=httpx.Limits(keepalive_expiry=None))
            )
            other.suspend()
            try:
                http.get("/readyz").raise_for_status()
            finally:
                other.resume()
            return replace(replica, http=http)

        yield connected_while_paused(further), connected_while_paused(first)


def further_process(replica):
    """Once it has started, it has the listening socket and a thread that follows the live models."""
    if replica.log().count("serving tsp") < 2 + replica.log().count("has died"):
        return None
    for child in psutil.Process(replica.process.pid).children(recursive=True):
        try:
            if any(connection.status == psutil.CONN_LISTEN for connection in child.net_connections()):
                return child
        except psutil.Error:
            continue
    return None


def long_solves(replica):
    return replica.metric("wellworn_solves_in_progress", lane="long")


def test_each_process_reports_what_both_have_counted(both):
    day = solve_request(10)
    day["stops"][0]["demand"] = 1000
    before = both[0].metric("wellworn_solve_seconds_count")
    for caller in *both, *both:
        caller.http.post("/solve", json=day).raise_for_status()
    for caller in both:
        assert caller.metric("wellworn_solve_seconds_count") == before + 4
        assert caller.metric("wellworn_unassigned_stops_total", reason="exceeds_capacity") == 4
        assert caller.metric("process_resident_memory_bytes") > psutil.Process(caller.process.pid).memory_info().rss


def test_one_watcher_sees_the_traffic_of_both(both):
    days = [as_request(instance) for instance in drawn("ring", 20, 20, problem="tsp")]
    for position, day in enumerate(days):
        both[position % 2].http.post("/solve", json=day).raise_for_status()
    verdicts = [caller.http.get("/drift?problem=tsp").json() for caller in both]
    assert verdicts[0] == verdicts[1]
    assert [caller.metric("wellworn_drift_window_instances", problem="tsp") for caller in both] == [20, 20]


def test_a_promotion_on_one_is_served_by_the_other_at_once(both):
    for version, (promoting, solving) in (1, both), (3, both[::-1]):
        promoting.http.post(f"/models/{version}/promote").raise_for_status()
        assert solving.http.post("/solve", json=solve_request()).json()["model_version"] == version


def test_a_further_process_has_a_huge_body_read_and_a_job_run(both):
    further = both[1]
    wrong = json.dumps(solve_request() | {"capacity": "many"}).ljust(HUGE_BODY_BYTES + 1)
    assert problem(further.http.post("/solve", content=wrong), 422)["errors"][0]["field"] == "capacity"
    huge = json.dumps(solve_request()).ljust(HUGE_BODY_BYTES + 1)
    job = further.http.post("/solve", content=huge, headers={"Prefer": "respond-async"}).json()
    assert further.ended(job["id"])["plan"]["routes"] == further.http.post("/solve", content=huge).json()["routes"]


def test_a_process_that_dies_is_replaced_and_its_solves_leave_the_lane(replica, both):
    first, further = both
    with ThreadPoolExecutor(1) as caller:
        lost = caller.submit(further.http.post, "/solve", json=ENDLESS)
        wait_for(lambda: long_solves(first) == 1)
        solved = first.metric("wellworn_solve_seconds_count")
        further_process(replica).kill()
        assert isinstance(lost.exception(), httpx.TransportError)
    wait_for(lambda: long_solves(first) == 0)
    assert wait_for(lambda: further_process(replica))
    assert first.metric("wellworn_solve_seconds_count") == solved


def test_limits_hold_for_both_together_and_sigterm_ends_their_searches(replica, both):
    with ThreadPoolExecutor(2) as callers:
        endless = [callers.submit(caller.http.post, "/solve", json=ENDLESS) for caller in both]
        wait_for(lambda: long_solves(replica) == 2)
        assert problem(replica.http.post("/solve", json=ENDLESS), 429)["code"] == "busy"
        family = psutil.Process(replica.process.pid).children(recursive=True)
        replica.process.terminate()
        assert [problem(answer.result(), 503)["code"] for answer in endless] == ["shutting_down"] * 2
    assert replica.process.wait(60) == 0
    wait_for(lambda: all(map(has_ended, family)))
