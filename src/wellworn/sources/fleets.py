"""The vehicles of a generated day. A limited fleet is counted from a simple plan, so it can serve every stop."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from wellworn.problem.fleet import Span
from wellworn.problem.instance import Bools
from wellworn.sources.day_kinds import HOUR, MINUTE, DayKind
from wellworn.sources.orders import Orders
from wellworn.sources.towns import Town
from wellworn.sources.varied import capacity_for

RELOAD_TIME = 20 * MINUTE
BREAK_TIME = 30 * MINUTE
_SPARE_FOR_BREAKS = 0.2
"""The simple plan takes no breaks, so a fleet that does gets this share more vehicles."""


@dataclass(frozen=True, eq=False)
class VehicleSize:
    """One type of vehicle of a generated day. `may_serve` has an entry for each stop; `depot` is a row of the town."""

    id: str
    capacity: int
    shift: Span
    max_duration: float
    max_trips: int
    may_serve: Bools
    depot: int = 0


def usual_vehicle(kind: DayKind, town: Town, orders: Orders) -> VehicleSize:
    """The day's main type of vehicle. It can serve any one stop alone, with a break on the way."""
    way_out = town.durations[0, town.stops]
    way_back = town.durations[town.stops, 0]
    first_opening, last_closing = orders.opening_hours
    start = math.floor(first_opening - way_out.max())
    end = math.ceil(last_closing + (orders.visits + way_back).max() + BREAK_TIME)
    longest_errand = math.ceil((way_out + orders.visits + way_back).max())
    return VehicleSize(
        id="van",
        capacity=capacity_for(kind.stops_a_load, orders.demands),
        shift=(start, end),
        max_duration=max(kind.longest_route or math.inf, longest_errand + 2 * HOUR),
        max_trips=3 if "trips" in kind.further_rules else 1,
        may_serve=np.ones(town.size, dtype=bool),
    )


def other_vehicles(kind: DayKind, town: Town, usual: VehicleSize, rng: Generator) -> list[VehicleSize]:
    """Those of other sizes and hours in a mixed fleet, and those of further depots."""
    others = [replace(usual, id=f"depot-{row - town.size + 1}", depot=row) for row in town.further_depots]
    if kind.fleet != "mixed":
        return others
    start, end = usual.shift
    part_time = round(0.6 * (end - start))
    shifts = [usual.shift, usual.shift, (start, start + part_time), (end - part_time, end)]
    small = math.ceil(usual.capacity * rng.uniform(0.4, 0.8))
    shift = shifts[rng.integers(len(shifts))]
    others.append(replace(usual, id="small", capacity=small, shift=shift))
    if rng.random() < 0.6:
        large = math.ceil(usual.capacity * rng.uniform(1.3, 2))
        others.append(replace(usual, id="large", capacity=large))
    return others


def vehicle_entries(
    kind: DayKind, town: Town, orders: Orders, types: list[VehicleSize], rng: Generator
) -> list[dict[str, Any]]:
    """The request's `vehicles`."""
    if kind.fleet == "unlimited" or "pairs" in kind.further_rules:  # The simple plan knows no pairs.
        counts = [town.size] * len(types)
    else:
        spare = kind.spare_vehicles + (_SPARE_FOR_BREAKS if "breaks" in kind.further_rules else 0)
        needed = _vehicles_used(town, orders, types, rng)
        counts = [max(1, math.ceil(count * (1 + spare))) for count in needed]
    return [_entry(town, vehicle, count) for vehicle, count in zip(types, counts, strict=True)]


def _entry(town: Town, vehicle: VehicleSize, count: int) -> dict[str, Any]:
    entry: dict[str, Any] = {"id": vehicle.id, "count": count, "capacity": vehicle.capacity}
    entry["shift"] = list(vehicle.shift)
    if vehicle.max_duration < math.inf:
        entry["max_duration"] = vehicle.max_duration
    if vehicle.max_trips > 1:
        entry |= {"max_trips": vehicle.max_trips, "reload_time": RELOAD_TIME}
    if vehicle.depot:
        entry |= {"start": town.place(vehicle.depot), "end": town.place(vehicle.depot)}
    return entry


def _vehicles_used(town: Town, orders: Orders, types: list[VehicleSize], rng: Generator) -> list[int]:
    """How many of each type it takes to serve every stop, when they are sent out one after the other."""
    used = [0] * len(types)
    is_waiting = np.ones(town.size, dtype=bool)
    while is_waiting.any():
        position = int(rng.integers(len(types)))
        waiting_before = is_waiting.sum()
        _drive(town, orders, types[position], is_waiting)
        if is_waiting.sum() < waiting_before:
            used[position] += 1
    return used


def _drive(town: Town, orders: Orders, vehicle: VehicleSize, is_waiting: Bools) -> None:
    """One vehicle always goes on to the stop that it can start soonest. Those that it serves leave `is_waiting`."""
    to_finish = orders.visits + town.durations[town.stops, vehicle.depot]
    latest_starts = np.minimum(orders.closes, vehicle.shift[1] - to_finish)
    latest_starts[~(is_waiting & vehicle.may_serve)] = -np.inf
    place = vehicle.depot
    clock = vehicle.shift[0]
    room = vehicle.capacity
    trips_left = vehicle.max_trips - 1
    has_left = False
    while True:
        starts = np.maximum(clock + town.durations[place, town.stops], orders.opens)
        starts[(starts > latest_starts) | (orders.demands > room)] = np.inf
        stop = int(starts.argmin())
        if starts[stop] == np.inf:
            if not (has_left and trips_left):
                return
            clock += town.durations[place, 0] + RELOAD_TIME
            place = 0
            room = vehicle.capacity
            trips_left -= 1
            continue
        if not has_left:
            departure = starts[stop] - town.durations[place, stop + 1]
            latest_starts = np.minimum(latest_starts, departure + vehicle.max_duration - to_finish)
            has_left = True
        place = stop + 1
        clock = starts[stop] + orders.visits[stop]
        room -= orders.demands[stop]
        is_waiting[stop] = False
        latest_starts[stop] = -np.inf
