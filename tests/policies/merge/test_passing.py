"""Vans with room left take stops on their way home, however far those are from their own."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.plain import NEEDS_GPU, assert_valid, noisy_model
from tests.support.rollouts import assert_native, choices, rollout_inputs
from wellworn.learning.divergence import cloning_loss
from wellworn.learning.experience import collect, recall
from wellworn.policies.decoding import decode
from wellworn.policies.merge import batching, graph
from wellworn.policies.merge import decoder as merge_decoder
from wellworn.policies.merge.process import observe
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import load_policy, untrained_model
from wellworn.policies.steps import NO_ACTION
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance
from wellworn.sources.days import ResampledDays


def towns(centres, capacity, stops=60, seed=0):
    """Each town has more stops than a stop has neighbours, so no edge leaves it. Each stop has a demand of 1."""
    rng = np.random.default_rng(seed)
    points = np.vstack([[0, 0], *(centre + rng.uniform(-1, 1, (stops, 2)) for centre in np.array(centres))])
    demands = np.full(len(points), 1 if capacity else 0)
    demands[0] = 0
    return PlainInstance(Geometry("euclidean", points), demands, capacity)


def on_roads(day):
    matrix = day.geometry.dense()
    detours = np.random.default_rng(0).uniform(0, 0.1, matrix.shape) * (matrix > 0)
    return replace(day, geometry=Geometry("matrix", matrix + detours))


def towns_of(route, stops=60):
    return {(stop - 1) // stops for stop in route}


@pytest.mark.parametrize("model", [untrained_model("merge", "cvrp"), shipped_model("cvrp")], ids=["prior", "shipped"])
@pytest.mark.parametrize("with_roads", [False, True])
def test_a_far_van_fills_up_in_a_town_on_its_way(model, with_roads):
    """With no mixing, each town needs a van of its own: 60 stops and 60 more do not fit into one."""
    day = towns([[300, 0], [200, 0], [100, 0]], capacity=100)
    routes = decode(model, on_roads(day) if with_roads else day, mode="greedy")
    assert_valid(day, routes)
    assert sorted(map(towns_of, routes), key=min) == [{0, 1}, {1, 2}]


def test_two_far_vans_become_one_before_either_fills_up_near_the_depot():
    day = towns([[200, 40], [200, -40], [20, 4], [20, -4]], capacity=120)
    routes = decode(untrained_model("merge", "cvrp"), day, mode="greedy")
    assert sorted(map(towns_of, routes), key=min) == [{0, 1}, {2, 3}]


def days_with_passing_routes(problem, with_roads):
    """The last has more passing ends than a step looks at, and the first is too small to have any."""
    capacities = [None] * 4 if problem == "tsp" else [23, 37, 150, 7]
    small = towns([[30, 0], [10, 0]], capacities[0], stops=50)
    in_a_row = towns([[30, 0], [10, 0]], capacities[1], stops=55)
    side_by_side = towns([[20, 4], [20, -4], [2, 0]], capacities[2], stops=50)
    many_vans = towns([[30, 0], [0, 20], [5, 0]], capacities[3])
    days = [small, in_a_row, side_by_side, many_vans]
    return [on_roads(day) for day in days] if with_roads else days


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@pytest.mark.parametrize(("problem", "with_roads"), [("cvrp", False), ("cvrp", True), ("tsp", False)])
def test_the_native_decoder_makes_the_plans_of_the_torch_decoder(problem, with_roads, device):
    model = noisy_model("merge", problem)
    inputs = rollout_inputs(model, days_with_passing_routes(problem, with_roads))
    assert_native(model, inputs, batching.roll_out_together(model, inputs, device))


@pytest.mark.parametrize("with_roads", [False, True])
def test_a_replayed_step_offers_each_merge_once_and_with_the_probability_of_the_rollout(with_roads):
    model = noisy_model("merge", "cvrp")
    for asked in rollout_inputs(model, days_with_passing_routes("cvrp", with_roads)):
        rollouts = merge_decoder.rollouts_native(model, *asked)
        steps = choices(rollouts)
        plans, times = steps.plans, steps.times
        actions = np.sort(observe(steps, model.config["shape"])[0], axis=1)
        assert not ((np.diff(actions, axis=1) == 0) & (actions[:, 1:] != NO_ACTION)).any()
        scores = load_policy(model).score([steps])
        is_taken = scores.actions.numpy() == rollouts.decisions[plans, times, None]
        probs = scores.log_probs.exp().detach().numpy()
        np.testing.assert_allclose(1 - probs[is_taken], rollouts.doubts[plans, times], atol=1e-3)


def test_steps_that_were_stored_with_no_passing_routes_still_hold_a_model(monkeypatch):
    """Release 0.1.0 stored such steps. At some, none of the stored merges is offered any more."""
    policy = load_policy(shipped_model("cvrp"))
    source = ResampledDays([towns([[200, 40], [200, -40], [20, 4], [20, -4]], capacity=130)])
    with monkeypatch.context() as patch:
        patch.setattr(graph, "_SMALL_DAY", 1000)
        stored = collect(policy, source, "old", np.random.default_rng(0), instances=4)
    graph._ranked.clear()
    log_probs, stored_probs, shared = recall(policy, stored)
    assert 0 < shared.any(dim=1).float().mean() < 1
    own_loss = cloning_loss(log_probs, stored_probs, shared)
    assert own_loss.isfinite()
    assert own_loss < cloning_loss(*recall(load_policy(noisy_model("merge", "cvrp", scale=0.2)), stored))
