"""The two decoders of the merge policy. From the same noise, they make the same plans."""

import numpy as np
from numpy.typing import NDArray

from wellworn import _native, cores
from wellworn.policies.merge.batching import batched
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.merge.process import routes
from wellworn.policies.model import Model
from wellworn.policies.steps import RolloutInput, Rollouts
from wellworn.problem.plain import PlainInstance

__all__ = ["default_samples", "draws", "rollouts", "routes"]

_DECISIONS_A_THREAD = 1000  # with fewer, a thread saves too little
_SAMPLES = {"cvrp": 24, "tsp": 64}  # A tour gains half as much again from each doubling.
_USUAL_SIZES = 100, 1000
_SAMPLE_LIMITS = 2, 128
_MOST_STOPS_ON_A_GPU = 200  # It takes about a millisecond for each stop, however few the plans: an estimate.


def draws(instance: PlainInstance) -> int:
    return instance.size


def default_samples(instance: PlainInstance) -> int:
    """Beyond the usual sizes the work stays the same: small plans are cheap, and in large ones errors average out."""
    nearest_usual_size = np.clip(instance.size, *_USUAL_SIZES)
    samples = _SAMPLES[instance.problem] * nearest_usual_size / instance.size
    return int(np.clip(samples, *_SAMPLE_LIMITS))


def rollouts(model: Model, instance: PlainInstance, noise: NDArray[np.float32], device: str) -> Rollouts:
    """For one day native code is quicker than a GPU. So a GPU that is named only helps out while no core is free.

    It gets no large day, which would hold up its whole batch for seconds, and no single plan, which is next to no work.
    """
    suits_a_gpu = len(noise) > 1 and instance.size <= _MOST_STOPS_ON_A_GPU
    if device.startswith("cuda") and suits_a_gpu and not cores.any_free():
        return rollouts_torch(model, instance, noise, device)
    return rollouts_native(model, instance, noise)


def rollouts_native(model: Model, instance: PlainInstance, noise: NDArray[np.float32]) -> Rollouts:
    config = model.config
    depths = range(len(config["hidden"]) + 1)
    layers = [(model.weights[f"weights.{depth}"], model.weights[f"biases.{depth}"]) for depth in depths]
    graph = merge_graph(instance, config["shape"])
    useful_threads = min(len(noise), noise.size // _DECISIONS_A_THREAD)
    with cores.claim(useful_threads) as threads:
        decisions, doubts, lengths = _native.merge_rollouts(
            graph, layers, config["shape"], config["temperature"], config["bound"], noise, threads
        )
    return Rollouts(instance, decisions, doubts, lengths)


def rollouts_torch(model: Model, instance: PlainInstance, noise: NDArray[np.float32], device: str) -> Rollouts:
    return batched(model, RolloutInput(instance, noise), device)
