import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

from tests.support.plain import assert_valid, random_instance
from wellworn.policies.decoding import decode, doubt
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import untrained_model
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PROBLEMS, PlainInstance
from wellworn.sources.varied import VariedDays

SHIPPED = "merge", "next-node"
AWKWARD = {
    "no stops": Geometry("euclidean", np.zeros((1, 2))),
    "one stop": Geometry("euclidean", np.eye(2)),
    "two stops": Geometry("euclidean", np.array([[0.0, 0], [1, 0], [-1, 0]])),
    "one address": Geometry("euclidean", np.ones((300, 2))),
    "one line": Geometry("euclidean", np.arange(60.0)[:, None] * [1, 0]),
    "all rounded to 0": Geometry("euclidean_rounded", np.arange(40.0).reshape(20, 2) * 1e-200),
    "huge": Geometry("euclidean", np.arange(40.0).reshape(20, 2) ** 2 * 1e27),
    "poles and date line": Geometry("haversine", np.array([[0, 179.9], [90, 0], [-90, 0], [0, -179.9], [1, 180.0]])),
    "matrix of zeros": Geometry("matrix", np.zeros((80, 80))),
    "no roads": Geometry("matrix", np.where(np.eye(9), 0, np.inf)),
    "cells of all sizes": Geometry("matrix", np.where(np.eye(9), 0, 10.0 ** np.arange(-51, 30).reshape(9, 9))),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
@pytest.mark.parametrize("capacity", [None, 7])
def test_awkward_instances_get_valid_plans(name, capacity):
    geometry = AWKWARD[name]
    instance = PlainInstance(geometry, np.arange(len(geometry)) % 4 * bool(capacity), capacity)
    model = shipped_model(instance.problem)
    assert_valid(instance, decode(model, instance))
    assert 0 <= doubt(model, instance) < 1


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("architecture", SHIPPED)
def test_sampling_is_seeded_and_never_worse_than_greedy(architecture, problem):
    model, instance = shipped_model(problem, architecture), random_instance(problem, size=150)
    plans = [decode(model, instance, seed=seed) for seed in (0, 0, 1, 2, 2**80)]
    assert plans[0] == plans[1]
    assert any(plan != plans[0] for plan in plans[2:])
    assert max(map(instance.length, plans)) <= instance.length(decode(model, instance, mode="greedy")) + 1e-3


def test_a_deadline_limits_the_samples():
    model, instance = shipped_model("cvrp"), random_instance("cvrp", size=150)
    assert decode(model, instance, deadline=time.monotonic() - 1) == decode(model, instance, mode="greedy")
    assert decode(model, instance, deadline=time.monotonic() + 600) == decode(model, instance)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_units_and_origin_do_not_matter(problem):
    model, instance = shipped_model(problem), random_instance(problem, size=60)
    moved = replace(instance, geometry=Geometry("euclidean", instance.geometry.values / 1024 + [595_000, 5_675_000]))
    assert instance.length(decode(model, moved)) == pytest.approx(instance.length(decode(model, instance)))


@pytest.mark.parametrize("capacity", [None, 99])
@pytest.mark.parametrize("others", [50, np.inf])
def test_a_one_way_ring_is_driven_the_right_way(capacity, others):
    matrix = np.where(np.eye(12), 0, others)
    matrix[np.arange(12), np.arange(12) - 1] = 1
    instance = PlainInstance(Geometry("matrix", matrix.astype(float)), np.zeros(12, dtype=np.int64), capacity)
    assert decode(shipped_model(instance.problem), instance) == [list(range(11, 0, -1))]


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("architecture", SHIPPED)
def test_the_shipped_weights_beat_the_prior_alone(architecture, problem):
    rng, task = np.random.default_rng(7), VariedDays(problem, sizes=(80, 150), paper_share=0)
    trained, untrained = shipped_model(problem, architecture), untrained_model(architecture, problem)
    instances = [task.sample(rng) for _ in range(25)]
    ratios = [each.length(decode(trained, each)) / each.length(decode(untrained, each)) for each in instances]
    assert np.mean(ratios) < 0.995


@pytest.mark.parametrize("problem", PROBLEMS)
def test_cells_that_mean_never_cost_no_precision(problem):
    instance = random_instance(problem, "missing roads", size=60)
    huge = replace(instance, geometry=Geometry("matrix", instance.geometry.values.clip(max=1e18)))
    model = shipped_model(problem)
    assert huge.length(decode(model, huge)) < 1.15 * instance.length(decode(model, instance))


def test_decoding_needs_no_torch():
    script = """
import sys, numpy
from wellworn.policies.decoding import decode
from wellworn.policies.model import shipped_model
from wellworn.sources.generators import GeneratedDays
decode(shipped_model("cvrp"), GeneratedDays("cvrp", "ring", 12).sample(numpy.random.default_rng(0)))
print("torch" in sys.modules)
"""
    finished = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert (finished.stdout, finished.stderr) == ("False\n", "")
