"""Seeded days that are built around a hidden plan, so that every stop is known to fit."""

import math
import random
from dataclasses import dataclass, field
from itertools import pairwise

from tests.support.day import Day

DISPATCH_RULES = (
    *("dimensions", "windows", "service", "shifts", "max_distance", "max_duration", "own_places", "open_routes"),
    *("tied", "priorities", "closed_roads", "matrices", "duration", "initial_routes"),
)
OPERATION_RULES = (
    *("several_windows", "lateness", "collect", "pairs", "skills", "setup", "release", "costs", "breaks", "trips"),
    *("max_stops", "speed_factor", "longest", "kept"),
)
ALL_RULES = DISPATCH_RULES + OPERATION_RULES
MOST_MATRIX_STOPS = 500
_MOST_KINDS = 300
_SIDE = 1000
_LONGEST_SERVICE = 60


def day_around_a_plan(seed, stops, slack, rules=DISPATCH_RULES, *, chance=0.4, per_route=None):
    """A request with just the hidden plan's vehicles, whose limits are `slack` above what that plan needs.

    Each of `rules` is used with this `chance`. Days of more than `MOST_MATRIX_STOPS` have no matrix.
    """
    return day_and_its_plan(seed, stops, slack, rules, chance=chance, per_route=per_route)[0]


def day_and_its_plan(seed, stops, slack, rules=DISPATCH_RULES, *, chance=0.4, per_route=None):
    """The request, and the hidden plan in the form of `initial_routes`."""
    rng = random.Random(f"built {seed}")
    used = {rule for rule in sorted(rules) if rng.random() < chance}
    if stops > MOST_MATRIX_STOPS:
        used -= {"matrices", "closed_roads"}
    builder = _Builder(rng, used, slack)
    builder.build(stops, per_route or rng.randint(2, max(2, min(stops, 30))))
    builder.request["options"]["seed"] = seed
    return builder.request, [route.as_initial() for route in builder.routes]


@dataclass
class _HiddenRoute:
    vehicle: dict
    stops: list
    reloads: list = field(default_factory=list)

    @property
    def trips(self):
        return [self.stops[first:last] for first, last in pairwise([0, *self.reloads, len(self.stops)])]

    def as_initial(self):
        route = {"vehicle": self.vehicle["id"], "stops": [stop["id"] for stop in self.stops]}
        return route | ({"reloads": self.reloads} if self.reloads else {})


class _Builder:
    def __init__(self, rng, rules, slack):
        self.rng, self.rules, self.slack = rng, rules, slack
        self.dimensions = rng.choice([2, 3]) if "dimensions" in rules else 1
        self.origin = rng.choice([0, 28_800, 1_790_000_000]) if "shifts" in rules else 0
        self.request = {"depot": self._point(), "speed": 1, "options": {}}
        self.routes = []

    def build(self, size, per_route):
        self.request["stops"] = [{"id": f"s{k}", **self._point(), "demand": self._amount()} for k in range(size)]
        self._lay_routes(math.ceil(size / per_route))
        self._equip_vehicles()
        for route in self.routes:
            self._furnish_stops(route)
        self._add_roads()
        day = Day(self.request)
        for route in self.routes:
            self._fit_limits(day, route)
        self._add_earlier_plan()
        for objective in sorted(self.rules & {"duration", "longest"}):
            self.request["options"]["objective"] = objective

    def _point(self):
        return {"x": round(self.rng.uniform(0, _SIDE), 2), "y": round(self.rng.uniform(0, _SIDE), 2)}

    def _amount(self):
        if self.dimensions == 1:
            return self.rng.randint(1, 9)
        return [round(self.rng.uniform(0.1, 9), 1) for _ in range(self.dimensions)]

    def _some(self, rule, entries, chance):
        return [entry for entry in entries if self.rng.random() < chance] if rule in self.rules else []

    def _lay_routes(self, count):
        """Each route serves a sector around the depot. A limit is tightest where a route has a vehicle to itself."""
        depot, stops = self.request["depot"], self.request["stops"]
        kinds = min(count, self.rng.choice([1, 3, _MOST_KINDS]))
        if self.rules & {"tied", "skills"}:
            kinds = min(count, max(kinds, 2))
        vehicles = self.request["vehicles"] = [{"id": f"v{k}", "count": 0} for k in range(kinds)]
        swept = sorted(stops, key=lambda stop: math.atan2(stop["y"] - depot["y"], stop["x"] - depot["x"]))
        for k in range(count):
            vehicle = vehicles[k % kinds]
            vehicle["count"] += 1
            sector = swept[k * len(stops) // count : (k + 1) * len(stops) // count]
            self.routes.append(_HiddenRoute(vehicle, _in_driving_order(depot, sector)))

    def _equip_vehicles(self):
        rng, vehicles = self.rng, self.request["vehicles"]
        for vehicle in self._some("own_places", vehicles, 0.7):
            vehicle |= {side: self._point() for side in rng.choice([["start"], ["end"], ["start", "end"]])}
        for vehicle in self._some("open_routes", vehicles, 0.6):
            vehicle.pop("end", None)
            vehicle["return_to_depot"] = False
        for vehicle in self._some("shifts", vehicles, 1):
            vehicle["shift"] = [self.origin + rng.randrange(600)] * 2
        for vehicle in self._some("speed_factor", vehicles, 0.7):
            vehicle["speed_factor"] = rng.choice([0.8, 1.25])
        for vehicle in self._some("skills", vehicles, 1):
            vehicle["skills"] = rng.sample(["cold", "crane", "keys", 7], 2)
        for vehicle in self._some("costs", vehicles, 1):
            vehicle |= {"fixed_cost": rng.randrange(1000), "distance_cost": rng.choice([0.5, 1, 2])}
            vehicle["time_cost"] = rng.choice([0, 0.5])
        for vehicle in self._some("trips", vehicles, 0.8):
            vehicle |= {"max_trips": rng.choice([2, 3]), "reload_time": rng.choice([0, 120])}
        for vehicle in self._some("breaks", vehicles, 0.8):
            opens = vehicle.get("shift", [0])[0] + rng.randrange(300, 1500)
            # No visit outlasts the window, so some leg always falls into it.
            vehicle["breaks"] = [{"duration": 120, "window": [opens, opens + 5 * _LONGEST_SERVICE]}]

    def _furnish_stops(self, route):
        rng, vehicle, stops = self.rng, route.vehicle, route.stops
        trips = min(vehicle.get("max_trips", 1), len(stops))
        route.reloads = [k * len(stops) // trips for k in range(1, trips)]
        for rule in "service", "setup":
            for stop in self._some(rule, stops, 0.8):
                stop[rule] = rng.randrange(_LONGEST_SERVICE)
        for stop in self._some("priorities", stops, 1):
            stop["priority"] = rng.randrange(3)
        for stop in self._some("collect", stops, 0.3):
            stop["collect"] = self._amount()
        for stop in self._some("skills", stops, 0.3):
            stop["skills"] = [rng.choice(vehicle["skills"])]
        for stop in self._some("tied", stops, 0.3):
            others = [rng.choice(self.request["vehicles"])["id"]] if rng.random() < 0.3 else []
            stop["vehicles"] = sorted({vehicle["id"], *others})
        for trip in route.trips:
            paired = self._some("pairs", trip, 0.4)
            half = len(paired) // 2
            for pickup, delivery in zip(paired[:half], paired[half:], strict=False):
                del pickup["demand"]
                delivery["pickup_at"] = pickup["id"]

    def _add_roads(self):
        if not self.rules & {"matrices", "closed_roads"}:
            return
        day = Day(self.request)
        driven = {hop for route in self.routes for way in _ways(day, route) for hop in pairwise(way)}
        closed = self.rng.choice([0.1, 0.3, 0.6]) if "closed_roads" in self.rules else 0
        detour = 1.5 if "matrices" in self.rules else 1

        def cell(i, j):
            if i != j and (i, j) not in driven and self.rng.random() < closed:
                return None
            return round(_apart(day.places[i], day.places[j]) * self.rng.uniform(1, detour), 1)

        places = range(len(day.places))
        matrix = self.request["matrix"] = [[cell(i, j) for j in places] for i in places]
        if "matrices" in self.rules:
            del self.request["speed"]
            self.request["durations"] = [
                [length and round(length * self.rng.uniform(0.8, 1.2), 1) for length in row] for row in matrix
            ]

    def _fit_limits(self, day, route):
        """Drives the route without waiting, and raises its vehicle's limits to what that takes."""
        vehicle, known = route.vehicle, day.fleet[route.vehicle["id"]]
        start = departure = clock = known["shift"][0]
        length, due = 0, list(known["breaks"])
        for k, way in enumerate(_ways(day, route)):
            hops = [day.leg(known, *hop) for hop in pairwise(way)]
            length += sum(hop_length for hop_length, _ in hops)
            if k in route.reloads:
                clock = departure = clock + hops[0][1] + known["reload_time"]
            clock += hops[-1][1]
            if due and clock >= due[0]["window"][0]:
                clock += due.pop()["duration"]
            if k < len(route.stops):
                self._fit_times(route.stops[k], start, departure, clock)
                clock += day.visit_seconds(way[-1], hops[-1][0])

        def allow(limit, needed):
            vehicle[limit] = max(vehicle.get(limit, 0), self._above(needed))

        for rule, needed in ("max_distance", length), ("max_duration", clock - start):
            if rule in self.rules:
                allow(rule, needed)
        if "max_stops" in self.rules:
            vehicle["max_stops"] = max(vehicle.get("max_stops", 0), int(self._above(len(route.stops))))
        if "shifts" in self.rules:
            vehicle["shift"] = [start, max(vehicle["shift"][1], start + self._above(clock - start))]
        self._fit_capacity(day, route)

    def _above(self, needed):
        return math.ceil(10 * float(needed) * (1 + self.slack)) / 10

    def _fit_capacity(self, day, route):
        rooms = route.vehicle.get("capacity", [0] * self.dimensions)
        for trip in route.trips:
            peaks = day.peak_load([day.stops[stop["id"]] for stop in trip], self.dimensions)
            rooms = [max(room, self._above(peak)) for room, peak in zip(rooms, peaks, strict=True)]
        route.vehicle["capacity"] = rooms

    def _fit_times(self, stop, start, departure, begins):
        rng = self.rng
        if "release" in self.rules and rng.random() < 0.3:
            stop["release"] = math.floor(rng.uniform(start, departure))
        if not self.rules & {"windows", "several_windows", "lateness"} or rng.random() < 0.2:
            return
        opens = max(0, math.floor(begins - rng.uniform(0, 600)))
        closes = math.ceil(max(start + self._above(begins - start), begins + rng.uniform(0, 600)))
        if "several_windows" in self.rules and rng.random() < 0.5:
            too_early = [[opens - 900, opens - 600]] if opens > 900 else []
            stop["windows"] = [*too_early, [opens, closes], [closes + 600, closes + 900]]
        elif "lateness" in self.rules and rng.random() < 0.3:
            stop |= {"window": [opens, rng.randint(opens, closes)], "late_cost": rng.choice([0.1, 2])}
        else:
            stop["window"] = [opens, closes]

    def _add_earlier_plan(self):
        """Stops to keep come from the hidden plan. The rest is a poor plan, which gives nothing away."""
        earlier, loose = [], {stop["id"]: None for stop in self.request["stops"]}
        # Without a stop in between, a road may be closed or slower, and the kept stops would be refused.
        for route in [] if "matrix" in self.request else self._some("kept", self.routes, 0.5):
            pickups = {stop.get("pickup_at") for stop in route.stops}
            trip = route.trips[0]
            kept = [stop for stop in trip[::2] if "pickup_at" not in stop and stop["id"] not in pickups]
            if names := [stop["id"] for stop in kept]:
                keeps = {"keep_order": True, "keep_first": int(kept[0] is trip[0])}
                earlier.append({"vehicle": route.vehicle["id"], "stops": names} | keeps)
                for name in names:
                    del loose[name]
        names = self._some("initial_routes", loose, 0.8)
        earlier += [route for k in range(len(self.routes)) if (route := names[k :: len(self.routes)])]
        if earlier:
            self.request["initial_routes"] = earlier


def _ways(day, route):
    """For each leg, the places that it passes."""
    vehicle, stops = day.fleet[route.vehicle["id"]], [day.stops[stop["id"]] for stop in route.stops]
    path = [vehicle["start"], *stops, vehicle["end"] if vehicle["return_to_depot"] else stops[-1]]
    return [[i, 0, j] if k in route.reloads else [i, j] for k, (i, j) in enumerate(pairwise(path))]


def _apart(a, b):
    return math.hypot(a["x"] - b["x"], a["y"] - b["y"])


def _in_driving_order(depot, stops):
    """Always to the nearest stop; or, where that would take too long to work out, up and down in strips."""
    if len(stops) > 300:
        width = _SIDE * math.sqrt(3 / len(stops))
        return sorted(stops, key=lambda stop: (stop["x"] // width, stop["y"] * (-1) ** (stop["x"] // width)))
    ordered, left = [depot], list(stops)
    while left:
        nearest = min(range(len(left)), key=lambda k: _apart(ordered[-1], left[k]))
        ordered.append(left.pop(nearest))
    return ordered[1:]
