"""Drift in a site's driven days: false alarms and detections on generated sites, and when `planner` alarms.

A site is looked at after each date, as the service does.
"""

import argparse
import datetime
import json
from pathlib import Path

import numpy as np

from benchmarks.callers import print_table
from wellworn.drift.habits import RECENT_DATES, assess_habits
from wellworn.habits.businesses.rounds import Rounds
from wellworn.sites.history import History
from wellworn.sites.reading import parse_driven_day

STEADY_DATES, CHANGED_DATES = 50, 15
FIRST_SEED = 50_000


class SteadyRounds(Rounds):
    """Its planner still adapts the rounds from day to day, but draws them anew only when told to."""

    def _change(self):
        pass

    def change(self):
        super()._change()


def generated(seed):
    business = SteadyRounds(np.random.default_rng(seed), stops=40)
    for number in range(STEADY_DATES + CHANGED_DATES):
        if number == STEADY_DATES:
            business.change()
        week, weekday = divmod(number, 5)
        date = datetime.date(2024, 1, 1) + datetime.timedelta(weeks=week, days=weekday)
        yield from ({"date": str(date), **body} for body in business.drive(week, weekday))


def alarms(bodies):
    """The counts of days after which the verdict is `new`."""
    days = [parse_driven_day(body)[0] for body in bodies]
    counts = range(2 * RECENT_DATES, len(days) + 1)
    return [count for count in counts if assess_habits(History("site", days[:count])).verdict == "new"]


def rows(folder, sites):
    found = [alarms(generated(FIRST_SEED + number)) for number in range(sites)]
    false_alarms = [sum(count <= STEADY_DATES for count in counts) for counts in found]
    looks = sites * (STEADY_DATES - 2 * RECENT_DATES + 1)
    yield "steady sites with a false alarm", f"{np.count_nonzero(false_alarms)} of {sites}"
    yield "looks at them that alarm", f"{sum(false_alarms)} of {looks}"
    quiet = [counts for counts, false in zip(found, false_alarms, strict=True) if not false]
    delays = [counts[0] - STEADY_DATES for counts in quiet if counts]
    yield "new rounds found", f"{len(delays)} of {len(quiet)}, after a median of {np.median(delays):.0f} dates"
    lines = (folder / "driven/planner.jsonl").read_text().splitlines()
    yield "`planner` alarms after its days", alarms(json.loads(line)["day"] for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sites", type=int, default=30)
    arguments = parser.parse_args()
    print_table(rows(arguments.data, arguments.sites))
