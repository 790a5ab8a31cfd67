"""The shipped model against the search with no learned part, at equal time, with paired seeds.

Gaps are to the best known plans. Errors are standard errors over days.

python -m benchmarks.base_model DATA_FOLDER [--sets grocery/test x] [--limits 0.01 0.03 0.1 1 10] [--seconds 2]
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import published
from benchmarks.unseen import mean_and_error, plan_days
from wellworn.cli.models import read_model
from wellworn.policies.model import shipped_model
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request

MOST_SEEDS = 20


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sets", nargs="+", default=["grocery/test", "x"])
    parser.add_argument("--limits", nargs="+", type=float, default=[0.01, 0.03, 0.1, 1, 10], help="time limits")
    parser.add_argument("--seconds", type=float, default=2, help="a day gets as many seeds as fit into this time")
    parser.add_argument("--every", type=int, default=1, help="N takes every Nth day, in order of size")
    parser.add_argument("--model", type=Path, help="in place of the shipped one")
    args = parser.parse_args()
    model = read_model(args.model, "--model") if args.model else shipped_model("cvrp")
    print("| days | time limit, s | seeds | untrained, % | model, % | gain, points | stops dropped |")
    print("|---" * 7 + "|")
    for name in args.sets:
        cases = published.cases(args.folder / name)[:: args.every]
        days = [day_of(parse_request(case.request)) for case in cases]
        best = np.array([case.best for case in cases])
        for limit in args.limits:
            seeds = int(np.clip(args.seconds / limit, 1, MOST_SEEDS))
            both = plan_days([None, model], days, {"time_limit": limit}, seeds)
            untrained, learned = (100 * (plans.lengths.mean(axis=1) / best - 1) for plans in both)
            figures = f"{untrained.mean():.2f} | {learned.mean():.2f} | {mean_and_error(untrained - learned)}"
            print(f"| {name} | {limit:g} | {seeds} | {figures} | {both[0].dropped} → {both[1].dropped} |", flush=True)


if __name__ == "__main__":
    main()
