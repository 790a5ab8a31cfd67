import numpy as np
import pytest
import torch

from tests.support.next_node import KINDS, all_steps, noise_for, opinionated_policy, random_instance
from wellworn.experiment.policies.next_node import decoder
from wellworn.experiment.policies.next_node.network import NextNodePolicy
from wellworn.problem.plain import PROBLEMS


def roll_out(policy, instances, plans):
    model = policy.to_model()
    return [decoder.rollouts(model, instance, noise_for(instance, plans), "cpu") for instance in instances]


def log_probs_taken(policy, rollouts):
    batch = [all_steps(one) for one in rollouts]
    taken = torch.from_numpy(np.concatenate([steps.decisions[steps.plans, steps.times] for steps in batch]))
    scores = policy.score(batch)
    return scores.log_probs[scores.actions == taken[:, None]]


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_mixed_batch_is_scored_as_it_was_decoded(problem):
    policy = opinionated_policy(problem)
    shapes = [*zip((30, 1, 9, 50), KINDS, strict=True), (1500, "euclidean")]  # the last has no table of legs
    rollouts = roll_out(policy, [random_instance(problem, size, kind) for size, kind in shapes], plans=2)
    doubts = np.concatenate([one.doubts[one.decisions >= 0] for one in rollouts])
    with torch.no_grad():
        np.testing.assert_allclose(1 - log_probs_taken(policy, rollouts).exp(), doubts, atol=1e-3)


def test_every_weight_gets_a_finite_gradient_despite_missing_roads():
    policy = opinionated_policy("cvrp")
    rollouts = roll_out(policy, [random_instance("cvrp", size, "matrix") for size in (3, 20)], plans=4)
    log_probs_taken(policy, rollouts).sum().backward()
    for name, weight in policy.named_parameters():
        assert weight.grad.isfinite().all(), name
        assert weight.grad.any(), name


def test_reinforce_shortens_plans():
    torch.manual_seed(0)
    policy, instance = NextNodePolicy("tsp"), random_instance("tsp", 15)
    optimiser = torch.optim.Adam(policy.parameters(), lr=2e-3)
    means = []
    for _ in range(30):
        [rollouts] = roll_out(policy, [instance], plans=32)
        means.append(rollouts.lengths.mean())
        excess = torch.from_numpy(rollouts.lengths - means[-1])
        optimiser.zero_grad()
        (excess[:, None] * log_probs_taken(policy, [rollouts]).view(32, -1)).mean().backward()
        optimiser.step()
    assert means[-1] < 0.95 * means[0]
