"""Drift on real grocery days, 15 at a time: how often changed rules are found, and how often unchanged days alarm.

Each trial splits all the days at random into a stored task and a call of 15 others, beside the base model's tasks.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.callers import print_table
from benchmarks.drift import share
from wellworn.drift.fingerprint import observe, observe_all
from wellworn.drift.patterns import Pattern
from wellworn.drift.stream import Stream
from wellworn.drift.verdict import assess
from wellworn.formats.reading import read
from wellworn.learning.evaluation.sets import shipped_sets
from wellworn.problem.day import day_of
from wellworn.problem.request import parse_request

STORED, ASKED = 30, 15


def windows_halved(instance):
    """About their middles."""
    windows, stops = instance.windows.copy(), instance.stops
    windows[stops] = (windows[stops] + windows[stops].mean(axis=1, keepdims=True)) / 2
    return replace(instance, windows=windows)


def visits_doubled(instance):
    return replace(instance, services=2 * instance.services)


CHANGES = {"nothing changed": lambda day: day, "windows halved": windows_halved, "visits doubled": visits_doubled}


def in_traffic(earlier, asked, patterns):
    """The watcher's verdict, when the asked days have come after some unchanged ones."""
    stream = Stream()
    stream.recent.extend([*earlier, *asked])
    return stream.look(patterns)


def rows(folder, trials):
    paths = sorted((folder / "grocery").glob("*/*.txt"))
    instances = [parse_request(read(path.read_bytes(), path.name)) for path in paths]
    observed = {name: [observe(day_of(change(each))) for each in instances] for name, change in CHANGES.items()}
    base = [Pattern(name, observe_all(each.instances)) for name, each in shipped_sets("cvrp").items()]
    unchanged = observed["nothing changed"]
    yield "days", str(len(instances))
    for name, changed in observed.items():
        rng, calls, looks = np.random.default_rng(0), [], []
        for _ in range(trials):
            stored, asked, earlier = np.split(rng.permutation(len(instances)), [STORED, STORED + ASKED])
            patterns = [*base, Pattern("grocery", [unchanged[day] for day in stored])]
            days = [changed[day] for day in asked]
            calls.append(assess(days, patterns))
            looks.append(in_traffic([unchanged[day] for day in earlier], days, patterns))
        yield f"{name}: new, in a call", share([each.verdict == "new" for each in calls])
        yield f"{name}: new, in traffic", share([each.verdict == "new" for each in looks])
        yield f"{name}: the first summary", calls[0].summary


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", default=Path("../shared/data"))
    parser.add_argument("--trials", type=int, default=500)
    args = parser.parse_args()
    print_table(rows(args.data, args.trials))


if __name__ == "__main__":
    main()
