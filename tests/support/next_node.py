"""Instances and policies for the tests of the next-node policy."""

import numpy as np
import torch

from wellworn.experiment.policies.next_node.decoder import draws
from wellworn.experiment.policies.next_node.network import NextNodePolicy
from wellworn.policies.steps import NO_ACTION, Steps
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance

KINDS = ("euclidean", "euclidean_rounded", "haversine", "matrix")


def instance_of(values, demands=None, capacity=None, kind="euclidean"):
    demands = np.zeros(len(values)) if demands is None else demands
    return PlainInstance(Geometry(kind, np.array(values, dtype=float)), np.array(demands, dtype=np.int64), capacity)


def random_instance(problem, size, kind="euclidean", seed=0):
    """Rounded legs have many ties. A matrix is asymmetric, and lacks a tenth of the roads between stops."""
    rng = np.random.default_rng(seed)
    values = rng.uniform(0, 50, (size + 1, 2))
    if kind == "matrix":
        values = Geometry("euclidean", values).dense() * rng.uniform(1, 1.5, (size + 1, size + 1))
        values[1:, 1:][rng.random((size, size)) < 0.1] = np.inf
        np.fill_diagonal(values, 0)
    if problem == "tsp":
        return instance_of(values, kind=kind)
    return instance_of(values, [0, *rng.integers(1, 10, size)], 60, kind)


def opinionated_policy(problem):
    """A policy in which every weight matters; an untrained one ignores its network."""
    torch.manual_seed(0)
    policy = NextNodePolicy(problem)
    with torch.no_grad():
        for weight in policy.parameters():
            weight += 0.2 * torch.randn_like(weight)
    return policy


def noise_for(instance, plans):
    """The first plan is greedy."""
    noise = np.random.default_rng(1).random((plans, draws(instance)), dtype=np.float32)
    noise[0, 0] = -1
    return noise


def all_steps(rollouts):
    plans, times = np.nonzero(rollouts.decisions != NO_ACTION)
    return Steps(rollouts.instance, rollouts.decisions, plans.astype(np.int32), times.astype(np.int32))
