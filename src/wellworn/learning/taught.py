"""Which part of a model learns from a day: the one that makes the day's first plan."""

import numpy as np

from wellworn.policies.parts import Part
from wellworn.policies.start.process import can_start
from wellworn.policies.surveyed import surveyed
from wellworn.problem.day import Day, RuledDay
from wellworn.sources.base import Source

_DAYS_LOOKED_AT = 16


def as_learned(day: Day) -> Day | None:
    """A plain day for the plain part, whatever search follows, or a day with rules for the start.

    None for a day whose routes the start cannot build.
    """
    if not isinstance(day, RuledDay):
        return day
    if day.instance.is_plain:
        return day.plain()
    return day if can_start(surveyed(day)) else None


def parts_taught(task: Source) -> set[Part]:
    """By a sample, which is the same each time."""
    rng = np.random.default_rng(0)
    days = [as_learned(task.sample(rng)) for _ in range(_DAYS_LOOKED_AT)]
    return {"start" if isinstance(day, RuledDay) else "plain" for day in days if day is not None}
