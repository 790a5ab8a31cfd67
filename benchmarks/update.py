"""One update of the shipped model by the real job, and then its gain on unseen days beside the gate's own figure.

`grocery` and `brasilia` learn from 30 days of their `learn` folder, and are tested on their `test` folder. An area,
such as Antwerp1, is real geography with simulated days of one district. A generator, such as grid, makes days of
`--stops`. Errors are standard errors over days.

python -m benchmarks.update DATA_FOLDER [--days grocery] [--seconds 300] [--options '{"time_limit": 1}'] [--seeds 10]
"""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy.stats import sem

from benchmarks.days import area_days
from benchmarks.unseen import mean_and_error, percent_shorter, plan_days, read_days
from wellworn.cli.learn import follow, gate_table
from wellworn.problem.schema import Options
from wellworn.sources.named import GENERATOR_NAMES, named_source
from wellworn.store.settings import StoreSettings
from wellworn.store.spec import TaskSpec
from wellworn.store.store import Store

LEARNED_DAYS, SIMULATED_UNSEEN_DAYS = 30, 100
REQUESTS = {"greedy": {"decode": "greedy"}, "default": {}, "1 s": {"time_limit": 1}}


def learned_and_unseen(folder, name, stops):
    if (folder / name / "learn").is_dir():
        return read_days(folder / name / "learn")[:LEARNED_DAYS], read_days(folder / name / "test")
    count, rng = LEARNED_DAYS + SIMULATED_UNSEEN_DAYS, np.random.default_rng(0)
    if name in GENERATOR_NAMES:
        source = named_source("cvrp", name, stops)
        days = [source.sample(rng) for _ in range(count)]
    else:
        days = area_days(folder / "areas" / f"{name}.vrp", count, rng, district=True)
    return days[:LEARNED_DAYS], days[LEARNED_DAYS:]


def update(spec):
    """The finished task, the live model before it, and its candidate. The job runs in a child process."""
    with tempfile.TemporaryDirectory() as folder:
        settings = StoreSettings(data_dir=folder, database_url=None, redis_url=None, checkpoint_url=None)
        with Store.open(settings) as store:
            live = store.versions.model(store.versions.live()["cvrp"])
            task = follow(store, store.tasks.create(spec))
            if task.model_version is None:
                raise SystemExit(task.reason)
            return task, live, store.versions.model(task.model_version)


def beside_the_gate(gains, row):
    """The gate's figure, and how many standard errors of their difference it lies from the gain on unseen days."""
    gain, error = 100 * row["gain"], 100 * row["gain_error"]
    distance = abs(gain - gains.mean()) / max(np.hypot(error, sem(gains)), 1e-12)
    return f"{gain:.2f} ± {error:.2f} | {distance:.1f}"


def print_row(name, gains, dropped, gate_row):
    """`gate_row` is None for a request that the gate did not judge."""
    gate = " | " if gate_row is None else beside_the_gate(gains, gate_row)
    print(f"| {name} | {mean_and_error(gains)} | {dropped} | {gate} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--days", default="grocery", help="grocery, brasilia, or the name of an area or a generator")
    parser.add_argument("--stops", type=int, default=1000, help="of a generator's days")
    parser.add_argument("--seconds", type=float, default=300, help="training time")
    parser.add_argument("--options", type=json.loads, default={}, help="under which the days are learned and judged")
    parser.add_argument("--seeds", type=int, default=10, help="for each unseen day; a fifth as many at 1 s")
    parser.add_argument("--unseen", type=int, help="test on only so many days")
    args = parser.parse_args()
    learned, unseen = learned_and_unseen(args.folder, args.days, args.stops)
    unseen = unseen[: args.unseen]
    began = time.monotonic()
    task, *models = update(TaskSpec(args.days, learned, seconds=args.seconds, options=Options(**args.options)))
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"{task.state} after {time.monotonic() - began:.0f} s; the job's peak memory was {megabytes:.0f} MB\n")
    print(f"{gate_table(task.gate)}\n\n{task.reason}\n")

    print("| request | shorter on unseen days, % | stops dropped | the gate said, % | errors apart |")
    print("|---" * 5 + "|")
    requests = REQUESTS if args.options in REQUESTS.values() else REQUESTS | {"as learned": args.options}
    for name, options in requests.items():
        seeds = max(1, args.seeds // 5) if options.get("time_limit", 0) >= 1 else args.seeds
        before, after = plan_days(models, unseen, options, seeds)
        gate_row = task.gate[0] if options == args.options else None
        print_row(name, percent_shorter(before, after), f"{before.dropped} → {after.dropped}", gate_row)


if __name__ == "__main__":
    main()
