"""What a rule costs the search: its iterations a second with the rule, over those without, on grocery days.

python -m benchmarks.rule_speed DATA_FOLDER [--count 4] [--effort 100]

Times are of the core. The last line is a day on which no stop fits, under a limit of 1 s.
"""

import argparse
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.one_core import restart_on_one_core
from benchmarks.rules import SETS, days_of
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve

HOUR = 3600
SPARE_VANS = 6


def rules_of(request):
    """By name, the fields of the vehicle and of the request."""
    noon = median(stop["window"][0] for stop in request["stops"])
    lunch = {"breaks": [{"duration": 1800, "window": [noon, noon + 2 * HOUR]}]}
    rush = {"traffic": [[HOUR, 1.3], [3 * HOUR, 1], [7 * HOUR, 1.25], [9 * HOUR, 1]]}

    def breaks(count):
        return {
            "breaks": [{"duration": 1200 / count, "window": [HOUR + 60 * k, 6 * HOUR + 60 * k]} for k in range(count)]
        }

    return {
        "none": ({}, {}),
        "a lunch break and a fixed cost": (lunch | {"fixed_cost": 2000}, {}),
        "a cost of time": ({"time_cost": 0.5}, {}),
        "a lunch break and a cost of time": (lunch | {"time_cost": 0.5}, {}),
        "traffic": ({}, rush),
        "traffic and a cost of time": ({"time_cost": 0.5}, rush),
        "two breaks": (breaks(2), {}),
        "twenty overlapping breaks": (breaks(20), {}),
    }


def timed(request):
    instance = parse_request(request)
    began = time.process_time()
    solution = solve(instance, shipped_model("cvrp"), model_version=1)
    return solution, time.process_time() - began


def hopeless_day():
    points = np.random.default_rng(0).uniform(1000, 9000, (30_000, 2)).tolist()
    stops = [{"x": x, "y": y, "demand": 1, "window": [0, 10]} for x, y in points]
    vehicles = [{"capacity": 10 + number} for number in range(3000)]
    return {"depot": {"x": 0, "y": 0}, "speed": 1, "stops": stops, "vehicles": vehicles, "options": {"time_limit": 1}}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int, default=4)
    parser.add_argument("--effort", type=float, default=100)
    args = parser.parse_args()
    restart_on_one_core()
    work = {}
    for case in days_of(args.data, SETS["grocery"], args.count):
        (van,) = case.request["vehicles"]
        for name, (of_vehicle, of_request) in rules_of(case.request).items():
            effort = args.effort / (10 if name.endswith("breaks") else 1)
            vehicles = [van | {"count": van["count"] + SPARE_VANS} | of_vehicle]
            solution, seconds = timed(case.request | of_request | {"vehicles": vehicles, "options": {"effort": effort}})
            work[name] = work.get(name, 0) + np.array([solution.search.iterations, seconds])
    speeds = {name: iterations / seconds for name, (iterations, seconds) in work.items()}
    print("| rule | iterations a second | ratio |\n|---|--:|--:|")
    for name, speed in speeds.items():
        print(f"| {name} | {speed:,.0f} | {speed / speeds['none']:.2f} |")
    print(f"\n30,000 stops that none of 3,000 vehicles can serve: {timed(hopeless_day())[1]:.1f} s")


if __name__ == "__main__":
    main()
