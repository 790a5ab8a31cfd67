"""A user's own days as a source. There are tens of them, not thousands, so new days are resampled from them."""

from collections.abc import Sequence

from numpy.random import Generator

from wellworn.errors import Fault, InputError
from wellworn.problem.day import Day, day_of, without_options
from wellworn.problem.instance import Instance
from wellworn.problem.plain import Problem
from wellworn.sources.pooling import are_alike, pooled
from wellworn.sources.thinning import district, thinned

MIN_DAYS = 12
MIN_STOPS = 8

_MIN_HELD_OUT = 6
_HELD_OUT_SHARE = 0.4
_DAYS_IN_A_POOL = 4


def day_to_learn(instance: Instance) -> Day:
    """The day of a user's file. Raises `InputError` for demands with no capacity, which would teach mere tours."""
    if any(warning.code == "demand_ignored" for warning in instance.warnings):
        message = "the stops have demands, but there is no capacity: give one, or remove the demands"
        raise InputError(message, code="needs_capacity")
    return day_of(instance)


def why_left_out(day: Day) -> str | None:
    """Why an update would pass over this day, if it would."""
    if day.size < MIN_STOPS:
        return f"not learned from: a day needs {MIN_STOPS} stops or more that fit a vehicle, and it has {day.size}"
    return None


def check_days(days: Sequence[Day]) -> None:
    """Raises InputError unless these days can be both learned from and judged on."""
    for position, day in enumerate(days):
        if day.problem != days[0].problem:
            message = (
                f"is a {day.problem.upper()}, but the first is a {days[0].problem.upper()}: a task has one problem"
            )
            raise InputError(faults=[Fault(f"instances[{position}]", message)])
    count = len(_usable(days))
    if count < MIN_DAYS:
        message = (
            f"a task needs at least {MIN_DAYS} different instances of {MIN_STOPS} stops or more, "
            f"so that some can be held out to judge the new model on; these have {count}"
        )
        raise InputError(faults=[Fault("instances", message)], code="too_few_instances")


def split_days(days: Sequence[Day], rng: Generator) -> tuple[list[Day], list[Day]]:
    """Days to train on, and days held out for the gate. A repeated day counts once, so it cannot be in both."""
    check_days(days)
    usable = _usable(days)
    shuffled = [usable[position] for position in rng.permutation(len(usable))]
    held_out = max(_MIN_HELD_OUT, round(_HELD_OUT_SHARE * len(usable)))
    return shuffled[held_out:], shuffled[:held_out]


class ResampledDays:
    """A sample has the depot, fleet and size of one day, and stops from it and from a few days like it.

    A day that has none like it, such as any with a matrix, is thinned instead.
    """

    def __init__(self, days: Sequence[Day]) -> None:
        self._days = list(days)
        self._alike = [_others_like(day, days) for day in days]

    @property
    def problem(self) -> Problem:
        return self._days[0].problem

    def sample(self, rng: Generator) -> Day:
        position = rng.integers(len(self._days))
        day = self._days[position]
        alike = self._alike[position]
        if not alike:
            return thinned(day, rng)
        chosen = rng.permutation(len(alike))[: _DAYS_IN_A_POOL - 1]
        others = [alike[index] for index in chosen]
        return district(pooled(day, others, rng), rng)


def _others_like(day: Day, days: Sequence[Day]) -> list[Day]:
    return [other for other in days if other is not day and are_alike(day, other)]


def _usable(days: Sequence[Day]) -> list[Day]:
    """The days that are large enough, each once. Plain days lose their options."""
    by_key = {day.key: day for day in map(without_options, days) if day.size >= MIN_STOPS}
    return list(by_key.values())
