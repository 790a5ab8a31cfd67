"""Greedy and sampled decoding, for every architecture."""

import time
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import Literal, Protocol, cast

import numpy as np
from numpy.typing import NDArray

from wellworn.policies.gpu import unless_out_of_memory
from wellworn.policies.merge.batching import roll_out_together
from wellworn.policies.model import Model
from wellworn.policies.registry import ARCHITECTURES
from wellworn.policies.steps import RolloutInput, Rollouts
from wellworn.problem.plain import PlainInstance, Routes

DECODER_VERSION = 4
"""Rises when a release makes other plans from the same weights, so that stored gaps are measured again."""

GREEDY = -1.0
"""The noise that asks for the most likely action at every step."""

Noise = NDArray[np.float32]

_DECISIONS_FOR_A_GPU = 200_000  # about a second of one core
_BATCH_GROWTH = 4  # before a deadline, a batch is at most this many times the last


class Decoder(Protocol):
    """An architecture's `decoder` module."""

    def draws(self, instance: PlainInstance) -> int: ...
    def default_samples(self, instance: PlainInstance) -> int: ...
    def routes(self, instance: PlainInstance, decisions: NDArray[np.int32]) -> Routes: ...
    def rollouts(self, model: Model, instance: PlainInstance, noise: Noise, device: str) -> Rollouts: ...


def decode(
    model: Model,
    instance: PlainInstance,
    *,
    mode: Literal["greedy", "sample"] = "sample",
    seed: int = 0,
    device: str = "auto",
    deadline: float | None = None,
) -> Routes:
    """The greedy plan, or the best of it and seeded samples. Capacity is kept; a missing road is a last resort.

    With a `deadline` on `time.monotonic()`, only as many samples are drawn as should fit before it, on the CPU.
    """
    if instance.size < 2:
        return [[1]] if instance.size else []
    decoder = _decoder(model)
    samples = decoder.default_samples(instance) if mode == "sample" else 0
    noise = draw_noise(model, instance, 1 + samples, np.random.default_rng(seed))
    noise[0] = GREEDY
    sweep = getattr(decoder, "sweep", None)  # its own way to vary plans, in place of sampling
    if sweep is not None:
        noise = sweep(model, instance, noise)
    if deadline is None:
        batches = [roll_out(model, instance, noise, device)]
    else:
        batches = _roll_out_until(deadline, model, instance, noise)
    best_batch = min(batches, key=lambda batch: batch.lengths.min())
    return best_routes(model, best_batch)


def best_routes(model: Model, rollouts: Rollouts) -> Routes:
    shortest = rollouts.lengths.argmin()
    return _decoder(model).routes(rollouts.instance, rollouts.decisions[shortest])


def doubt(model: Model, instance: PlainInstance) -> float:
    """The mean probability that the policy gives to other actions than those of its greedy plan."""
    if instance.size < 2:
        return 0.0
    noise = np.full((1, _decoder(model).draws(instance)), GREEDY, dtype=np.float32)
    return float(roll_out(model, instance, noise, "cpu").doubts.sum() / instance.size)


def draw_noise(model: Model, instance: PlainInstance, plans: int, rng: np.random.Generator) -> Noise:
    """A uniform draw for each step of each plan."""
    return rng.random((plans, _decoder(model).draws(instance)), dtype=np.float32)


def roll_out(model: Model, instance: PlainInstance, noise: Noise, device: str) -> Rollouts:
    """One plan for each row of noise. What does not fit in the GPU's memory is decoded on the CPU."""
    on_device = partial(_decoder(model).rollouts, model, instance, noise)
    if device == "cpu":
        return on_device("cpu")
    return unless_out_of_memory(partial(on_device, device), partial(on_device, "cpu"))


def roll_out_for_training(model: Model, inputs: Sequence[RolloutInput], device: str) -> list[Rollouts]:
    """A large batch of the merge policy is decoded on a GPU all at once, with its network in half precision."""
    is_large = sum(each.noise.size for each in inputs) >= _DECISIONS_FOR_A_GPU
    if model.architecture == "merge" and device.startswith("cuda") and is_large:
        together = partial(roll_out_together, model, inputs, device, half=True)
        return unless_out_of_memory(together, partial(roll_out_for_training, model, inputs, "cpu"))
    return [roll_out(model, instance, noise, device) for instance, noise in inputs]


def _roll_out_until(deadline: float, model: Model, instance: PlainInstance, noise: Noise) -> list[Rollouts]:
    """Begins with one plan. Each batch tells how long a plan takes, and so how large the next one may be."""
    batches = []
    done = 0
    count = 1
    while count > 0:
        began = time.monotonic()
        batches.append(roll_out(model, instance, noise[done : done + count], "cpu"))
        now = time.monotonic()
        done += count
        fitting = int(count * (deadline - now) / (now - began + 1e-9))
        count = min(len(noise) - done, _BATCH_GROWTH * count, fitting)
    return batches


def _decoder(model: Model) -> Decoder:
    return cast(Decoder, import_module(ARCHITECTURES[model.architecture].decoder))
