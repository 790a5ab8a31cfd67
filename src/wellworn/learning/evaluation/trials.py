"""One plan for one day, made as `/solve` makes it, but to an effort: the same arguments give the same plan."""

import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from wellworn.errors import CancelledError
from wellworn.policies.model import Model
from wellworn.problem.day import Day, instance_of
from wellworn.problem.instance import Instance
from wellworn.problem.schema import Options
from wellworn.problem.solution import Solution
from wellworn.search import effort_within
from wellworn.solver.solve import solve

LONGEST_TRIAL = 10
"""Seconds. A request that searches for longer is judged by this much of its search."""

OnProgress = Callable[[float], None]
"""Called after each plan with the share that is done, up to 1. It may raise to stop the work."""

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Trial:
    """`objective` is the plan's value by the day's own objective, for the stops that it serves."""

    objective: float
    routes: int
    dropped: int = 0


def run_trial(
    model: Model, day: Day, options: Options, seed: int, *, seconds: float | None = None, until: float = math.inf
) -> Trial:
    """The search stops after `seconds`, with the plan that it has by then.

    At `until`, a `time.monotonic()`, the trial ends with `CancelledError`.
    """
    instance = as_requested(day, options, seed)
    instance = replace(instance, options=instance.options.model_copy(update={"time_limit": seconds}))
    solution = solve(instance, model, model_version=None, is_cancelled=lambda: time.monotonic() > until)
    return Trial(_objective(instance, solution), len(solution.routes), len(solution.unassigned))


def as_requested(day: Day, options: Options, seed: int) -> Instance:
    """The day under the options, with their time limit as an effort. It keeps its own objective and prices."""
    instance = instance_of(day)
    trial_options = Options(
        objective=instance.options.objective,
        move_cost=instance.options.move_cost,
        decode=options.decode,
        effort=_effort(instance, options),
        seed=seed,
    )
    return replace(instance, options=trial_options)


def _effort(instance: Instance, options: Options) -> float | None:
    """The tightest of the options' bounds on the search, within `LONGEST_TRIAL`. None if they set none."""
    bounds = []
    if options.effort is not None:
        bounds.append(options.effort)
    if options.time_limit is not None:
        bounds.append(effort_within(options.time_limit, instance))
    if not bounds:
        return None
    return min(*bounds, effort_within(LONGEST_TRIAL, instance))


def run_all(
    run: Callable[[Item], Result], items: Sequence[Item], threads: int, on_progress: OnProgress | None
) -> list[Result]:
    """A result for each item, in order, up to the first that raises `CancelledError`.

    Decoding and search release the GIL, so threads run side by side.
    """
    results: list[Result] = []
    pool = ThreadPoolExecutor(threads)
    try:
        with suppress(CancelledError):
            for result in pool.map(run, items):
                results.append(result)
                if on_progress:
                    on_progress(len(results) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return results


def _objective(instance: Instance, solution: Solution) -> float:
    objective = instance.options.objective
    if objective == "cost" and solution.cost is not None:
        return solution.cost
    if objective == "distance":
        return solution.distance
    spans = [route.distance if route.duration is None else route.duration for route in solution.routes]
    return max(spans, default=0) if objective == "longest" else math.fsum(spans)
