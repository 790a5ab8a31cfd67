"""The best route of one vehicle through each subset of a few stops, under every rule.

Routes grow a stop at a time, in every way there is: with or without a reload, after any of the breaks in any order,
and into each window. One is dropped only for another that is at least as good in every respect.
"""

import math
from collections import defaultdict
from itertools import permutations, product
from operator import le
from typing import NamedTuple

from tests.support.day import TOLERANCE, exact, pay

LATENESS_FIRST = 1e6
"""Under another objective than cost, a route's value has its lateness at so many times the price."""


class Clock(NamedTuple):
    """After a departure at `t`, which may be no later than `leave_by`, the time is `max(t + busy, earliest)`."""

    busy: float
    earliest: float
    leave_by: float

    def after(self, seconds):
        return Clock(self.busy + seconds, self.earliest + seconds, self.leave_by)

    def within(self, opens, closes):
        """Once it has waited for this window; None if it is too late."""
        if self.earliest > closes + TOLERANCE:
            return None
        return Clock(self.busy, max(self.earliest, opens), min(self.leave_by, closes - self.busy))

    def and_also(self, other):
        return Clock(max(self.busy, other.busy), max(self.earliest, other.earliest), min(self.leave_by, other.leave_by))


class Partial(NamedTuple):
    """A route as far as some stop."""

    paid: float
    length: float
    clock: Clock
    leave_from: float
    trips: int
    released: float
    """The current trip has waited for the goods that are released by then."""
    peak: tuple
    gained: tuple
    """What is on board beyond the depot's goods for later stops."""
    late_slopes: tuple
    """Pairs of a departure and a price: each second by which the route leaves after it costs so much."""

    def lateness(self, departure):
        return sum(price * max(0, departure - free_until) for free_until, price in self.late_slopes)


def best_routes(day, vehicle, stops, first=(), ordered=()):
    """The least objective for each set of stops that a route can serve. Bit k of a set stands for `stops[k]`.

    A route begins with `first`, and has all of `ordered` in that order.
    """
    return _Search(day, vehicle, stops, first, ordered).run()


class _Search:
    def __init__(self, day, vehicle, stops, first, ordered):
        self.day, self.vehicle, self.first = day, vehicle, first
        self.bit = {stop: 1 << k for k, stop in enumerate(stops)}
        self.stops = [stop for stop in stops if day.allows(vehicle, stop)]
        self.required = sum(self.bit[stop] for stop in {*first, *ordered})
        self.earlier = {stop: {*ordered[: ordered.index(stop)]} if stop in ordered else set() for stop in stops}
        for delivery in day.pickup_of.keys() & self.bit.keys():
            self.earlier[delivery].add(day.pickup_of[delivery])
        places = {vehicle["depot"], vehicle["start"], vehicle["end"], *stops}
        self.legs = {(i, j): day.leg(vehicle, i, j) for i in places for j in places}
        self._read_loads(stops)

        self.is_priced = day.objective == "cost"
        counts_time = day.objective == "duration" or (day.objective == "longest" and day.is_timed)
        self.per_length = vehicle["distance_cost"] if self.is_priced else int(not counts_time)
        self.counts_time = bool(vehicle["time_cost"] or vehicle["overtime_cost"]) if self.is_priced else counts_time
        self.late_weight = 1 if self.is_priced else LATENESS_FIRST

    def _read_loads(self, stops):
        """As whole numbers, which are much quicker than fractions."""
        rooms = exact(self.vehicle["capacity"])
        exchanges = {stop: self.day.exchange(stop, len(rooms)) for stop in stops}
        scale = math.lcm(*(amount.denominator for both in exchanges.values() for load in both for amount in load))
        self.rooms = [int(room * scale) for room in rooms]
        self.exchanges = {
            stop: [[int(amount * scale) for amount in load] for load in both] for stop, both in exchanges.items()
        }
        self.empty = (0,) * len(rooms)

    def run(self):
        best = {}
        level = defaultdict(list)
        for rested, partial in self._departures():
            level[0, self.vehicle["start"], rested].append(partial)
        for count in range(min(len(self.stops), self.vehicle["max_stops"])):
            fronts = defaultdict(list)
            for (served, here, rested), partials in level.items():
                for stop in self._next_stops(served, count):
                    for partial in partials:
                        for taken, longer in self._extensions(partial, served, here, rested, stop):
                            _keep_if_useful(fronts[served | self.bit[stop], stop, rested | taken], longer)
            level = {key: [partial for _, partial in front] for key, front in fronts.items()}
            for (served, here, rested), partials in level.items():
                if served & self.required == self.required and not self._carries_a_pair(served):
                    for value in (value for partial in partials for value in self._endings(partial, here, rested)):
                        best[served] = min(value, best.get(served, math.inf))
        return best

    def _departures(self):
        # Where a route's duration counts for nothing it leaves at once, and far fewer routes need to be told apart.
        may_put_off = self.counts_time or self.vehicle["max_duration"] < math.inf
        paid = self.vehicle["fixed_cost"] if self.is_priced else 0
        closings = {k: rest["window"][1] for k, rest in enumerate(self.vehicle["breaks"]) if not rest.get("always")}
        for released, passed in product(self._releases(0), {0, *closings.values()}):
            leaves = max(self.vehicle["shift"][0], released, passed)
            rested = frozenset(k for k, closes in closings.items() if closes <= leaves)
            clock = Clock(0 if may_put_off else -math.inf, leaves, math.inf)
            yield rested, Partial(paid, 0, clock, leaves if may_put_off else 0, 1, released, self.empty, self.empty, ())

    def _releases(self, served):
        return {self.day.places[stop].get("release", 0) for stop in self.stops if not served & self.bit[stop]}

    def _next_stops(self, served, count):
        for stop in self.first[count : count + 1] or self.stops:
            is_due = all(served & self.bit[other] for other in self.earlier[stop])
            if is_due and not served & self.bit[stop] and stop in self.stops:
                yield stop

    def _carries_a_pair(self, served):
        pairs = self.day.pickup_of.items()
        return any(served & self.bit.get(pickup, 0) and not served & self.bit[delivery] for delivery, pickup in pairs)

    def _extensions(self, partial, served, here, rested, stop):
        release = self.day.places[stop].get("release", 0)
        length, seconds = self.legs[here, stop]
        if release <= partial.released:
            yield from self._visits(partial, rested, stop, length, seconds, length, 0)
        if served and partial.trips < self.vehicle["max_trips"] and not self._carries_a_pair(served):
            depot = self.vehicle["depot"]
            (way_back, seconds_back), (way_out, seconds_out) = self.legs[here, depot], self.legs[depot, stop]
            seconds = seconds_back + self.vehicle["reload_time"] + seconds_out
            for released in (time for time in self._releases(served) if time >= release):
                reloaded = partial._replace(
                    trips=partial.trips + 1, released=released, peak=self.empty, gained=self.empty
                )
                yield from self._visits(
                    reloaded, rested, stop, way_back + way_out, seconds, way_out, released + seconds_out
                )

    def _visits(self, partial, rested, stop, length, seconds, last_length, not_before):
        if length == math.inf or partial.length + length > self.vehicle["max_distance"] + TOLERANCE:
            return
        from_depot, changes = self.exchanges[stop]
        gained = tuple(map(sum, zip(partial.gained, from_depot, changes, strict=True)))
        peak = tuple(max(old + more, now) for old, more, now in zip(partial.peak, from_depot, gained, strict=True))
        if not all(map(le, peak, self.rooms)):
            return
        total = partial.length + length if self.vehicle["max_distance"] < math.inf else 0
        price, windows = self.day.places[stop].get("late_cost"), self.day.windows(stop)
        for taken, arrival in self._arrivals(partial.clock, rested, seconds):
            for opens, closes in windows:
                is_soft = price is not None and closes == windows[-1][1]
                clock = arrival.within(0, math.inf if is_soft else closes)
                if clock is None or not_before > (math.inf if is_soft else closes) + TOLERANCE:
                    continue
                clock = clock.within(max(opens, not_before), math.inf)
                paid, slopes = partial.paid + self.per_length * length, partial.late_slopes
                if is_soft:
                    paid += price * self.late_weight * max(0, clock.earliest - closes)
                    if (free_until := max(closes, clock.earliest) - clock.busy) < math.inf:
                        slopes += ((free_until, price * self.late_weight),)
                clock = clock.after(self.day.visit_seconds(stop, last_length))
                if self._departure_span(partial, clock) and clock.earliest <= self.vehicle["shift"][1] + TOLERANCE:
                    leaves, trips, released = partial.leave_from, partial.trips, partial.released
                    yield taken, Partial(paid, total, clock, leaves, trips, released, peak, gained, slopes)

    def _arrivals(self, clock, rested, seconds):
        """The breaks taken on a leg, and the clock at its end. The vehicle drives while it waits for a break."""
        due = [k for k in range(len(self.vehicle["breaks"])) if k not in rested]
        for order in (order for count in range(len(due) + 1) for order in permutations(due, count)):
            resting, arrival = clock, clock.after(seconds)
            for rest in (self.vehicle["breaks"][k] for k in order):
                resting = resting.within(*rest["window"])
                if resting is None:
                    break
                resting, arrival = resting.after(rest["duration"]), arrival.after(rest["duration"])
            else:
                yield frozenset(order), arrival.and_also(resting)

    def _departure_span(self, partial, clock):
        """The departures that keep the windows and the longest duration; None if there is none."""
        longest = self.vehicle["max_duration"]
        first = max(partial.leave_from, clock.earliest - longest)
        if first > clock.leave_by + TOLERANCE or clock.busy > longest + TOLERANCE:
            return None
        return first, max(first, clock.leave_by)

    def _endings(self, partial, here, rested):
        vehicle = self.vehicle
        length, seconds = self.legs[here, vehicle["end"]] if vehicle["return_to_depot"] else (0, 0)
        if length == math.inf or partial.length + length > vehicle["max_distance"] + TOLERANCE:
            return
        for taken, arrival in self._arrivals(partial.clock, rested, seconds):
            skipped = [rest for k, rest in enumerate(vehicle["breaks"]) if k not in rested | taken]
            if any(rest.get("always") for rest in skipped):
                continue
            clock = arrival.within(0, min([vehicle["shift"][1], *(rest["window"][1] for rest in skipped)]))
            if span := clock and self._departure_span(partial, clock):
                yield partial.paid + self.per_length * length + self._cost_of_time(partial, clock, *span)

    def _cost_of_time(self, partial, clock, first, last):
        """It is convex in the departure, so its least value is at a bend or at an end."""
        if not self.counts_time:
            return partial.lateness(first)
        durations = clock.busy, self.vehicle["min_paid"], self.vehicle["overtime_after"]
        bends = [
            first,
            *(clock.earliest - duration for duration in durations),
            *(time for time, _ in partial.late_slopes),
        ]
        departures = (min(max(bend, first), last) for bend in bends)
        return min(self._pay(max(clock.busy, clock.earliest - t)) + partial.lateness(t) for t in departures)

    def _pay(self, duration):
        return pay(self.vehicle, duration) if self.is_priced else duration


def _keep_if_useful(front, partial):
    clock = partial.clock
    marks = (clock.earliest, partial.paid, clock.busy, -clock.leave_by, partial.length, partial.leave_from)
    entry = (*marks, partial.trips, -partial.released, *partial.peak, *partial.gained), partial
    if not any(_is_as_good(other, entry) for other in front):
        front[:] = [*(other for other in front if not _is_as_good(entry, other)), entry]


def _is_as_good(entry, other_entry):
    (marks, partial), (other_marks, other) = entry, other_entry
    if not all(map(le, marks, other_marks)):
        return False
    if not partial.late_slopes:
        return True
    last = min(other.clock.leave_by, 1e15)
    departures = [other.leave_from, last, *(min(departure, last) for departure, _ in other.late_slopes)]
    return all(partial.paid + partial.lateness(t) <= other.paid + other.lateness(t) for t in departures)
