"""An instance as the native search reads it. `native/search/problem_data.hpp` says what each field means."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from wellworn.problem.fleet import Span
from wellworn.problem.geometry import Floats, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.preferences import Preferences, SparsePrices
from wellworn.search.fleet import TOLERANCE, FleetData, Prices, fleet_of
from wellworn.search.loads import whole_loads
from wellworn.search.roads import Traffic
from wellworn.search.rules import Rules, time_origin

_AT_DEPOT, _ON_BOARD, _ELSEWHERE = range(3)  # As in `Goods`.
_SECONDS_FOR_A_LATE_ONE = 1e5  # Of driving, where lateness comes before the objective.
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
    goods: Ints
    skip_costs: Floats
    pickups: dict[int, int]
    kept: list[int]
    leading: list[int]
    owed: list[int]
    """The deliveries of kept pickups. They may move, but a plan without one is no plan."""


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
    traffic: Traffic
    preferences: Preferences
    lateness_weight: float
    time_tolerance: float = TOLERANCE

    @classmethod
    def of(cls, instance: Instance) -> "ProblemData":
        rules = Rules.of(instance)
        origin = time_origin(instance)
        loads = whole_loads(instance.loads)
        preferences = _with_move_costs(instance)
        fleet = fleet_of(instance, rules, loads, origin, preferences.visits)
        lateness_weight = _lateness_weight(instance)
        sites = None if instance.sites is None else np.ascontiguousarray(instance.sites, dtype=np.int64)
        return cls(
            size=instance.size,
            origin=origin,
            rules=rules,
            stops=_stops(instance, fleet.accesses, origin, lateness_weight),
            fleet=fleet,
            demands=loads.demands,
            collects=loads.collects,
            sites=sites,
            earlier_routes=_earlier_routes(instance, fleet),
            traffic=Traffic.of(instance, origin),
            preferences=preferences,
            lateness_weight=lateness_weight,
        )

    @property
    def has_alike_fleet(self) -> bool:
        """Whether one type of vehicle drives from the depot and back, and minds only its load and being in time."""
        rules = self.rules
        fleet = self.fleet
        kind = fleet.types[0]
        if len(fleet.types) > 1 or fleet.admitted or fleet.closed_road_cost or self.stops.kept:
            return False
        needs_inspection = rules.has_changing_loads or (rules.needs_timetable and not rules.fits_a_clock)
        if needs_inspection or rules.balances or len(kind.capacity) > 1:
            return False
        limits_duration = (
            kind.minds_duration if rules.has_windows or rules.fits_a_clock else kind.max_duration < math.inf
        )
        limits_driving = min(kind.max_distance, kind.max_driving) < math.inf
        has_limits = limits_duration or limits_driving or kind.max_stops < self.size
        prices = kind.prices
        has_other_prices = prices.time or prices.visit or prices.pay_rises or kind.roads.tolls is not None
        is_round_trip = kind.start == 0 and kind.end == 0
        return is_round_trip and not has_other_prices and not self.preferences and not has_limits

    @property
    def has_simple_fleet(self) -> bool:
        """The same, with no break or traffic, at the roads' own speed, and paying for distance alone."""
        kind = self.fleet.types[0]
        is_steady = not self.rules.needs_timetable and kind.speed_factor == 1
        return self.has_alike_fleet and is_steady and kind.prices == Prices(distance=1)


def _stops(instance: Instance, accesses: Ints, origin: float, lateness_weight: float) -> StopData:
    rows = instance.size + 1
    windows = np.array(instance.windows[:rows], dtype=np.float64, order="C") - origin
    several_windows = {
        stop: [(opens - origin, closes - origin) for opens, closes in spans]
        for stop, spans in instance.several_windows.items()
    }
    dues = np.full(rows, math.inf)
    for stop in {*instance.late_costs, *instance.deadlines}:  # Its last window stays open, and lateness counts.
        dues[stop] = windows[stop, 1]
        windows[stop, 1] = instance.deadlines.get(stop, math.inf) - origin
        if stop in several_windows:
            last_opening, _ = several_windows[stop][-1]
            several_windows[stop][-1] = (last_opening, windows[stop, 1])
    kept = _kept_stops(instance)
    owed = [delivery for delivery, pickup in instance.pickups.items() if pickup in kept and delivery not in kept]
    skip_costs = _skip_costs(instance, {*kept, *owed})
    ranks, weights = _importance(instance, [*instance.on_board, *owed], list(skip_costs))
    goods = np.full(rows, _AT_DEPOT, dtype=np.int64)
    goods[list(instance.on_board)] = _ON_BOARD
    goods[[*instance.pickups, *instance.pickups.values(), *instance.needs_no_goods]] = _ELSEWHERE
    return StopData(
        windows=windows,
        several_windows=several_windows,
        dues=dues,
        late_costs=lateness_weight * _column(instance.late_costs, rows, 0),
        releases=_column(instance.releases, rows, -math.inf) - origin,
        ranks=ranks,
        weights=weights,
        accesses=accesses,
        goods=goods,
        skip_costs=_column(skip_costs, rows, math.inf),
        pickups=dict(instance.pickups),
        kept=sorted(kept),
        leading=[stop for hint in instance.hints for stop in hint.stops[: hint.keep_first]],
        owed=owed,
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


def _importance(instance: Instance, foremost: list[int], optional: list[int]) -> tuple[Ints, Ints]:
    """Each stop's rank and weight."""
    priorities = instance.priorities[: instance.size + 1]
    if instance.sums_priorities:
        # One point of priority outweighs any number of stops, which only break ties.
        weights = priorities.astype(np.int64) * len(priorities) + 1
        return np.zeros_like(weights), weights
    ranks = np.unique(priorities, return_inverse=True)[1].astype(np.int64)
    for delivery, pickup in instance.pickups.items():
        ranks[[delivery, pickup]] = np.sort(ranks[[delivery, pickup]])
    ranks[foremost] = ranks.max() + 1
    ranks[optional] = -1
    return ranks, (ranks >= 0).astype(np.int64)


def _kept_stops(instance: Instance) -> set[int]:
    """A kept delivery keeps its pickup too."""
    kept = {stop for hint in instance.hints for stop in hint.kept_stops}
    return kept | {pickup for delivery, pickup in instance.pickups.items() if delivery in kept}


def _skip_costs(instance: Instance, promised: set[int]) -> dict[int, float]:
    """By stop, the price of leaving out its whole order, which then leaves its vehicle too."""
    if not instance.skip_costs:
        return {}
    planned = {stop for hint in instance.hints if hint.vehicle is not None for stop in hint.stops}
    order_of = {stop: pair for pair in instance.pickups.items() for stop in pair}
    prices: dict[int, float] = {}
    for priced in instance.skip_costs.keys() - promised:
        order = order_of.get(priced, (priced,))
        for_moving = instance.options.move_cost * len(planned.intersection(order))
        prices |= dict.fromkeys(order, instance.skip_cost_of(order) + for_moving)
    return prices


def _with_move_costs(instance: Instance) -> Preferences:
    """A stop of an earlier route pays `move_cost` on every vehicle, and gets it back on its own."""
    price = instance.options.move_cost
    homes = {stop: hint.vehicle for hint in instance.hints if price and hint.vehicle is not None for stop in hint.stops}
    if not homes:
        return instance.preferences
    usual = _column(dict.fromkeys(homes, price), len(instance.geometry), 0)
    stops, vehicles = np.array([list(homes), list(homes.values())], dtype=np.int64)
    moves = SparsePrices(usual, stops, vehicles, np.full(len(homes), -price, dtype=np.float64))
    return Preferences(instance.preferences.legs, moves.plus(instance.preferences.visits))


def _lateness_weight(instance: Instance) -> float:
    """Under another objective than cost, the cheapest second of lateness outweighs a day of driving."""
    least_price = min((price for price in instance.late_costs.values() if price), default=0)
    if instance.options.objective == "cost" or not least_price:
        return 1
    lengths, seconds = instance.legs(0, instance.stops)
    is_road = np.isfinite(lengths) & (seconds > 0)
    speed = float(np.median(lengths[is_road] / seconds[is_road])) if is_road.any() else 1
    objective_a_second = speed if instance.options.objective == "distance" and speed else 1
    return min(_SECONDS_FOR_A_LATE_ONE * objective_a_second / least_price, 1e60)
