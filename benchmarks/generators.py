"""Our generators against the paper's test sets, by the mean length of reference plans.

python -m benchmarks.generators DATA_FOLDER [--instances N]

The published lengths are HGS's or Gurobi's. Ours come from a short search, so the last column holds the same search
on both sets against each other, and shows what is the generator's doing. The exit status is 1 if a set is further
than three standard errors from its published mean.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import published
from wellworn.experiment.scoring import draw, reference_lengths
from wellworn.problem.request import parse_request
from wellworn.sources.generators import GeneratedDays


def standard_errors(ours, theirs):
    """How far the first mean lies above the second, in standard errors of the difference."""
    return (np.mean(ours) - np.mean(theirs)) / np.sqrt(sum(np.var(each, ddof=1) / len(each) for each in (ours, theirs)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--instances", type=int, default=200)
    args = parser.parse_args()
    if not (paths := sorted((args.folder / "paper").glob("*.jsonl"))):
        parser.error(f"{args.folder / 'paper'} has no .jsonl file")
    columns = "set | published | ours | standard errors | our search above the published | standard errors, same search"
    print(f"| {columns} |\n|---" + "|--:" * 5 + "|")
    worst = 0
    for path in paths:
        problem, distribution, size = path.stem.split("-")
        cases = published.paper_set(path)
        theirs = np.array([case.best for case in cases])
        searched = reference_lengths([parse_request(case.request).plain() for case in cases])
        ours = reference_lengths(draw(GeneratedDays(problem, distribution, int(size)), args.instances, 0))
        apart = standard_errors(ours, theirs)
        worst = max(worst, abs(apart))
        cells = f"{theirs.mean():.3f} | {ours.mean():.3f} | {apart:+.1f} | {searched.mean() / theirs.mean() - 1:z.2%}"
        print(f"| {path.stem} | {cells} | {standard_errors(ours, searched):+.1f} |", flush=True)
    raise SystemExit(int(worst > 3))


if __name__ == "__main__":
    main()
