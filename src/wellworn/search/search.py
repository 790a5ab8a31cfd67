"""The calls into the native search. They run off the interpreter's lock, and can be stopped."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from wellworn import _native
from wellworn.errors import CancelledError
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Bools, Instance
from wellworn.search.fleet import Prices
from wellworn.search.nearby import Nearby, nearby_stops
from wellworn.search.problem_data import ProblemData
from wellworn.search.settings import SearchBudget, Stage, fixed_stages

Outcome = _native.Outcome
Result = _native.Result
Evaluation = _native.Evaluation
Start = _native.Start

_STOPS_A_PART = 40
_ROUTES_A_PART = 4
_FEWEST_STOPS_TO_SPLIT = 200
_ROUTES_A_REPEATABLE_PART = 6
_ROUTES_A_PART_OF_A_SHORT_SEARCH = 13  # It has few rounds, in which to cross the borders between parts.
_LONG_EFFORT = 100
_STOPS_A_REPEATABLE_PART = 1000
_MOST_PARTS = 8
_NO_OBSTACLE = 5  # As in `Obstacle`.
_CLOSED_IN_A_MAZE = 0.25
_MAZE_PATIENCE = 3  # Times the usual.


class Itinerary(NamedTuple):
    """A route as places. `kind` is a position in the fleet's types; in a start it may be `NONE`, for any.

    `reloads` has, for each return to the depot, the number of stops before it.
    """

    kind: int
    stops: Sequence[int]
    reloads: Sequence[int] = ()


class Prospects(NamedTuple):
    """For each place: what stands in the way of serving it alone, and whether some plan might serve it even so."""

    obstacles: Ints
    is_hopeful: Bools


class KeptStopsError(Exception):
    """The stops that are `kept` on the given route with this number break a rule."""

    def __init__(self, route: int, kept: Itinerary) -> None:
        super().__init__(route, kept)
        self.route = route
        self.kept = kept


class Search:
    """One day, made ready for any number of searches. Several threads may `improve` at once."""

    def __init__(self, instance: Instance, is_cancelled: Callable[[], bool] | None = None) -> None:
        self.instance = instance
        self._is_cancelled = is_cancelled
        self._is_surveyed = False

    def of(self, instance: Instance) -> "Search":
        """That of another day, which is cancelled with this one."""
        return Search(instance, self._is_cancelled)

    @cached_property
    def data(self) -> ProblemData:
        return ProblemData.of(self.instance)

    @cached_property
    def day(self) -> _native.Day:
        return _native.Day(self.data)

    @cached_property
    def prospects(self) -> Prospects:
        return self.find_prospects()

    def find_prospects(self, seconds: float = math.inf) -> Prospects:
        """Only the first call works them out. After so many seconds, it gives up stops that few vehicles can serve."""
        return Prospects(*self.day.prospects(seconds, self.check))

    @property
    def has_given_up_stops(self) -> bool:
        """Whether `find_prospects` ran out of time."""
        obstacles, is_hopeful = self.prospects
        return bool(np.any(~is_hopeful & (obstacles == _NO_OBSTACLE)))

    def evaluate(
        self,
        routes: Sequence[Itinerary],
        prices: Sequence[Prices],
        *,
        ends_early: bool = False,
        departures: Sequence[float | None] = (),
    ) -> list[Evaluation]:
        """Each route's times, loads, cost at its `prices`, and every rule that it breaks. No route may be empty.

        Times count from `data.origin`. They are the cheapest and then the shortest, or those that end earliest.
        A route with one of the `departures`, which are the request's times, leaves then.
        """
        starts = [None if time is None else time - self.data.origin for time in departures] or [None] * len(routes)
        return self.day.evaluate(routes, list(prices), starts, ends_early, self.check)

    def objectives(self, routes: Sequence[Itinerary]) -> list[float]:
        """What each route adds to the objective, without preferences."""
        prices = [self.data.fleet.types[route.kind].prices for route in routes]
        return [evaluation.cost for evaluation in self.evaluate(routes, prices)]

    @property
    def movable(self) -> int:
        """The number of stops that are not kept."""
        return self.instance.size - len(self.data.stops.kept)

    def check(self) -> None:
        """Raises `CancelledError` if the solve is no longer wanted."""
        if self._is_cancelled is not None and self._is_cancelled():
            raise CancelledError("the solve was stopped")

    def survey(self, nearby: Nearby | None = None) -> None:
        """Finds each stop's neighbours, once. `nearby` spares work where the nearest stops are known already."""
        if self._is_surveyed:
            return
        instance = self.instance
        if nearby is None:
            geometry = instance.profile_of(instance.vehicles[0]).geometry
            nearby = nearby_stops(geometry, instance.size, self.movable, has_windows=self.data.rules.has_windows)
        self.day.survey(nearby, self.check)
        self._is_surveyed = True

    def construct(self, routes: Sequence[Itinerary], seed: int, seconds: float = math.inf) -> Start:
        """A valid plan that keeps what it can of these routes. Every other order is inserted where it fits."""
        self.survey()
        start = self.day.construct(routes, seed % 2**64, seconds, self.check)
        if isinstance(start, _native.KeptFault):
            raise KeptStopsError(start.route, Itinerary(*start.kept))
        return start

    def fixed_stages(self, effort: float, warmth: float = 1) -> list[Stage]:
        has_windows = self.data.rules.has_windows
        has_mixed_fleet = len(self.data.fleet.types) > 1
        return fixed_stages(effort, has_windows=has_windows, has_mixed_fleet=has_mixed_fleet, warmth=warmth)

    def parts_wanted(self, start: Outcome, budget: SearchBudget) -> int:
        """How many threads the search can use. Under a budget of iterations, each has its own group of routes."""
        if budget.iterations == math.inf:
            return max(1, min(self.movable // _STOPS_A_PART, _MOST_PARTS))
        by_stops = max(2 * (self.movable >= _FEWEST_STOPS_TO_SPLIT), self.movable // _STOPS_A_REPEATABLE_PART)
        if by_stops < 2:
            return 1
        is_short = budget.iterations < _LONG_EFFORT * self.movable
        routes_a_part = _ROUTES_A_PART_OF_A_SHORT_SEARCH if is_short else _ROUTES_A_REPEATABLE_PART
        return max(1, min(by_stops, len(start.routes) // routes_a_part, _MOST_PARTS))

    def improve(
        self, start: Outcome, stages: Sequence[Stage], budget: SearchBudget, seed: int, threads: int = 1
    ) -> Result:
        """A plan that is no worse. Within a budget of iterations, it is the same on any number of threads."""
        parts = self.parts_wanted(start, budget)
        are_copies = False
        if budget.iterations == math.inf:
            groups = len(start.routes) // _ROUTES_A_PART
            are_copies = groups < 2
            parts = min(parts, threads) if are_copies else min(parts, threads, groups)
        if budget.extra_iterations and start.waiting and self._is_maze():
            budget = replace(
                budget,
                patience=_MAZE_PATIENCE * budget.patience,
                extra_iterations=_MAZE_PATIENCE * budget.extra_iterations,
            )
        return self.day.improve(start, stages, budget, seed % 2**64, parts, threads, are_copies, self.check)

    def _is_maze(self) -> bool:
        """Whether so many roads are closed that a plan for everyone takes longer to find."""
        has_closed_roads = self.data.fleet.closed_road_cost > 0
        return has_closed_roads and bool(np.isinf(self.instance.geometry.values).mean() > _CLOSED_IN_A_MAZE)

    def is_better(self, one: Outcome, other: Outcome) -> bool:
        """A lower cost does not make up for taking an earlier plan's routes off their vehicles."""
        if len(one.waiting) == len(other.waiting) and self._moved_routes(one) > self._moved_routes(other):
            return False
        return self.day.is_better(one, other)

    def _moved_routes(self, outcome: Outcome) -> int:
        """How many are mostly an earlier route, as `native/search/loyalty.hpp` means it, but on another type."""
        earlier_routes = self.data.earlier_routes
        if not earlier_routes:
            return 0
        earlier_of = {stop: number for number, (_, stops) in enumerate(earlier_routes) for stop in stops}
        moved = 0
        for route in itineraries(outcome):
            shares = Counter(earlier_of[stop] for stop in route.stops if stop in earlier_of)
            if not shares:
                continue
            number, shared = shares.most_common(1)[0]
            kind, stops = earlier_routes[number]
            shares_two_thirds = 3 * shared > 2 * max(len(stops), len(route.stops))
            if shares_two_thirds and kind != route.kind:
                moved += 1
        return moved


def itineraries(outcome: Outcome) -> list[Itinerary]:
    return [Itinerary(*route) for route in outcome.routes]
