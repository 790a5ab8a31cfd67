"""One plan for one day, made as `/solve` makes it, but with no clock: the same arguments give the same plan."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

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


@dataclass(frozen=True)
class Trial:
    """`objective` is the plan's value by the day's own objective, for the stops that it serves."""

    objective: float
    routes: int
    dropped: int = 0
    iterations: int = 0


def run_trial(model: Model, day: Day, options: Options, seed: int) -> Trial:
    instance = as_requested(day, options, seed)
    solution = solve(instance, model, model_version=None)
    iterations = solution.search.iterations if solution.search else 0
    return Trial(_objective(instance, solution), len(solution.routes), len(solution.unassigned), iterations)


def as_requested(day: Day, options: Options, seed: int) -> Instance:
    """The day under the options, with their time limit as an effort. It keeps its own objective."""
    instance = instance_of(day)
    trial_options = Options(
        objective=instance.options.objective,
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
    run: Callable[[Item], Trial], items: Sequence[Item], threads: int, on_progress: OnProgress | None
) -> list[Trial]:
    """A trial for each item, in order. Decoding and search release the GIL, so threads run side by side."""
    trials: list[Trial] = []
    pool = ThreadPoolExecutor(threads)
    try:
        for trial in pool.map(run, items):
            trials.append(trial)
            if on_progress:
                on_progress(len(trials) / len(items))
    finally:
        pool.shutdown(cancel_futures=True)
    return trials


def _objective(instance: Instance, solution: Solution) -> float:
    objective = instance.options.objective
    if objective == "cost" and solution.cost is not None:
        return solution.cost
    if objective == "distance":
        return solution.distance
    spans = [route.distance if route.duration is None else route.duration for route in solution.routes]
    return max(spans, default=0) if objective == "longest" else math.fsum(spans)
