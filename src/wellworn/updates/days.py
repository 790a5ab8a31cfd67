"""What a task trains on, and the days that it is judged on, which training never sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from wellworn.problem.day import Day, RuledDay
from wellworn.problem.schema import Options
from wellworn.sources.base import Source
from wellworn.sources.days import ResampledDays, Variations, split_days
from wellworn.sources.named import named_source
from wellworn.sources.options import DaysUnderOptions, under_options, usual_budget
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow

_SEED = 0x5EED_6A7E
"""Fixed, so that a resumed task holds out the same days, and so that asking again cannot draw a luckier split."""


@dataclass(frozen=True)
class UpdateDays:
    """`days` has, for each of `held_out`, the number of the day that it was drawn from. Whole days come first.

    `options` are those to learn and judge under. Each day with rules carries them already, with its own objective.
    """

    training: Source
    held_out: Sequence[Day]
    days: list[int]
    options: Options


def update_days(store: Store, task: TaskRow) -> UpdateDays:
    rng, count = np.random.default_rng(_SEED), store.settings.gate_instances
    asked = None if task.options is None else Options.model_validate(task.options)
    if task.generator:
        options = asked or Options()
        generator = named_source(**task.generator)
        generated = [under_options(generator.sample(rng), options) for _ in range(count)]
        return UpdateDays(
            DaysUnderOptions(generator, options), generated, list(range(count)), _with_objective(options, generated)
        )
    training_days, held_out_days = split_days(store.tasks.instances(task.id), rng)
    options = asked or usual_budget(map(_own_options, training_days + held_out_days)) or Options()
    training = DaysUnderOptions(ResampledDays(training_days), options)
    held_out_days = [under_options(day, options) for day in held_out_days]
    held_out = Variations(held_out_days, count, rng)
    return UpdateDays(training, held_out, held_out.origins, _with_objective(options, held_out_days))


def _own_options(day: Day) -> Options:
    return day.instance.options if isinstance(day, RuledDay) else Options()


def _with_objective(options: Options, days: Sequence[Day]) -> Options:
    return options.model_copy(update={"objective": mode(_own_options(day).objective for day in days)})
