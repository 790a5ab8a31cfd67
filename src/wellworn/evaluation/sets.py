"""A task's stored instances with their reference lengths, and a model's gaps on them."""

import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from wellworn.decoding.plans import decode
from wellworn.errors import CorruptError, InputError
from wellworn.instance.archive import as_array, pack, unpack
from wellworn.instance.geometry import Floats, Geometry, Ints
from wellworn.instance.plain import PlainInstance, Problem, Routes
from wellworn.policies.model import Model, shipped_file, shipped_model
from wellworn.search.reference import reference_routes

REFERENCE_ITERATIONS = 20_000
WORST_GAP = 1.0
"""No gap counts for more, so that one plan over a missing road cannot make a task's mean infinite."""

OnProgress = Callable[[float], None]
"""Called after each instance with the share that is done, up to 1. It may raise to stop the work."""


@dataclass(frozen=True, eq=False)
class EvaluationSet:
    """`references` holds the length of each instance's reference plan, `days` the day that it was drawn from."""

    instances: list[PlainInstance]
    references: Floats
    days: Ints

    def to_bytes(self) -> bytes:
        """Lossless. Whole-number coordinates take about 7 bytes a stop."""
        layouts = [[each.geometry.kind, each.geometry.values.shape, each.capacity] for each in self.instances]
        arrays = {
            "values": np.concatenate([each.geometry.values.ravel() for each in self.instances]),
            "demands": np.concatenate([each.demands for each in self.instances]),
            "references": self.references,
            "days": self.days,
        }
        return zlib.compress(pack("evaluation set", {"layouts": layouts}, arrays))

    @classmethod
    def from_bytes(cls, data: bytes) -> "EvaluationSet":
        try:
            header, arrays = unpack("evaluation set", zlib.decompress(data))
        except zlib.error as error:
            raise CorruptError(f"the evaluation set is cut short or damaged: {error}") from error
        instances, values, demands = [], arrays["values"], arrays["demands"]
        for kind, (places, columns), capacity in header["layouts"]:
            geometry = Geometry(kind, values[: places * columns].reshape(places, columns))
            instances.append(PlainInstance(geometry, demands[:places], capacity))
            values, demands = values[places * columns :], demands[places:]
        return cls(instances, arrays["references"], arrays["days"])


def build_set(
    instances: Sequence[PlainInstance],
    days: ArrayLike,
    *,
    iterations: int = REFERENCE_ITERATIONS,
    on_progress: OnProgress | None = None,
) -> EvaluationSet:
    """Find a reference plan for each instance: PyVRP's, from the shipped model's plan, the same on every run.

    An instance whose reference has no length, or needs a missing road, has no gap and is left out.
    """

    def reference(instance: PlainInstance, seed: int) -> Routes:
        start = decode(shipped_model(instance.problem), instance, seed=seed)
        return reference_routes(instance, iterations=iterations, seed=seed, start=start)

    references = _lengths(instances, reference, on_progress)
    usable = np.flatnonzero(np.isfinite(references) & (references > 0)).tolist()
    if not usable:
        raise InputError("no instance has a plan of finite, positive length, so no gap can be measured")
    return EvaluationSet([instances[i] for i in usable], references[usable], np.asarray(days, dtype=np.int64)[usable])


def gaps(model: Model, evaluation_set: EvaluationSet, *, on_progress: OnProgress | None = None) -> Floats:
    """Each instance's length / reference − 1, decoded as `/solve` does, with the same seeds for every model."""
    lengths = _lengths(evaluation_set.instances, lambda instance, seed: decode(model, instance, seed=seed), on_progress)
    return np.minimum(lengths / evaluation_set.references - 1, WORST_GAP)


def _lengths(
    instances: Sequence[PlainInstance], plan: Callable[[PlainInstance, int], Routes], on_progress: OnProgress | None
) -> Floats:
    """The length of each instance's plan, whose seed is the instance's position."""
    lengths = np.empty(len(instances))
    for position, instance in enumerate(instances):
        lengths[position] = instance.length(plan(instance, position))
        if on_progress:
            on_progress((position + 1) / len(instances))
    return lengths


def pack_sets(sets: Mapping[str, EvaluationSet], gaps: Mapping[str, float]) -> bytes:
    """The `evaluation` part of a base model: each task's set, and the model's mean gap on it."""
    header = {"tasks": [[name, float(gaps[name])] for name in sets]}
    return pack("file of evaluation sets", header, {name: as_array(each.to_bytes()) for name, each in sets.items()})


def unpack_sets(data: bytes) -> tuple[dict[str, EvaluationSet], dict[str, float]]:
    """The arguments of `pack_sets`, in their order."""
    header, arrays = unpack("file of evaluation sets", data)
    mean_gaps = dict(header["tasks"])
    return {name: EvaluationSet.from_bytes(arrays[name].tobytes()) for name in mean_gaps}, mean_gaps


def shipped_sets(problem: Problem) -> dict[str, EvaluationSet]:
    """The sets of the base model's own tasks."""
    return unpack_sets(shipped_file(problem, "evaluation"))[0]


def shipped_gaps(problem: Problem) -> dict[str, float]:
    """The base model's mean gap on each of its tasks, measured when it was made."""
    return unpack_sets(shipped_file(problem, "evaluation"))[1]
