"""Wellworn beside VROOM at level 5, on VROOM's own requests, with one core each.

python -m benchmarks.vroom mixed [--count 200] [--most-tasks 300] [--keep FOLDER]
python -m benchmarks.vroom grocery DATA_FOLDER [--count 31] [--seconds 1]

`mixed` gives Wellworn the time that VROOM took on each request. VROOM's plan mode judges every answer of ours.
"""

import argparse
import json
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import vrplib

from tests.support.vroom import solved_by_vroom, solved_by_wellworn, vroom_faults
from tests.support.vroom_requests import HOUR, random_vroom_request
from wellworn.solver.solve import warm_up

FEWEST_TASKS = 20
LUNCH = {"id": 1, "service": HOUR // 2, "time_windows": [[4 * HOUR, 6 * HOUR]]}
VAN_COST = HOUR


@dataclass(frozen=True)
class Duel:
    """The two answers' summaries, the seconds that each took, and what is wrong with ours."""

    ours: dict
    theirs: dict
    our_seconds: float
    their_seconds: float
    faults: list

    def lead(self, name):
        return self.ours[name] - self.theirs[name]

    @property
    def serves_as_much(self):
        return self.lead("priority") == self.lead("unassigned") == 0

    @property
    def cost_gap(self):
        return self.ours["cost"] / self.theirs["cost"] - 1 if self.theirs["cost"] else 0


def mixed(count, most_tasks):
    """Sizes are spread evenly on a log scale. Every fourth request uses all features at once."""
    for seed, tasks in enumerate(np.geomspace(FEWEST_TASKS, most_tasks, count).round().astype(int).tolist()):
        yield f"seed-{seed}-tasks-{tasks}", random_vroom_request(seed, tasks, chance=0.6 if seed % 4 else 1)


def grocery(folder, count):
    """Real days, on which each van takes half an hour for lunch, and costs as much as an hour of driving."""
    for path in sorted((folder / "grocery" / "test").glob("*.txt"))[:count]:
        day = vrplib.read_instance(path)
        shift, *windows = day["time_window"].tolist()
        van = {"start_index": 0, "end_index": 0, "capacity": [day["capacity"]], "time_window": shift}
        van |= {"breaks": [LUNCH], "costs": {"fixed": VAN_COST}}
        visits = zip(day["demand"][1:].tolist(), day["service_time"][1:].tolist(), windows, strict=True)
        jobs = [
            {"id": stop, "location_index": stop, "delivery": [demand], "service": service, "time_windows": [window]}
            for stop, (demand, service, window) in enumerate(visits, 1)
        ]
        vehicles = [van | {"id": number} for number in range(day["vehicles"])]
        matrices = {"car": {"durations": day["edge_weight"].astype(int).tolist()}}
        yield path.stem, {"vehicles": vehicles, "jobs": jobs, "matrices": matrices}


def duel(request, seconds=None):
    theirs, their_seconds = timed(solved_by_vroom, request)
    ours, our_seconds = timed(solved_by_wellworn, request | {"options": {"time_limit": seconds or their_seconds}})
    return Duel(ours["summary"], theirs["summary"], our_seconds, their_seconds, vroom_faults(request, ours))


def timed(solve, request):
    started = time.monotonic()
    return solve(request), time.monotonic() - started


def compare(requests, seconds=None, keep=None):
    print("Each cell has Wellworn's figure, then VROOM's.\n")
    print("| request | seconds | priority | unassigned | cost | gap | faults |\n|---|---|---|---|---|---|---|")
    duels = []
    for name, request in requests:
        result = duel(request, seconds)
        duels.append(result)
        cells = [f"{result.our_seconds:.2f}; {result.their_seconds:.2f}"]
        cells += [f"{result.ours[total]}; {result.theirs[total]}" for total in ("priority", "unassigned", "cost")]
        print(f"| {name} | {' | '.join(cells)} | {result.cost_gap:+.2%} | {'; '.join(result.faults)} |", flush=True)
        if keep and (result.faults or result.lead("priority") < 0 or result.lead("unassigned") > 0):
            (keep / f"{name}.json").write_text(json.dumps(request))
    summarize(duels)


def summarize(duels):
    def counted(holds):
        return f"{sum(map(holds, duels))} of {len(duels)}"

    def total(side, name):
        return sum(getattr(result, side)[name] for result in duels)

    alike = [result for result in duels if result.serves_as_much]
    print(f"\nanswers with a fault: {counted(lambda result: bool(result.faults))}")
    print(f"a lower sum of priorities than VROOM: {counted(lambda result: result.lead('priority') < 0)}")
    print(f"more tasks unassigned: {counted(lambda result: result.lead('unassigned') > 0)}")
    is_simply_worse = counted(lambda result: result.lead("unassigned") > 0 and result.lead("priority") <= 0)
    print(f"  without a higher sum of priorities to show for it: {is_simply_worse}")
    print(f"fewer tasks unassigned: {counted(lambda result: result.lead('unassigned') < 0)}")
    print(f"tasks unassigned in all: {total('ours', 'unassigned')}, and VROOM {total('theirs', 'unassigned')}")
    print(f"mean cost against VROOM's: {fmean(result.cost_gap for result in duels):+.2%}")
    if alike:
        print(f"  on the {len(alike)} where both serve as much: {fmean(result.cost_gap for result in alike):+.2%}")
    our_seconds, their_seconds = fmean(d.our_seconds for d in duels), fmean(d.their_seconds for d in duels)
    print(f"mean seconds: {our_seconds:.2f}, and VROOM {their_seconds:.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    sets = parser.add_subparsers(dest="set", required=True)
    of_mixed = sets.add_parser("mixed")
    of_mixed.add_argument("--count", type=int, default=200)
    of_mixed.add_argument("--most-tasks", type=int, default=300)
    of_mixed.add_argument("--keep", type=Path, help="a folder for the requests on which VROOM serves more")
    of_grocery = sets.add_parser("grocery")
    of_grocery.add_argument("folder", type=Path)
    of_grocery.add_argument("--count", type=int)
    of_grocery.add_argument("--seconds", type=float, default=1)
    args = parser.parse_args()

    warm_up()
    solved_by_wellworn(random_vroom_request(0, FEWEST_TASKS) | {"options": {"effort": 1}})
    if args.set == "mixed":
        compare(mixed(args.count, args.most_tasks), keep=args.keep)
    else:
        compare(grocery(args.folder, args.count), args.seconds)


if __name__ == "__main__":
    main()
