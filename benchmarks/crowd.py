"""Whether load costs orders: tight days that lose none when sent alone, sent at once.

python -m benchmarks.crowd [--time-limit 1] [--rounds 6] [--copies 1] [--url URL]

The days are the first that need more than a fifth of the time limit to serve everyone, and no more than all of it.
"""

import argparse
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import httpx

from tests.support.built_days import day_around_a_plan
from tests.support.service import running_service

DAYS = 4
MOST_SEEDS = 100
RULES = ("windows", "service", "shifts", "trips", "breaks", "max_duration", "dimensions")


def post(url, day, time_limit):
    """The stops that were left out, or None if the service was busy; and the seconds until the answer."""
    request = day | {"options": day.get("options", {}) | {"time_limit": time_limit}}
    began = time.monotonic()
    answer = httpx.post(f"{url}/solve", json=request, timeout=600, trust_env=False)
    lost = None if answer.status_code == 429 else len(answer.raise_for_status().json()["unassigned"])
    return lost, time.monotonic() - began


def tight_days(url, time_limit):
    found = {}
    for seed in range(MOST_SEEDS):
        day = day_around_a_plan(seed, 250, 0.03, RULES, chance=0.8)
        if post(url, day, time_limit / 5)[0] and post(url, day, time_limit)[0] == 0:
            found[seed] = day
        if len(found) == DAYS:
            break
    return found


def measure(url, time_limit, rounds, copies):
    days = tight_days(url, time_limit)
    if not days:
        raise SystemExit("no day is tight enough: lower --time-limit")
    at_once = [*days.values()] * copies
    with ThreadPoolExecutor(len(at_once)) as callers:
        answers = list(callers.map(lambda day: post(url, day, time_limit), at_once * rounds))
    lost, seconds = zip(*answers, strict=True)
    print(f"days of the seeds {list(days)}, {len(at_once)} at once, {len(answers)} requests")
    print(f"lost orders: {sum(map(bool, lost))}; busy: {lost.count(None)}")
    print(f"seconds to an answer: {median(seconds):.1f} in the median, {max(seconds):.1f} at most")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--time-limit", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=6)
    parser.add_argument("--copies", type=int, default=1, help="of each day, in each round")
    parser.add_argument("--url", help="of a running service; by default one is started")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        url = args.url or stack.enter_context(running_service(Path(folder), processes="")).url
        measure(url, args.time_limit, args.rounds, args.copies)


if __name__ == "__main__":
    main()
