"""Grocery days on two cores for 0.5 s, beside one core for 0.8 s.

python -m benchmarks.cores DATA_FOLDER [--count 31]
"""

import argparse
from pathlib import Path
from statistics import fmean

from benchmarks import peers
from benchmarks.rules import SETS, days_of
from wellworn import cores

BUDGETS = {2: 0.5, 1: 0.8}
"""The time limit for each number of cores."""


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--count", type=int)
    args = parser.parse_args()
    gaps = {count: [] for count in BUDGETS}
    for case in days_of(args.data, SETS["grocery"], args.count):
        for count, limit in BUDGETS.items():
            cores.CORES = count
            gaps[count].append(peers.with_wellworn(case.request, limit).cost / case.best - 1)
    for count, limit in BUDGETS.items():
        print(f"{count} of the cores for {limit} s: {fmean(gaps[count]):.2%}")


if __name__ == "__main__":
    main()
