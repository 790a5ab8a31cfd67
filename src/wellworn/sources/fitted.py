"""A task as a model that is fitted to some of its instances, and makes new ones like them."""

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
        self._mixtures = [_Mixture(example, rng) for example in examples]

    def sample(self, rng: Generator) -> PlainInstance:
        return self._mixtures[rng.integers(len(self._mixtures))].sample(rng)


class _Mixture:
    def __init__(self, example: PlainInstance, rng: Generator) -> None:
        self._kind, self._depot, self._capacity = example.geometry.kind, example.geometry.values[0], example.capacity
        self._size, self._demands = example.size, (example.demands[1:].min(), example.demands.max())
        stops = np.column_stack([example.geometry.values, example.demands])[1:]
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # An empty cluster is left out.
            _, labels = kmeans2(stops[:, :2], max(1, example.size // _STOPS_A_CLUSTER), minit="points", seed=rng)
        clusters = [stops[labels == label] for label in np.unique(labels)]
        self._shares = [len(cluster) / example.size for cluster in clusters]
        self._means = np.array([cluster.mean(axis=0) for cluster in clusters])
        variances, axes = np.linalg.eigh([np.cov(cluster.T, bias=True) for cluster in clusters])
        self._spreads = axes * np.sqrt(variances.clip(min=0))[:, None]

    def sample(self, rng: Generator) -> PlainInstance:
        labels = rng.choice(len(self._shares), self._size, p=self._shares)
        stops = self._means[labels] + (self._spreads[labels] @ rng.normal(size=(self._size, 3, 1)))[..., 0]
        demands = np.concatenate([[0], stops[:, 2].round().astype(np.int64).clip(*self._demands)])
        return PlainInstance(Geometry(self._kind, np.vstack([self._depot, stops[:, :2]])), demands, self._capacity)
