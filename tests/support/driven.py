"""Small driven days, as bodies of `POST /sites/{site}/days`."""

import datetime

import numpy as np

from wellworn.sites.reading import parse_driven_day

FIRST_DATE = datetime.date(2026, 3, 2)


def date_of(number):
    return FIRST_DATE + datetime.timedelta(number)


def driven_body(number=0, routes=(("ann", "bob"), ("cy", "di")), **more):
    """A day on which each route serves these customers. An order's id is its customer's name after `order-`."""
    customers = sorted({customer for route in routes for customer in route})
    stops = [
        {"id": f"order-{name}", "customer": name, "x": 10 * ord(name[0]) - 900, "y": 7 * len(name), "demand": 1}
        for name in customers
    ]
    return {
        "date": str(date_of(number)),
        "depot": {"x": 0, "y": 0},
        "stops": stops,
        "vehicles": [{"id": "van", "count": 4, "capacity": 3}],
        "routes": [
            {"vehicle": "van", "unit": unit, "stops": [f"order-{name}" for name in route]}
            for unit, route in enumerate(routes, 1)
        ],
        **more,
    }


def driven_day(*arguments, **more):
    return parse_driven_day(driven_body(*arguments, **more))[0]


def customers_on(day):
    return [[day.customers[stop] for stop in route.stops] for route in day.routes]


def changing_rounds(dates, changes_on=None, weekday_rounds=1):
    """Three rounds of which most customers order each day. From one date on, they are other rounds."""
    rng = np.random.default_rng(0)
    names = [f"{letter}{'o' * length}" for letter in "abcdefghij" for length in range(3)]
    bodies = []
    for number in range(dates):
        has_changed = changes_on is not None and number >= changes_on
        rounds = np.random.default_rng([has_changed, number % weekday_rounds]).permutation(names).reshape(3, -1)
        routes = [[name for name in usual.tolist() if rng.random() < 0.8] for usual in rounds]
        bodies.append(driven_body(number, routes, vehicles=[{"id": "van", "count": 3, "capacity": 10}]))
    return bodies
