"""Days that are planned again as they go, and tiny ones against a search of all their plans.

python -m benchmarks.under_way [--days 5] [--tiny-days 300]

A wholesaler's day has 300 orders, of which 60 come in late. It is planned again every half hour, with each van up to
20 minutes behind, and one breaks down at 10:00. A simulation that knows where all goods are judges every plan.
"""

import argparse
import time
from collections import Counter
from statistics import median

import wellworn
from benchmarks.one_core import restart_on_one_core
from tests.support.brute_force import best_score, day_in_traffic, day_under_way, excess_lateness, is_as_good
from tests.support.ruled_days import HOUR, slot_request
from tests.support.under_way import World

SIZE = 300
LATE_ORDERS = 60
HALF_HOURS = range(8 * HOUR + 1800, 15 * HOUR + 1, 1800)
VANS = {"id": "van", "count": 18, "capacity": 80, "shift": [7 * HOUR, 18 * HOUR], "max_trips": 3, "reload_time": 900}
LUNCH = {"duration": 1800, "window": [11.5 * HOUR, 13.5 * HOUR]}


def wholesalers_day(seed, options):
    request = slot_request(seed, SIZE, window=3 * HOUR)
    request |= {"vehicles": [VANS | {"breaks": [LUNCH]}], "options": options}
    for number, stop in enumerate(request["stops"]):
        stop["id"] = f"s{number}"
    for stop in request["stops"][:LATE_ORDERS]:
        stop["window"] = [8 * HOUR, 17 * HOUR]
    return World(request, [stop["id"] for stop in request["stops"][:LATE_ORDERS]], seed=seed, spread=300)


def drivers(routes):
    return {name: (route["vehicle"], route["unit"]) for route in routes for name in route["stops"]}


def follow(world, counts, seconds, cpu_seconds):
    answer = wellworn.solve(world.request()).to_dict()
    world.adopt(answer)
    for now in HALF_HOURS:
        before = drivers(answer["routes"])
        world.advance(now, delay=1200, new_orders=6, breakdowns=now == 10 * HOUR)
        request = world.request()
        began, cpu_began = time.perf_counter(), time.process_time()
        answer = wellworn.solve(request).to_dict()
        seconds.append(time.perf_counter() - began)
        cpu_seconds.append(time.process_time() - cpu_began)
        world.adopt(answer)
        counts["faults"] += len(world.faults(request, answer))
        counts["moved"] += sum(before.get(name, new) != new for name, new in drivers(answer["routes"]).items())
    counts["unassigned"] += len(answer["unassigned"])


def again(args):
    print("| options | plans | faults | moved a plan | unassigned at 15:00 | median | slowest | median CPU |")
    print("|---|--:|--:|--:|--:|--:|--:|--:|")
    for name, options in {"default": {}, "move_cost 2000": {"move_cost": 2000}}.items():
        counts, seconds, cpu_seconds = Counter(), [], []
        for seed in range(args.days):
            follow(wholesalers_day(seed, options), counts, seconds, cpu_seconds)
        figures = f"{counts['faults']} | {counts['moved'] / len(seconds):.1f} | {counts['unassigned']}"
        times = " | ".join(f"{each:.3f} s" for each in (median(seconds), max(seconds), median(cpu_seconds)))
        print(f"| {name} | {len(seconds)} | {figures} | {times} |", flush=True)


def optimal(args):
    seeds = range(args.tiny_days)
    print("| tiny days | as good as the best |\n|---|--:|")
    for name, day_of in {"in traffic": day_in_traffic, "under way": day_under_way}.items():
        scored = [(request, best_score(request)) for request in map(day_of, seeds)]
        verdicts = [is_as_good(request, best) for request, best in scored if best is not None]
        print(f"| {name} | {sum(verdicts)} of {len(verdicts)} |", flush=True)
    excesses = [excess for seed in seeds for excess in excess_lateness(day_under_way(seed, most_delay=300))]
    print(f"| lateness of a late van | {sum(excess < 1e-3 for excess in excesses)} of {len(excesses)} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--days", type=int, default=5)
    parser.add_argument("--tiny-days", type=int, default=300)
    arguments = parser.parse_args()
    restart_on_one_core()
    if arguments.days:
        again(arguments)
    if arguments.tiny_days:
        optimal(arguments)
