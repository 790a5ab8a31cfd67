"""What follows from a route's order alone: its legs, its visits, its loads and its price.

The check of a plan reads these. The search and its report have their own arithmetic, so that the two can disagree.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise

import numpy as np

from wellworn.problem.fleet import Profile, Vehicle
from wellworn.problem.instance import Instance


@dataclass
class Course:
    """A vehicle's stops, as places, which `measure` lays on the roads.

    `kind` is the vehicle's position in the fleet. `reloads` has, for each return to the depot, the number of stops
    before it. Leg `k` leads to stop `k`, counted from 0, and one more leads to the route's end.
    """

    kind: int
    vehicle: Vehicle
    stops: list[int]
    reloads: Sequence[int] = ()
    lengths: list[float] = field(default_factory=list)
    """Of each leg; `inf` on a closed road."""
    drives: list[float] = field(default_factory=list)
    """Seconds of each leg. Like the next two, it stays empty without travel times."""
    visits: list[float] = field(default_factory=list)
    """Seconds of setup and service at each stop."""
    drives_to_depot: dict[int, float] = field(default_factory=dict)
    """For each leg with a reload, the seconds that come before the depot."""
    tolls: float = 0

    @property
    def distance(self) -> float:
        return math.fsum(self.lengths)

    @property
    def trips(self) -> list[list[int]]:
        if not self.reloads:
            return [self.stops]
        return [self.stops[first:last] for first, last in pairwise([0, *self.reloads, len(self.stops)])]

    def price(self, duration: float) -> float:
        """What the route costs, but for lateness."""
        vehicle = self.vehicle
        for_roads = vehicle.distance_cost * self.distance + vehicle.driving_cost * sum(self.drives) + self.tolls
        overtime = vehicle.overtime_cost * max(0, duration - vehicle.overtime_after)
        for_time = (
            vehicle.time_cost * max(duration, vehicle.min_paid) + overtime + vehicle.visit_cost * sum(self.visits)
        )
        return vehicle.fixed_cost + for_roads + for_time


def measure(instance: Instance, courses: Sequence[Course]) -> None:
    """Fills in the legs and visits of courses that have stops, with one look at each profile's roads."""
    by_profile: defaultdict[Profile, list[Course]] = defaultdict(list)
    for course in courses:
        by_profile[instance.profile_of(course.vehicle)].append(course)
    for profile, alike in by_profile.items():
        _measure_on(instance, profile, alike)


def _measure_on(instance: Instance, profile: Profile, courses: list[Course]) -> None:
    paths = [_path(course) for course in courses]
    origins = np.array([place for path in paths for place in path[:-1]])
    destinations = np.array([place for path in paths for place in path[1:]])
    hop_counts = [len(path) - 1 for path in paths]
    bounds = list(pairwise(accumulate(hop_counts, initial=0)))
    lengths, seconds = profile.legs(origins, destinations)
    for course, (first, last) in zip(courses, bounds, strict=True):
        course.lengths = _by_leg(lengths[first:last].tolist(), course.reloads)
    if profile.tolls is not None:
        tolls = np.where(origins == destinations, 0, profile.tolls[origins, destinations])
        for course, (first, last) in zip(courses, bounds, strict=True):
            course.tolls = float(tolls[first:last].sum())
    if profile.durations is None and profile.speed is None:
        return
    has_moved = lengths > 0 if instance.sites is None else instance.sites[origins] != instance.sites[destinations]
    has_moved |= origins == destinations  # A route with no start still sets up at its first stop.
    visits = profile.services[destinations] + has_moved * profile.setups[destinations]
    for course, (first, last) in zip(courses, bounds, strict=True):
        hops = (seconds[first:last] / course.vehicle.speed_factor).tolist()
        course.drives = _by_leg(hops, course.reloads)
        course.visits = _by_leg(visits[first : last - 1].tolist(), course.reloads)
        course.drives_to_depot = {leg: hops[leg + earlier] for earlier, leg in enumerate(course.reloads)}


def _path(course: Course) -> list[int]:
    """Every place in order. Where a vehicle has no start or no end, the nearest stop stands in for it."""
    vehicle = course.vehicle
    stops = course.stops
    path = [stops[0] if vehicle.start is None else vehicle.start]
    for trip in course.trips:
        path += trip
        path.append(vehicle.depot)
    path[-1] = stops[-1] if vehicle.end is None else vehicle.end
    return path


def _by_leg(hops: list[float], reloads: Sequence[int]) -> list[float]:
    """A leg with a reload is two hops: to the depot, and on from it."""
    if not reloads:
        return hops
    legs = list(hops)
    for leg in reloads:
        legs[leg : leg + 2] = [legs[leg] + legs[leg + 1]]
    return legs


class Cargo:
    """What is on board along a trip, in the units of `Instance.loads`."""

    def __init__(self, instance: Instance) -> None:
        loads = instance.loads
        self._pickup_of = instance.pickups
        self._delivery_of = {pickup: delivery for delivery, pickup in instance.pickups.items()}
        self._only_falls = loads.collects is None and not instance.pickups
        from_depot = loads.demands
        changes = -loads.demands
        if loads.collects is not None:
            changes += loads.collects
        if instance.pickups:
            deliveries = list(instance.pickups)
            pickups = list(instance.pickups.values())
            changes[pickups] += loads.demands[deliveries]
            from_depot = from_depot.copy()
            from_depot[deliveries] = 0
        self._from_depot: list[list[int]] = from_depot.T.tolist()
        self._changes: list[list[int]] = changes.T.tolist()

    def is_paired(self, stop: int) -> bool:
        return stop in self._pickup_of or stop in self._delivery_of

    def at_departure(self, trip: list[int]) -> list[int]:
        return [sum(map(dimension.__getitem__, trip)) for dimension in self._from_depot]

    def along(self, trip: list[int]) -> list[list[int]]:
        """For each dimension, the load at the departure and after each stop."""
        return [
            list(accumulate(map(changes.__getitem__, trip), initial=load))
            for load, changes in zip(self.at_departure(trip), self._changes, strict=True)
        ]

    def most(self, trip: list[int]) -> list[int]:
        """In each dimension, the most that is on board at once."""
        return self.at_departure(trip) if self._only_falls else [max(loads) for loads in self.along(trip)]

    def on_leg(self, course: Course, leg: int) -> list[int]:
        """What the vehicle carries as it sets out on a leg."""
        for trip in course.trips:
            if leg <= len(trip):
                break
            leg -= len(trip)
        return [loads[leg] for loads in self.along(trip)]

    def broken_pairs(self, trip: list[int]) -> Iterator[int]:
        """The deliveries with no pickup before them on this trip, and the pickups with no delivery on it."""
        if not self._pickup_of:
            return
        earlier: set[int] = set()
        for stop in trip:
            if stop in self._pickup_of and self._pickup_of[stop] not in earlier:
                yield stop
            earlier.add(stop)
        yield from (stop for stop in trip if stop in self._delivery_of and self._delivery_of[stop] not in earlier)
