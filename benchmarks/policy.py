"""The policy alone, with no search: trained beside untrained, and beside plain savings.

python -m benchmarks.policy DATA_FOLDER [--policy merge|next-node]
"""

import argparse
import time
from pathlib import Path
from statistics import fmean, median

from benchmarks import published
from benchmarks.savings import savings_routes
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import untrained_model
from wellworn.policies.registry import ARCHITECTURES
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve


def sets(folder):
    x = published.cases(folder / "x")
    yield "X, all", x
    yield "X, up to 200 stops", [case for case in x if case.size <= 200]
    yield "X, 500 stops and more", [case for case in x if case.size >= 500]
    yield "TSPLIB", published.cases(folder / "tsplib")
    for path in sorted((folder / "paper").glob("*.jsonl")):
        yield path.stem, published.paper_set(path)


def timed_solve(case, model, decode):
    """The gap, and the seconds from the request to the checked plan."""
    began = time.perf_counter()
    solution = solve(parse_request(case.request | {"options": {"decode": decode}}), model, model_version=0)
    assert solution.solver == "policy"
    return solution.distance / case.best - 1, time.perf_counter() - began


def row(cases, architecture):
    instances = [parse_request(case.request).plain() for case in cases]
    savings = fmean(
        each.length(savings_routes(each)) / case.best - 1 for each, case in zip(instances, cases, strict=True)
    )
    problem = instances[0].problem
    cells = [f"{savings:.2%}"]
    for decode in "greedy", "sample":
        for model in untrained_model(architecture, problem), shipped_model(problem, architecture):
            gaps, seconds = zip(*(timed_solve(case, model, decode) for case in cases), strict=True)
            cells.append(f"{fmean(gaps):.2%}")
    return [*cells, f"{1000 * median(seconds):.0f} ms"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--policy", choices=ARCHITECTURES, default="merge")
    args = parser.parse_args()
    print(
        "| set | savings | greedy, untrained | greedy | sampled, untrained | sampled | median time |\n"
        + "|---" * 7
        + "|"
    )
    for name, cases in sets(args.folder):
        print(f"| {name} | {' | '.join(row(cases, args.policy))} |", flush=True)
    x, model = published.cases(args.folder / "x"), shipped_model("cvrp", args.policy)
    print("\n| instance | stops | one solve, median of 9 |\n|---|---|---|")
    for case in x[0], x[-1]:
        gaps, seconds = zip(*(timed_solve(case, model, "sample") for _ in range(9)), strict=True)
        print(f"| {case.name} | {case.size} | {1000 * median(seconds):.1f} ms, gap {gaps[0]:.2%} |", flush=True)


if __name__ == "__main__":
    main()
