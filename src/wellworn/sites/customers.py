"""Where a site's customers are, and who usually drives to them."""

import math
from collections import Counter, defaultdict

from wellworn.sites.history import History

Place = dict[str, float]


def known_places(history: History) -> dict[str, Place]:
    """Each customer's latest coordinates, as a request has them."""
    places = {}
    for day in history.days:
        axes = ("lat", "lon") if day.is_on_globe else ("x", "y")
        for customer, point in zip(day.customers, day.coordinates.tolist(), strict=True):
            if customer and not math.isnan(point[0]):
                places[customer] = dict(zip(axes, point, strict=True))
    return places


def visits_by_driver(history: History) -> dict[str, Counter[tuple[str, int]]]:
    """For each customer, how often each vehicle and unit came. They are empty and 0 where they are not known."""
    visits: dict[str, Counter[tuple[str, int]]] = defaultdict(Counter)
    for day in history.days:
        for route in day.routes:
            for stop in route.stops.tolist():
                visits[day.customers[stop]][route.vehicle, route.unit] += 1
    return visits
