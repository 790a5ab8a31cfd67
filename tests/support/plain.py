"""Plain instances and models for the tests of policies and learning."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from wellworn.policies.networks import untrained_model
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance

NEEDS_GPU = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
KINDS = ["euclidean", "euclidean_rounded", "haversine", "matrix", "missing roads", "far clusters"]


def random_instance(problem, kind="euclidean", size=40, seed=0):
    rng = np.random.default_rng(seed)
    points = rng.uniform(0, 100, (size + 1, 2))
    if kind == "far clusters":  # each is larger than a neighbourhood if there are 100 stops or more
        geometry = Geometry("euclidean", points + 1000 * (np.arange(size + 1) % 2)[:, None] * [1, -1])
    elif kind == "haversine":
        geometry = Geometry(kind, points / 100 + [51, 4])
    elif kind in ("matrix", "missing roads"):
        matrix = Geometry("euclidean", points).dense() * rng.uniform(1, 1.5, (size + 1, size + 1))
        if kind == "missing roads":
            matrix[1:, 1:][rng.random((size, size)) < 0.1] = np.inf
        np.fill_diagonal(matrix, 0)
        geometry = Geometry("matrix", matrix)
    else:
        geometry = Geometry(kind, points)
    if problem == "tsp":
        return PlainInstance(geometry, np.zeros(size + 1, dtype=np.int64), None)
    return PlainInstance(geometry, np.concatenate([[0], rng.integers(1, 10, size)]), 35)


def noisy_model(architecture, problem, scale=0.02):
    """A model in which every weight, and so every feature, counts."""
    model, rng = untrained_model(architecture, problem), np.random.default_rng(1)
    weights = {name: (w + rng.normal(0, scale, w.shape)).astype(w.dtype) for name, w in model.weights.items()}
    return replace(model, weights=weights)


def assert_valid(instance, routes):
    assert sorted(stop for route in routes for stop in route) == list(range(1, instance.size + 1))
    assert all(routes)
    if instance.capacity is None:
        assert len(routes) <= 1
    else:
        assert all(instance.demands[route].sum() <= instance.capacity for route in routes)
