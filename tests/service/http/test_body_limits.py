import gzip
import json
import urllib.error
import urllib.request
import zlib

import psutil
import pytest

from tests.support.oversized import LIMITS, MEMORY_CAP, OVERSIZED
from tests.support.servers import program
from tests.support.service import problem, running_service, solve_request


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    program(MEMORY_CAP[0])
    with running_service(tmp_path_factory.mktemp("capped"), launcher=MEMORY_CAP) as running:
        yield running


@pytest.mark.parametrize(("status", "make_body"), OVERSIZED.values(), ids=OVERSIZED)
def test_past_a_limit_is_refused_within_two_gigabytes(capped, status, make_body):
    assert psutil.Process(capped.process.pid).rlimit(psutil.RLIMIT_AS)[0] == 2 * 10**9
    assert problem(capped.http.post("/solve", content=make_body()), status)["code"] != "out_of_memory"
    assert capped.http.post("/solve", json=solve_request()).is_success


@pytest.mark.parametrize("path", ["/solve/batch", "/tasks", "/instances", "/drift", "/models/1/promote"])
def test_other_routes_refuse_as_well(capped, path):
    problem(capped.http.post(path, content=OVERSIZED["nesting"][1]()), 400)
    problem(capped.http.post(path, content=b"[" + b"{}," * 5_000_000 + b"{}]"), 413)


def test_a_body_of_unknown_length_is_cut_off_at_the_limit(capped):
    parts = (b" " * 2**20 for _ in range(LIMITS.max_body_bytes // 2**20 + 8))
    assert "larger than the limit" in problem(capped.http.post("/solve", content=parts), 413)["detail"]


def test_a_client_that_reads_only_after_writing_sees_the_refusal(capped):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with pytest.raises(urllib.error.HTTPError, match="413"):
        direct.open(f"{capped.url}/solve", OVERSIZED["body"][1]())


def in_two_streams(body):
    return gzip.compress(body[:100]) + gzip.compress(body[100:])


@pytest.mark.parametrize(
    ("encoding", "compress"), [("gzip", gzip.compress), ("GZIP", in_two_streams), ("deflate", zlib.compress)]
)
def test_a_compressed_body_gets_the_same_plan(capped, encoding, compress):
    body = json.dumps(solve_request()).encode().ljust(2**20)
    compressed = compress(body)
    routes = capped.http.post("/solve", content=body).json()["routes"]
    for content in compressed, (compressed[start : start + 50] for start in range(0, len(compressed), 50)):
        answer = capped.http.post("/solve", content=content, headers={"content-encoding": encoding})
        assert answer.json()["routes"] == routes


@pytest.mark.parametrize("path", ["/solve/batch", "/check", "/tasks", "/instances", "/drift", "/models/1/promote"])
def test_every_route_inflates_its_body(capped, path):
    answer = capped.http.post(path, content=gzip.compress(b"[]"), headers={"content-encoding": "gzip"})
    assert problem(answer, 422) == problem(capped.http.post(path, content=b"[]"), 422)


@pytest.mark.parametrize(("body", "cause"), [(b"{}", "not compressed"), (gzip.compress(b"{}")[:-3], "cut short")])
def test_a_damaged_compressed_body_is_refused_with_the_cause(capped, body, cause):
    answer = capped.http.post("/solve", content=body, headers={"content-encoding": "gzip"})
    assert cause in problem(answer, 400)["detail"]


def test_a_compressed_body_is_held_to_the_limit_once_inflated(capped):
    four_gigabytes = gzip.compress(bytes(2**22)) * 1000
    answer = capped.http.post("/solve", content=four_gigabytes, headers={"content-encoding": "gzip"})
    assert "larger than the limit" in problem(answer, 413)["detail"]
    assert capped.http.post("/solve", json=solve_request()).is_success
