"""A source that is fitted to some days of a task, and makes new ones like them."""

import warnings
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.cluster.vq import kmeans2

from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance, Problem

_STOPS_A_CLUSTER = 8


class FittedDays:
    """Each example, which must have coordinates, gives a Gaussian mixture over a stop's place and demand."""

    def __init__(self, examples: Sequence[PlainInstance], rng: Generator) -> None:
        self.problem: Problem = examples[0].problem
        self._fits = [_FittedDay(example, rng) for example in examples]

    def sample(self, rng: Generator) -> PlainInstance:
        fit = self._fits[rng.integers(len(self._fits))]
        return fit.sample(rng)


class _FittedDay:
    """One day's depot, capacity and size, and a Gaussian over (x, y, demand) for each cluster of its stops."""

    def __init__(self, example: PlainInstance, rng: Generator) -> None:
        self._kind = example.geometry.kind
        self._depot = example.geometry.values[0]
        self._capacity = example.capacity
        self._size = example.size
        self._least_demand = example.demands[1:].min()
        self._most_demand = example.demands.max()

        stops = np.column_stack([example.geometry.values, example.demands])[1:]
        cluster_count = max(1, example.size // _STOPS_A_CLUSTER)
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # An empty cluster is left out.
            _, labels = kmeans2(stops[:, :2], cluster_count, minit="points", seed=rng)
        clusters = [stops[labels == label] for label in np.unique(labels)]
        self._shares = [len(cluster) / example.size for cluster in clusters]
        self._means = np.array([cluster.mean(axis=0) for cluster in clusters])
        covariances = [np.cov(cluster.T, bias=True) for cluster in clusters]
        variances, axes = np.linalg.eigh(covariances)
        self._spreads = axes * np.sqrt(variances.clip(min=0))[:, None]

    def sample(self, rng: Generator) -> PlainInstance:
        labels = rng.choice(len(self._shares), self._size, p=self._shares)
        noise = rng.normal(size=(self._size, 3, 1))
        stops = self._means[labels] + (self._spreads[labels] @ noise)[..., 0]
        demands = stops[:, 2].round().astype(np.int64).clip(self._least_demand, self._most_demand)
        geometry = Geometry(self._kind, np.vstack([self._depot, stops[:, :2]]))
        return PlainInstance(geometry, np.concatenate([[0], demands]), self._capacity)
