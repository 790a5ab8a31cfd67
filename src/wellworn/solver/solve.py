"""From an instance to a checked plan, in four steps: construct, search, report, check."""

import math
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module

from wellworn.policies.habit.decoder import habit_weights
from wellworn.policies.model import Model
from wellworn.problem.instance import Instance
from wellworn.problem.limits import default_limits
from wellworn.problem.rest_of_day import OwnStop, RestOfDay
from wellworn.problem.solution import Route, Solution
from wellworn.problem.validation import refusal
from wellworn.search.search import Itinerary, Search
from wellworn.sites.history import History
from wellworn.sites.times.timing import with_learned_times
from wellworn.solver.allowances import with_allowances
from wellworn.solver.check import check
from wellworn.solver.drivers import assign
from wellworn.solver.margins import plan_with_margins
from wellworn.solver.planning import Planned, Planning
from wellworn.solver.punctuality import early_departures, lateness_warnings, with_arrival_ranges
from wellworn.solver.reasons import explain
from wellworn.solver.report import report_routes
from wellworn.solver.site_planning import plan_at_site
from wellworn.solver.warnings import far_places


def warm_up() -> None:
    """Loads the decoder, which would otherwise take its time out of the first `time_limit`."""
    import_module("wellworn.policies.merge.decoder")


def solve(
    instance: Instance,
    model: Model | None,
    *,
    model_version: int | None,
    device: str = "auto",
    started: float | None = None,
    most_seconds: float | None = None,
    is_cancelled: Callable[[], bool] | None = None,
    history: History | None = None,
    habit_model: Model | None = None,
    habit_version: int | None = None,
) -> Solution:
    """With no model, the search works alone. `time_limit` counts from `started`, a `time.monotonic()`.

    So does `most_seconds`, which ends the search whatever the options ask for. By default it is the longest
    `time_limit` that a request may have.

    `is_cancelled`, such as an event's `is_set`, is asked twenty times a second. Once it is true, the search ends
    with `CancelledError`.

    `history` has the driven days of the instance's site. `habit_model` is the CVRP model whose habit policy reads
    them, for a tour too. By default it is the shipped one.
    """
    started = time.monotonic() if started is None else started
    if instance.metric == "road" and instance.durations is None:
        raise refusal("metric", "road needs an OSRM server")
    if model is not None and model.problem != instance.problem:
        message = f"is a {model.problem.upper()} model, but this request is a {instance.problem.upper()}"
        raise refusal("options.model_version", message)
    if most_seconds is None:
        most_seconds = max(instance.options.time_limit or 0, default_limits().max_time_limit)
    timing = with_learned_times(instance, history)
    rest = RestOfDay(timing.instance)
    search = Search(with_allowances(rest.instance, is_cancelled), is_cancelled)

    def plan(day: Search, since: float) -> Planned:
        return Planning(day, model, device, since, most_seconds).run()

    summary = None
    if instance.site is None:
        planned = plan(search, started)
        assignments = assign(search, planned.routes)
    else:
        history = history or History(instance.site)
        plan_cheapest = partial(plan_with_margins, search, timing.variation, plan)
        weights = habit_weights(habit_model)
        planned, assignments, summary = plan_at_site(
            search.instance, plan_cheapest, history, weights, started, most_seconds
        )
        summary = replace(summary, times=timing.source, model_version=habit_version)
    search.check()
    routes = report_routes(search, assignments, early_departures(search, assignments, timing.variation))
    routes = with_arrival_ranges(search.instance, assignments, routes, timing.variation)
    solution = _checked_solution(search, planned, routes, model_version)
    of_lateness = lateness_warnings(search.instance, assignments, routes, timing.variation)
    return replace(
        solution,
        routes=[rest.route_of(route) for route in solution.routes],
        unassigned=[stop for stop in solution.unassigned if not isinstance(stop.id, OwnStop)],
        warnings=instance.warnings + far_places(instance) + solution.warnings + of_lateness,
        history=summary,
        elapsed_ms=round(1000 * (time.monotonic() - started), 3),
    )


def _checked_solution(search: Search, planned: Planned, routes: list[Route], model_version: int | None) -> Solution:
    instance = search.instance
    left_out = _left_out(instance, planned.routes)
    solution = Solution(
        routes=routes,
        unassigned=explain(search, left_out, ran_out_of_time=planned.ran_out_of_time),
        distance=math.fsum(route.distance for route in routes),
        metric=instance.metric,
        problem=instance.problem,
        model_version=None if planned.solver == "search" else model_version,
        solver=planned.solver,
        elapsed_ms=0,
        warnings=planned.warnings + (instance.warnings if instance.now is not None else []),
        cost=math.fsum(route.cost or 0 for route in routes) + instance.skip_cost_of(left_out),
        search=planned.summary,
    )
    check(instance, solution)
    return solution


def _left_out(instance: Instance, routes: list[Itinerary]) -> list[int]:
    if sum(len(route.stops) for route in routes) == instance.size:
        return []
    served = {stop for route in routes for stop in route.stops}
    return [stop for stop in range(1, instance.size + 1) if stop not in served]
