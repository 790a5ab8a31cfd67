"""What a long history costs: recording a day, and planning one beside the same day with no site.

Each history is of one generated business with recorded times, whose first weeks repeat under later dates. After each
recording a day is planned with given times, and then twice with learned ones, of which the first has to learn them.
"""

import argparse
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

import wellworn
from benchmarks.callers import print_table
from tests.support.driven import date_of
from tests.support.timed_business import TimedBusiness
from wellworn.policies.model import shipped_model
from wellworn.problem.request import parse_request
from wellworn.sites.reading import parse_driven_day
from wellworn.solver.solve import solve
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store

DISTINCT_DAYS = 7
REPEATS = 3


def seconds(clock, work, *arguments):
    started = clock()
    work(*arguments)
    return clock() - started


def rows(store, clock, stops, dates):
    site = f"{dates:,} days of {stops:,} stops"
    business = TimedBusiness(0, customers=round(stops / 0.6))
    requests = [business.day(number, effort=2) for number in range(DISTINCT_DAYS)]
    bodies = [business.drive(request, wellworn.solve(request).to_dict()["routes"]) for request in requests]
    days = [parse_driven_day(body)[0] for body in bodies]
    for number in range(dates):
        store.sites.record(site, replace(days[number % DISTINCT_DAYS], date=date_of(number)))

    def record(number):
        store.sites.record(site, parse_driven_day(bodies[number % DISTINCT_DAYS] | {"date": str(date_of(number))})[0])

    def plan(request):
        instance = parse_request(request)
        solve(instance, shipped_model("cvrp"), model_version=1, history=store.sites.history_for(instance))

    yield f"{site}: reading the history anew", f"{seconds(clock, store.sites.history, site):.2f} s"
    recordings, plain = [], []
    informed = {"with given times": [], "that learns the times": [], "with learned times": []}
    for number in range(dates, dates + REPEATS):
        recordings.append(seconds(clock, record, number))
        plain.append(seconds(clock, plan, business.day(number + 1)))
        for times, durations in zip(["given", "learned", "learned"], informed.values(), strict=True):
            durations.append(seconds(clock, plan, business.day(number + 1, times=times) | {"site": site}))
    yield f"{site}: recording one", f"{median(recordings):.3f} s"
    for name, durations in informed.items():
        yield f"{site}: a plan {name}", f"{sum(durations) / sum(plain):.2f} times {sum(plain) / REPEATS:.2f} s"
    yield f"{site}: the database", f"{store.settings.sqlite_file.stat().st_size / 2**20:.0f} MiB"
    yield f"{site}: deleting a customer", f"{seconds(clock, store.sites.delete_customer, site, '1'):.1f} s"
    yield f"{site}: the most memory so far", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10:.0f} MiB"


def all_rows(clock, sizes):
    for stops, dates in sizes:
        with tempfile.TemporaryDirectory() as folder, Store.open(StoreSettings(data_dir=Path(folder))) as store:
            yield from rows(store, clock, stops, dates)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", nargs=2, type=int, action="append", metavar=("STOPS", "DAYS"))
    parser.add_argument("--cpu-time", action="store_true", help="for a machine that is not quiet")
    arguments = parser.parse_args()
    sizes = arguments.size or [(300, 365), (300, 3650), (1000, 1095)]
    print_table(all_rows(time.process_time if arguments.cpu_time else time.perf_counter, sizes))
