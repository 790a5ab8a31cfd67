"""What HTTP adds to a solve: to greedy plans a second, and to a short search of a grocery day.

python -m benchmarks.overhead DATA [--solves N] [--days N]
"""

import argparse
import json
import statistics
import tempfile
import time
from pathlib import Path

import orjson

import wellworn
from benchmarks.callers import bodies, call, connect, print_table
from tests.support.service import running_service
from wellworn.formats.json_body import load_request
from wellworn.formats.reading import read
from wellworn.problem.request import parse_request
from wellworn.solver.check import check

CLIENTS = 16
ROUNDS = 5
TIME_LIMIT = 0.1


def seconds_of(function, *args):
    began = time.perf_counter()
    function(*args)
    return time.perf_counter() - began


def greedy_plans(service, solves):
    """The two ways take turns, so that a change in the machine's speed hits both. In process, no JSON is read."""
    requests = bodies(100, decode="greedy")
    days = [json.loads(requests[number % len(requests)]) for number in range(solves // ROUNDS)]

    def in_process():
        for day in days:
            wellworn.solve(day)

    def over_http():
        answers = call(service, requests, len(days), CLIENTS)
        assert all(answer.status == 200 for answer in answers)

    rates = [[len(days) / seconds_of(way) for way in (in_process, over_http)] for _ in range(1 + ROUNDS)][1:]
    alone, served = map(statistics.median, zip(*rates, strict=True))
    ratio = statistics.median(served / alone for alone, served in rates)
    yield "greedy plans of 100 stops a second, on one core in process", f"{alone:.0f}"
    yield f"the same over HTTP, from {CLIENTS} clients on the same cores", f"{served:.0f} (× {ratio:.2f})"


def parts_of_a_request(connection, file):
    """Milliseconds: in all, and for reading, for checking, and for writing with the transfer both ways.

    The first and the last come from the exchange with the service. The other two are timed here, on the
    functions that the service calls.
    """
    request = read(file.read_bytes(), file.name) | {"options": {"time_limit": TIME_LIMIT}}
    body = orjson.dumps(request)
    began = time.perf_counter()
    connection.request("POST", "/solve", body)
    answer = connection.getresponse().read()
    in_all = 1000 * (time.perf_counter() - began)
    instance, solution = parse_request(request), wellworn.solve(request)
    reading = 1000 * seconds_of(lambda: parse_request(load_request(body)))
    checking = 1000 * seconds_of(check, instance, solution)
    return in_all, reading, checking, in_all - json.loads(answer)["elapsed_ms"]


def grocery_days(service, files):
    connection = connect(service)
    parts_of_a_request(connection, files[0])
    days = [parts_of_a_request(connection, file) for file in files]
    in_all, *parts = map(statistics.mean, zip(*days, strict=True))
    shares = [sum(day[1:]) / day[0] for day in days]
    yield f"{len(days)} grocery days at `time_limit` {TIME_LIMIT}: a request in all", f"{in_all:.0f} ms"
    yield "reading; checking; writing and transfer", "; ".join(f"{part:.1f}" for part in parts) + " ms"
    yield "their share: mean, worst day", f"{statistics.mean(shares):.1%}, {max(shares):.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds grocery/test")
    parser.add_argument("--solves", type=int, default=5000, help="greedy ones, each way")
    parser.add_argument("--days", type=int, help="by default, all")
    args = parser.parse_args()
    files = sorted((args.data / "grocery" / "test").glob("*.txt"))[: args.days]
    with tempfile.TemporaryDirectory() as folder, running_service(Path(folder), processes="") as service:
        print_table([*greedy_plans(service, args.solves), *grocery_days(service, files)])


if __name__ == "__main__":
    main()
