"""Learned times and margins in a simulated town, beside padding by hand: real road times, simulated days.

The simulator is `town.py`, beside the data folder. Its first 15 days are planned as stated, driven and recorded, and
the next 5 are measured.
"""

import argparse
import importlib.util
from pathlib import Path

import numpy as np

from tests.support.timed_business import spoiled
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.solve import solve

DRIVEN_DAYS, MEASURED_DAYS = 15, 5


def towns(folder, count):
    spec = importlib.util.spec_from_file_location("town", folder.parent / "town.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    paths = sorted((folder / "grocery/learn").glob("*.txt"))[:count]
    return [module.Town(path.read_text(), seed) for seed, path in enumerate(paths)]


def plan(request, history=None, **options):
    request = request | {"site": history and history.site, "options": request["options"] | options}
    return solve(parse_request(request), shipped_model("cvrp"), model_version=1, history=history).to_dict()


def padded(request, factor):
    stops = [stop | {"service": factor * stop["service"]} for stop in request["stops"]]
    return request | {"stops": stops, "durations": factor * np.array(request["durations"])}


def in_range(town, request, planned):
    real = [arrival for route in town.drive(request, planned)["routes"] for arrival in route["arrivals"]]
    ranges = [span for route in planned["routes"] for span in route.get("arrival_ranges", ())]
    return np.mean([first <= time <= last for (first, last), time in zip(ranges, real, strict=True)]) if ranges else 0


def ways_to_plan(town, paddings, effort):
    """By name, a function from a request to its plan."""
    records = [town.record(day, plan(day, effort=10)) for day in map(town.day, range(DRIVEN_DAYS))]

    def learned_from(bodies, **options):
        history = History("town", [parse_driven_day(body)[0] for body in bodies])
        return lambda request: plan(request, history, effort=effort, habit_budget=0, **options)

    def by_hand(factor):
        return lambda request: plan(padded(request, factor), effort=effort)

    return {
        "as stated": by_hand(1),
        **{f"padded by {factor}": by_hand(factor) for factor in paddings},
        "learned, no margin": learned_from(records, on_time=0.5),
        "learned": learned_from(records),
        "learned from one day": learned_from(records[:1]),
        "learned, a fifth wrong": learned_from(spoiled(body, 0.2, seed) for seed, body in enumerate(records)),
    }


def measure(town, make_plan):
    for request in map(town.day, range(DRIVEN_DAYS, DRIVEN_DAYS + MEASURED_DAYS)):
        planned = make_plan(request)
        yield town.outcome(request, planned) | {"in range": in_range(town, request, planned)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--towns", type=int, default=3)
    parser.add_argument("--paddings", type=float, nargs="*", default=[1.2, 1.35])
    parser.add_argument("--effort", type=float, help="by default, that of a request with no options")
    parser.add_argument("--only", nargs="*", help="the names of the rows to measure")
    arguments = parser.parse_args()
    ways = {
        town: ways_to_plan(town, arguments.paddings, arguments.effort)
        for town in towns(arguments.data, arguments.towns)
    }
    print("| planned with | late | in each town | hours | error, min | in range |\n|---|--:|--:|--:|--:|--:|")
    for name in arguments.only or next(iter(ways.values())):
        by_town = [list(measure(town, plans[name])) for town, plans in ways.items()]
        mean = {figure: np.mean([day[figure] for days in by_town for day in days]) for figure in by_town[0][0]}
        late = ", ".join(f"{np.mean([day['late'] for day in days]):.1%}" for days in by_town)
        ranges = f"{mean['in range']:.1%}" if mean["in range"] else ""
        print(
            f"| {name} | {mean['late']:.1%} | {late} | {mean['hours']:.1f} | {mean['error']:.1f} | {ranges} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
