"""Generated days with rules: windows, visits and fleets of many kinds, and a few named patterns."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.random import Generator

from wellworn.problem.day import Day, day_of
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.instance import Bools, Instance
from wellworn.problem.plain import Problem
from wellworn.problem.request import parse_request
from wellworn.sources.day_kinds import HOUR, PATTERNS, DayKind, log_uniform, random_kind
from wellworn.sources.fleets import BREAK_TIME, VehicleSize, other_vehicles, usual_vehicle, vehicle_entries
from wellworn.sources.orders import Orders, draw_orders
from wellworn.sources.towns import SPEED, Town, draw_town

Json = dict[str, Any]

SIZES = (20, 1000)
FURTHER_SHARE = 0.2


def draw_request(kind: DayKind, size: int, rng: Generator) -> Json:
    """The `/solve` request of a day of this kind."""
    return _draft(kind, size, rng).request()


def pattern_request(pattern: str, size: int, rng: Generator) -> Json:
    """The `/solve` request of a day of one of the `PATTERNS`."""
    return draw_request(PATTERNS[pattern], size, rng)


def draw_instance(kind: DayKind, size: int, rng: Generator) -> Instance:
    """The day that `draw_request` would give, already parsed."""
    return _draft(kind, size, rng).instance()


@dataclass(frozen=True)
class VariedRuledDays:
    """Each day is of another kind. Sizes are log-uniform within `sizes`."""

    sizes: tuple[int, int] = SIZES
    further_share: float = FURTHER_SHARE

    @property
    def problem(self) -> Problem:
        return "cvrp"

    def sample(self, rng: Generator) -> Day:
        size = round(log_uniform(*self.sizes, rng))
        kind = random_kind(rng, self.further_share)
        return day_of(draw_instance(kind, size, rng))


@dataclass(frozen=True)
class PatternDays:
    """Days of one kind and size."""

    kind: DayKind
    size: int

    @property
    def problem(self) -> Problem:
        return "cvrp"

    def sample(self, rng: Generator) -> Day:
        return day_of(draw_instance(self.kind, self.size, rng))


@dataclass(frozen=True, eq=False)
class _Draft:
    """A request with its tables still as arrays, since reading them back from lists takes longer than making them."""

    fields: Json
    matrix: Floats | None
    durations: Floats | None

    def request(self) -> Json:
        if self.durations is None:
            return self.fields | {"speed": SPEED}
        tables = {"matrix": self.matrix, "durations": self.durations}
        return self.fields | {name: table.tolist() for name, table in tables.items() if table is not None}

    def instance(self) -> Instance:
        instance = parse_request(self.fields | {"speed": SPEED})
        if self.durations is not None:
            instance = replace(instance, durations=self.durations, speed=None)
        if self.matrix is not None:
            instance = replace(instance, geometry=Geometry("matrix", self.matrix), metric="matrix")
        return instance


def _draft(kind: DayKind, size: int, rng: Generator) -> _Draft:
    town = draw_town(kind, size, rng)
    orders = draw_orders(kind, town, rng)
    stops = _stop_entries(town, orders)
    fields: Json = {"depot": town.place(0), "stops": stops}
    fields["options"] = {"objective": "cost" if "costs" in kind.further_rules else kind.objective}
    usual = usual_vehicle(kind, town, orders)
    if kind.fleet == "unlimited" and kind.longest_route is None and not kind.further_rules:
        fields["capacity"] = usual.capacity
    else:
        fields["vehicles"] = _fleet(kind, town, orders, usual, stops, rng)
    if kind.roads == "straight":
        return _Draft(fields, None, None)
    matrix = _request_table(town, town.lengths) if kind.roads == "lengths_and_times" else None
    return _Draft(fields, matrix, _request_table(town, town.durations))


def _request_table(town: Town, table: Floats) -> Floats:
    """In a request, a further depot has two rows: one for its vehicles' start, and one for their end."""
    if not town.further_depots:
        return table
    rows = np.concatenate([np.arange(town.size + 1), np.repeat(town.further_depots, 2)]).astype(np.int64)
    cut: Floats = table[np.ix_(rows, rows)]
    return cut


def _stop_entries(town: Town, orders: Orders) -> list[Json]:
    columns = (town.points[town.stops], orders.demands, orders.visits, orders.opens, orders.closes)
    stops = []
    for (x, y), demand, visit, opens, closes in zip(*(column.tolist() for column in columns), strict=True):
        stop = {"x": x, "y": y, "demand": demand, "service": visit}
        if closes < np.inf:
            stop["window"] = [opens, closes]
        stops.append(stop)
    return stops


def _fleet(
    kind: DayKind, town: Town, orders: Orders, usual: VehicleSize, stops: list[Json], rng: Generator
) -> list[Json]:
    """The request's `vehicles`, with the further rules. Those that concern stops are written into `stops`."""
    rules = kind.further_rules
    is_chilled = (rng.random(town.size) < rng.uniform(0.05, 0.4)) & ("skills" in rules)
    is_tied = _district(town, rng) & ~is_chilled & ("tied" in rules)
    is_free = ~(is_chilled | is_tied)
    others = other_vehicles(kind, town, usual, rng)
    types = [replace(each, may_serve=is_free) for each in (usual, *others)]
    if is_chilled.any():
        types.append(replace(usual, id="chilled", may_serve=~is_tied))
    if is_tied.any():
        types.append(replace(usual, id="regular", may_serve=~is_chilled))
    for stop in np.flatnonzero(is_chilled):
        stops[stop]["skills"] = ["cold"]
    for stop in np.flatnonzero(is_tied):
        stops[stop]["vehicles"] = ["regular"]
    if "pairs" in rules:
        free = rng.permutation(np.flatnonzero(is_free)).tolist()
        _add_pairs(town, orders, usual, stops, free, rng)

    entries = vehicle_entries(kind, town, orders, types, rng)
    fixed_cost = rng.uniform(0, 2) * kind.crossing * SPEED
    time_cost = rng.uniform(0, 1) * SPEED
    midday = sum(orders.opening_hours) / 2
    for entry in entries:
        if entry["id"] == "chilled":
            entry["skills"] = ["cold"]
        if "breaks" in rules:
            entry["breaks"] = [{"duration": BREAK_TIME, "window": [midday - 1.5 * HOUR, midday + 1.5 * HOUR]}]
        if "costs" in rules:
            bulk = (entry["capacity"] / usual.capacity) ** 0.5
            entry["fixed_cost"] = round(bulk * fixed_cost)
            entry["distance_cost"] = round(bulk, 2)
            entry["time_cost"] = round(time_cost, 1)
    return entries


def _district(town: Town, rng: Generator) -> Bools:
    """For each stop, whether it is among those nearest to a random one."""
    centre = rng.integers(1, town.size + 1)
    share = rng.uniform(0.05, 0.3)
    lengths = town.lengths[centre, town.stops]
    return np.asarray(lengths <= np.quantile(lengths, share))


def _add_pairs(
    town: Town, orders: Orders, vehicle: VehicleSize, stops: list[Json], free: list[int], rng: Generator
) -> None:
    """Pairs some of the `free` stops, where one vehicle has the time for both. A pickup is open at any time."""
    count = int(len(free) * rng.uniform(0.1, 0.5))
    drive = town.durations
    for pickup, delivery in zip(free[:count], free[count : 2 * count], strict=True):
        to_delivery = drive[0, pickup + 1] + orders.visits[pickup] + drive[pickup + 1, delivery + 1] + BREAK_TIME
        whole_route = to_delivery + orders.visits[delivery] + drive[delivery + 1, 0]
        latest_start = min(orders.closes[delivery], orders.opening_hours[1])
        if vehicle.shift[0] + to_delivery <= latest_start and whole_route <= vehicle.max_duration:
            stops[pickup]["demand"] = 0
            stops[pickup].pop("window", None)
            stops[delivery]["pickup_at"] = pickup + 1
