"""How soon the service answers while PostgreSQL stands still, as after SIGSTOP.

python -m benchmarks.frozen_database [--freezes 3] [--seconds 8]
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.callers import print_table
from tests.support.servers import PostgresServer, running, wait_for
from tests.support.service import running_service, solve_request

CALLS = [
    ("GET", "/metrics", None),
    ("GET", "/tasks", None),
    ("GET", "/models", None),
    ("GET", "/forgetting", None),
    ("POST", "/models/1/promote", None),
    ("POST", "/instances", solve_request()),
    ("POST", "/solve", solve_request()),
]
PAUSE_SECONDS = 0.2


def call_until(service, call, end):
    """The status and the seconds of each answer."""
    method, path, body = call
    answers = []
    while (began := time.monotonic()) < end:
        status = service.http.request(method, path, json=body).status_code
        answers.append((status, time.monotonic() - began))
        time.sleep(PAUSE_SECONDS)
    return answers


def while_frozen(service, postgres, freezes, seconds):
    """Each route has a caller of its own, from the first moment of each freeze."""
    answers = [[] for _ in CALLS]
    for _ in range(freezes):
        wait_for(lambda: service.metric("wellworn_database_up") == 1 and service.answers("/tasks"))
        with postgres.frozen(), ThreadPoolExecutor(len(CALLS)) as threads:
            callers = [threads.submit(call_until, service, call, time.monotonic() + seconds) for call in CALLS]
            for of_call, caller in zip(answers, callers, strict=True):
                of_call += caller.result()
    for (method, path, _), of_call in zip(CALLS, answers, strict=True):
        statuses, times = zip(*of_call, strict=True)
        yield f"{method} {path}", f"{len(times)} answers of status {set(statuses)}, the slowest in {max(times):.1f} s"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--freezes", type=int, default=3)
    parser.add_argument("--seconds", type=float, default=8)
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as database_folder,
        tempfile.TemporaryDirectory() as folder,
        running(PostgresServer(database_folder)) as postgres,
        running_service(Path(folder), database_url=postgres.url) as service,
    ):
        print_table(while_frozen(service, postgres, args.freezes, args.seconds))


if __name__ == "__main__":
    main()
