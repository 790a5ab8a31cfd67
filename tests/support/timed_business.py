"""A generated business whose true times differ from those that it states, and whose records are dirty."""

import math

import numpy as np

from tests.support.driven import date_of

HOUR = 3600
STATED_SPEED = 9
STATED_SERVICE = 300


class TimedBusiness:
    """Short legs, the centre and the rush hours of workdays are slow. A visit depends on its customer and its load.

    With `unrest`, each day and each driver has a pace of its own, and now and then a visit is held up for long.
    """

    def __init__(self, seed, customers=150, share=0.6, window_hours=2, unrest=1):
        rng = np.random.default_rng(seed)
        self.seed, self.share, self.unrest = seed, share, unrest
        centres = rng.normal(0, 5000, (5, 2))
        self.places = np.vstack(
            [[0, 0], centres[rng.integers(5, size=customers)] + rng.normal(0, 1500, (customers, 2))]
        )
        self.centre = centres[0]
        self.opens = 8 * HOUR + HOUR / 2 * rng.integers(0, 18, customers + 1)
        self.window = window_hours * HOUR
        self.habits = rng.uniform(0.8, 1.3) * np.exp(rng.normal(0, rng.uniform(0.2, 0.5), customers + 1))
        self.slowness = rng.uniform(0.9, 1.2)
        self.rush = [rng.uniform(1.2, 1.6), rng.uniform(1.2, 1.6)]
        self.noise = rng.uniform(0.1, 0.25), rng.uniform(0.15, 0.35)

    def day(self, number, **options):
        rng = np.random.default_rng([self.seed, number])
        ordering = 1 + np.flatnonzero(rng.random(len(self.places) - 1) < self.share)
        stops = []
        for customer in ordering.tolist():
            x, y = self.places[customer].tolist()
            opens = float(self.opens[customer])
            stop = {"id": f"{number}-{customer}", "customer": customer, "x": x, "y": y}
            times = {"service": STATED_SERVICE, "window": [opens, opens + self.window]}
            stops.append(stop | times | {"demand": int(rng.integers(1, 9))})
        return {
            "date": str(date_of(number)),
            "depot": {"x": 0, "y": 0},
            "stops": stops,
            "vehicles": [{"id": "van", "count": 60, "capacity": 80, "shift": [6 * HOUR, 23 * HOUR]}],
            "speed": STATED_SPEED,
            "options": {"objective": "duration", **options},
        }

    def routes_by_window(self, request, count=4):
        """A plan that needs no search: the stops are dealt out in the order of their windows."""
        in_order = sorted(request["stops"], key=lambda stop: stop["window"])
        return [
            {
                "vehicle": "van",
                "unit": 1 + first,
                "start": 7.5 * HOUR,
                "stops": [stop["id"] for stop in in_order[first::count]],
            }
            for first in range(count)
        ]

    def pace(self, clock, weekday):
        morning, evening = self.rush if weekday < 5 else (1, 1)
        return np.interp(
            clock / HOUR, [6.5, 7.5, 9, 10, 15, 16, 18, 19], [1, morning, morning, 1, 1, evening, evening, 1]
        )

    def usual_visit(self, customer, demand):
        return self.habits[customer] * (150 + 35 * demand)

    def drive(self, request, routes):
        """The body that records the day, had each route of a plan left on time and kept its order."""
        number = (np.datetime64(request["date"]) - np.datetime64(date_of(0))).astype(int)
        rng = np.random.default_rng([self.seed, number, 1])
        stop_of = {stop["id"]: stop for stop in request["stops"]}
        weather = rng.normal(1, 0.04 * self.unrest)
        driven = []
        for route in routes:
            driver = weather * rng.normal(1, 0.04 * self.unrest)
            clock, here = route["start"], 0
            arrivals, departures = [], []
            for stop in map(stop_of.get, route["stops"]):
                clock += (
                    driver
                    * self.usual_drive(here, stop["customer"], clock, number % 7)
                    * _around_one(rng, self.noise[0])
                )
                arrivals.append(round(clock))
                here = stop["customer"]
                visit = driver * self.usual_visit(here, stop["demand"]) * _around_one(rng, self.noise[1])
                clock = (
                    max(clock, stop["window"][0]) + visit + (rng.random() < 0.01 * self.unrest) * rng.exponential(900)
                )
                departures.append(round(clock))
            end = clock + self.usual_drive(here, 0, clock, number % 7)
            times = {"arrivals": arrivals, "departures": departures, "end": round(end)}
            driven.append({field: route[field] for field in ("vehicle", "unit", "stops", "start")} | times)
        return {field: value for field, value in request.items() if field != "options"} | {"routes": driven}

    def outcome(self, request, routes):
        """The shares of stops that are late and that lie in their ranges, the hours, and the error in minutes."""
        windows = {stop["id"]: stop["window"] for stop in request["stops"]}
        in_time, in_range, errors, seconds = 0, [], [], 0
        for planned, real in zip(routes, self.drive(request, routes)["routes"], strict=True):
            seconds += real["end"] - real["start"]
            for stop, promised, arrival in zip(real["stops"], planned["service_starts"], real["arrivals"], strict=True):
                in_time += arrival <= windows[stop][1]
                errors.append(abs(max(arrival, windows[stop][0]) - promised) / 60)
            ranges = zip(planned.get("arrival_ranges", ()), real["arrivals"], strict=False)
            in_range += [earliest <= arrival <= latest for (earliest, latest), arrival in ranges]
        late = 1 - in_time / len(windows)
        return {
            "late": late,
            "hours": seconds / HOUR,
            "error": np.mean(errors),
            "in range": np.mean(in_range or [np.nan]),
        }

    def usual_drive(self, origin, destination, clock, weekday):
        length = math.dist(self.places[origin], self.places[destination])
        in_centre = np.mean([math.dist(self.places[end], self.centre) < 2500 for end in (origin, destination)])
        free = self.slowness * (1 + 0.25 * in_centre) * (length / 11 + 1.5 * math.sqrt(length))
        return free * self.pace(clock + free / 2, weekday)


def spoiled(body, wrong_share, seed=0):
    """Of the wrong times, some are missing, some were tapped late, and some are on a route with another clock."""
    rng = np.random.default_rng(seed)
    routes = []
    for route in body["routes"]:
        clocks = [lambda time: time, lambda time: time / 60, lambda time: time * 1000, lambda time: time - 2 * HOUR]
        clock = clocks[rng.integers(1, 4) if rng.random() < wrong_share / 3 else 0]

        def tapped(time, clock=clock):
            if time is None:
                return None
            if rng.random() >= wrong_share * 2 / 3:
                return clock(time)
            return None if rng.random() < 1 / 4 else clock(time + rng.choice([HOUR, rng.uniform(-600, 1800)]))

        times = {field: [tapped(time) for time in route[field]] for field in ("arrivals", "departures")}
        routes.append(route | times | {field: tapped(route[field]) for field in ("start", "end")})
    return body | {"routes": routes}


def _around_one(rng, spread):
    return rng.gamma(spread**-2, spread**2)
