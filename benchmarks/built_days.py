"""Seeded days with rules: whether stops are lost, how often the plan is optimal, and how the work grows.

python -m benchmarks.built_days [lost full optimal growth replan] [--days 1000] [--sizes 300 3000] [--keep FOLDER]

Every plan goes through the tests' own checker. `--keep` saves the request of each day that falls short.
"""

import argparse
import json
import time
from pathlib import Path
from statistics import median

import numpy as np

import wellworn
from benchmarks.one_core import restart_on_one_core
from benchmarks.scale import alone
from tests.support.built_days import ALL_RULES, DISPATCH_RULES, day_around_a_plan
from tests.support.full_days import full_day
from tests.support.oracle import best_score, score, small_day
from tests.support.plans import faults

RULES = {"windows, fleets and roads": DISPATCH_RULES, "all rules": ALL_RULES}
GROWING_DAYS = {
    "windows": lambda size: day_around_a_plan(0, size, 0.2, ("windows", "service", "shifts"), chance=1, per_route=20),
    "tied stops": lambda size: day_around_a_plan(0, size, 0.2, ("tied",), chance=1, per_route=20),
    "one van with max_duration": lambda size: day_around_a_plan(
        0, size, 0.2, ("max_duration", "service"), chance=1, per_route=size
    ),
}


def solved(request):
    answer = wellworn.solve(request).to_dict()
    if found := faults(request, answer):
        raise AssertionError(f"the plan of seed {request['options']['seed']} is not valid: {found}")
    return answer


def keep(args, name, request):
    if args.keep:
        args.keep.mkdir(parents=True, exist_ok=True)
        (args.keep / f"{name.replace(' ', '-').replace(',', '')}.json").write_text(json.dumps(request))


def lost(args):
    print("| days of 3 to 300 stops, built around a plan | slack | days that lose a stop | time |\n|---|--:|--:|--:|")
    sizes = np.geomspace(3, 300, args.days).round().astype(int).tolist()
    for name, rules in RULES.items():
        for slack in 0.2, 0.05:
            began, losing = time.monotonic(), 0
            for seed, size in enumerate(sizes):
                request = day_around_a_plan(seed, size, slack, rules)
                if solved(request)["unassigned"]:
                    losing += 1
                    keep(args, f"lost {name} {slack} {seed}", request)
            print(
                f"| {name} | {slack:.0%} | {losing} of {args.days:,} | {time.monotonic() - began:.0f} s |", flush=True
            )


def full(args):
    """With an hour's window at most stops, and vans whose shifts and trips are all full."""
    print("| full days of 40 to 250 stops | days that lose a stop | stops lost | time |\n|---|--:|--:|--:|")
    sizes = np.linspace(40, 250, args.days).round().astype(int).tolist()
    for slack in 0.2, 0.1, 0.05:
        began = time.process_time()
        losses = [len(solved(full_day(1000 + seed, size, slack))["unassigned"]) for seed, size in enumerate(sizes)]
        days = f"{np.count_nonzero(losses)} of {args.days}"
        print(f"| {slack:.0%} to spare | {days} | {sum(losses)} | {time.process_time() - began:.0f} s |", flush=True)


def optimal(args):
    print("| small days | stops | optimal |\n|---|--:|--:|")
    for name, most in zip(RULES, (8, 7), strict=True):
        hits = 0
        for seed in range(args.days):
            request = small_day(seed, 2 + seed % (most - 1), operation=RULES[name] is ALL_RULES)
            if score(request, solved(request)).matches(best_score(request)):
                hits += 1
            else:
                keep(args, f"not optimal {name} {seed}", request)
        print(f"| {name} | 2 to {most} | {hits:,} of {args.days:,} |", flush=True)


def growth(args):
    """Each solve has a process of its own, so that its memory can be told."""
    print("| day | stops | time | extra memory | stops left out |\n|---|--:|--:|--:|--:|")
    for name, day_of_size in GROWING_DAYS.items():
        smaller = None
        for size in args.sizes:
            cost = alone(day_of_size(size), repeats=3 if size <= 3000 else 1)
            seconds, memory = f"{cost.seconds:.2f} s", f"{cost.extra_mb:.1f} MB"
            if smaller:
                seconds += f" (× {cost.seconds / smaller.seconds:.1f})"
                memory += f" (× {cost.extra_mb / smaller.extra_mb:.1f})" if smaller.extra_mb else ""
            print(f"| {name} | {size:,} | {seconds} | {memory} | {cost.unassigned} |", flush=True)
            smaller = cost


def replan(args):
    """Each day is planned without its last stop, which then arrives as a new order."""
    whole_times, kept_times, served = [], [], 0
    seeds = range(min(args.days, 20))
    for seed in seeds:
        request = day_around_a_plan(seed, 301, 0.2, ("windows", "service", "shifts"), chance=1, per_route=20)
        before = request | {"stops": request["stops"][:-1]}
        answer = solved(before)
        kept = [
            {"vehicle": route["vehicle"], "unit": route["unit"], "stops": route["stops"], "keep_order": True}
            for route in answer["routes"]
        ]
        again = solved(request | {"initial_routes": kept})
        whole_times.append(answer["elapsed_ms"])
        kept_times.append(again["elapsed_ms"])
        served += not again["unassigned"]
    whole, one_order = median(whole_times), median(kept_times)
    print("| 300 stops with windows | a default solve | one order into the kept plan | ratio | order served |")
    print("|---|--:|--:|--:|--:|")
    print(f"| median of {len(seeds)} | {whole:.0f} ms | {one_order:.0f} ms | {one_order / whole:.2f} | {served} |")


PARTS = {part.__name__: part for part in (lost, full, optimal, growth, replan)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; by default all")
    parser.add_argument("--days", type=int, default=1000)
    parser.add_argument("--sizes", type=int, nargs="+", default=[300, 3000, 30_000])
    parser.add_argument("--keep", type=Path)
    args = parser.parse_args()
    if unknown := set(args.parts) - PARTS.keys():
        parser.error(f"there is no part {unknown.pop()!r}")
    restart_on_one_core()
    for name in args.parts or PARTS:
        PARTS[name](args)
        print()


if __name__ == "__main__":
    main()
