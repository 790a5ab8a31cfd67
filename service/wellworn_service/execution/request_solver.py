"""Solving on behalf of one HTTP request."""

import time
from collections.abc import Callable
from functools import partial

from wellworn.errors import CancelledError, TooLargeError, UnavailableError
from wellworn.jobs.solve_summary import SolveSummary
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Solution
from wellworn.solver.roads import with_roads
from wellworn.solver.solve import solve
from wellworn_service.context import Service
from wellworn_service.drift.sampling import sample_of
from wellworn_service.execution.crowding import solve_in_a_crowd
from wellworn_service.live_models import Served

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
        must_fetch = instance.metric == "road" or self._live_model(instance) is None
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
        served = self._live_model(instance) or self._stored_model(instance)
        instance = self.with_roads(instance)
        solve_with_model = partial(
            solve,
            model=served.model,
            model_version=served.version,
            device=self.settings.device,
            is_cancelled=self.is_cancelled,
        )
        most_seconds = self.settings.max_time_limit - (started - self._started)
        solution = solve_in_a_crowd(solve_with_model, instance, started, most_seconds)
        summary = SolveSummary.of(solution, instance.size)
        self.summaries.append(summary)
        self._service.metrics.count_solve(summary)
        if watched:
            self.show_to_watcher(instance)
        return solution

    def show_to_watcher(self, instance: Instance) -> None:
        if self.settings.drift_sampling:
            self._service.watcher.offer(sample_of(instance))

    def _live_model(self, instance: Instance) -> Served | None:
        """None if it is not loaded yet, or if the request asks for another version."""
        live = self._live.get(instance.problem)
        if live is None:
            return None
        asked = instance.options.model_version
        return live if asked is None or asked == live.version else None

    def _stored_model(self, instance: Instance) -> Served:
        version = instance.options.model_version
        if version is None:
            raise UnavailableError(f"the live {instance.problem} model is not loaded yet", code="not_ready")
        return Served(version, self._service.store.versions.model(version))
