import dataclasses
import subprocess
import sys

import numpy as np
import pytest
import torch

from tests.support.next_node import KINDS, instance_of, noise_for, opinionated_policy, random_instance
from wellworn.experiment.policies.next_node.decoder import draws, rollouts_native, rollouts_torch, routes
from wellworn.experiment.policies.next_node.network import NextNodePolicy
from wellworn.problem.plain import PROBLEMS

MODELS = {problem: opinionated_policy(problem).to_model() for problem in PROBLEMS}
SQUARE = [[0, 0], [0, 1], [1, 1], [1, 0]]
NO_ROADS = np.where(np.eye(4), 0, np.inf)
DEGENERATE = {
    "no stops": instance_of([[0, 0]], [0], 5),
    "one stop": instance_of([[0, 0], [1, 1]], [0, 5], 5),
    "a tour of one stop": instance_of([[0, 0], [1, 1]]),
    "all at one point": instance_of([[3, 3]] * 25, [0] + [1] * 24, 5),
    "all at one point, far from the depot": instance_of([[0, 0]] + [[1e9, 0]] * 24),
    "zero demands": instance_of(SQUARE, [0, 0, 0, 0], 5),
    "a vehicle for each stop": instance_of(SQUARE, [0, 5, 5, 5], 5),
    "huge demands": instance_of([[x, 1] for x in range(13)], [0] + [2**60] * 12, 2**61 - 1),
    "tiny coordinates": instance_of(np.array(SQUARE) * 1e-200),
    "an outlier": instance_of([*SQUARE, [1e30, 0]]),
    "no roads": instance_of(NO_ROADS, [0, 1, 1, 1], 2, "matrix"),
}


def assert_valid(rollouts):
    instance = rollouts.instance
    for decisions in rollouts.decisions:
        plan = routes(instance, decisions)
        assert sorted(stop for route in plan for stop in route) == list(range(1, instance.size + 1))
        if instance.capacity is None:
            assert len(plan) == 1
        else:
            assert all(sum(instance.demands[route].tolist()) <= instance.capacity for route in plan)
    assert np.isfinite(rollouts.lengths).all()
    assert ((rollouts.doubts >= 0) & (rollouts.doubts <= 1)).all()


def assert_decoders_agree(instance, plans, device="cpu"):
    model, noise = MODELS[instance.problem], noise_for(instance, plans)
    native, reference = rollouts_native(model, instance, noise, "cpu"), rollouts_torch(model, instance, noise, device)
    np.testing.assert_array_equal(native.decisions, reference.decisions)
    np.testing.assert_allclose(native.doubts, reference.doubts, atol=1e-3)
    assert_valid(native)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_native_follows_torch(problem, kind):
    assert_decoders_agree(random_instance(problem, 40, kind), plans=6)


@pytest.mark.parametrize(("problem", "size", "kind"), [("cvrp", 410, "haversine"), ("tsp", 200, "matrix")])
def test_native_follows_torch_past_the_lists_of_nearest_stops(problem, size, kind):
    assert_decoders_agree(random_instance(problem, size, kind), plans=2)


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_instances_get_valid_plans(name):
    assert_decoders_agree(DEGENERATE[name], plans=3)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_gpu_follows_native(problem):
    assert_decoders_agree(random_instance(problem, 40), plans=6, device="cuda")


@pytest.mark.parametrize("decoder", [rollouts_native, rollouts_torch])
def test_draws_invert_the_prior(decoder):
    # Legs of 1 and 2, in units of the median spacing of 2, plus the floor; the odds fall with the fourth power.
    instance = instance_of([[0, 0], [1, 0], [-2, 0]])
    near = 0.55**-4 / (0.55**-4 + 1.05**-4)
    noise = np.array([[-1, 0.99], [0, 0], [near - 1e-3, 0], [near + 1e-3, 0], [1, 1]], dtype=np.float32)
    rollouts = decoder(NextNodePolicy("tsp").to_model(), instance, noise, "cpu")
    assert rollouts.decisions.tolist() == [[1, 2]] * 3 + [[2, 1]] * 2
    np.testing.assert_allclose(rollouts.doubts, [[1 - near, 0]] * 3 + [[near, 0]] * 2, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_lengths_are_in_the_metric_of_the_instance(kind):
    instance = random_instance("cvrp", 30, kind)
    rollouts = rollouts_native(MODELS["cvrp"], instance, noise_for(instance, 4), "cpu")
    assert rollouts.lengths == pytest.approx([instance.length(routes(instance, row)) for row in rollouts.decisions])


def test_a_one_way_ring_is_followed():
    matrix = np.where(np.eye(30), 0, np.where(np.roll(np.eye(30), -1, axis=1), 7, np.inf))
    instance = instance_of(matrix, kind="matrix")
    rollouts = rollouts_native(MODELS["tsp"], instance, noise_for(instance, 20), "cpu")
    assert rollouts.lengths.tolist() == [210] * 20


def test_a_plan_with_a_missing_road_ranks_last():
    instance = instance_of([[0, 1, 100], [100, 0, 1], [np.inf, 100, 0]], kind="matrix")
    noise = np.array([[0, 0], [1, 1]], dtype=np.float32)
    model = NextNodePolicy("tsp").to_model()
    rollouts = rollouts_native(model, instance, noise, "cpu")
    assert rollouts.decisions.tolist() == [[1, 2], [2, 1]]
    assert rollouts.lengths[0] > rollouts.lengths[1] == 300


def test_units_do_not_matter():
    instance = random_instance("cvrp", 30)
    scaled = instance_of(instance.geometry.values * 1e4 + 5e6, instance.demands * 1000, instance.capacity * 1000)
    plans = [rollouts_native(MODELS["cvrp"], one, noise_for(one, 4), "cpu").decisions for one in (instance, scaled)]
    np.testing.assert_array_equal(*plans)


def test_arrays_of_the_wrong_size_are_refused():
    model, instance = MODELS["cvrp"], random_instance("cvrp", 5)
    with pytest.raises(ValueError, match="too few draws"):
        rollouts_native(model, instance, np.zeros((1, draws(instance) - 1), np.float32), "cpu")
    damaged = dataclasses.replace(model, weights=model.weights | {"embed.bias": np.zeros(3, np.float32)})
    with pytest.raises(ValueError, match=r"embed\.bias"):
        rollouts_native(damaged, instance, noise_for(instance, 1), "cpu")


def test_the_native_decoder_needs_no_torch(tmp_path):
    (tmp_path / "model").write_bytes(MODELS["tsp"].to_bytes())
    (tmp_path / "instance").write_bytes(random_instance("tsp", 5).to_bytes())
    script = """
import sys, numpy
from wellworn.experiment.policies.next_node.decoder import Model, PlainInstance, rollouts_native
model, instance = Model.from_bytes(open("model", "rb").read()), PlainInstance.from_bytes(open("instance", "rb").read())
rollouts_native(model, instance, numpy.zeros((1, 5), "float32"), "cpu")
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
