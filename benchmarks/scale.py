"""City scale, on all cores: the real areas, and what ten times the stops cost. Each solve has a process of its own.

python -m benchmarks.scale DATA_FOLDER [--seconds 1.9 30]
"""

import argparse
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

import wellworn
from benchmarks import published
from benchmarks.generated import plain_day


class Cost(NamedTuple):
    distance: float
    seconds: float
    peak_mb: float
    extra_mb: float
    unassigned: int


def peak_bytes():
    """Linux's high-water mark of this process. `getrusage` would count the parent's too."""
    fields = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return 1024 * int(fields["VmHWM"].split()[0])


def measure(request, limit, repeats):
    wellworn.solve(plain_day(20, 0) | {"options": {"time_limit": 0.01}})
    Path("/proc/self/clear_refs").write_text("5")  # starts the high-water mark again
    before, seconds = psutil.Process().memory_info().rss, []
    for _ in range(repeats):
        began = time.monotonic()
        solution = wellworn.solve(request | {"options": {"time_limit": limit}})
        seconds.append(time.monotonic() - began)
    peak = peak_bytes()
    return Cost(solution.distance, median(seconds), peak / 1e6, (peak - before) / 1e6, len(solution.unassigned))


def alone(request, limit=None, repeats=5):
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(measure, request, limit, 1 if limit else repeats).result()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, nargs="+", default=[1.9, 30])
    args = parser.parse_args()
    limits = " | ".join(f"{limit:g} s" for limit in args.seconds)
    print(f"| area | stops | policy only | {limits} | peak memory |\n" + "|---" * (4 + len(args.seconds)) + "|")
    for case in published.cases(args.folder / "areas"):
        costs = [alone(case.request, limit) for limit in [None, *args.seconds]]
        cells = " | ".join(f"{cost.distance / case.best - 1:.2%} in {cost.seconds:.2f} s" for cost in costs)
        print(f"| {case.name} | {case.size:,} | {cells} | {max(cost.peak_mb for cost in costs):.0f} MB |", flush=True)
    print("\n| generated stops, policy only | time | extra memory |\n|---|---|---|")
    for size in 1000, 2000:
        small, large = alone(plain_day(size, 0)), alone(plain_day(10 * size, 0))
        seconds = f"{small.seconds:.3f} → {large.seconds:.3f} s (× {large.seconds / small.seconds:.1f})"
        memory = f"{small.extra_mb:.1f} → {large.extra_mb:.1f} MB (× {large.extra_mb / small.extra_mb:.1f})"
        print(f"| {size:,} → {10 * size:,} | {seconds} | {memory} |", flush=True)


if __name__ == "__main__":
    main()
