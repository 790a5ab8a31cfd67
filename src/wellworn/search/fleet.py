"""The fleet as the search reads it: vehicles that no rule tells apart are one type."""

import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wellworn.problem.fleet import Skills, Span, Vehicle
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Instance
from wellworn.problem.preferences import SparsePrices
from wellworn.search.loads import WholeLoads
from wellworn.search.roads import RoadBook, Roads, Traffic
from wellworn.search.rules import Rules

NONE = -1
TOLERANCE = 4e-7
"""For rounding errors in a time or a distance. The check of a plan allows more than twice as much."""

_MOST_VEHICLES = 10**9


class Prices(NamedTuple):
    """What the objective charges for a route, for a unit of distance, and for each of three kinds of second.

    `driving` is for a second on the road, `time` for any second of the route, and `visit` for one at a stop. From each
    duration in `pay_rises` on, a second of the route costs so much more.
    """

    fixed: float = 0
    distance: float = 0
    driving: float = 0
    time: float = 0
    visit: float = 0
    pay_rises: tuple[tuple[float, float], ...] = ()


class BreakData(NamedTuple):
    """A `Break` with its windows counted from the day's origin, and its `max_load` in the units of `WholeLoads`."""

    duration: float
    windows: tuple[Span, ...]
    always: bool
    max_load: tuple[int, ...]


class VehicleType(NamedTuple):
    """Times count from the day's origin, and limits include the tolerance."""

    start: int
    end: int
    depot: int
    outset: int
    roads: Roads
    speed_factor: float
    capacity: tuple[int, ...]
    shift: Span
    max_distance: float
    max_duration: float
    stated_max_duration: float
    max_driving: float
    max_stops: int
    max_trips: int
    reload_time: float
    breaks: tuple[BreakData, ...]
    prices: Prices
    price_column: int
    minds_duration: bool
    skills: Skills
    tied: frozenset[int]


@dataclass(eq=False)
class FleetData:
    """The types of vehicle, with the `counts` of each. `type_of` has each vehicle's position in `types`.

    A row of `admitted` lists the types that may serve some stop. `accesses` has each place's row, or `NONE` if any may.
    """

    types: list[VehicleType]
    counts: list[int]
    type_of: list[int]
    closed_road_cost: float
    accesses: Ints
    admitted: list[list[int]]


def fleet_of(
    instance: Instance, rules: Rules, loads: WholeLoads, origin: float, visits: SparsePrices | None
) -> FleetData:
    """A vehicle with a price of its own for some of the `visits` is a type of its own."""
    book = RoadBook()
    priced = set() if visits is None else set(visits.columns.tolist())
    vehicle_types = _vehicle_types(instance, rules, loads, origin, book, priced)
    numbers: dict[VehicleType, int] = {}
    type_of = [numbers.setdefault(kind, len(numbers)) for kind in vehicle_types]
    types = list(numbers)
    counts = [0] * len(types)
    for vehicle, number in zip(instance.vehicles, type_of, strict=True):
        counts[number] = min(counts[number] + vehicle.count, _MOST_VEHICLES)
    closed_road_cost = max(_closed_road_cost(kind, book) for kind in types) if book.has_closed_roads else 0
    accesses, admitted = _admissions(instance, types)
    return FleetData(types, counts, type_of, closed_road_cost, accesses, admitted)


def _vehicle_types(
    instance: Instance, rules: Rules, loads: WholeLoads, origin: float, book: RoadBook, priced: set[int]
) -> Iterator[VehicleType]:
    """The type of each of the instance's vehicles."""
    needed_skills: Skills = frozenset().union(*instance.skills.values())
    can_wait = rules.has_windows or rules.needs_timetable
    best_factor = Traffic.best_factor(instance)
    for position, (vehicle, capacity) in enumerate(zip(instance.vehicles, loads.capacities.tolist(), strict=True)):
        prices = objective_prices(instance, vehicle)
        pays_for_time = prices.time > 0 or bool(prices.pay_rises)
        shift_length = vehicle.shift[1] - vehicle.shift[0]
        yield VehicleType(
            start=NONE if vehicle.start is None else vehicle.start,
            end=NONE if vehicle.end is None else vehicle.end,
            depot=vehicle.depot,
            outset=NONE if vehicle.outset is None else vehicle.outset,
            roads=book.roads_of(instance.profile_of(vehicle)),
            speed_factor=vehicle.speed_factor / best_factor,
            capacity=tuple(capacity),
            shift=_shifted(vehicle.shift, origin),
            max_distance=vehicle.max_distance + TOLERANCE,
            max_duration=min(vehicle.max_duration, shift_length) + TOLERANCE,
            stated_max_duration=vehicle.max_duration,
            max_driving=vehicle.max_driving + TOLERANCE,
            max_stops=instance.size if vehicle.max_stops is None else min(vehicle.max_stops, instance.size),
            max_trips=vehicle.max_trips,
            reload_time=vehicle.reload_time,
            breaks=_breaks(vehicle, capacity, loads.units, origin),
            prices=prices,
            price_column=position if position in priced else NONE,
            minds_duration=can_wait and (pays_for_time or vehicle.max_duration < shift_length),
            skills=vehicle.skills & needed_skills,
            tied=frozenset(vehicle.tied),
        )


def _shifted(span: Span, origin: float) -> Span:
    return span[0] - origin, span[1] - origin


def own_prices(vehicle: Vehicle) -> Prices:
    """What the vehicle costs, whatever the objective."""
    pay_rises = []
    if vehicle.min_paid and vehicle.time_cost:
        pay_rises.append((vehicle.min_paid, vehicle.time_cost))
    if vehicle.overtime_cost and vehicle.overtime_after < math.inf:
        pay_rises.append((vehicle.overtime_after, vehicle.overtime_cost))
    return Prices(
        fixed=vehicle.fixed_cost + vehicle.time_cost * vehicle.min_paid,
        distance=vehicle.distance_cost,
        driving=vehicle.driving_cost,
        time=0 if vehicle.min_paid else vehicle.time_cost,
        visit=vehicle.visit_cost,
        pay_rises=tuple(pay_rises),
    )


def objective_prices(instance: Instance, vehicle: Vehicle) -> Prices:
    objective = instance.options.objective
    if objective == "cost":
        return own_prices(vehicle)
    return Prices(time=1) if objective != "distance" and instance.is_timed else Prices(distance=1)


def _breaks(vehicle: Vehicle, capacity: list[int], units: list[int], origin: float) -> tuple[BreakData, ...]:
    breaks = []
    for rest in vehicle.breaks:
        limits = zip(rest.max_load or (), units, capacity, strict=False)
        max_load = tuple(min(limit // unit, room) for limit, unit, room in limits)
        windows = tuple(_shifted(window, origin) for window in rest.windows)
        breaks.append(BreakData(rest.duration, windows, rest.always, max_load))
    return tuple(breaks)


def _closed_road_cost(kind: VehicleType, book: RoadBook) -> float:
    """More than a new route and any few open roads."""
    roads = kind.roads
    prices = kind.prices
    length = book.largest_open(roads.lengths)
    seconds = max(book.largest_open(roads.durations), length / roads.speed) / kind.speed_factor
    dearest_leg = (
        prices.distance * length
        + (prices.driving + prices.time + sum(price for _, price in prices.pay_rises)) * seconds
        + book.largest_open(roads.tolls)
    )
    cost = min(2 * prices.fixed + 6 * dearest_leg, sys.float_info.max)
    return cost or 1


def _admissions(instance: Instance, types: list[VehicleType]) -> tuple[Ints, list[list[int]]]:
    """`FleetData.accesses` and `admitted`. Stops with the same skills and the same named vehicles share a row."""
    named_types: defaultdict[int, list[int]] = defaultdict(list)
    for number, kind in enumerate(types):
        for stop in kind.tied:
            named_types[stop].append(number)
    accesses = np.full(instance.size + 1, NONE)
    admitted: list[list[int]] = []
    rows: dict[tuple[tuple[int, ...], Skills], int] = {}
    for stop in sorted(named_types.keys() | instance.skills.keys()):
        named = tuple(named_types.get(stop, ()))
        skills = instance.skills.get(stop, frozenset())
        if (named, skills) not in rows:
            candidates = named or range(len(types))
            able = [number for number in candidates if skills <= types[number].skills]
            if len(able) == len(types):
                rows[named, skills] = NONE
            else:
                rows[named, skills] = len(admitted)
                admitted.append(able)
        accesses[stop] = rows[named, skills]
    return accesses, admitted
