"""Load costs length, never orders.

Searches share the cores, so that each answers within its time limit, if with longer routes. But finding room for every
order takes a certain amount of a core's time, however long that lasts by the clock.
"""

import time
from collections.abc import Callable
from dataclasses import replace

from wellworn.problem.instance import Instance
from wellworn.problem.solution import Solution
from wellworn_service.http.problems import BusyError

_MIGHT_FIT = ("fleet_full", "out_of_time")
_AMPLE_CORE_SECONDS = 10
"""What a search leaves out after so long, it would hardly place with more."""
_NEARLY_ALL = 0.8
_MARGIN = 1.3
"""For a load that rises, and for the caches that searches take from each other."""
_MOST_TRIES = 3


def solve_in_a_crowd(
    solve: Callable[..., Solution], instance: Instance, started: float, most_seconds: float
) -> Solution:
    """A search that had to share its core and leaves out orders is run again, until a core has given it its time.

    `solve` is `solver.solve.solve` with its model. Raises `BusyError` if that does not fit within `most_seconds`.
    """
    ends = started + most_seconds
    time_limit = min(instance.options.time_limit or most_seconds, most_seconds)
    core_seconds_due = min(time_limit, _AMPLE_CORE_SECONDS)
    waited = 0.0
    for _ in range(_MOST_TRIES):
        began, core_began = time.monotonic(), time.thread_time()
        solution = solve(instance, started=started + waited, most_seconds=most_seconds - waited)
        now, core_seconds = time.monotonic(), time.thread_time() - core_began
        share_of_core = core_seconds / (now - began)
        is_crowded = share_of_core < _NEARLY_ALL and core_seconds < _NEARLY_ALL * core_seconds_due
        is_ended_by_clock = now - started - waited > _NEARLY_ALL * time_limit
        leaves_out_orders = any(stop.reason in _MIGHT_FIT for stop in solution.unassigned)
        if not (is_crowded and is_ended_by_clock and leaves_out_orders):
            return replace(solution, elapsed_ms=round(solution.elapsed_ms + 1000 * waited, 3))
        if share_of_core * (ends - now) < core_seconds_due:
            break
        time_limit = min(_MARGIN * core_seconds_due / share_of_core, ends - now)
        instance = replace(instance, options=instance.options.model_copy(update={"time_limit": time_limit}))
        waited = now - started
    raise BusyError("the service is too busy to look for room for every order within this time limit")
