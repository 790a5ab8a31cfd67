"""Smaller days from a day: some of its stops, and a fleet that is as tight for them as the whole fleet was for all."""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from wellworn.problem.day import Day, RuledDay
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Instance

MAX_STOPS = 1000
"""A larger day is learned and judged by districts of this size."""

_KEPT_SHARES = (0.75, 0.98)


def thinned(day: Day, rng: Generator) -> Day:
    """The day without some of its orders, at random."""
    orders = _orders(day)
    count = max(1, int(len(orders) * rng.uniform(*_KEPT_SHARES)))
    kept = np.sort(rng.permutation(orders)[:count])
    return district(_part(day, kept), rng)


def district(day: Day, rng: Generator) -> Day:
    """The orders nearest to a random one that make up `MAX_STOPS` stops; the whole day if it has no more."""
    if day.size <= MAX_STOPS:
        return day
    geometry = day.instance.geometry if isinstance(day, RuledDay) else day.geometry
    orders = _orders(day)
    centre = rng.choice(orders)
    nearest_first = orders[np.argsort(geometry.between(centre, orders))]
    is_pair = np.isin(nearest_first, _paired_deliveries(day))
    stops_so_far = np.cumsum(np.where(is_pair, 2, 1))
    return _part(day, nearest_first[stops_so_far <= MAX_STOPS])


def _orders(day: Day) -> Ints:
    """One stop for each order. A pair is its delivery, which brings the pickup when it is taken."""
    pickups = list(day.instance.pickups.values()) if isinstance(day, RuledDay) else []
    return np.setdiff1d(np.arange(1, day.size + 1), pickups)


def _paired_deliveries(day: Day) -> list[int]:
    return list(day.instance.pickups) if isinstance(day, RuledDay) else []


def _part(day: Day, orders: Ints) -> Day:
    """The day of these orders. Its fleet shrinks with it, unless kept routes name their vehicles."""
    if not isinstance(day, RuledDay):
        return day.take(orders)
    part = day.take(orders).instance
    if part.has_fleet and not part.hints:
        part = _with_fleet_cut(day.instance, part)
    return RuledDay(part)


def _with_fleet_cut(whole: Instance, part: Instance) -> Instance:
    """Each group of equal vehicles shrinks as its work did, rounded up, whether it is one entry or many."""
    groups: dict[Hashable, list[int]] = defaultdict(list)
    for position in range(len(whole.vehicles)):
        groups[_type_of(whole, position)].append(position)
    counts = [0] * len(whole.vehicles)
    for group in groups.values():
        before = sum(whole.vehicles[position].count for position in group)
        left = max(1, math.ceil(before * _share_of_work(whole, part, group[0])))
        for position in group:
            counts[position] = min(left, part.vehicles[position].count)
            left -= counts[position]
    staying = np.flatnonzero(counts).tolist()
    return replace(
        part,
        vehicles=[replace(part.vehicles[position], count=counts[position]) for position in staying],
        loads=replace(part.loads, capacities=part.loads.capacities[staying]),
    )


def _type_of(instance: Instance, position: int) -> Hashable:
    """A key that is equal for vehicles that are alike.

    Each vehicle may have a row of its own for a shared yard, so places are compared by their distance to the depot.
    """
    vehicle = instance.vehicles[position]
    places = vehicle.start, vehicle.end, vehicle.depot
    ways = [None if place is None else float(instance.geometry.between(place, 0)) for place in places]
    capacity = instance.loads.capacities[position].tolist()
    return replace(vehicle, id=None, count=1, start=None, end=None, depot=0), tuple(ways), tuple(capacity)


def _share_of_work(whole: Instance, part: Instance, vehicle: int) -> float:
    """Of the stops that the vehicle may serve and of their loads, the largest share that remains."""
    shares = zip(_work(part, vehicle), _work(whole, vehicle), strict=True)
    return max((remaining / before for remaining, before in shares if before), default=0)


def _work(instance: Instance, vehicle: int) -> list[int]:
    """The number of stops that the vehicle may serve, and then their total load in each dimension."""
    stops = instance.stops[instance.allows(vehicle)[instance.stops]]
    loads = instance.loads
    amounts = loads.demands if loads.collects is None else loads.demands + loads.collects
    return [len(stops), *amounts[stops].sum(axis=0).tolist()]
