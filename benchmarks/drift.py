"""Drift detection: false alarms, delay, returning patterns, and with --cost what watching adds to /solve.

Every run also stores the base model's seven tasks, but for one that is itself a pattern of the run.
"""

import argparse
import signal
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import chain, permutations
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks.callers import bodies, call, print_table
from benchmarks.days import area_days
from tests.support.service import running_service
from wellworn.drift.fingerprint import observe
from wellworn.drift.patterns import Pattern
from wellworn.drift.stream import DAYS_FOR_A_TASK, Stream
from wellworn.drift.verdict import assess
from wellworn.learning.base_model import base_tasks
from wellworn.problem.plain import PROBLEMS
from wellworn.sources.generators import DISTRIBUTIONS, PAPER_SIZES, GeneratedDays

AREAS = ("Leuven1", "Antwerp1", "Ghent1")
STREAM, DEADLINE, LIVE = 2000, 30, 60
STORED_GENERATED, STORED_DAYS = 100, 40
STRIDE = 5
"""Requests between two looks, where the delay is not what is measured."""


@dataclass
class Source:
    """A pattern: as a stored task, and as further instances that the task does not hold."""

    problem: str
    name: str
    stored: list
    live: list

    @cached_property
    def task(self):
        return Pattern(self.name, self.stored)


def source(name, instances, stored):
    observations = [observe(instance) for instance in instances]
    return Source(instances[0].problem, name, observations[:stored], observations[stored:])


def generated(problem, distribution, size, rng, live=LIVE):
    name = f"base-{distribution}" if size == PAPER_SIZES[distribution] else distribution
    task = GeneratedDays(problem, distribution, size)
    return source(name, [task.sample(rng) for _ in range(STORED_GENERATED + live)], STORED_GENERATED)


def real(folder, area, district, rng, live=LIVE):
    return source(area, area_days(folder / "areas" / f"{area}.vrp", STORED_DAYS + live, rng, district), STORED_DAYS)


@cache
def base_patterns(problem):
    rng = np.random.default_rng(0)
    tasks = base_tasks(problem).items()
    return [Pattern(name, [observe(task.sample(rng)) for _ in range(STORED_GENERATED)]) for name, task in tasks]


def other_base_patterns(*sources):
    names = [each.name for each in sources]
    return [pattern for pattern in base_patterns(sources[0].problem) if pattern.name not in names]


def looks(stream, observations, patterns, stride=1):
    for count, observation in enumerate(observations, 1):
        stream.recent.append(observation)
        if count % stride == 0:
            yield stream.look(patterns)


def false_alarms(sources, rng):
    """On a random blend of stored patterns: alarms in the stream, and the verdict of each call with 20 instances."""
    patterns = [*other_base_patterns(*sources), *(each.task for each in sources)]
    traffic = rng.permutation([observation for each in sources for observation in each.live]).tolist()
    alarmed = [False, *(finding.verdict == "new" for finding in looks(Stream(), traffic, patterns, STRIDE))]
    calls = [assess(traffic[start : start + 20], patterns).verdict == "new" for start in range(0, len(traffic), 20)]
    return int((np.diff(np.array(alarmed, dtype=int)) == 1).sum()), calls


def delay(old, new):
    """How many instances of the new pattern it takes to raise the alarm."""
    stream = Stream()
    stream.recent.extend(old.live)
    findings = looks(stream, new.live, [*other_base_patterns(old, new), old.task])
    return next((count for count, finding in enumerate(findings, 1) if finding.verdict == "new"), np.inf)


def there_and_back(first, second):
    """Both patterns are unknown, and are registered from the stream with no cooldown. Then the first returns.

    Gives how many tasks each visit registered, and for each of their days whether it was of the visited pattern.
    """
    stream, patterns, tasks, right = Stream(), other_base_patterns(first, second), [], []
    for traffic in (first.live, second.live, first.stored[:LIVE]):
        before = len(patterns)
        for finding in looks(stream, traffic, patterns, STRIDE):
            if len(finding.strangers) >= DAYS_FOR_A_TASK:
                patterns.append(Pattern("registered", finding.strangers))
                right += [stranger in traffic for stranger in finding.strangers]
        tasks.append(len(patterns) - before)
    return tasks, right


def families(folder, seed):
    """Groups of patterns to switch between. Even seeds have 50 stops and odd ones 100, each with its one capacity."""
    rng, size = np.random.default_rng([1, seed]), (50, 100)[seed % 2]
    for problem in PROBLEMS:
        yield f"the six {problem.upper()} distributions", [generated(problem, d, size, rng) for d in DISTRIBUTIONS]
    yield "the three areas", [real(folder, area, False, rng) for area in AREAS]
    area = AREAS[seed % len(AREAS)]
    yield "an area and a district of it", [real(folder, area, district, rng) for district in (False, True)]


def unchanged_stream(folder, seed):
    """Each seed has its own kind of stream."""
    rng = np.random.default_rng([0, seed])
    kinds = [
        lambda: [generated("cvrp", "uniform", 20, rng, STREAM)],
        lambda: [generated("tsp", "explosion", 50, rng, STREAM)],
        lambda: [generated("cvrp", d, 50, rng, STREAM // 2) for d in ("ring", "compression")],
        lambda: [generated("tsp", d, 50, rng, STREAM // 2) for d in ("uniform", "explosion")],
        lambda: [real(folder, "Leuven1", False, rng, STREAM)],
        lambda: [real(folder, "Antwerp1", True, rng, STREAM)],
    ]
    return false_alarms(kinds[seed % len(kinds)](), rng)


def share(outcomes):
    return f"{sum(outcomes)} of {len(outcomes)} ({fmean(outcomes):.1%})"


def alarm_rows(folder, seeds):
    alarms, calls = zip(*(unchanged_stream(folder, seed) for seed in range(seeds)), strict=True)
    yield f"false alarms in each unchanged stream of {STREAM:,}", ", ".join(map(str, alarms))
    yield "false alarms in single calls", share([verdict for each in calls for verdict in each])


def switch_rows(folder, seeds):
    delays, trips = {}, []
    for seed in range(seeds):
        for family, sources in families(folder, seed):
            delays.setdefault(family, []).extend(delay(old, new) for old, new in permutations(sources, 2))
            trips += [there_and_back(sources[i - 1], sources[i]) for i in range(len(sources))]
    for family, found in delays.items():
        in_time = share([each <= DEADLINE for each in found])
        yield f"switches between {family} found within {DEADLINE}", f"{in_time}, median delay {median(found):g}"
    yield "new patterns registered exactly once", share([count == 1 for tasks, _ in trips for count in tasks[:2]])
    yield "registered days that follow the new pattern", share([each for _, right in trips for each in right])
    yield "returns to a registered pattern with no new task", share([not tasks[2] for tasks, _ in trips if tasks[0]])


def cost_rows(rounds=10, solves=60):
    """Two services take turns under full load. The idle one is paused, so that it cannot catch up meanwhile."""
    requests = bodies(100, count=400)
    with (
        tempfile.TemporaryDirectory() as first,
        tempfile.TemporaryDirectory() as second,
        running_service(Path(first)) as watching,
        running_service(Path(second), drift_sampling=False) as blind,
    ):
        call(watching, requests, 20, 1)
        watching.http.get("/drift").raise_for_status()  # The stored tasks are described once, and not in every round.
        for clients in (1, 8):
            ratios = []
            for turn in range(rounds):
                batch = requests[turn % 2 * solves :]
                with paused(blind):
                    cost = fmean(answer.ms for answer in call(watching, batch, solves, clients))
                with paused(watching):
                    ratios.append(cost / fmean(answer.ms for answer in call(blind, batch, solves, clients)))
            error = np.std(ratios, ddof=1) / np.sqrt(rounds)
            yield f"mean /solve latency, watched over not, {clients} at once", f"{fmean(ratios) - 1:+.1%} ± {error:.1%}"


@contextmanager
def paused(service):
    service.process.send_signal(signal.SIGSTOP)
    try:
        yield
    finally:
        service.process.send_signal(signal.SIGCONT)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--cost", action="store_true", help="measure only the cost of watching; needs a quiet machine")
    args = parser.parse_args()
    print_table(
        cost_rows() if args.cost else chain(alarm_rows(args.data, args.seeds), switch_rows(args.data, args.seeds))
    )


if __name__ == "__main__":
    main()
