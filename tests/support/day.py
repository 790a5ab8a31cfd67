"""A request as the tests' own judges read it: from its JSON alone, with nothing imported from Wellworn."""

import math
from fractions import Fraction
from itertools import accumulate

TOLERANCE = 1e-6
ALWAYS = [0, math.inf]
_VEHICLE = {
    "count": 1,
    "capacity": None,
    "shift": ALWAYS,
    "return_to_depot": True,
    "max_distance": math.inf,
    "max_duration": math.inf,
    "max_stops": math.inf,
    "max_trips": 1,
    "reload_time": 0,
    "speed_factor": 1,
    "fixed_cost": 0,
    "distance_cost": 1,
    "time_cost": 0,
    "min_paid": 0,
    "overtime_after": math.inf,
    "overtime_cost": 0,
    "skills": [],
}


class Day:
    """Places are numbered as a matrix's rows. A vehicle is its entry, with all defaults filled in."""

    def __init__(self, request):
        self.request = request = _without_nulls(request)
        self.places = [request.get("depot", {}), *map(_without_nulls, request["stops"])]
        self.stops = {self.places[k].get("id", k): k for k in range(1, len(self.places))}
        self.is_timed = "speed" in request or "durations" in request
        self.pickup_of = {
            k: self.stops[self.places[k]["pickup_at"]] for k in self.stops.values() if "pickup_at" in self.places[k]
        }
        self.delivery_of = {pickup: delivery for delivery, pickup in self.pickup_of.items()}
        endless = {"id": None, "count": len(self.stops), "capacity": request.get("capacity")}
        entries = request.get("vehicles", [endless if "capacity" in request else {"id": None}])
        self.fleet = {}
        for position, entry in enumerate(entries, 1):
            vehicle = _VEHICLE | {"id": position} | entry
            start, end, depot = (self._add(entry.get(side)) for side in ("start", "end", "depot"))
            vehicle |= {"start": start or depot, "end": end or depot, "depot": depot}
            vehicle["breaks"] = [{"id": k} | rest for k, rest in enumerate(entry.get("breaks", []), 1)]
            self.fleet[vehicle["id"]] = vehicle
        self._first_position = len(self.places)
        for route in request.get("initial_routes", []):
            self._add(route.get("position") if isinstance(route, dict) else None)
        prices = {"fixed_cost", "distance_cost", "time_cost", "overtime_cost", "late_cost", "skip_cost"}
        has_costs = any(prices & entry.keys() for entry in (*entries, *self.places))
        self.objective = request.get("options", {}).get("objective", "cost" if has_costs else "distance")

    def _add(self, place):
        if place is None:
            return 0
        self.places.append(place)
        return len(self.places) - 1

    def row_of_position(self, number):
        return self._first_position + number

    def leg(self, vehicle, i, j):
        """Length and seconds: infinite where the road is closed, and NaN where the request does not tell."""
        if i == j:
            return 0, 0
        lacks_row = any(max(i, j) >= len(self.request[name]) for name in self.request.keys() & {"matrix", "durations"})
        if lacks_row or self.request.get("metric") == "road":
            return math.nan, math.nan
        cells = {name: self.request[name][i][j] for name in ("matrix", "durations") if name in self.request}
        if None in cells.values():
            return math.inf, math.inf
        length = cells["matrix"] if "matrix" in cells else self._straight(self.places[i], self.places[j])
        length = cells["durations"] if length is None else length
        seconds = cells.get("durations", length / self.request.get("speed", math.inf))
        return length, seconds / vehicle["speed_factor"]

    def _straight(self, a, b):
        if "x" in a:
            length = math.dist((a["x"], a["y"]), (b["x"], b["y"]))
            return int(length + 0.5) if self.request.get("metric") == "euclidean_rounded" else length
        if "lat" in a:
            return 2 * 6_371_008.8 * math.asin(min(1, math.dist(_on_sphere(a), _on_sphere(b)) / 2))
        return None

    def arrival(self, clock, seconds):
        """After so many seconds of driving on free roads."""
        factor = 1
        for change, next_factor in [*self.request.get("traffic", []), (math.inf, 1)]:
            if clock + seconds * factor <= change:
                break
            if change > clock:
                seconds, clock = seconds - (change - clock) / factor, change
            factor = next_factor
        return clock + seconds * factor

    def windows(self, stop):
        place = self.places[stop]
        return place.get("windows", [place.get("window", ALWAYS)])

    def visit_seconds(self, stop, last_length):
        place = self.places[stop]
        return place.get("service", 0) + (place.get("setup", 0) if last_length > 0 else 0)

    def has_skills(self, vehicle, stop):
        return set(self.places[stop].get("skills", [])) <= set(vehicle["skills"])

    def allows(self, vehicle, stop):
        return vehicle["id"] in self.places[stop].get("vehicles", [vehicle["id"]]) and self.has_skills(vehicle, stop)

    def exchange(self, stop, dimensions):
        """In each dimension, what the depot loads for this stop, and by how much the stop changes the load."""
        delivered = exact(self.places[stop].get("demand", 0), dimensions)
        collected = exact(self.places[stop].get("collect", 0), dimensions)
        picked_up = exact(self.places[self.delivery_of.get(stop, 0)].get("demand", 0), dimensions)
        changes = [more + other - less for more, other, less in zip(collected, picked_up, delivered, strict=True)]
        return exact(0, dimensions) if stop in self.pickup_of else delivered, changes

    def peak_load(self, trip, dimensions, since=0):
        """From when so many of the trip's stops are served."""
        exchanges = [self.exchange(stop, dimensions) for stop in trip]
        peaks = []
        for k in range(dimensions):
            loaded = sum(from_depot[k] for from_depot, _ in exchanges)
            peaks.append(max(list(accumulate((changes[k] for _, changes in exchanges), initial=loaded))[since:]))
        return peaks

    def kept_routes(self):
        """For each initial route that keeps stops: its vehicle, its unit or None, its first stops and its ordered."""
        for route in self.request.get("initial_routes", []):
            if isinstance(route, dict):
                first = [
                    self.stops[name] for name in route["stops"][: route.get("keep_first", 0)] if name in self.stops
                ]
                ordered = [
                    self.stops[name] for name in route["stops"] if route.get("keep_order") and name in self.stops
                ]
                if first or ordered:
                    yield self.fleet[route.get("vehicle", next(iter(self.fleet)))], route.get("unit"), first, ordered


def pay(vehicle, duration):
    overtime = vehicle["overtime_cost"] * max(0, duration - vehicle["overtime_after"])
    return vehicle["time_cost"] * max(duration, vehicle["min_paid"]) + overtime


def exact(amounts, dimensions=None):
    """A load or a capacity as fractions, filled up with zeros."""
    listed = [] if amounts is None else amounts if isinstance(amounts, list) else [amounts]
    fractions = [Fraction(str(amount)) for amount in listed]
    return fractions if dimensions is None else (fractions + [Fraction(0)] * dimensions)[:dimensions]


def _without_nulls(entry):
    return {field: value for field, value in entry.items() if value is not None}


def _on_sphere(place):
    lat, lon = math.radians(place["lat"]), math.radians(place["lon"])
    return math.cos(lat) * math.cos(lon), math.cos(lat) * math.sin(lon), math.sin(lat)
