"""The solve options under which a task's days are learned and judged."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from numpy.random import Generator

from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day, RuledDay, instance_of
from wellworn.problem.plain import Problem
from wellworn.problem.schema import Options
from wellworn.sources.base import Source

_BUDGET = ("decode", "time_limit", "effort")


def stored_options(options: Options) -> dict[str, Any]:
    """The fields that were given, without the seed and the model's version, which the gate chooses."""
    return options.model_dump(include={"objective", *_BUDGET}, exclude_unset=True)


def usual_budget(options: Iterable[Options]) -> Options | None:
    """The commonest `decode`, `time_limit` and `effort`, together. None if those are the defaults."""
    budgets: Counter[tuple[tuple[str, Any], ...]] = Counter()
    for each in options:
        fields = each.model_dump(include=set(_BUDGET), exclude_defaults=True)
        budgets[tuple(fields.items())] += 1
    commonest = max(budgets, key=budgets.__getitem__, default=())
    return Options.model_validate(dict(commonest)) if commonest else None


def check_objective(days: Sequence[Day], asked: Options | None) -> None:
    """Raises `InputError` if the days cannot be solved for the objective that is asked for."""
    if asked is None or asked.objective != "duration":
        return
    if not all(instance_of(day).is_timed for day in days):
        message = 'needs days with travel times: give each of them speed or durations, and "objective": "duration"'
        raise InputError(faults=[Fault("options.objective", message)])


def is_searched(options: Options) -> bool:
    """Whether these options ask for a search on a plain day too."""
    return bool(options.effort) or (options.time_limit is not None and options.effort is None)


def needs_search(days: Iterable[Day], options: Options) -> bool:
    """Whether a search has a part in the plan of any of the days."""
    return is_searched(options) or any(isinstance(day, RuledDay) for day in days)


def under_options(day: Day, asked: Options) -> Day:
    """The day as it is solved under `asked`. It keeps its own objective, unless `asked` names one."""
    names_objective = "objective" in asked.model_fields_set
    if not isinstance(day, RuledDay) and asked.objective == "distance":
        return day
    instance = instance_of(day)
    options = asked if names_objective else asked.model_copy(update={"objective": instance.options.objective})
    return RuledDay(replace(instance, options=options))


@dataclass(frozen=True)
class DaysUnderOptions:
    """Another source's days, under these options."""

    source: Source
    options: Options

    @property
    def problem(self) -> Problem:
        return self.source.problem

    def sample(self, rng: Generator) -> Day:
        return under_options(self.source.sample(rng), self.options)
