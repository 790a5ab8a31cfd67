"""Our sum of priorities beside that of VROOM at level 5, on days with too few vans.

python -m benchmarks.overbooked CACHE_FOLDER [--seeds 4] [--shape NAME] [--effort N]

Both run with their default options, so no clock is involved. VROOM's answers are kept in the folder, and beside them
the requests, for `wellworn solve`.
"""

import argparse
import hashlib
import json
import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tests.support.vroom import solved_by_vroom, solved_by_wellworn
from tests.support.vroom_requests import HOUR

SIZES = (24, 40, 60, 90)
"""Orders of a day, by seed."""
SHARE_THAT_FITS = 0.55
ORDERS_A_VAN = 20
STEPS = (0, 0, 1, 5, 10, 30, 60, 100)


@dataclass(frozen=True)
class Shape:
    """What runs short, and how priorities are drawn: from `STEPS`, evenly, or in proportion to the load."""

    short_of: tuple[str, ...]
    priorities: str = "steps"
    has_shipments: bool = False


SHAPES = {
    "room": Shape(("room",)),
    "room-even": Shape(("room",), "even"),
    "room-by-load": Shape(("room",), "load"),
    "two-loads": Shape(("room", "volume"), "even"),
    "time": Shape(("time",)),
    "windows": Shape(("time", "windows"), "even"),
    "shipments": Shape(("time", "room"), has_shipments=True),
    "all": Shape(("room", "time", "windows", "skills", "breaks")),
}


def overbooked_day(shape, seed):
    rng = np.random.default_rng([seed, *repr(shape).encode()])
    orders = SIZES[seed % len(SIZES)]
    vans = math.ceil(orders / ORDERS_A_VAN)
    shipments = orders // 4 if shape.has_shipments else 0
    points = rng.random((1 + orders + shipments, 2))
    durations = 1800 * np.linalg.norm(points[:, None] - points, axis=2)
    loads = rng.integers(1, 13, (orders, 2 if "volume" in shape.short_of else 1))
    services = rng.integers(120, 1500, orders)
    priorities = {
        "steps": rng.choice(STEPS, orders),
        "even": rng.integers(0, 101, orders),
        "load": 7 * loads[:, 0] + rng.integers(0, 10, orders),
    }[shape.priorities]
    shift = round(SHARE_THAT_FITS * (services.sum() + 350 * orders) / vans) if "time" in shape.short_of else 24 * HOUR
    room = loads.sum(axis=0) * (SHARE_THAT_FITS / vans if "room" in shape.short_of else 1)

    def task(order, place):
        fields = {"id": order, "location_index": place, "service": int(services[order])}
        if "windows" in shape.short_of:
            opens = int(rng.integers(0, shift - HOUR // 2))
            fields["time_windows"] = [[opens, opens + HOUR]]
        return fields

    def order_fields(order):
        needs_skill = "skills" in shape.short_of and rng.random() < 0.3
        return {"priority": int(priorities[order]), "skills": [1] if needs_skill else []}

    def vehicle(number):
        fields = {"id": number, "start_index": 0, "end_index": 0, "time_window": [0, shift], "skills": [number % 2]}
        if "breaks" in shape.short_of:
            fields["breaks"] = [{"id": 1, "service": 900, "time_windows": [[shift // 3, 2 * shift // 3]]}]
        return fields | {"capacity": room.astype(int).tolist()}

    def shipment(order):
        ends = {"pickup": task(order, 1 + order), "delivery": task(order, 1 + orders + order)}
        return ends | order_fields(order) | {"amount": loads[order].tolist()}

    def job(order):
        return task(order, 1 + order) | order_fields(order) | {"delivery": loads[order].tolist()}

    return {
        "vehicles": [vehicle(number) for number in range(vans)],
        "shipments": [shipment(order) for order in range(shipments)],
        "jobs": [job(order) for order in range(shipments, orders)],
        "matrices": {"car": {"durations": durations.round().astype(int).tolist()}},
    }


def vrooms_summary(name, request, cache):
    text = json.dumps(request)
    kept = cache / f"{name}.vroom-{hashlib.sha256(text.encode()).hexdigest()[:12]}.json"
    if not kept.exists():
        (cache / f"{name}.json").write_text(text)
        kept.write_text(json.dumps(solved_by_vroom(request)))
    return json.loads(kept.read_text())["summary"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cache", type=Path)
    parser.add_argument("--seeds", type=int, default=len(SIZES))
    parser.add_argument("--shape", choices=SHAPES, action="append")
    parser.add_argument("--effort", type=float)
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    options = {} if args.effort is None else {"effort": args.effort}

    print("Each cell has Wellworn's figure, then VROOM's.\n")
    print("| day | lead | priority | unassigned | cost |\n|---|--:|---|---|---|")
    leads = []
    for shape in args.shape or SHAPES:
        for seed in range(args.seeds):
            name = f"{shape}-{seed}"
            request = overbooked_day(SHAPES[shape], seed)
            theirs = vrooms_summary(name, request, args.cache)
            ours = solved_by_wellworn(request | {"options": options})["summary"]
            leads.append(ours["priority"] / theirs["priority"] - 1)
            cells = [f"{ours[total]}; {theirs[total]}" for total in ("priority", "unassigned", "cost")]
            print(f"| {name} | {leads[-1]:+.2%} | {' | '.join(cells)} |", flush=True)
    lower, higher = sum(lead < 0 for lead in leads), sum(lead > 0 for lead in leads)
    print(f"\nOur sum is lower on {lower} of {len(leads)} days, and higher on {higher}.")
    print(f"Our lead is {np.mean(leads):+.2%} on average, and {min(leads):+.2%} at worst.")


if __name__ == "__main__":
    main()
