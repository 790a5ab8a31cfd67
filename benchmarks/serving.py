"""What serving costs: start-up, memory, throughput, HTTP against solving in process, and refusing past each limit.

python -m benchmarks.serving [--solves N]
"""

import argparse
import json
import statistics
import tempfile
import threading
import time
from itertools import chain
from pathlib import Path

import psutil

import wellworn
from benchmarks.callers import bodies, call, connect, percentile, post, print_table, resident_mb
from tests.support.oversized import MEMORY_CAP, OVERSIZED
from tests.support.service import running_service, solve_request

CLIENTS = 16


def starts(folder):
    for start in "first start", "restart":
        began = time.perf_counter()
        with running_service(folder, processes=""):
            yield f"time to ready, {start}", f"{time.perf_counter() - began:.1f} s"


def speed(service, stops, solves):
    """The two ways take turns on the same requests, so that a change in the machine's speed hits both."""
    requests, connection, direct, served = bodies(stops), connect(service), [], []
    for number in range(solves):
        body = requests[number % len(requests)]
        request = json.loads(body)
        began = time.perf_counter()
        wellworn.solve(request)
        direct.append(1000 * (time.perf_counter() - began))
        served.append(post(connection, body).ms)
    alone, over_http = statistics.median(direct), statistics.median(served)
    yield f"{stops:,} stops: in process, over HTTP", f"{alone:.1f}, {over_http:.1f} ms (× {over_http / alone:.2f})"

    began = time.perf_counter()
    plans = sum(answer.status == 200 for answer in call(service, requests, 2 * solves, CLIENTS))
    yield f"{stops:,} stops: plans a second, {CLIENTS} clients", f"{plans / (time.perf_counter() - began):.0f}"


def beside_long_solves(service, solves):
    requests, done = bodies(100), threading.Event()
    at_rest = percentile(call(service, requests, solves, 1), 99)

    def search_on():
        while not done.is_set():
            service.http.post("/solve", json=solve_request(10_000, capacity=100, time_limit=5)).raise_for_status()

    searching = threading.Thread(target=search_on)
    searching.start()
    beside = percentile(call(service, requests, solves, 1), 99)
    done.set()
    searching.join()
    yield "100 stops: p99 at rest, beside searches of 10,000 stops", f"{at_rest:.1f}, {beside:.1f} ms"


def memory(service):
    process = psutil.Process(service.process.pid)
    shares = sum(each.memory_full_info().pss for each in [process, *process.children(recursive=True)]) / 1e6
    yield "memory by then: the first server process, and all processes", f"{resident_mb(service):.0f}, {shares:.0f} MB"


def refusals(service):
    for name, (_, make_body) in OVERSIZED.items():
        answer = post(connect(service), make_body())
        yield f"refusal, upload included, under a 2 GB cap: {name}", f"{answer.status} in {answer.ms:.0f} ms"
    yield "memory of the serving process after these refusals", f"{resident_mb(service):.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solves", type=int, default=500, help="of 100 stops; a tenth as many of 1,000")
    solves = parser.parse_args().solves
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = list(starts(folder))
        with running_service(folder, processes="") as service:
            small, large = speed(service, 100, solves), speed(service, 1000, solves // 10)
            rows += chain(small, large, beside_long_solves(service, solves), memory(service))
        with running_service(folder, launcher=MEMORY_CAP) as service:
            rows += refusals(service)
    print_table(rows)


if __name__ == "__main__":
    main()
