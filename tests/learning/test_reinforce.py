from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
import torch

from tests.support.plain import noisy_model, random_instance
from wellworn.learning.reinforce import advantages, reinforce_loss
from wellworn.policies.decoding import draw_noise, roll_out
from wellworn.policies.networks import load_policy


def test_with_one_plan_a_group_the_baseline_is_the_mean():
    assert advantages(np.array([99.0, 100, 101]), best_of=1) == pytest.approx([1 / 3, 0, -1 / 3])


@pytest.mark.parametrize("best_of", [2, 3, 6])
def test_a_plan_is_credited_with_its_gain_in_every_group_that_it_wins(best_of):
    lengths = np.array([101.0, 97, 100.5, 98, 103, 100.5])
    groups, expected = list(combinations(range(6), best_of)), np.zeros(6)
    for group in groups:
        winner, runner_up, *_ = sorted(group, key=lengths.__getitem__)
        expected[winner] += (lengths[runner_up] - lengths[winner]) / len(groups)
    assert advantages(lengths, best_of) == pytest.approx(expected - expected.mean())


def test_replaying_some_steps_estimates_the_gradient_of_all():
    model, instance, rng = noisy_model("merge", "cvrp"), random_instance("cvrp", size=20), np.random.default_rng(0)
    batch, policy = [roll_out(model, instance, draw_noise(model, instance, 16, rng), "cpu")], load_policy(model)

    def gradient(replayed):
        loss = reinforce_loss(policy, batch, replace(policy.recipe, replayed=replayed), rng)
        return torch.autograd.grad(loss, policy.weights[-1])[0]

    exact, estimate = gradient(1e12), torch.stack([gradient(0.1) for _ in range(300)]).mean(dim=0)
    assert (estimate - exact).norm() < 0.1 * exact.norm()
