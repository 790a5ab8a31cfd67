import math
from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.support.plain import noisy_model
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.experience import INSTANCES, STEPS_AN_INSTANCE, collect, recall
from wellworn.learning.methods.llr_bc import confidence_weights, consolidation_loss
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.base import MASKED
from wellworn.policies.networks import load_policy, policy_class
from wellworn.sources.generators import GeneratedDays


def test_weights_worked_out_by_hand():
    stored = torch.tensor([[0.5, 0.5, 0], [1, 0, 0], [0.8, 0.2, 0], [0.5, 0.25, 0.25], [1, 0, 0]])
    feasible = torch.tensor([[1, 1, 0], [1, 1, 1], [1, 1, 0], [1, 1, 1], [1, 0, 0]]).bool()
    # Row 3: variance 0.09 of at most 1/4. Row 4: variance 1/72 of at most 2/9. Row 5 had no choice.
    assert confidence_weights(stored, feasible).tolist() == pytest.approx([1, 0, 0.64, 15 / 16, 0], abs=1e-6)


def test_loss_worked_out_by_hand():
    current = torch.tensor([[0.9, 0.1, 0], [0.5, 0.5, 0]]).log().clamp(min=MASKED)
    stored = torch.tensor([[0.5, 0.5, 0], [0.8, 0.2, 0]])
    first = 0.9 * math.log(0.9 / 0.5) + 0.1 * math.log(0.1 / 0.5)  # the forward KL would be 0.511, not 0.368
    second = 0.5 * math.log(0.5 / 0.8) + 0.5 * math.log(0.5 / 0.2)
    loss = consolidation_loss(current, stored, stored > 0)
    assert float(loss) == pytest.approx((1 * first + 0.64 * second) / 1.64) == pytest.approx(0.31151, abs=1e-5)


def test_steps_that_were_all_certain_give_no_loss_and_no_nan():
    logits = torch.tensor([[0.0, 1.0]], requires_grad=True)
    loss = consolidation_loss(logits.log_softmax(1), torch.tensor([[1.0, 0.0]]), torch.tensor([[True, True]]))
    loss.backward()
    assert loss.item() == 0
    assert logits.grad.tolist() == [[0, 0]]


@pytest.fixture(scope="module", params=[("merge", "cvrp"), ("merge", "tsp"), ("next-node", "cvrp")], ids="-".join)
def remembered(request):
    """A model, and a buffer of its own steps that has been through storage."""
    architecture, problem = request.param
    model, rng, buffer = noisy_model(architecture, problem, scale=0.1), np.random.default_rng(0), MemoryBuffer()
    buffer.offer(collect(load_policy(model), GeneratedDays(problem, "ring", 15), "old", rng), rng)
    return model, MemoryBuffer.from_bytes(buffer.to_bytes())


def test_a_policy_recalls_its_own_distributions(remembered):
    model, buffer = remembered
    assert buffer.counts() == {"old": INSTANCES * STEPS_AN_INSTANCE}
    log_probs, stored, feasible = recall(load_policy(model), buffer.sample(100, np.random.default_rng(1)))
    assert feasible.sum(dim=1).min() >= 2
    np.testing.assert_allclose(log_probs.exp().detach(), stored, atol=1e-4)


def test_stored_actions_are_matched_by_id_not_by_position(remembered):
    model, buffer = remembered
    steps = buffer.sample(20, np.random.default_rng(1))
    backwards = [replace(step, actions=step.actions[::-1], probs=step.probs[::-1]) for step in steps]
    policy = load_policy(model)
    assert torch.equal(recall(policy, steps)[1], recall(policy, backwards)[1])


def test_actions_that_are_no_longer_offered_are_left_out(remembered):
    model, buffer = remembered
    step = max(buffer.experiences(), key=lambda step: len(step.actions))
    one_other = replace(step, actions=np.int32([10**6, *step.actions[1:]]))
    all_other = replace(step, actions=step.actions + 10**6)
    log_probs, stored, shared = recall(load_policy(model), [one_other, all_other])
    assert shared.sum(dim=1).tolist() == [len(step.actions) - 1, 0]
    assert consolidation_loss(log_probs, stored, shared).item() == pytest.approx(0, abs=1e-4)


def test_consolidation_keeps_old_behaviour_better_than_fine_tuning(remembered):
    model, buffer = remembered
    recipe = replace(policy_class(model.architecture).recipe, batch_stops=30, samples=16, best_of=1, alpha=100)

    def divergence(method):
        task, budget = GeneratedDays(model.problem, "grid", 30), TrainingBudget(steps=30, epochs=1)
        trainer = Trainer(model, task, name="new", method=method, buffer=buffer, budget=budget, recipe=recipe)
        trainer.run_epoch()
        return consolidation_loss(*recall(load_policy(trainer.model()), buffer.experiences()[:600])).item()

    assert divergence("llr-bc") < 0.5 * divergence("fine-tuning")
