"""Gap against time: Wellworn beside its peers, on the same instances, with one core each.

A time is the whole wall time, set-up included, and every plan is checked. Each process is pinned to a core of its own,
where the solvers take turns on an instance.

python -m benchmarks.curve DATA_FOLDER [--set x|tsplib] [--seconds 0.1 1] [--every 1] [--processes 1] [--picture FILE]
"""

import argparse
import math
import multiprocessing
import os
import time
from functools import cache, partial
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter, PercentFormatter

from benchmarks import peers, published
from benchmarks.savings import savings_routes
from wellworn import cores
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import untrained_model
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve, warm_up

MULTIPLES = 4, 16


class Point(NamedTuple):
    gap: float
    seconds: float
    failed: int

    def __str__(self):
        failed = f", {self.failed} with no valid plan" if self.failed else ""
        return f"{self.gap:.2%} in {self.seconds:.3f} s{failed}"


def with_policy(model_for, request):
    began, instance = time.monotonic(), parse_request(request)
    solution = solve(instance, model_for(instance.problem), model_version=0)
    seconds = time.monotonic() - began
    return peers.Outcome(peers.cost_of(instance, solution.routes), seconds)


def with_savings(request):
    instance, began = parse_request(request), time.monotonic()
    routes = savings_routes(instance.plain())
    return peers.checked(instance, map(peers.PeerRoute, routes), time.monotonic() - began)


def with_savings_and_search(request, seconds):
    """The search with no learned weight. Savings is written in Python here, so its time is not counted."""
    instance = parse_request(request)
    routes = [[instance.ids[stop - 1] for stop in route] for route in savings_routes(instance.plain())]
    began = time.monotonic()
    started = parse_request(request | {"initial_routes": routes, "options": {"time_limit": seconds}})
    solution = solve(started, None, model_version=None, started=began)
    elapsed = time.monotonic() - began
    return peers.Outcome(peers.cost_of(instance, solution.routes), elapsed)


def with_peer(peer, request, seconds):
    return peers.run(peer, parse_request(request), seconds)


POLICY = "Wellworn, policy only"
BUILDERS = {
    POLICY: partial(with_policy, shipped_model),
    "untrained prior": partial(with_policy, cache(partial(untrained_model, "merge"))),
    "savings": with_savings,
}
SEARCHERS = {"Wellworn, policy and search": peers.with_wellworn, "savings, then our search": with_savings_and_search}
SEARCHERS |= {peer: partial(with_peer, peer) for peer in peers.PEERS}
_ON_BOTH_SETS = "Wellworn, policy and search", "savings, then our search", "PyVRP", "HGS"
SEARCHERS_OF_SET = {"x": [*_ON_BOTH_SETS, "OR-Tools", "VROOM 5", "VROOM 1"], "tsplib": [*_ON_BOTH_SETS, "LKH"]}


def take_core(free, request):
    os.sched_setaffinity(0, {free.get()})
    cores.CORES = 1
    warm_up()
    for build in BUILDERS.values():
        build(request)


def outcomes(case, budgets, searchers):
    found = {(name, None): build(case.request) for name, build in BUILDERS.items()}
    for multiple in MULTIPLES:
        name = f"PyVRP, given {multiple} times the policy's time"
        found[name, None] = with_peer("PyVRP", case.request, multiple * found[POLICY, None].seconds)
    return found | {(name, limit): SEARCHERS[name](case.request, limit) for name in searchers for limit in budgets}


def summary(cases, column):
    gaps = [each.cost / case.best - 1 for case, each in zip(cases, column, strict=True) if each.cost < math.inf]
    return Point(fmean(gaps or [math.nan]), fmean(each.seconds for each in column), len(cases) - len(gaps))


def print_tables(points, budgets, searchers):
    print("| with no time limit | mean gap and time |\n|---|---|")
    for (name, limit), point in points.items():
        if limit is None:
            print(f"| {name} | {point} |")
    print(f"\n| time limit | {' | '.join(f'{limit:g} s' for limit in budgets)} |\n|---|{'---|' * len(budgets)}")
    for name in searchers:
        print(f"| {name} | {' | '.join(str(points[name, limit]) for limit in budgets)} |")


def draw(points, title, path):
    figure = Figure(figsize=(8, 4.4), layout="constrained")
    axes = figure.subplots()
    for name in [*BUILDERS, *SEARCHERS]:
        if line := [point for (solver, _), point in points.items() if solver == name]:
            gaps, seconds, failed = zip(*line, strict=True)
            style = {"color": "black", "linewidth": 2.5} if name.startswith("Wellworn") else {}
            label = f"{name} (valid plans only)" if any(failed) else name
            axes.plot(seconds, gaps, "D" if name in BUILDERS else "o-", label=label, **style)
    axes.set(xscale="log", xlabel="mean wall time, seconds", ylabel="mean gap to the best known plan", title=title)
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.grid(alpha=0.25)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, dpi=110)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=SEARCHERS_OF_SET, default="x")
    parser.add_argument("--seconds", type=float, nargs="+", default=[0.1, 1])
    parser.add_argument("--solvers", choices=SEARCHERS, nargs="+")
    parser.add_argument("--every", type=int, default=1, help="take every so many instances, by size")
    parser.add_argument("--processes", type=int, choices=range(1, cores.CORES + 1), default=1)
    parser.add_argument("--picture", type=Path)
    args = parser.parse_args()
    args.solvers = args.solvers or SEARCHERS_OF_SET[args.set]
    cases = published.cases(args.folder / args.set)[args.every // 2 :: args.every]
    free = multiprocessing.Queue()
    for core in os.sched_getaffinity(0):
        free.put(core)
    with multiprocessing.Pool(args.processes, take_core, (free, cases[0].request)) as pool:
        rows = pool.map(partial(outcomes, budgets=args.seconds, searchers=args.solvers), cases, chunksize=1)
    points = {key: summary(cases, [row[key] for row in rows]) for key in rows[0]}
    sizes = [case.size for case in cases]
    title = f"{len(cases)} {args.set.upper()} instances, {min(sizes):,} to {max(sizes):,} stops, one core"
    print(f"{title}\n")
    print_tables(points, args.seconds, args.solvers)
    if args.picture:
        draw(points, title, args.picture)


if __name__ == "__main__":
    main()
