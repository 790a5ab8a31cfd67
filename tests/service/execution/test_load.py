"""A service that is full, is left by its callers, or is told to stop."""

import json
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import psutil
import pytest

from tests.support.servers import wait_for
from tests.support.service import problem, running_service, solve_request
from tests.support.workers import has_ended
from wellworn_service.execution.pool import HUGE_BODY_BYTES

MIB = 2**20
ENDLESS = solve_request(50, time_limit=300)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    settings = {"max_long_solves": 2, "max_quick_solves": 2, "max_body_bytes": MIB}
    with running_service(tmp_path_factory.mktemp("small"), **settings) as running:
        yield running


@contextmanager
def unanswered(service, body, missing_bytes=0, path="/solve"):
    """A request whose caller hangs up when the block ends."""
    with socket.create_connection((service.http.base_url.host, service.http.base_url.port)) as connection:
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(body) + missing_bytes}\r\n\r\n"
        connection.sendall((head + body).encode())
        yield


def slow_to_read():
    """A huge batch, which keeps its process busy for a second or more."""
    return json.dumps({"requests": [solve_request(1000)] * 200})


def wait_for_long_solves(service, count):
    wait_for(lambda: service.metric("wellworn_solves_in_progress", lane="long") == count)


def reading_processes(service):
    """They are the fork server's children."""
    return [each for child in psutil.Process(service.process.pid).children() for each in child.children()]


def test_long_solves_fill_only_their_own_lane_and_end_when_their_callers_leave(small):
    with unanswered(small, json.dumps(ENDLESS)), unanswered(small, json.dumps(ENDLESS)):
        wait_for_long_solves(small, 2)
        assert problem(small.http.post("/solve", json=solve_request(time_limit=0.1)), 429)["code"] == "busy"
        assert small.http.post("/solve", json=solve_request()).json()["solver"] == "policy"
        assert small.answers("/healthz")
        assert small.answers("/models")
    wait_for_long_solves(small, 0)
    assert small.http.post("/solve", json=solve_request(time_limit=0.1)).is_success
    assert small.metric("wellworn_errors_total", code="abandoned") >= 2


def test_a_burst_past_the_queue_gets_plans_or_retry_after(small):
    body = json.dumps(solve_request(500))

    def burst():
        with ThreadPoolExecutor(8) as callers:
            answers = list(callers.map(lambda _: small.http.post("/solve", content=body), range(8)))
        refusals = [problem(answer, 429) for answer in answers if not answer.is_success]
        assert len(refusals) <= 6
        return refusals

    assert wait_for(burst)[0]["code"] == "busy"
    assert small.metric("wellworn_solves_in_progress") == 0


def test_large_bodies_share_a_bounded_memory_and_small_ones_pass(small):
    large = json.dumps(solve_request()).ljust(MIB - 1)

    def beside_two_stalled_uploads():
        """The third body may overtake one of the two, which is then the one refused. So each try starts afresh."""
        with unanswered(small, large, missing_bytes=1), unanswered(small, large, missing_bytes=1):
            assert small.http.post("/solve", json=solve_request()).is_success
            third = small.http.post("/solve", content=large)
            return not third.is_success and (third, small.http.post("/solve", json=solve_request()))

    third, small_one = wait_for(beside_two_stalled_uploads)
    assert "large bodies" in problem(third, 429)["detail"]
    assert small_one.is_success
    wait_for(lambda: small.http.post("/solve", content=large).is_success)


def test_a_reading_process_that_dies_costs_only_its_request(service):
    with ThreadPoolExecutor(1) as caller:
        answer = caller.submit(service.http.post, "/solve/batch", content=slow_to_read())
        wait_for(lambda: reading_processes(service))[0].kill()
        assert problem(answer.result(), 503)["code"] == "solver_died"
    assert service.http.post("/solve", content=json.dumps(solve_request()).ljust(HUGE_BODY_BYTES + 1)).is_success


def test_by_default_a_search_finishes_after_sigterm_and_a_second_ctrl_c_ends_one(tmp_path):
    with running_service(tmp_path) as service, ThreadPoolExecutor(2) as callers:
        callers.submit(service.http.post, "/solve", json=ENDLESS)
        wait_for_long_solves(service, 1)
        brief = callers.submit(service.http.post, "/solve", json=solve_request(50, time_limit=1))
        wait_for(lambda: brief.done() or service.metric("wellworn_solves_in_progress", lane="long") == 2)
        service.process.terminate()
        assert brief.result().is_success
        service.process.send_signal(signal.SIGINT)
        assert service.process.wait(20) == 0  # Sooner than the 30 s that the search would get.


def test_with_a_set_shutdown_time_searches_finish_if_they_can_and_no_process_is_left(tmp_path):
    with running_service(tmp_path, shutdown_seconds=3) as service, ThreadPoolExecutor(2) as callers:
        endless = callers.submit(service.http.post, "/solve", json=ENDLESS)
        wait_for_long_solves(service, 1)
        brief = callers.submit(service.http.post, "/solve", json=solve_request(50, time_limit=0.5))
        wait_for(lambda: brief.done() or service.metric("wellworn_solves_in_progress", lane="long") == 2)
        family = psutil.Process(service.process.pid).children(recursive=True)
        service.process.terminate()
        assert brief.result().is_success
        assert problem(endless.result(), 503)["code"] == "shutting_down"
        assert service.process.wait(60) == 0
        wait_for(lambda: all(map(has_ended, family)))


def test_no_process_outlives_a_killed_service(tmp_path):
    with running_service(tmp_path) as service, unanswered(service, slow_to_read(), path="/solve/batch"):
        wait_for(lambda: reading_processes(service))
        family = psutil.Process(service.process.pid).children(recursive=True)
        service.process.kill()
        wait_for(lambda: all(map(has_ended, family)))
