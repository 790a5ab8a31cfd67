"""What a model is worth on days that it has not seen: plans by the real solver and the real clock, paired by seed."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import sem

import wellworn
from wellworn.problem.day import day_of, instance_of
from wellworn.problem.request import parse_request
from wellworn.problem.schema import Options
from wellworn.solver.solve import solve, warm_up


class Plans(NamedTuple):
    """[days, seeds] of lengths. As in the gate, a stop that was dropped counts as one more route."""

    lengths: np.ndarray
    dropped: int


def read_days(folder):
    paths = sorted(path for path in folder.iterdir() if path.suffix in (".vrp", ".txt", ".json"))
    return [day_of(parse_request(wellworn.read(path.read_bytes(), path.name))) for path in paths]


def plan_days(models, days, options, seeds):
    """The `Plans` of each model. The models take turns, so a busy machine slows them alike."""
    warm_up()
    lengths, dropped = np.empty((len(models), len(days), seeds)), np.zeros(len(models), dtype=int)
    for position, day in enumerate(days):
        for seed in range(seeds):
            instance = replace(instance_of(day), options=Options(**options, seed=1000 * position + seed))
            for turn, model in enumerate(models):
                plan = solve(instance, model, model_version=None)
                lengths[turn, position, seed] = plan.distance * (1 + len(plan.unassigned) / max(1, len(plan.routes)))
                dropped[turn] += len(plan.unassigned)
    return [Plans(*each) for each in zip(lengths, dropped.tolist(), strict=True)]


def percent_shorter(before, after):
    """For each day, over all its seeds."""
    return 100 * (1 - after.lengths.mean(axis=1) / before.lengths.mean(axis=1))


def mean_and_error(values):
    return f"{np.mean(values):.2f} ± {sem(values):.2f}"
