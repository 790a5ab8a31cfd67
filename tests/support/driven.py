"""Small driven days, as bodies of `POST /sites/{site}/days`."""

import datetime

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
