"""How many of a new task's held-out instances the gate plans, and with how many seeds.

Work is counted in search iterations and not by the clock, so that a task gets the same set on any machine.
"""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from wellworn.learning.evaluation.sets import EvaluationSet, build_set, reference_effort
from wellworn.learning.evaluation.trials import OnProgress, run_trial
from wellworn.policies.model import shipped_model
from wellworn.problem.day import Day, instance_of
from wellworn.problem.schema import Options
from wellworn.sources.options import needs_search

_ITERATIONS_A_SECOND = 100_000
_SHARE_OF_TRAINING = 0.2
"""Each version plans the set for this share of the training time, on one core, within the two bounds below."""
_LEAST_SECONDS = 40
_MOST_SECONDS = 600

_PLANS_AN_INSTANCE = 3
"""On average and at most, counting the instances that were too costly to keep."""

_LEAST_INSTANCES = 12
_EFFORT_BESIDE_THE_SEARCH = 5
"""Making the start and checking the plan take about as long as so many iterations a stop."""

_MOST_MATRIX_CELLS = 8_000_000


def held_out_set(
    instances: Sequence[Day],
    origins: Sequence[int],
    options: Options,
    *,
    training_seconds: float,
    threads: int = 1,
    on_progress: OnProgress | None = None,
) -> EvaluationSet:
    """An evaluation set of as many of the first `instances` as there is time for.

    The policy alone is quick, and hardly varies with the seed. So without a search, all are planned once.
    """
    count = len(instances)
    seeds = 1
    if needs_search(instances, options):
        seconds = np.clip(_SHARE_OF_TRAINING * training_seconds, _LEAST_SECONDS, _MOST_SECONDS)
        count, seeds = _affordable(instances, options, seconds * _ITERATIONS_A_SECOND)
    kept = list(islice(instances, count))
    return build_set(kept, origins[:count], options=options, seeds=seeds, threads=threads, on_progress=on_progress)


def _affordable(instances: Sequence[Day], options: Options, iterations: float) -> tuple[int, int]:
    """How many instances, and how many seeds, take about so many iterations. Their references take half as many."""
    first = instances[0]
    pilot = run_trial(shipped_model(first.problem), first, options, seed=0)
    plan_iterations = pilot.iterations + _EFFORT_BESIDE_THE_SEARCH * first.size
    reference_iterations = reference_effort(first, options) * first.size

    most_in_time = iterations / 2 / reference_iterations
    most_in_memory = _MOST_MATRIX_CELLS / _cells(first)
    count = max(_LEAST_INSTANCES, int(min(most_in_time, most_in_memory)))
    count = min(count, len(instances))

    plans = min(iterations / plan_iterations, _PLANS_AN_INSTANCE * len(instances))
    seeds = max(1, int(plans / count))
    return count, seeds


def _cells(day: Day) -> int:
    instance = instance_of(day)
    return instance.geometry.values.size if instance.durations is None else instance.durations.size
