"""A task's stored days with their reference plans, and a model's gaps on them."""

import math
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wellworn.archive import as_array, pack, unpack
from wellworn.errors import CancelledError, CorruptError, InputError
from wellworn.learning.evaluation.comparison import Mark
from wellworn.learning.evaluation.trials import OnProgress, Trial, as_requested, run_all, run_trial
from wellworn.policies.decoding import decode
from wellworn.policies.model import Model, shipped_file, shipped_model
from wellworn.problem.day import Day, RuledDay
from wellworn.problem.geometry import Floats, Geometry, Ints
from wellworn.problem.plain import PlainInstance, Problem
from wellworn.problem.schema import Options
from wellworn.search.reference import reference_routes
from wellworn.sources.options import is_searched

REFERENCE_ITERATIONS = 20_000
WORST_GAP = 1.0
"""No gap counts for more, so that one plan over a missing road cannot make a task's mean infinite."""

_REFERENCE_FACTOR = 5
_LEAST_REFERENCE_EFFORT = 150
_LEAST_REFERENCES = 12


@dataclass(frozen=True, eq=False)
class EvaluationSet:
    """Each instance is planned with `seeds` seeds, under `options`. The arrays have an entry for each instance.

    `references` holds its reference plan's objective, and `origins` the day that it was drawn from. Without
    `reference_routes` and `reference_drops`, the reference counts as one route that serves every stop.
    `seconds_a_plan` cuts a search short by the clock, and is not stored.
    """

    instances: Sequence[Day]
    references: Floats
    origins: Ints
    options: Options = field(default_factory=Options)
    seeds: int = 1
    reference_routes: Ints | None = None
    reference_drops: Ints | None = None
    seconds_a_plan: float | None = None

    @property
    def trials(self) -> int:
        """They count through the instances, once for each seed."""
        return self.seeds * len(self.instances)

    def depends_on(self, part: str) -> bool:
        """The start plans only days with rules, or with roads that may be closed. No day here names a site."""
        if part == "start":
            return any(isinstance(day, RuledDay) or day.geometry.kind == "matrix" for day in self.instances)
        return part != "habit"

    def mark(self, model: Model, trial: int, until: float = math.inf) -> Mark:
        """A gap is a plan's objective over its reference's, less 1. Every model gets the same seed.

        Each stop that a plan drops beyond its reference costs as much as one more route of the reference.
        """
        position = trial % len(self.instances)
        day = self.instances[position]
        plan = run_trial(model, day, self.options, seed=trial, seconds=self.seconds_a_plan, until=until)
        routes = 1 if self.reference_routes is None else self.reference_routes[position]
        unavoidable = 0 if self.reference_drops is None else self.reference_drops[position]
        gap = plan.objective / self.references[position] - 1 + (plan.dropped - unavoidable) / routes
        return Mark(float(np.clip(gap, -WORST_GAP, WORST_GAP)), plan.dropped)

    def to_bytes(self) -> bytes:
        """Lossless. Plain instances with whole-number coordinates take about 7 bytes a stop."""
        plain = [each for each in self.instances if isinstance(each, PlainInstance)]
        header = {
            "layouts": [_layout(each) for each in self.instances],
            "options": self.options.model_dump(exclude_unset=True),
            "seeds": self.seeds,
        }
        values = [each.geometry.values.ravel() for each in plain]
        demands = [each.demands for each in plain]
        arrays = {
            "values": np.concatenate([np.empty(0), *values]),  # The empty array serves a set with no plain day.
            "demands": np.concatenate([np.empty(0, np.int64), *demands]),
            "references": self.references,
            "days": self.origins,
            "reference_routes": self.reference_routes,
            "reference_drops": self.reference_drops,
        }
        for position, each in enumerate(self.instances):
            if isinstance(each, RuledDay):
                arrays[f"day {position}"] = as_array(each.to_bytes())
        present = {name: array for name, array in arrays.items() if array is not None}
        return zlib.compress(pack("evaluation set", header, present))

    @classmethod
    def from_bytes(cls, data: bytes) -> "EvaluationSet":
        try:
            header, arrays = unpack("evaluation set", zlib.decompress(data))
        except zlib.error as error:
            raise CorruptError(f"the evaluation set is cut short or damaged: {error}") from error
        return cls(
            _read_days(header["layouts"], arrays),
            arrays["references"],
            arrays["days"],
            options=Options(**header.get("options", {})),
            seeds=header.get("seeds", 1),
            reference_routes=arrays.get("reference_routes"),
            reference_drops=arrays.get("reference_drops"),
        )


def _layout(day: Day) -> list[object] | None:
    """How to cut a plain instance out of the shared arrays. A day with rules is stored by itself."""
    if isinstance(day, RuledDay):
        return None
    return [day.geometry.kind, day.geometry.values.shape, day.capacity]


def _read_days(layouts: Sequence[Any], arrays: Mapping[str, NDArray[Any]]) -> list[Day]:
    days: list[Day] = []
    unread_values = arrays["values"]
    unread_demands = arrays["demands"]
    for position, layout in enumerate(layouts):
        if layout is None:
            days.append(RuledDay.from_bytes(arrays[f"day {position}"].tobytes()))
            continue
        kind, (places, columns), capacity = layout
        values, unread_values = np.split(unread_values, [places * columns])
        demands, unread_demands = np.split(unread_demands, [places])
        geometry = Geometry(kind, values.reshape(places, columns))
        days.append(PlainInstance(geometry, demands, capacity))
    return days


def build_set(
    instances: Sequence[Day],
    origins: ArrayLike,
    *,
    options: Options | None = None,
    seeds: int = 1,
    iterations: int = REFERENCE_ITERATIONS,
    seconds: float | None = None,
    threads: int = 1,
    on_progress: OnProgress | None = None,
) -> EvaluationSet:
    """Finds a reference plan for each instance, with the shipped model and a long search.

    `iterations` is the length of that search for plain instances that the policy plans alone. An instance whose
    reference has no length, or needs a missing road, has no gap and is left out.

    Without `seconds`, the set is the same on every run. With them, searches are cut so that two dozen fit, and the
    instances that there is no time for are left out.
    """
    asked = options or Options()
    until = math.inf if seconds is None else time.monotonic() + seconds
    seconds_a_plan = None if seconds is None else seconds * threads / min(len(instances), 2 * _LEAST_REFERENCES)

    def reference(position: int) -> Trial:
        if position >= _LEAST_REFERENCES and time.monotonic() > until:
            raise CancelledError("the time for references is over")
        day = instances[position]
        model = shipped_model(day.problem)
        if isinstance(day, RuledDay) or is_searched(asked):
            longer = asked.model_copy(update={"effort": _reference_effort(day, asked), "time_limit": None})
            return run_trial(model, day, longer, position, seconds=seconds_a_plan)
        start = decode(model, day, seed=position)
        routes = reference_routes(day, iterations=iterations, seed=position, start=start)
        return Trial(day.length(routes), len(routes))

    trials = run_all(reference, range(len(instances)), threads, on_progress)
    usable = [position for position, trial in enumerate(trials) if 0 < trial.objective < np.inf]
    if not usable:
        raise InputError("no instance has a plan of finite, positive length, so no gap can be measured")
    return EvaluationSet(
        [instances[position] for position in usable],
        np.array([trials[position].objective for position in usable], dtype=np.float64),
        np.asarray(origins, dtype=np.int64)[usable],
        options=asked,
        seeds=seeds,
        reference_routes=np.array([trials[position].routes for position in usable]),
        reference_drops=np.array([trials[position].dropped for position in usable]),
    )


def _reference_effort(day: Day, options: Options) -> float:
    """The effort of a day's reference plan: several times that of the plans that are held against it."""
    effort = as_requested(day, options, seed=0).options.effort or 0
    return max(_LEAST_REFERENCE_EFFORT, _REFERENCE_FACTOR * effort)


def gaps(
    model: Model, evaluation_set: EvaluationSet, *, threads: int = 1, on_progress: OnProgress | None = None
) -> Floats:
    """The model's gap on each instance, as a mean over the seeds."""
    marks = run_all(partial(evaluation_set.mark, model), range(evaluation_set.trials), threads, on_progress)
    by_seed: Floats = np.reshape([mark.gap for mark in marks], (evaluation_set.seeds, -1))
    return np.asarray(by_seed.mean(axis=0))


def pack_sets(sets: Mapping[str, EvaluationSet], gaps: Mapping[str, float]) -> bytes:
    """The `evaluation` part of a base model: each task's set, and the model's mean gap on it."""
    header = {"tasks": [[name, float(gaps[name])] for name in sets]}
    arrays = {name: as_array(each.to_bytes()) for name, each in sets.items()}
    return pack("file of evaluation sets", header, arrays)


def unpack_sets(data: bytes) -> tuple[dict[str, EvaluationSet], dict[str, float]]:
    """Reads what `pack_sets` wrote: the sets and the mean gaps, by task name."""
    header, arrays = unpack("file of evaluation sets", data)
    mean_gaps = dict(header["tasks"])
    sets = {name: EvaluationSet.from_bytes(arrays[name].tobytes()) for name in mean_gaps}
    return sets, mean_gaps


def shipped_sets(problem: Problem) -> dict[str, EvaluationSet]:
    """The sets of the base model's own tasks."""
    sets, _ = unpack_sets(shipped_file(problem, "evaluation"))
    return sets


def shipped_gaps(problem: Problem) -> dict[str, float]:
    """The base model's mean gap on each of its tasks, measured when it was made."""
    _, mean_gaps = unpack_sets(shipped_file(problem, "evaluation"))
    return mean_gaps
