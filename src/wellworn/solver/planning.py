"""The first two steps of every solve: construct a plan, and search for a better one."""

import math
import time
from dataclasses import dataclass, field

import numpy as np

from wellworn.instance import cores
from wellworn.instance.geometry import Ints
from wellworn.instance.instance import PlanWarning
from wellworn.instance.solution import SearchSummary, Solver
from wellworn.policies.model import Model
from wellworn.search.search import Itinerary, Search, Start, itineraries
from wellworn.search.settings import Budget
from wellworn.solver.earlier_plan import repair_earlier_plan
from wellworn.solver.policy_start import MergeStart, likely_served

_ANSWER_S_A_STOP = 8e-6  # Kept back from `time_limit` for the schedules and the check.
_DECODING_SHARE = 0.1
_GRACE_S = 0.5  # A first plan may take this long past `time_limit`, rather than leave orders out.
_WARMTH_OF_AN_EARLIER_PLAN = 0.3  # By default it is improved, and not melted down.


@dataclass(frozen=True)
class Planned:
    routes: list[Itinerary]
    solver: Solver
    summary: SearchSummary | None = None
    ran_out_of_time: bool = False
    warnings: list[PlanWarning] = field(default_factory=list)


@dataclass(frozen=True)
class _Candidate:
    start: Start
    is_learned: bool = False
    is_earlier_plan: bool = False


class Planning:
    """The `time_limit` counts from `started`, a `time.monotonic()`."""

    def __init__(self, search: Search, model: Model | None, device: str, started: float) -> None:
        self._search, self._model, self._device = search, model, device
        self._instance = instance = search.instance
        self._options = instance.options
        self._deadline = started + (instance.options.time_limit or math.inf) - _ANSWER_S_A_STOP * instance.size
        self._warnings: list[PlanWarning] = []

    def run(self) -> Planned:
        instance, options = self._instance, self._options
        if instance.size == 0:
            return Planned([], "search" if self._model is None else "policy")
        merged = self._merge_start()
        wants_search = options.effort != 0 if options.time_limit is not None else bool(options.effort)
        if merged is not None and instance.is_plain and not wants_search and not merged.uses_closed_road:
            return Planned([route._replace(kind=0) for route in merged.routes], "policy")
        self._search.survey(merged and merged.nearby)
        return self._improve(self._best_start(merged))

    def _seconds_left(self) -> float:
        return self._deadline - time.monotonic()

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
        has_deadline = self._deadline < math.inf and self._options.effort is None
        deadline = time.monotonic() + _DECODING_SHARE * self._seconds_left() if has_deadline else None
        return MergeStart(instance, stops, self._model, self._device, deadline)

    def _hopeful_stops(self) -> Ints:
        return 1 + np.flatnonzero(self._search.prospects.is_hopeful[1:])

    def _best_start(self, merged: MergeStart | None) -> _Candidate:
        """Of equal starts the earlier plan wins, since it changes least."""
        search, seed = self._search, self._options.seed
        candidates = []
        if self._instance.hints:
            earlier = repair_earlier_plan(search, seed, self._seconds_left() + _GRACE_S)
            self._warnings += earlier.warnings
            candidates.append(_Candidate(earlier.start, is_earlier_plan=True))
            if search.data.stops.kept:
                return candidates[0]
        if merged is not None:
            start = search.construct(merged.routes, seed, self._seconds_left() + _GRACE_S)
            candidates.append(_Candidate(start, is_learned=True))
        if merged is None or (candidates[-1].start.repaired and self._seconds_left() > 0):
            candidates.append(_Candidate(search.construct([], seed, self._seconds_left() + _GRACE_S)))
        best = candidates[0]
        for candidate in candidates[1:]:
            if search.is_better(candidate.start.outcome, best.start.outcome):
                best = candidate
        return best

    def _improve(self, candidate: _Candidate) -> Planned:
        search, options, start = self._search, self._options, candidate.start.outcome
        seconds = None if options.time_limit is None else self._seconds_left()
        budget = Budget.of(search.movable, effort=options.effort, seconds=seconds, is_greedy=options.decode == "greedy")
        is_gentle = candidate.is_earlier_plan and options.effort is None and options.time_limit is None
        with cores.claim(search.parts_wanted(start, budget)) as threads:
            effort = budget.effort(max(1, search.movable), threads)
            stages = search.fixed_stages(effort, _WARMTH_OF_AN_EARLIER_PLAN if is_gentle else 1)
            result = search.improve(start, stages, budget, options.seed, threads)

        solver: Solver = "search"
        if candidate.is_learned:
            solver = "policy+search" if result.iterations else "policy"
        summary = SearchSummary(math.ceil(result.iterations), search.day.distance(start)) if result.iterations else None
        ran_out_of_time = result.ran_out_of_time or candidate.start.is_cut_short
        return Planned(itineraries(result.outcome), solver, summary, ran_out_of_time, self._warnings)
