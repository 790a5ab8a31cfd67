"""Rollouts of the parts that serve the search: first plans, and whole searches under drawn settings."""

from collections.abc import Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from wellworn.learning.evaluation.trials import as_requested
from wellworn.policies.model import Model
from wellworn.policies.start import decoder as start_decoder
from wellworn.policies.start import process as start_process
from wellworn.policies.start.network import StartPolicy
from wellworn.policies.steering import process as steering_process
from wellworn.policies.steering.decoder import draw_actions, mean_levels
from wellworn.policies.steering.network import SteeringPolicy
from wellworn.policies.steps import Rollouts
from wellworn.policies.surveyed import surveyed
from wellworn.problem.day import Day, RuledDay
from wellworn.problem.geometry import Floats
from wellworn.search.search import Outcome
from wellworn.search.settings import GREEDY_EFFORT, SearchBudget
from wellworn.solver.planning import Planning
from wellworn.sources.base import Source

_DAYS_LOOKED_AT = 16


def has_ruled_days(task: Source) -> bool:
    """By a sample, which is the same each time."""
    rng = np.random.default_rng(0)
    return any(isinstance(task.sample(rng), RuledDay) for _ in range(_DAYS_LOOKED_AT))


def roll_out_ruled(
    model: Model, days: Sequence[RuledDay], rng: Generator, pool: Executor, *, with_starts: bool = True
) -> list[Rollouts[Day]]:
    """Starts for every day, and searches with the days' own effort for the first few.

    A search costs as much as many starts, so the other days teach the steering of the quickest requests.
    """
    searches = []
    stops = 0
    for day in filter(is_steered, days if "steering" in model.parts else ()):
        effort = requested_effort(day)
        if stops >= SteeringPolicy.recipe.batch_stops:
            effort = min(effort, GREEDY_EFFORT)
        searches.append(_Searches.begin(model, day, effort, rng, pool))
        stops += day.size
    starts = [
        pool.submit(start_decoder.roll_out, model, day, start_noise(day, StartPolicy.recipe.samples, rng))
        for day in filter(is_started, days if with_starts and "start" in model.parts else ())
    ]
    return [each.result() for each in starts] + [each.rollouts() for each in searches]


def is_started(day: RuledDay) -> bool:
    return not day.instance.is_plain and start_process.can_start(surveyed(day))


def is_steered(day: RuledDay) -> bool:
    return steering_process.can_steer(surveyed(day)) and requested_effort(day) > 0


def start_noise(day: Day, plans: int, rng: Generator) -> np.ndarray:
    return rng.random((plans, start_process.DRAWS_A_STOP * day.size), dtype=np.float32)


def requested_effort(day: RuledDay) -> float:
    """The effort with which the gate would plan the day."""
    options = as_requested(day, day.instance.options, seed=0).options
    stops = max(1, surveyed(day).movable)
    return SearchBudget.of(stops, effort=options.effort, seconds=None, is_greedy=options.decode == "greedy").effort(
        stops
    )


def draw_settings(model: Model, day: Day, effort: float, noise: Floats) -> Rollouts[Day]:
    """The decisions of one run for each row of noise. No search has run yet, so their lengths are all 0."""
    effort_action = steering_process.effort_action(effort)
    means = mean_levels(model, surveyed(day), steering_process.effort_named_by(effort_action))
    actions, probabilities = draw_actions(means, noise)
    decisions = np.insert(actions, 0, effort_action, axis=1).astype(np.int32)
    doubts = np.insert(1 - probabilities, 0, 0, axis=1).astype(np.float32)
    return Rollouts(day, decisions, doubts, np.zeros(len(noise)))


@dataclass(frozen=True)
class _Searches:
    """Searches of one day from one first plan. They come in pairs with opposite settings, which cuts the noise."""

    settings: Rollouts[Day]
    outcomes: list[Future[Outcome]]

    @classmethod
    def begin(cls, model: Model, day: RuledDay, effort: float, rng: Generator, pool: Executor) -> "_Searches":
        noise = rng.random((SteeringPolicy.recipe.samples // 2, len(steering_process.SETTINGS)))
        settings = draw_settings(model, day, effort, np.concatenate([noise, 1 - noise]))
        search = surveyed(day)
        first_plan = Planning(search, model, "cpu", started=None).first_plan()
        budget = SearchBudget.of(search.movable, effort=effort, seconds=None)

        def run(levels: Floats, seed: int) -> Outcome:
            stages = steering_process.steered(search.fixed_stages(effort), levels)
            return search.improve(first_plan, stages, budget, seed).outcome

        all_levels = steering_process.LEVELS[settings.decisions[:, 1:]]
        return cls(settings, [pool.submit(run, levels, int(rng.integers(2**63))) for levels in all_levels])

    def rollouts(self) -> Rollouts[Day]:
        """As in the gate, each order that a run leaves out beyond the fewest costs as much as an average route."""
        outcomes = [each.result() for each in self.outcomes]
        costs = np.array([each.longest or each.cost for each in outcomes])
        waiting = np.array([len(each.waiting) for each in outcomes])
        routes = max(1, len(outcomes[0].routes))
        lengths = costs * (1 + (waiting - waiting.min()) / routes)
        return replace(self.settings, lengths=lengths)
