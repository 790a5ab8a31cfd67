import numpy as np
import pytest
import torch

from tests.support.next_node import KINDS, instance_of, noise_for, opinionated_policy, random_instance
from wellworn.experiment.policies.next_node import decoder
from wellworn.experiment.policies.next_node.decoder import routes
from wellworn.experiment.policies.next_node.network import NextNodePolicy
from wellworn.policies.decoding import decode
from wellworn.policies.model import shipped_model
from wellworn.problem.plain import PROBLEMS

MODELS = {problem: opinionated_policy(problem).to_model() for problem in PROBLEMS}
RELEASED_PLANS = {
    ("cvrp", "euclidean"): [[7, 5, 6, 19, 8, 13, 2, 4, 18, 3, 11, 14], [17, 9, 16, 10, 1, 20, 12, 15]],
    ("tsp", "matrix"): [[20, 17, 9, 1, 10, 16, 18, 4, 2, 13, 11, 14, 3, 8, 19, 5, 6, 7, 12, 15]],
}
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


def roll_out(instance, plans, device="cpu"):
    return decoder.rollouts(MODELS[instance.problem], instance, noise_for(instance, plans), device)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_plans_are_valid(problem, kind):
    assert_valid(roll_out(random_instance(problem, 40, kind), plans=6))


def test_plans_are_valid_where_legs_are_not_tabled():
    assert_valid(roll_out(random_instance("cvrp", 410, "haversine"), plans=2))


@pytest.mark.parametrize("name", DEGENERATE)
def test_degenerate_instances_get_valid_plans(name):
    assert_valid(roll_out(DEGENERATE[name], plans=3))


@pytest.mark.parametrize(("problem", "kind"), RELEASED_PLANS)
def test_a_stored_model_makes_the_plans_that_it_made_when_it_was_released(problem, kind):
    plan = decode(shipped_model(problem, "next-node"), random_instance(problem, 20, kind), mode="greedy")
    assert plan == RELEASED_PLANS[problem, kind]


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_gpu_follows_the_cpu(problem):
    instance = random_instance(problem, 40)
    np.testing.assert_array_equal(roll_out(instance, 6, "cuda").decisions, roll_out(instance, 6).decisions)


def test_draws_invert_the_prior():
    # Legs of 1 and 2, in units of the median spacing of 2, plus the floor; the odds fall with the fourth power.
    instance = instance_of([[0, 0], [1, 0], [-2, 0]])
    near = 0.55**-4 / (0.55**-4 + 1.05**-4)
    noise = np.array([[-1, 0.99], [0, 0], [near - 1e-3, 0], [near + 1e-3, 0], [1, 1]], dtype=np.float32)
    rollouts = decoder.rollouts(NextNodePolicy("tsp").to_model(), instance, noise, "cpu")
    assert rollouts.decisions.tolist() == [[1, 2]] * 3 + [[2, 1]] * 2
    np.testing.assert_allclose(rollouts.doubts, [[1 - near, 0]] * 3 + [[near, 0]] * 2, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS[:3])
def test_lengths_are_in_the_metric_of_the_instance(kind):
    instance = random_instance("cvrp", 30, kind)
    rollouts = decoder.rollouts(MODELS["cvrp"], instance, noise_for(instance, 4), "cpu")
    assert rollouts.lengths == pytest.approx([instance.length(routes(instance, row)) for row in rollouts.decisions])


def test_a_one_way_ring_is_followed():
    matrix = np.where(np.eye(30), 0, np.where(np.roll(np.eye(30), -1, axis=1), 7, np.inf))
    instance = instance_of(matrix, kind="matrix")
    rollouts = decoder.rollouts(MODELS["tsp"], instance, noise_for(instance, 20), "cpu")
    assert rollouts.lengths.tolist() == [210] * 20


def test_a_plan_with_a_missing_road_ranks_last():
    instance = instance_of([[0, 1, 100], [100, 0, 1], [np.inf, 100, 0]], kind="matrix")
    noise = np.array([[0, 0], [1, 1]], dtype=np.float32)
    model = NextNodePolicy("tsp").to_model()
    rollouts = decoder.rollouts(model, instance, noise, "cpu")
    assert rollouts.decisions.tolist() == [[1, 2], [2, 1]]
    assert rollouts.lengths[0] > rollouts.lengths[1] == 300


def test_units_do_not_matter():
    instance = random_instance("cvrp", 30)
    scaled = instance_of(instance.geometry.values * 1e4 + 5e6, instance.demands * 1000, instance.capacity * 1000)
    plans = [decoder.rollouts(MODELS["cvrp"], one, noise_for(one, 4), "cpu").decisions for one in (instance, scaled)]
    np.testing.assert_array_equal(*plans)
