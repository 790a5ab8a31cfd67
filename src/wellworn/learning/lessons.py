"""What the habit policy learns from: a site's driven days as questions, or those of generated businesses."""

import datetime
import math
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from wellworn.habits.businesses import driven_days
from wellworn.habits.questions import driven_steps
from wellworn.habits.steps import HabitSteps
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.learning.questions import Questions
from wellworn.problem.day import Day
from wellworn.problem.plain import Problem
from wellworn.sites.driven import DrivenDay
from wellworn.sites.history import History

HABITS_PROBLEM: Problem = "cvrp"
"""Its model holds the one habit policy, which serves tours too. So a site with both is learned by one update."""

BASE_HABITS = "base-habits"
"""The task that stands for what the shipped policy knows, and so for every site that has had no update."""

LEAST_DATES = 8
QUESTIONS_A_SAMPLE = 32

_HELD_OUT_SHARE = 0.2
_HELD_OUT_DATES = 4, 20
_MOST_DAYS = 400
_LEAST_DAYS = 4
_MOST_QUESTIONS = 20_000
"""They take about 150 MB."""

_DATES_TO_A_VALIDATION_DATE = 6
_FIRST_UNSEEN_BUSINESS = 10_000  # The shipped policy learned from those before it.
_BUSINESSES = 12
_DATES_OF_A_BUSINESS = 4, 24


class Case(NamedTuple):
    """A driven day in its site's history, of which only the earlier dates are read."""

    day: DrivenDay
    history: History

    def steps(self, most: int) -> HabitSteps:
        """A sample that is the same each time."""
        steps = driven_steps(self.day, self.history)
        return steps[np.random.default_rng(0).permutation(len(steps))[:most]]


@dataclass(frozen=True, eq=False)
class Lessons:
    """A source of questions. Training never sees those for `validation`, which tell it where to stop."""

    training: HabitSteps
    validation: HabitSteps
    problem: Problem = HABITS_PROBLEM

    def sample(self, rng: Generator) -> Day:
        return Questions(self.training[rng.integers(len(self.training), size=QUESTIONS_A_SAMPLE)]).as_day()


def dates_to_hold_out(history: History) -> list[datetime.date]:
    """The latest, since the question is how the model will do tomorrow."""
    dates = history.dates
    return dates[-int(np.clip(round(_HELD_OUT_SHARE * len(dates)), *_HELD_OUT_DATES)) :]


def cases_before(history: History, date: datetime.date) -> list[Case]:
    """The latest first, without those of the first date, which have no earlier day to go by."""
    days = [day for day in reversed(history.days) if history.days[0].date < day.date < date]
    return [Case(day, history) for day in days[:_MOST_DAYS]]


def lessons_of(cases: Sequence[Case], seconds: float = math.inf, on_progress: OnProgress | None = None) -> Lessons:
    """From as many of the first cases as there is time for. They must be of two dates or more."""
    until = time.monotonic() + seconds
    dates = list(dict.fromkeys(case.day.date for case in cases))
    validation_dates = set(dates[1::_DATES_TO_A_VALIDATION_DATE])
    training: list[HabitSteps] = []
    validation: list[HabitSteps] = []
    for done, case in enumerate(cases):
        if len(training) >= _LEAST_DAYS and validation and time.monotonic() > until:
            break
        steps = case.steps(_MOST_QUESTIONS // len(cases))
        (validation if case.day.date in validation_dates else training).append(steps)
        if on_progress:
            on_progress(done / len(cases))
    return Lessons(HabitSteps.joined(training), HabitSteps.joined(validation))


def steps_of(cases: Sequence[Case], count: int) -> HabitSteps:
    """At most about so many, in equal shares."""
    return HabitSteps.joined([case.steps(math.ceil(count / len(cases))) for case in cases])


def generated_cases(*, held_out: bool) -> list[Case]:
    """The last day of each of a dozen businesses, with histories of a few dates to a month."""
    first_seed = _FIRST_UNSEEN_BUSINESS + held_out * _BUSINESSES
    cases = []
    for seed, dates in enumerate(np.linspace(*_DATES_OF_A_BUSINESS, _BUSINESSES).astype(int).tolist(), first_seed):
        history = History(BASE_HABITS, driven_days(seed, dates))
        cases.append(Case(history.days[-1], history))
    return cases
