"""The first two steps of every solve: construct a plan, and search for a better one."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from wellworn import cores
from wellworn.policies.model import Model
from wellworn.policies.start.decoder import has_learned_start, sketch
from wellworn.policies.start.process import can_start
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import PlanWarning
from wellworn.problem.solution import SearchSummary, Solver
from wellworn.search.search import Itinerary, Search, Start, itineraries
from wellworn.search.settings import DEFAULT_EFFORT, SearchBudget, Stage, usual_speed
from wellworn.search.tour import improve_tour
from wellworn.solver.earlier_plan import refuse_broken_promise, repair_earlier_plan
from wellworn.solver.policy_start import MergeStart, likely_served
from wellworn.sources.options import is_searched

_ANSWER_S_A_STOP = 8e-6  # Kept back from `time_limit` for the schedules and the check.
_DECODING_SHARE = 0.1
_GRACE_S = 1  # Of a core's time past `time_limit`, rather than leave orders out.
_SERVING_A_SECOND = 15_000  # Iterations to find room for them, which a slow core gets done within those two times.
_WARMTH_OF_AN_EARLIER_PLAN = 0.3  # By default it is improved, and not melted down.


@dataclass(frozen=True)
class Planned:
    """The routes that planning ends with, and how they came about."""

    routes: list[Itinerary]
    solver: Solver
    summary: SearchSummary | None = None
    ran_out_of_time: bool = False
    warnings: list[PlanWarning] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    """A plan that the search might begin with."""

    start: Start
    is_learned: bool = False
    is_earlier_plan: bool = False


class Planning:
    """The planning of one day. Its `time_limit` and `most_seconds` count from `started`, a `time.monotonic()`.

    None lifts both limits. A search that ends before `most_seconds` is not changed by it.
    """

    def __init__(
        self, search: Search, model: Model | None, device: str, started: float | None, most_seconds: float = math.inf
    ) -> None:
        instance = search.instance
        self._search = search
        self._model = model
        self._device = device
        self._instance = instance
        self._options = instance.options
        self._most_seconds = most_seconds
        self._time_limit = instance.options.time_limit or math.inf
        self._core_deadline = math.inf
        self._deadline = math.inf
        self._last_deadline = math.inf
        if started is not None:
            self._core_deadline = time.thread_time() + min(self._time_limit, most_seconds) + _GRACE_S
            self._last_deadline = started + most_seconds
            self._deadline = started + min(self._time_limit, most_seconds) - _ANSWER_S_A_STOP * instance.size
        self._warnings: list[PlanWarning] = []

    def run(self) -> Planned:
        instance = self._instance
        if instance.size == 0:
            return Planned([], "search" if self._model is None else "policy")
        if not instance.is_plain:
            self._search.find_prospects(min(self._core_seconds_left(), self._time_limit + _GRACE_S) / 3)
        merged = self._merge_start()
        needs_search = not instance.is_plain or is_searched(self._options)
        if merged is not None and not needs_search and not merged.uses_closed_road:
            return Planned([route._replace(kind=0) for route in merged.routes], "policy")
        if merged is not None and self._is_whole_tour(merged.routes) and not merged.uses_closed_road:
            return self._improve_tour(merged.routes[0], is_learned=True)
        self._search.survey(None if merged is None else merged.nearby)
        best = self._best_start(merged)
        if self._is_whole_tour(routes := itineraries(best.start.outcome)):
            return self._improve_tour(routes[0], is_learned=best.is_learned)
        return self._improve(best)

    def _is_whole_tour(self, routes: list[Itinerary]) -> bool:
        instance = self._instance
        is_plain_tour = instance.is_plain and instance.problem == "tsp"
        return is_plain_tour and [len(route.stops) for route in routes] == [instance.size]

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

    def _core_seconds_left(self) -> float:
        """For finding room for every order. A busy machine takes longer over them, and so loses no order."""
        return self._core_deadline - time.thread_time()

    def _merge_start(self) -> MergeStart | None:
        """The merge policy knows nothing of time, pairs or kept stops, so it begins only days without them."""
        instance = self._instance
        if self._model is None:
            return None
        if instance.is_plain:
            is_matrix = instance.geometry.kind == "matrix"
            has_closed_roads = is_matrix and instance.geometry.values.max() == math.inf
            stops = self._hopeful_stops() if has_closed_roads else instance.loadable_stops
        elif self._search.data.rules.has_windows or instance.pickups or self._search.data.stops.kept:
            return None
        else:
            stops = likely_served(instance, self._hopeful_stops())
        has_deadline = max(self._deadline, self._time_limit) < math.inf and self._options.effort is None
        deadline = time.monotonic() + _DECODING_SHARE * self._seconds_left() if has_deadline else None
        return MergeStart(instance, stops, self._model, self._device, deadline)

    def _hopeful_stops(self) -> Ints:
        return 1 + np.flatnonzero(self._search.prospects.is_hopeful[1:])

    def _best_start(self, merged: MergeStart | None) -> _Candidate:
        """Of equal starts the earlier plan wins, since it changes least."""
        best = None
        for candidate in self._starts(merged):
            if best is None or self._search.is_better(candidate.start.outcome, best.start.outcome):
                best = candidate
        assert best is not None
        return best

    def _starts(self, merged: MergeStart | None) -> Iterator[_Candidate]:
        """Plain insertion is the last resort: it makes long routes, but takes the hardest orders first."""
        search = self._search
        model = self._model
        if self._instance.hints:
            earlier = repair_earlier_plan(search, self._options.seed, self._core_seconds_left())
            self._warnings += earlier.warnings
            yield _Candidate(earlier.start, is_earlier_plan=True)
            if search.data.stops.kept:
                return
        start = None
        if merged is not None:
            start = self._construct(merged.routes)
            yield _Candidate(start, is_learned=True)
        wants_another = start is None or (self._seconds_left() > 0 and (start.repaired or not self._instance.is_plain))
        if wants_another and can_start(search):
            start = self._construct(sketch(model, search, self._core_seconds_left() / 2))
            yield _Candidate(start, is_learned=has_learned_start(model))
        if start is None or start.outcome.waiting or (self._seconds_left() > 0 and start.repaired):
            yield _Candidate(self._construct([]))

    def _construct(self, routes: list[Itinerary]) -> Start:
        return self._search.construct(routes, self._options.seed, self._core_seconds_left())

    def _improve(self, candidate: _Candidate) -> Planned:
        search = self._search
        options = self._options
        start = candidate.start.outcome
        seconds = None if options.time_limit is None else self._seconds_left()
        budget = SearchBudget.of(
            search.movable, effort=options.effort, seconds=seconds, is_greedy=options.decode == "greedy"
        )
        if self._instance.on_board and options.effort is None and options.time_limit is None:
            budget = SearchBudget.under_way(
                search.movable, len(self._instance.on_board.keys() - search.data.stops.kept)
            )
        budget = replace(
            budget,
            seconds=self._seconds_left(),
            core_seconds=self._core_seconds_left(),
            most_seconds=self._last_deadline - time.monotonic(),
            serving_iterations=_SERVING_A_SECOND * (self._time_limit + _GRACE_S),
        )
        is_gentle = candidate.is_earlier_plan and options.effort is None and options.time_limit is None
        with cores.claim(search.parts_wanted(start, budget)) as threads:
            speed = threads * usual_speed(self._instance, search.data.rules)
            effort = budget.effort(max(1, search.movable), speed)
            stages = search.fixed_stages(effort, _WARMTH_OF_AN_EARLIER_PLAN if is_gentle else 1)
            if start.waiting and options.time_limit is not None:
                stages[0] = self._for_serving(stages[0])
            result = search.improve(start, stages, budget, options.seed, threads)
        refuse_broken_promise(search, result.outcome)
        self._warn_if_cut_short()

        solver: Solver = "policy" if candidate.is_learned else "search"
        if result.iterations and candidate.is_learned:
            solver = "policy+search"
        summary = SearchSummary(math.ceil(result.iterations), search.day.distance(start)) if result.iterations else None
        ran_out_of_time = result.ran_out_of_time or candidate.start.is_cut_short or search.has_given_up_stops
        return Planned(itineraries(result.outcome), solver, summary, ran_out_of_time, self._warnings)

    def _for_serving(self, first: Stage) -> Stage:
        """Its ruins do not depend on the time that is left, so the search for room goes the same way under any load."""
        usual = self._search.fixed_stages(DEFAULT_EFFORT)[0]
        return replace(first, longest_string=usual.longest_string, sorting_weights=usual.sorting_weights)

    def _improve_tour(self, start: Itinerary, *, is_learned: bool) -> Planned:
        options = self._options
        budget = SearchBudget.of(self._instance.size, effort=options.effort, seconds=options.time_limit)
        tour = improve_tour(self._search, start.stops, replace(budget, seconds=self._seconds_left()), options.seed)
        self._warn_if_cut_short()
        first_length = math.fsum(self._instance.geometry.between([0, *start.stops], [*start.stops, 0]))
        summary = SearchSummary(math.ceil(tour.iterations), first_length) if tour.iterations else None
        solver: Solver = "search"
        if is_learned:
            solver = "policy+search" if summary else "policy"
        return Planned([Itinerary(0, tour.stops)], solver, summary, warnings=self._warnings)

    def _warn_if_cut_short(self) -> None:
        if self._most_seconds < self._time_limit and self._seconds_left() <= 0:
            message = f"the search was ended after {self._most_seconds:.3g} s, to keep within the longest time limit"
            self._warnings.append(PlanWarning("search_cut_short", message))
