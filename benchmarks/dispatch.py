"""Wellworn beside PyVRP, OR-Tools and VROOM, with the same time each, on a dispatcher's kinds of day.

python -m benchmarks.dispatch DATA_FOLDER [--seconds 1] [--only rio|matrices|windows]
"""

import argparse
import json
import math
from pathlib import Path
from statistics import fmean

from benchmarks import peers, published
from benchmarks.generated import one_way_day
from wellworn.problem.request import parse_request
from wellworn.solver.solve import warm_up


def rio(folder):
    """Yields a name, a request and its best known distance, if there is one, as the other sets do."""
    for path in sorted((folder / "rio").glob("*.json")):
        day = json.loads(path.read_bytes())
        depot = {"lat": day["origin"]["lat"], "lon": day["origin"]["lng"]}
        parcels = day["deliveries"]
        stops = [{"lat": p["point"]["lat"], "lon": p["point"]["lng"], "demand": p["size"]} for p in parcels]
        yield path.stem, {"depot": depot, "stops": stops, "capacity": day["vehicle_capacity"]}, None


def matrices(_folder):
    for size in 100, 300, 600:
        for per_route in 10, 60:
            yield f"{size} stops, {per_route} a route", one_way_day(size, size + per_route, per_route), None


def windows(folder):
    return published.cases(folder / "windows")


SETS = {"rio": rio, "matrices": matrices, "windows": windows}
PEERS = "PyVRP", "OR-Tools", "VROOM 5", "VROOM 1"


def compare(days, seconds):
    print(f"| day | Wellworn | {' | '.join(PEERS)} |\n|---|{'---|' * (1 + len(PEERS))}")
    rows = []
    for name, request, best_known in days:
        instance = parse_request(request)
        outcomes = [peers.with_wellworn(request, seconds), *(peers.run(peer, instance, seconds) for peer in PEERS)]
        best = best_known or min(outcome.cost for outcome in outcomes)
        rows.append([(outcome.cost / best - 1, outcome.seconds) for outcome in outcomes])
        _print_row(name, rows[-1])
    _print_row("**mean**", [tuple(map(fmean, zip(*column, strict=True))) for column in zip(*rows, strict=True)])


def _print_row(name, cells):
    texts = [f"{f'{gap:.2%}' if math.isfinite(gap) else 'no plan'} in {seconds:.2f} s" for gap, seconds in cells]
    print(f"| {name} | {' | '.join(texts)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--only", choices=SETS)
    args = parser.parse_args()
    warm_up()
    print("Gaps are to the best known plan, or where there is none to the best in the row.")
    for name in [args.only] if args.only else SETS:
        print(f"\n### {name}\n")
        compare(SETS[name](args.folder), args.seconds)


if __name__ == "__main__":
    main()
