"""How closely `time_limit` is kept, from the body's bytes to the checked plan.

python -m benchmarks.time_limit [--sizes 100 1000 3000] [--limits 0.1 0.5 2]
"""

import argparse
import time

import orjson

from benchmarks.generated import mixed_fleet_day, one_way_day, plain_day, windowed_day
from wellworn.formats.json_body import load_json
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.solver.solve import solve, warm_up


def tour(size, seed):
    return {name: value for name, value in plain_day(size, seed).items() if name != "capacity"}


KINDS = {"plain": plain_day, "tour": tour, "matrix": one_way_day, "two sizes": mixed_fleet_day, "windows": windowed_day}


def measure(request, limit):
    """The seconds until the body was parsed and until the plan was ready, and the stops left out."""
    body = orjson.dumps(request | {"options": {"time_limit": limit}})
    started = time.monotonic()
    instance = parse_request(load_json(body))
    parsed = time.monotonic()
    solution = solve(instance, shipped_model(instance.problem), model_version=None, started=started)
    return parsed - started, time.monotonic() - started, len(solution.unassigned)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000, 3000])
    parser.add_argument("--limits", type=float, nargs="+", default=[0.1, 0.5, 2])
    args = parser.parse_args()
    warm_up()
    for kind in plain_day, tour:
        measure(kind(20, 0), 0.01)
    print("| day | stops | time_limit | parsing | in all | unassigned | within 10% + 50 ms |\n" + "|---" * 7 + "|")
    for name, kind in KINDS.items():
        for size in (size for size in args.sizes if name != "matrix" or size <= 3000):
            request = kind(size, 0)
            for limit in args.limits:
                parsing, total, unassigned = measure(request, limit)
                kept = "yes" if total <= 1.1 * limit + 0.05 else "**no**"
                row = name, f"{size:,}", f"{limit:g} s", f"{parsing:.3f} s", f"{total:.3f} s", str(unassigned), kept
                print(f"| {' | '.join(row)} |", flush=True)


if __name__ == "__main__":
    main()
