"""What a task trains on, and the days that it is judged on, which training never sees."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from wellworn.problem.day import Day, own_options
from wellworn.problem.schema import Options
from wellworn.sources.base import Source
from wellworn.sources.days import ResampledDays, split_days
from wellworn.sources.named import named_source
from wellworn.sources.options import DaysUnderOptions, under_options, usual_budget
from wellworn.sources.thinning import district
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow

_SEED = 0x5EED_6A7E
"""Fixed, so that a resumed task holds out the same days, and so that asking again cannot draw a luckier split."""


@dataclass(frozen=True)
class UpdateDays:
    """The source that an update trains on, and the held-out days that it is judged on.

    The held-out days are whole. Training sees thinned days, and a model can gain on those without gaining on real ones.
    `options` are those to learn and judge under. Each day with rules carries them already, with its own objective.
    """

    training: Source
    held_out: Sequence[Day]
    options: Options


def update_days(store: Store, task: TaskRow) -> UpdateDays:
    rng = np.random.default_rng(_SEED)
    held_out_count = store.settings.gate_instances
    asked = None if task.options is None else Options.model_validate(task.options)
    if task.generator:
        return _generated(named_source(**task.generator), asked or Options(), held_out_count, rng)
    return _uploaded(store.tasks.instances(task.id), asked, held_out_count, rng)


def _generated(generator: Source, options: Options, held_out_count: int, rng: np.random.Generator) -> UpdateDays:
    held_out = [under_options(generator.sample(rng), options) for _ in range(held_out_count)]
    return UpdateDays(
        training=DaysUnderOptions(generator, options),
        held_out=held_out,
        options=_with_objective(options, held_out),
    )


def _uploaded(days: list[Day], asked: Options | None, held_out_count: int, rng: np.random.Generator) -> UpdateDays:
    options = asked or usual_budget(map(own_options, days)) or Options()
    training_days, held_out_days = split_days(days, rng)
    training = DaysUnderOptions(ResampledDays(training_days), options)
    held_out = [under_options(district(day, rng), options) for day in held_out_days[:held_out_count]]
    return UpdateDays(training, held_out, _with_objective(options, held_out))


def _with_objective(options: Options, days: Sequence[Day]) -> Options:
    commonest = mode(own_options(day).objective for day in days)
    return options.model_copy(update={"objective": commonest})
