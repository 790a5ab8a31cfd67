"""Sites with habits that the shipped policy has never seen, so that there is much to learn and to forget."""

from functools import cache

import numpy as np

from tests.support.driven import date_of
from wellworn.sites.reading import parse_driven_day

STOPS = 14


@cache
def contrary_days(habit, dates=14):
    """One tour a day of the same customers. It is `shuffled` anew each day, or the day before's `reversed`."""
    rng = np.random.default_rng(len(habit))
    points = rng.uniform(-5000, 5000, (STOPS, 2)).tolist()
    stops = [{"id": n, "customer": f"customer {n}", "x": x, "y": y} for n, (x, y) in enumerate(points)]
    tour = list(range(STOPS))
    days = []
    for number in range(dates):
        tour = tour[::-1] if habit == "reversed" else rng.permutation(STOPS).tolist()
        body = {"date": str(date_of(number)), "depot": {"x": 0, "y": 0}, "stops": stops, "routes": [tour]}
        days.append(parse_driven_day(body)[0])
    return days
