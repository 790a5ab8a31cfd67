"""The test sets of an experiment, and a model's gaps on them."""

import hashlib
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple, cast
from zlib import crc32

import numpy as np

from wellworn.experiment.cache import Cache
from wellworn.experiment.run import Conditions, ScoredSource
from wellworn.learning.evaluation.sets import EvaluationSet, build_set, gaps
from wellworn.policies.decoding import GREEDY, best_routes, decode, draw_noise, roll_out
from wellworn.policies.model import Model
from wellworn.policies.networks import untrained_model
from wellworn.problem.geometry import Floats
from wellworn.problem.plain import PlainInstance
from wellworn.search.reference import reference_routes
from wellworn.sources.generators import GeneratedDays
from wellworn.sources.options import DaysUnderOptions

ITERATIONS_A_STOP = 200

_HELD_OUT, _KNOWN = range(2)


def draw(task: GeneratedDays, count: int, seed: int, *, held_out: bool = True) -> list[PlainInstance]:
    """From random streams that training never uses. Only those that are `held_out` are for testing."""
    rng = _stream(task, seed, _HELD_OUT if held_out else _KNOWN)
    return [task.sample(rng) for _ in range(count)]


def _stream(task: ScoredSource, seed: int, purpose: int) -> np.random.Generator:
    """It follows from the values that describe the task, and from no name in the code."""
    traits = f"{task.problem} {task.distribution} {task.size}" if isinstance(task, GeneratedDays) else "with rules"
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(crc32(traits.encode()), purpose)))


def reference_lengths(instances: Sequence[PlainInstance], iterations_a_stop: int = ITERATIONS_A_STOP) -> Floats:
    """By the native search from the savings prior: no trained weights go into them."""
    prior = untrained_model("merge", instances[0].problem)
    starts = [decode(prior, each, mode="greedy") for each in instances]
    return np.array(
        [
            each.length(reference_routes(each, iterations=iterations_a_stop * each.size, seed=0, start=start))
            for each, start in zip(instances, starts, strict=True)
        ]
    )


def plan_length(model: Model, instance: PlainInstance, plans: int, seed: int, device: str) -> float:
    """The best of the greedy plan and `plans` − 1 samples; with `plans` 0, the plan that `/solve` would return."""
    if not plans:
        return instance.length(decode(model, instance, seed=seed, device=device))
    noise = draw_noise(model, instance, plans, np.random.default_rng(seed))
    noise[0] = GREEDY
    return instance.length(best_routes(model, roll_out(model, instance, noise, device)))


class Share(NamedTuple):
    """A model, and the positions of the test instances that it solves."""

    model: Model
    positions: Sequence[int]


class Scorer:
    """Every model gets the same instances and the same random numbers, and is measured once."""

    def __init__(self, conditions: Conditions, shared: Cache, device: str) -> None:
        self._count = conditions.instances
        self._plans = conditions.plans
        self._cache = shared
        self._device = device
        self._seed = conditions.test_seed
        self._set = cache(self._load)

    def gap(self, task: ScoredSource, model: Model) -> float:
        if isinstance(task, DaysUnderOptions):
            return self._searched_gap(task, model)
        return self.shared_gap(task, [Share(model, range(self._count))])

    def shared_gap(self, task: GeneratedDays, shares: Sequence[Share]) -> float:
        """Mean length / mean reference − 1."""
        total = sum(self._total_length(task, share) for share in shares)
        return round(total / float(self._set(task).references.sum()) - 1, 6)

    def _total_length(self, task: GeneratedDays, share: Share) -> float:
        def measure() -> bytes:
            instances = cast(Sequence[PlainInstance], self._set(task).instances)
            lengths = (plan_length(share.model, instances[i], self._plans, i, self._device) for i in share.positions)
            return repr(sum(lengths)).encode()

        key = _digest(share.model), task, self._seed, list(share.positions), self._plans
        return float(self._cache.fetch("length", *key, make=measure))

    def _searched_gap(self, task: DaysUnderOptions, model: Model) -> float:
        """The mean gap as the gate measures it, over `plans` searches of each day."""

        def build() -> bytes:
            rng = _stream(task, self._seed, _HELD_OUT)
            days = [task.sample(rng) for _ in range(self._count)]
            return build_set(days, range(self._count), options=task.options, seeds=max(1, self._plans)).to_bytes()

        def measure() -> bytes:
            test_set = EvaluationSet.from_bytes(self._cache.fetch("set", *key, make=build))
            return repr(float(gaps(model, test_set).mean())).encode()

        key = task, self._count, self._seed, self._plans
        return round(float(self._cache.fetch("gap", _digest(model), *key, make=measure)), 6)

    def _load(self, task: GeneratedDays) -> EvaluationSet:
        def build() -> bytes:
            instances = draw(task, self._count, self._seed)
            return EvaluationSet(instances, reference_lengths(instances), np.arange(self._count)).to_bytes()

        key = task, self._count, self._seed, ITERATIONS_A_STOP
        return EvaluationSet.from_bytes(self._cache.fetch("set", *key, make=build))


def _digest(model: Model) -> str:
    return hashlib.blake2b(model.to_bytes()).hexdigest()
