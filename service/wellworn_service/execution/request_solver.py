"""Solving on behalf of one HTTP request."""

import time
from collections.abc import Callable
from typing import Any

from wellworn.errors import CancelledError, TooLargeError, UnavailableError
from wellworn.jobs.solve_summary import SolveSummary
from wellworn.policies.model import Model
from wellworn.problem.checked_plan import CheckedPlan
from wellworn.problem.instance import Instance
from wellworn.problem.plain import Problem
from wellworn.problem.solution import Solution
from wellworn.sites.history import History
from wellworn.solver.edited.plan import check_plan
from wellworn.solver.models import choose_models
from wellworn.solver.roads import with_roads
from wellworn.solver.solve import solve
from wellworn_service.context import Service
from wellworn_service.drift.sampling import sample_of

_QUICK_STOPS = 1_000
_SECONDS_TO_ANSWER = 10
"""A search ends at the longest time limit. Work that cannot end early with a plan, such as fetching roads, fails so
much later."""


class RequestSolver:
    """Solves with the models that were live when the request came, and tells metrics, the log and the drift watcher.

    Its methods block. Several threads may use it at once.
    """

    def __init__(self, service: Service) -> None:
        self.settings = service.settings
        self.summaries: list[SolveSummary] = []
        self._service = service
        self._started = time.monotonic()
        self._live = service.models.served
        self.is_unwanted: Callable[[], bool] = lambda: False

    def start_clock(self) -> None:
        """The time that the request has waited for a thread is not taken from its search."""
        self._started = time.monotonic()

    @property
    def seconds_left(self) -> float:
        """Of the longest time limit, which holds for all that one request does."""
        return self._started + self.settings.max_time_limit - time.monotonic()

    def is_cancelled(self) -> bool:
        """Once it is true, `solve` and `with_roads` raise `CancelledError`."""
        return self.is_unwanted() or self.seconds_left < -_SECONDS_TO_ANSWER

    def overdue(self) -> TooLargeError:
        message = f"the request needs more than the limit of {self.settings.max_time_limit:g} seconds"
        return TooLargeError(message, code="too_slow")

    def is_quick(self, instance: Instance) -> bool:
        """Whether the live policy plans it alone, in milliseconds."""
        options = instance.options
        is_searched = options.time_limit is not None or bool(options.effort) or not instance.is_plain
        must_fetch = instance.metric == "road" or instance.site is not None or not self._is_loaded(instance)
        return instance.size <= _QUICK_STOPS and not is_searched and not must_fetch

    def with_roads(self, instance: Instance) -> Instance:
        """The instance with distances and times from OSRM, if it asks for them and does not have them yet."""
        if instance.durations is not None:
            return instance
        return with_roads(instance, self.settings.osrm_url, self.is_cancelled)

    def solve(self, instance: Instance, *, watched: bool = True, started: float | None = None) -> Solution:
        """`time_limit` counts from `started`, a `time.monotonic()`; by default, from when the request's turn came.

        Unless `watched`, the drift watcher does not see the instance.
        """
        if self.is_cancelled():
            raise CancelledError("the solve was stopped")
        started = self._started if started is None else started
        models = choose_models(instance, self._model)
        instance = self.with_roads(instance)
        solution = solve(
            instance,
            **models,
            history=self._history(instance),
            device=self.settings.device,
            started=started,
            most_seconds=self.settings.max_time_limit - (started - self._started),
            is_cancelled=self.is_cancelled,
        )
        if instance.site is not None:
            self._service.store.sites.note_plan(instance, solution)
        summary = SolveSummary.of(solution, instance.size)
        self.summaries.append(summary)
        self._service.metrics.count_solve(summary)
        if watched:
            self.show_to_watcher(instance)
        return solution

    def check(self, instance: Instance, routes: Any) -> CheckedPlan:
        return check_plan(self.with_roads(instance), routes, history=self._history(instance))

    def show_to_watcher(self, instance: Instance) -> None:
        """A site's days stay out of it, or its customers could end up in a task that no deletion would find."""
        if self.settings.drift_sampling and instance.site is None:
            self._service.watcher.offer(sample_of(instance))

    def _history(self, instance: Instance) -> History | None:
        """A request with no site does without the database."""
        return None if instance.site is None else self._service.store.sites.history_for(instance)

    def _is_loaded(self, instance: Instance) -> bool:
        live = self._live.get(instance.problem)
        return live is not None and instance.options.model_version in (None, live.version)

    def _model(self, problem: Problem, version: int | None) -> tuple[Model, int]:
        live = self._live.get(problem)
        if live is not None and version in (None, live.version):
            return live.model, live.version
        if version is None:
            raise UnavailableError(f"the live {problem} model is not loaded yet", code="not_ready")
        return self._service.store.versions.model(version), version
