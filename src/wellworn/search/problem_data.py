"""An instance as the native search reads it. `native/search/problem_data.hpp` says what each field means."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.problem.fleet import Span
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Instance
from wellworn.search.fleet import TOLERANCE, FleetData, Prices, fleet_of
from wellworn.search.loads import whole_loads
from wellworn.search.rules import Rules, time_origin

_FEWEST_STOPS_TO_STAY = 5  # A shorter route of an earlier plan may change to a vehicle that makes the plan better.


@dataclass(frozen=True, eq=False)
class StopData:
    """Arrays have a row for the depot, and then one for each stop."""

    windows: Floats
    several_windows: dict[int, list[Span]]
    dues: Floats
    late_costs: Floats
    releases: Floats
    ranks: Ints
    weights: Ints
    accesses: Ints
    pickups: dict[int, int]
    kept: list[int]
    leading: list[int]


@dataclass(frozen=True, eq=False)
class ProblemData:
    size: int
    origin: float
    rules: Rules
    stops: StopData
    fleet: FleetData
    demands: Ints
    collects: Ints | None
    sites: Ints | None
    earlier_routes: list[tuple[int, Sequence[int]]]
    time_tolerance: float = TOLERANCE

    @classmethod
    def of(cls, instance: Instance) -> "ProblemData":
        rules = Rules.of(instance)
        origin = time_origin(instance)
        loads = whole_loads(instance.loads)
        fleet = fleet_of(instance, rules, loads, origin)
        stops = _stops(instance, fleet.accesses, origin)
        sites = None if instance.sites is None else np.ascontiguousarray(instance.sites, dtype=np.int64)
        earlier_routes = _earlier_routes(instance, fleet)
        return cls(instance.size, origin, rules, stops, fleet, loads.demands, loads.collects, sites, earlier_routes)

    @property
    def has_simple_fleet(self) -> bool:
        """Whether one type of vehicle drives from the depot and back, and minds only load, distance and windows."""
        rules = self.rules
        fleet = self.fleet
        kind = fleet.types[0]
        if len(fleet.types) > 1 or fleet.admitted or fleet.closed_road_cost or self.stops.kept:
            return False
        if rules.needs_timetable or rules.has_changing_loads or rules.balances or len(kind.capacity) > 1:
            return False
        limits_duration = kind.minds_duration if rules.has_windows else kind.max_duration < math.inf
        limits_driving = min(kind.max_distance, kind.max_driving) < math.inf
        has_limits = limits_duration or limits_driving or kind.max_stops < self.size
        pays_for_distance = kind.prices == Prices(distance=1) and kind.roads.tolls is None
        is_round_trip = kind.start == 0 and kind.end == 0
        return is_round_trip and kind.speed_factor == 1 and pays_for_distance and not has_limits


def _stops(instance: Instance, accesses: Ints, origin: float) -> StopData:
    rows = instance.size + 1
    windows = np.array(instance.windows[:rows], dtype=np.float64, order="C") - origin
    several_windows = {
        stop: [(opens - origin, closes - origin) for opens, closes in spans]
        for stop, spans in instance.several_windows.items()
    }
    dues = np.full(rows, math.inf)
    for stop in instance.late_costs:  # Its last window never closes, and lateness counts from when it would have.
        dues[stop] = windows[stop, 1]
        windows[stop, 1] = math.inf
        if stop in several_windows:
            last_opening, _ = several_windows[stop][-1]
            several_windows[stop][-1] = (last_opening, math.inf)
    late_costs = _column(instance.late_costs if instance.options.objective == "cost" else {}, rows, 0)
    ranks, weights = _importance(instance)
    return StopData(
        windows=windows,
        several_windows=several_windows,
        dues=dues,
        late_costs=late_costs,
        releases=_column(instance.releases, rows, -math.inf) - origin,
        ranks=ranks,
        weights=weights,
        accesses=accesses,
        pickups=dict(instance.pickups),
        kept=_kept_stops(instance),
        leading=[stop for hint in instance.hints for stop in hint.stops[: hint.keep_first]],
    )


def _earlier_routes(instance: Instance, fleet: FleetData) -> list[tuple[int, Sequence[int]]]:
    """The type and the stops of each route that is to stay on its type. VROOM's `steps` are only a start."""
    if len(fleet.types) == 1 or instance.sums_priorities:
        return []
    return [
        (fleet.type_of[hint.vehicle], hint.stops)
        for hint in instance.hints
        if hint.vehicle is not None and len(hint.stops) >= _FEWEST_STOPS_TO_STAY
    ]


def _column(values: Mapping[int, float], rows: int, default: float) -> Floats:
    column = np.full(rows, default, dtype=np.float64)
    column[list(values)] = list(values.values())
    return column


def _importance(instance: Instance) -> tuple[Ints, Ints]:
    """Each stop's rank and weight."""
    priorities = instance.priorities[: instance.size + 1]
    if instance.sums_priorities:
        # One point of priority outweighs any number of stops, which only break ties.
        weights = priorities.astype(np.int64) * len(priorities) + 1
        return np.zeros_like(weights), weights
    ranks = np.unique(priorities, return_inverse=True)[1].astype(np.int64)
    for delivery, pickup in instance.pickups.items():
        ranks[[delivery, pickup]] = np.sort(ranks[[delivery, pickup]])
    return ranks, np.ones_like(ranks)


def _kept_stops(instance: Instance) -> list[int]:
    """A pair is kept as a whole."""
    kept = {stop for hint in instance.hints for stop in hint.kept_stops}
    if not kept:
        return []
    for pair in instance.pickups.items():
        if not kept.isdisjoint(pair):
            kept.update(pair)
    return sorted(kept)
