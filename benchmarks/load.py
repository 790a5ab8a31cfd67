"""The service under load: while an update trains beside it, and across a promotion and a rollback.

python -m benchmarks.load [--solves N] [--seconds S]
"""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.callers import bodies, call, percentile, print_table, resident_mb
from tests.support.servers import wait_for
from tests.support.service import running_service
from wellworn.store.settings import StoreSettings

CLIENTS = 16
REQUESTS = bodies(100)


def beside_training(service, solves, seconds):
    """Leaves the update's version unpromoted, whatever the gate says."""
    loads = {1: solves // 40, CLIENTS: solves // 20}
    call(service, REQUESTS, 2 * CLIENTS, CLIENTS)
    at_rest = {clients: call(service, REQUESTS, count, clients) for clients, count in loads.items()}

    generator = {"problem": "cvrp", "distribution": "ring", "size": 100}
    asked = {"name": "ring", "generator": generator, "budget": {"seconds": seconds}, "promote": False}
    task_id = service.http.post("/tasks", json=asked).raise_for_status().json()["id"]

    def stage():
        time.sleep(0.5)
        return service.http.get(f"/tasks/{task_id}").json()["stage"]

    wait_for(lambda: stage() == "training", seconds=900)
    training = {clients: call(service, REQUESTS, count, clients) for clients, count in loads.items()}
    if stage() != "training":
        raise SystemExit("training ended before the measurement did: raise --seconds")
    service.finished(task_id)
    for clients in loads:
        rest, busy = percentile(at_rest[clients], 99), percentile(training[clients], 99)
        yield f"p99 from {clients} at once: at rest, while training", f"{rest:.1f}, {busy:.1f} ms (× {busy / rest:.2f})"


def across_promotions(service, solves):
    memory = []
    newest = service.http.get("/models").json()["models"][-1]
    before = {solves * quarter // 4: lambda: memory.append(resident_mb(service)) for quarter in range(4)}
    before[solves // 3] = lambda: service.http.post(f"/models/{newest['version']}/promote").raise_for_status()
    before[2 * solves // 3] = lambda: service.http.post(f"/models/{newest['parent']}/promote").raise_for_status()
    began = time.perf_counter()
    answers = call(service, bodies(100, decode="greedy"), solves, CLIENTS, before)
    seconds = time.perf_counter() - began
    memory.append(resident_mb(service))

    versions = Counter(answer.version for answer in answers)
    yield f"failed, of {solves:,} greedy solves from {CLIENTS} clients", sum(answer.status != 200 for answer in answers)
    yield "plans by version", ", ".join(f"{count:,} by {version}" for version, count in versions.items())
    yield "plans a second", f"{solves / seconds:.0f}"
    yield "p50, p99", f"{percentile(answers, 50):.1f}, {percentile(answers, 99):.1f} ms"
    yield "memory at the start and after each quarter", ", ".join(f"{mb:.0f}" for mb in memory) + " MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--solves", type=int, default=10_000, help="of 100 stops each")
    parser.add_argument("--seconds", type=float, default=60, help="of training")
    args = parser.parse_args()
    niceness = StoreSettings.model_fields["training_nice"].default
    settings = {"training_nice": niceness, "processes": ""}  # As a user has them, not as the tests do.
    with tempfile.TemporaryDirectory() as folder, running_service(Path(folder), **settings) as service:
        print_table([*beside_training(service, args.solves, args.seconds), *across_promotions(service, args.solves)])


if __name__ == "__main__":
    main()
