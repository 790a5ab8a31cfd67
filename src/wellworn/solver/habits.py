"""Makes the cheapest plan more familiar, as far as `habit_budget` allows.

The search goes on in rounds, with the habits' prices added to the objective. After each round their weight moves, so
that the plan comes to cost just what the budget allows. The most familiar plan within the budget is the result.
"""

import math
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wellworn import cores
from wellworn.habits.memory import Driver
from wellworn.habits.prices import HabitPrices, Prices
from wellworn.problem.geometry import Geometry, Ints
from wellworn.problem.instance import Instance
from wellworn.problem.plain import PlainInstance
from wellworn.search.search import Itinerary, Outcome, Search, itineraries
from wellworn.search.settings import SearchBudget, effort_within
from wellworn.solver.drivers import Assignment
from wellworn.solver.priced_day import PricedDay

_FEWEST_ROUNDS, _MOST_ROUNDS = 5, 20
_SHORTEST_ROUND = 400
_ROUND_EFFORT = 5
"""A round has at least so many iterations, and so many for each stop, if that leaves the fewest rounds."""

_SPARE_ROUNDS = 3
"""For as long as the plan is over the budget."""

_EFFORT_SHARE = 0.33
"""Of all rounds together, against a search without habits, whose iterations take half as long."""

_SMALL_DAY, _SMALL_DAY_ITERATIONS = 200, 8000
"""At the default effort a small day gets more, since that is soon done and uses its budget better."""

_FIRST_WEIGHT = 0.7
_HIGHEST_WEIGHT = 8
"""Of a nat, in the objective for each stop. The first is multiplied by the root of the budget."""

_FIRST_WARMTH, _LAST_WARMTH = 1.5, 0.4
_FREE = 1e-9
_ZONE_EFFORT = 40
_MOST_ORDERED_ZONES = 300


class Familiar(NamedTuple):
    """`extra` is the share by which its objective lies above that of the cheapest plan found."""

    assignments: list[Assignment]
    extra: float


class _Plan(NamedTuple):
    strangeness: float
    objective: float
    routes: list[Itinerary]


def make_familiar(
    search: Search, cheapest: list[Assignment], prices: HabitPrices, drivers: list[Driver], deadline: float
) -> Familiar:
    """It serves the same stops as `cheapest`, which has a route. `deadline` is a `time.monotonic()`."""
    day = PricedDay(search, cheapest, prices, drivers)
    rounds = _Rounds(day, prices, search, deadline)
    rounds.run()
    plan = rounds.best()
    least = rounds.least_objective
    return Familiar(day.assignments(plan.routes), plan.objective / least - 1 if least else 0)


class _Rounds:
    def __init__(self, day: PricedDay, prices: HabitPrices, plain: Search, deadline: float) -> None:
        self._day = day
        self._prices = prices
        self._instance = plain.instance
        self._options = options = plain.instance.options
        self._budget = math.inf if options.habit_budget >= 1 else options.habit_budget
        self._deadline = deadline
        self._iterations = _iterations(plain)
        round_iterations = max(_SHORTEST_ROUND, _ROUND_EFFORT * plain.movable)
        likely_iterations = self._iterations
        if likely_iterations == math.inf:
            likely_iterations = effort_within(deadline - time.monotonic(), plain.instance) * plain.movable / 2
        self._rounds = int(np.clip(likely_iterations / round_iterations, _FEWEST_ROUNDS, _MOST_ROUNDS))
        self._plans: list[_Plan] = []
        self._stop_count = sum(len(route.stops) for route in day.cheapest)
        self._unit = (self._note(day.cheapest).objective or 1) / self._stop_count
        self._note(day.on_usual_vehicles(day.cheapest, _FREE * self._unit))

    @property
    def least_objective(self) -> float:
        return min(plan.objective for plan in self._plans)

    def best(self) -> _Plan:
        affordable = [plan for plan in self._plans if self._extra(plan) <= self._budget]
        return min(affordable, key=lambda plan: (plan.strangeness, plan.objective))

    def run(self) -> None:
        plan = self._plans[-1]
        weight = min(_HIGHEST_WEIGHT, _FIRST_WEIGHT * math.sqrt(self._budget))
        for number in range(self._rounds + _SPARE_ROUNDS):
            is_done = number >= self._rounds and self._extra(plan) <= self._budget
            if is_done or not self._iterations or time.monotonic() >= self._deadline:
                return
            plan = self._round(plan, weight * self._unit, number)
            weight = min(_HIGHEST_WEIGHT, weight * self._correction(plan, number))

    def _extra(self, plan: _Plan) -> float:
        least = self.least_objective
        return plan.objective / least - 1 if least else math.inf if plan.objective else 0

    def _correction(self, plan: _Plan, number: int) -> float:
        """The factor for the next round's weight. Its steps shrink, but for a spare round it must fall surely."""
        if number + 1 >= self._rounds:
            return 0.6
        room = self._budget / max(self._extra(plan), _FREE)
        step = 1 + 2 / (1 + number / 2)
        return float(np.clip(room, 1 / step, step))

    def _round(self, plan: _Plan, weight: float, number: int) -> _Plan:
        search = self._day.search(weight)
        routes = self._day.on_usual_vehicles(plan.routes, weight)
        starts = [routes]
        if number == 0 and not self._instance.hints:
            starts = [_turned(search, routes), *self._in_zone_order(search, routes)]
        best = None
        for start in starts:
            outcome = self._improve(search, start, number)
            best = outcome if best is None or search.is_better(outcome, best) else best
        assert best is not None
        routes = itineraries(best)
        if sum(len(route.stops) for route in routes) < self._stop_count:
            return plan
        return self._note(self._day.on_usual_vehicles(routes, weight))

    def _improve(self, search: Search, routes: list[Itinerary], number: int) -> Outcome:
        seed = self._options.seed + number
        share = 1 / self._rounds / (1 if number < self._rounds else 2)
        start = search.construct(routes, seed).outcome
        seconds = self._deadline - time.monotonic()
        if self._iterations == math.inf:
            seconds /= max(2, self._rounds + 1 - number)
        budget = SearchBudget(seconds, share * self._iterations, patience=0, extra_iterations=0)
        warmth = _FIRST_WARMTH * (_LAST_WARMTH / _FIRST_WARMTH) ** (number / self._rounds)
        stages = search.fixed_stages(budget.effort(max(1, search.movable)), warmth)
        with cores.claim(search.parts_wanted(start, budget)) as threads:
            stages = [replace(stage, route_price=0) for stage in stages]
            return search.improve(start, stages, budget, seed, threads).outcome

    def _note(self, routes: list[Itinerary]) -> _Plan:
        plan = _Plan(self._day.strangeness(routes), self._day.objective(routes), routes)
        self._plans.append(plan)
        return plan

    def _in_zone_order(self, search: Search, routes: list[Itinerary]) -> list[list[Itinerary]]:
        """A second start, if it differs: the search moves a few stops at a time, and so hardly ever a whole zone."""
        crossings = self._prices.crossings
        if crossings is None or self._instance.has_windows:
            return []
        ordered = [
            route if route.reloads else route._replace(stops=_by_zones(route.stops, self._prices.zones, crossings))
            for route in routes
        ]
        is_drivable = np.isfinite(search.day.costs(ordered))
        start = [new if fits else old for old, new, fits in zip(routes, ordered, is_drivable, strict=True)]
        return [] if start == routes else [start]


def _iterations(plain: Search) -> float:
    options = plain.instance.options
    is_greedy = options.decode == "greedy"
    usual = SearchBudget.of(plain.movable, effort=options.effort, seconds=options.time_limit, is_greedy=is_greedy)
    share = _EFFORT_SHARE * usual.iterations
    if options.effort is not None or is_greedy:
        return share
    smallness = (_SMALL_DAY / max(_SMALL_DAY, plain.movable)) ** 3
    return max(share, smallness * min(_SMALL_DAY_ITERATIONS, 3 * usual.iterations))


def _turned(search: Search, routes: list[Itinerary]) -> list[Itinerary]:
    """Each route in its more familiar direction, which the search would seldom find."""
    backwards = [route if route.reloads else route._replace(stops=route.stops[::-1]) for route in routes]
    is_better = np.less(search.day.costs(backwards), search.day.costs(routes))
    return [back if better else route for route, back, better in zip(routes, backwards, is_better, strict=True)]


def _by_zones(stops: Sequence[int], zone_of: Ints, crossings: Prices) -> Sequence[int]:
    """The stops zone by zone, in the zones' likeliest order. Where zones have few stops, they stay as they are."""
    zones, own_zones = np.unique(zone_of[[0, *stops]], return_inverse=True)
    if not 3 < len(zones) <= min(_MOST_ORDERED_ZONES, len(stops) / 2):
        return stops
    prices = Geometry("matrix", crossings.among(zones).clip(min=0))
    search = Search(Instance.from_plain(PlainInstance(prices, np.zeros(len(zones), dtype=np.int64), None)))
    budget = SearchBudget.of(len(zones), effort=_ZONE_EFFORT, seconds=None)
    result = search.improve(search.construct([], 0).outcome, search.fixed_stages(_ZONE_EFFORT), budget, 0)
    (tour,) = itineraries(result.outcome)
    turns = np.argsort([0, *tour.stops])[own_zones[1:]]
    return [stops[position] for position in np.argsort(turns, kind="stable")]
