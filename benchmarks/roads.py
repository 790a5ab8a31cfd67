"""Large days on the roads of Monaco, from a real OSRM server with its default limits.

python -m benchmarks.roads DATA [--places 3000] [--runs 5]
"""

import argparse
import resource
import shutil
import tempfile
import time
from pathlib import Path

import numpy as np

import wellworn
from benchmarks.callers import print_table
from tests.support.osrm import OsrmServer, prepare
from tests.support.servers import running

SOUTH_WEST, NORTH_EAST = (43.727, 7.412), (43.748, 7.435)


def day(places, seed):
    corners = np.random.default_rng(seed).uniform(SOUTH_WEST, NORTH_EAST, (places - 1, 2))
    stops = [{"lat": lat, "lon": lon, "demand": 1} for lat, lon in corners.tolist()]
    return {"depot": {"lat": 43.7384, "lon": 7.4195}, "stops": stops, "capacity": 100, "metric": "road"}


def solve_days(osrm_url, places, runs):
    for seed in range(runs):
        began = time.perf_counter()
        try:
            outcome = f"{len(wellworn.solve(day(places, seed), osrm_url=osrm_url).unassigned)} stops unassigned"
        except wellworn.WellwornError as error:
            outcome = f"failed: {error}"
        yield f"{places:,} places, run {seed + 1}", f"{outcome}, in {time.perf_counter() - began:.0f} s"
    yield "peak memory", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000:.0f} MB"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--places", type=int, default=3_000)
    parser.add_argument("--runs", type=int, default=5)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        map_file = Path(shutil.copy(args.data / "roads" / "monaco.osm.pbf", folder))
        with running(OsrmServer(prepare(map_file))) as server:
            print_table(solve_days(server.url, args.places, args.runs))


if __name__ == "__main__":
    main()
