"""The decoders of the merge policy."""

import numpy as np
from numpy.typing import NDArray

from wellworn import cores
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


def draws(instance: PlainInstance) -> int:
    return instance.size


def default_samples(instance: PlainInstance) -> int:
    """Beyond the usual sizes the work stays the same: small plans are cheap, and in large ones errors average out."""
    return int(np.clip(_SAMPLES[instance.problem] * np.clip(instance.size, *_USUAL_SIZES) / instance.size, 2, 128))


def rollouts_native(model: Model, instance: PlainInstance, noise: NDArray[np.float32], device: str) -> Rollouts:
    from wellworn import _native

    shape, temperature, bound = (model.config[name] for name in ("shape", "temperature", "bound"))
    depths = range(len(model.config["hidden"]) + 1)
    layers = [(model.weights[f"weights.{depth}"], model.weights[f"biases.{depth}"]) for depth in depths]
    graph = merge_graph(instance, shape)
    with cores.claim(min(len(noise), noise.size // _DECISIONS_A_THREAD)) as threads:
        return Rollouts(instance, *_native.merge_rollouts(graph, layers, shape, temperature, bound, noise, threads))


def rollouts_torch(model: Model, instance: PlainInstance, noise: NDArray[np.float32], device: str) -> Rollouts:
    return batched(model, RolloutInput(instance, noise), device)
