"""The decoders of the merge policy."""

import numpy as np
from numpy.typing import NDArray

from wellworn import _native, cores
from wellworn.policies.merge.batching import batched
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.merge.process import routes
from wellworn.policies.model import Model
from wellworn.policies.steps import RolloutInput, Rollouts
from wellworn.problem.plain import PlainInstance

__all__ = ["default_samples", "draws", "rollouts_native", "rollouts_torch", "routes"]

_DECISIONS_A_THREAD = 1000  # with fewer, a thread saves too little
_SAMPLES = {"cvrp": 24, "tsp": 64}  # A tour gains half as much again from each doubling.
_USUAL_SIZES = 100, 1000
_SAMPLE_LIMITS = 2, 128


def draws(instance: PlainInstance) -> int:
    return instance.size


def default_samples(instance: PlainInstance) -> int:
    """Beyond the usual sizes the work stays the same: small plans are cheap, and in large ones errors average out."""
    nearest_usual_size = np.clip(instance.size, *_USUAL_SIZES)
    samples = _SAMPLES[instance.problem] * nearest_usual_size / instance.size
    return int(np.clip(samples, *_SAMPLE_LIMITS))


def rollouts_native(model: Model, instance: PlainInstance, noise: NDArray[np.float32], device: str) -> Rollouts:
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
