"""The planning of a day at a site: first the cheapest plan, and then one that its drivers know better."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from wellworn.archive import Arrays
from wellworn.habits.familiarity import familiarity
from wellworn.habits.memory import Driver, Memory
from wellworn.habits.prices import habit_prices
from wellworn.habits.today import Today
from wellworn.policies.habit.decoder import probabilities
from wellworn.problem.geometry import Ints
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.solution import HistorySummary
from wellworn.search.search import Search
from wellworn.sites.history import History
from wellworn.solver.drivers import Assignment, assign
from wellworn.solver.habits import make_familiar
from wellworn.solver.planning import Planned

_HABITS_SHARE = 0.5
"""Of what is left of a `time_limit`."""

_HABITS_S_A_STOP = 1.5e-4
"""About what it takes to price a stop's habits."""

_ANSWER_S_A_STOP = 4e-5


class SitePlan(NamedTuple):
    planned: Planned
    assignments: list[Assignment]
    summary: HistorySummary


def plan_at_site(
    instance: Instance,
    plan_cheapest: Callable[[float], tuple[Search, Planned]],
    history: History,
    weights: Arrays,
    started: float,
    most_seconds: float,
) -> SitePlan:
    """`plan_cheapest` plans without habits, within limits that count from the `time.monotonic()` that it is given.

    It also returns the day as it has planned it, with the margins that habits must then keep.
    """
    options = instance.options
    history = history.before(instance.date)
    summary = HistorySummary(history.site, len(history))
    if not history:
        search, planned = plan_cheapest(started)
        return SitePlan(_warned(planned, "no_driven_days", _no_days(instance)), assign(search, planned.routes), summary)

    deadline = started + min(options.time_limit or most_seconds, most_seconds) - _ANSWER_S_A_STOP * instance.size
    memory = Memory(Today.of_request(instance), history)
    wants_habits = options.habit_budget > 0 and instance.size > 0
    has_time = deadline - time.monotonic() > 2 * _HABITS_S_A_STOP * instance.size
    prices = habit_prices(memory, partial(probabilities, weights)) if wants_habits and has_time else None
    for_habits = _HABITS_SHARE * (deadline - time.monotonic()) if prices and options.time_limit else 0
    search, planned = plan_cheapest(started - max(0, for_habits))
    assignments = assign(search, planned.routes)
    if prices and assignments:
        assignments, extra = make_familiar(search, assignments, prices, memory.visits.known_drivers, deadline)
        summary = replace(summary, extra=extra)
    if wants_habits and not has_time:
        planned = _warned(planned, "habits_skipped", "the time limit is too short to follow the site's habits")
    shares = familiarity(memory, history, [_driven(instance, each) for each in assignments])
    return SitePlan(planned, assignments, replace(summary, **shares._asdict()))


def summarise(instance: Instance, history: History, assignments: list[Assignment]) -> HistorySummary:
    """How familiar a given plan is."""
    history = history.before(instance.date)
    summary = HistorySummary(history.site, len(history))
    if not history:
        return summary
    memory = Memory(Today.of_request(instance), history)
    shares = familiarity(memory, history, [_driven(instance, each) for each in assignments])
    return replace(summary, **shares._asdict())


def _no_days(instance: Instance) -> str:
    when = "yet" if instance.date is None else f"before {instance.date}"
    return f"site {instance.site!r} has no driven days {when}, so this is the usual plan"


def _warned(planned: Planned, code: str, message: str) -> Planned:
    return replace(planned, warnings=[*planned.warnings, PlanWarning(code, message)])


def _driven(instance: Instance, assignment: Assignment) -> tuple[Driver, Ints]:
    position, unit, route = assignment
    name = str(instance.vehicles[position].id) if instance.has_fleet else ""
    return Driver(name, unit), np.insert(route.stops, [0, *route.reloads, len(route.stops)], 0)
