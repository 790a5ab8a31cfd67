"""From an instance to a checked plan."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module

from wellworn.errors import CancelledError
from wellworn.instance.instance import Instance
from wellworn.instance.solution import Solution
from wellworn.instance.validation import refusal
from wellworn.policies.model import Model
from wellworn.search.tours import unserved
from wellworn.solver.check import check
from wellworn.solver.planning import Planner
from wellworn.solver.reasons import explain
from wellworn.solver.report import report_routes
from wellworn.solver.warnings import far_places


def warm_up() -> None:
    """Loads the search's libraries, which would otherwise take their time out of the first `time_limit`."""
    for module in "scipy.optimize", "wellworn.search.annealing", "wellworn.decoding.merge":
        import_module(module)


def solve(
    instance: Instance,
    model: Model | None,
    *,
    model_version: int | None,
    device: str = "auto",
    started: float | None = None,
    is_cancelled: Callable[[], bool] | None = None,
) -> Solution:
    """With no model, the search works alone. `time_limit` counts from `started`, a `time.monotonic()`.

    `is_cancelled`, such as an event's `is_set`, is asked twenty times a second. Once it is true, the search ends
    with `CancelledError`.
    """
    started = time.monotonic() if started is None else started
    if instance.metric == "road" and instance.durations is None:
        raise refusal("metric", "road needs an OSRM server")
    if model is not None and model.problem != instance.problem:
        message = f"is a {model.problem.upper()} model, but this request is a {instance.problem.upper()}"
        raise refusal("options.model_version", message)
    warnings = instance.warnings + far_places(instance)
    tours, solver = Planner(instance, model, device, started).plan()
    if is_cancelled is not None and is_cancelled():
        raise CancelledError("the solve was stopped")
    routes = report_routes(instance, tours)
    solution = Solution(
        routes=routes,
        unassigned=explain(instance, unserved(instance, instance.stops, tours)),
        distance=math.fsum(route.distance for route in routes),
        metric=instance.metric,
        problem=instance.problem,
        model_version=None if solver == "search" else model_version,
        solver=solver,
        elapsed_ms=0,
        warnings=warnings,
    )
    check(instance, solution)
    return replace(solution, elapsed_ms=round(1000 * (time.monotonic() - started), 3))
