"""Wellworn beside its peers on published days with rules, with one core and the same vehicles each.

python -m benchmarks.rules DATA_FOLDER [--sets grocery pairs] [--peers "VROOM 5"] [--count 5] [--seconds 1] [--each]

A time is the whole wall time. A day on which a solver breaks a rule or leaves out a stop is named, and is not in its
mean gap. A ratio is Wellworn's mean gap over the peer's, on the days on which both have a plan.
"""

import argparse
import math
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from benchmarks import peers, published
from benchmarks.one_core import restart_on_one_core
from tests.support.published import instance_paths
from wellworn.problem.request import parse_request

WELLWORN = "Wellworn"


class DaySet(NamedTuple):
    """A limit of None is each solver's own end. `pattern` picks among the folder's files."""

    folder: str
    limits: tuple = (1,)
    peers: tuple = ("PyVRP",)
    pattern: str = "*"


SETS = {
    "grocery": DaySet("grocery/test", limits=(0.1, 1, None), peers=("PyVRP", "VROOM 1")),
    "multi-depot": DaySet("rules/multi-depot"),
    "allowed-vehicles": DaySet("rules/allowed-vehicles"),
    "windows": DaySet("windows", pattern="*_10_*"),
    "fleet-costs": DaySet("rules/fleet-costs"),
    "trips": DaySet("rules/trips"),
    "pairs": DaySet("rules/pairs", peers=("PyVRP", "VROOM 1", "VROOM 5")),
}


def days_of(folder, day_set, count):
    """`count` of them, spread evenly over the names."""
    paths = [path for path in instance_paths(folder / day_set.folder) if path.match(day_set.pattern)]
    picks = np.linspace(0, len(paths), min(count or len(paths), len(paths)), endpoint=False)
    return [published.case(paths[int(pick)]) for pick in picks]


def outcome(solver, case, limit):
    if solver == WELLWORN:
        return peers.with_wellworn(case.request, limit)
    return peers.run(solver, parse_request(case.request), limit)


def print_rows(name, cases, solvers, limit, each):
    columns = {solver: [] for solver in solvers}
    for case in cases:
        for solver, column in columns.items():
            column.append(outcome(solver, case, limit))
        if each:
            last = {solver: column[-1] for solver, column in columns.items()}
            cells = (f"{solver} {one.cost / case.best - 1:.2%} in {one.seconds:.2f} s" for solver, one in last.items())
            print(f"  {case.name}: {', '.join(cells)}", flush=True)
    bests = np.array([case.best for case in cases])
    gaps = {solver: np.array([one.cost for one in column]) / bests - 1 for solver, column in columns.items()}
    for solver, own in gaps.items():
        has_plan = np.isfinite(own)
        failed = [case.name for case, is_planned in zip(cases, has_plan, strict=True) if not is_planned]
        cells = [
            f"{name} ({len(cases)})",
            "none" if limit is None else f"{limit:g} s",
            solver,
            f"{own[has_plan].mean():.2%}" if has_plan.any() else "",
            f"{fmean(one.seconds for one in columns[solver]):.2f} s",
            _ratio(gaps[WELLWORN], own) if solver != WELLWORN else "",
            ", ".join(failed) if len(failed) <= 3 else f"{len(failed)} days",
        ]
        print(f"| {' | '.join(cells)} |", flush=True)


def _ratio(ours, theirs):
    both = np.isfinite(ours) & np.isfinite(theirs)
    if not both.any() or math.isclose(theirs[both].mean(), 0, abs_tol=1e-9):
        return ""
    return f"{ours[both].mean() / theirs[both].mean():.2f}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", choices=SETS, nargs="+", default=list(SETS))
    parser.add_argument("--peers", choices=peers.PEERS, nargs="*", help="in place of each set's own; may be empty")
    parser.add_argument("--count", type=int, help="days of each set; by default all")
    parser.add_argument("--seconds", type=float, nargs="+", help="in place of each set's limits; 0 is no limit")
    parser.add_argument("--each", action="store_true", help="also print each day's gaps")
    args = parser.parse_args()
    restart_on_one_core()
    print("| days | limit | solver | gap | time | Wellworn's gap over it | no valid plan for all stops |")
    print("|---|---|---|--:|--:|--:|---|")
    for name in args.sets:
        day_set = SETS[name]
        cases = days_of(args.folder, day_set, args.count)
        peers.with_wellworn(cases[0].request, 0.01)  # It loads the model.
        for limit in args.seconds or day_set.limits:
            rivals = day_set.peers if args.peers is None else args.peers
            rivals = [peer for peer in rivals if limit or peer.startswith("VROOM")]
            print_rows(name, cases, [WELLWORN, *rivals], limit or None, args.each)


if __name__ == "__main__":
    main()
