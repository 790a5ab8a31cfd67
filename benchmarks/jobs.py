"""Long solves as jobs on two workers. One worker is killed on the way, and so is the replica that took the jobs.

python -m benchmarks.jobs [--solves N] [--seconds S]

It starts PostgreSQL and Redis, which must be installed.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from benchmarks.callers import print_table
from tests.support.servers import PostgresServer, RedisServer, running, wait_for
from tests.support.service import running_service, solve_request
from tests.support.workers import Worker
from wellworn.store.settings import StoreSettings

STOPS = 200
LEASE_SECONDS = 5


def logged_solves(worker, message):
    lines = [json.loads(line) for line in worker.log().splitlines() if f'"{message}"' in line]
    return [line["solve"] for line in lines]


def submit(service, seed, seconds):
    request = solve_request(STOPS, seed=seed, time_limit=seconds)
    return service.http.post("/solve", json=request, headers={"Prefer": "respond-async"}).raise_for_status().json()


def is_complete(job):
    served = [stop for route in job["plan"]["routes"] for stop in route["stops"]] if job["plan"] else []
    return sorted(served) == list(range(1, STOPS + 1))


def measure(folder, stack, solves, seconds):
    postgres = stack.enter_context(running(PostgresServer(stack.enter_context(tempfile.TemporaryDirectory()))))
    redis = stack.enter_context(running(RedisServer()))
    shared = {"database_url": postgres.new_database(), "redis_url": redis.url, "lease_seconds": LEASE_SECONDS}
    taking, answering = (stack.enter_context(running_service(folder, **shared)) for _ in range(2))
    settings = StoreSettings(data_dir=folder / "data", offer_base_models=False, job_concurrency=1, **shared)
    killed, surviving = workers = [Worker(settings, folder / f"worker-{number}.log") for number in range(2)]
    for worker in workers:
        stack.callback(worker.kill)
    wait_for(lambda: all("the worker is starting" in worker.log() for worker in workers))

    began = time.perf_counter()
    ids = [submit(taking, seed, seconds)["id"] for seed in range(solves)]
    taking.process.kill()
    wait_for(lambda: len(logged_solves(killed, "solve starts")) >= max(1, solves // 5))
    killed.kill()
    jobs = [answering.ended(solve_id) for solve_id in ids]
    elapsed = time.perf_counter() - began

    wait_for(lambda: set(logged_solves(surviving, "solve starts")) <= set(logged_solves(surviving, "solve ends")))
    starts = Counter(solve for worker in workers for solve in logged_solves(worker, "solve starts"))
    ends = Counter(solve for worker in workers for solve in logged_solves(worker, "solve ends"))
    yield f"of {solves} jobs of {seconds:g} s: solved, with every stop once", sum(map(is_complete, jobs))
    yield "answered exactly once, by the workers' logs", sum(ends[solve_id] == 1 for solve_id in ids)
    yield "counted by the metrics", f"{answering.metric('wellworn_solve_seconds_count'):.0f}"
    yield "begun again after the kill", sum(count > 1 for count in starts.values())
    yield f"time for all, with a lease of {LEASE_SECONDS} s", f"{elapsed:.0f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solves", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=3, help="each one's time limit")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        print_table(list(measure(Path(folder), stack, args.solves, args.seconds)))


if __name__ == "__main__":
    main()
