"""Each method on a tiny network, and its particular rule on values worked out by hand."""

import math
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
import torch

from tests.support.backbones import BACKBONES, small_model
from tests.support.plain import noisy_model
from wellworn.errors import InputError
from wellworn.experiment.learner import Learner
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.divergence import cloning_loss
from wellworn.learning.experience import collect, recall
from wellworn.learning.importance import weights
from wellworn.learning.methods.a_gem import projected
from wellworn.learning.methods.der import dark_loss
from wellworn.learning.methods.llr_bc import confidence_weights, consolidation_loss
from wellworn.learning.names import METHOD_NAMES, METHODS
from wellworn.learning.options import LearningOptions, read_options
from wellworn.learning.trainer import Trainer, TrainingBudget, method_class
from wellworn.policies.networks import load_policy, policy_class
from wellworn.sources.fitted import FittedDays
from wellworn.sources.generators import GeneratedDays

OLD, NEW = GeneratedDays("cvrp", "ring", 12), GeneratedDays("cvrp", "uniform", 14)
QUICK = {"batch_stops": 28, "samples": 8, "best_of": 1, "replayed": 0.5, "experiences": 32, "last_pass": 4}
NEED_A_TASK_OF_THEIR_OWN = {"progressive", "masks", "adapters", "hypernetwork", "policy-consolidation"}


@cache
def taught():
    """A model, and a buffer of its steps on the old task."""
    model, rng, buffer = noisy_model("merge", "cvrp"), np.random.default_rng(0), MemoryBuffer()
    buffer.offer(collect(load_policy(model), OLD, "old", rng, 8), rng)
    return model, buffer


def trainer_of(method, steps=8, state=None, **options):
    model, buffer = taught()
    options, recipe = read_options(QUICK | {"soap": False} | options, policy_class("merge").recipe)
    return Trainer(
        model,
        NEW,
        name="new",
        method=method,
        buffer=buffer,
        budget=TrainingBudget(steps=steps, epochs=4),
        device="cpu",
        recipe=recipe,
        options=options,
        state=state,
        old_tasks=[] if method in METHOD_NAMES else [OLD],
    )


def train(trainer):
    while not trainer.finished:
        trainer.run_epoch()
    return trainer.model()


def astray(model):
    return cloning_loss(*recall(load_policy(model), taught()[1].experiences())).item()


@cache
def fine_tuned(steps=8):
    return train(trainer_of("fine-tuning", steps))


@cache
def state_after_a_task(method):
    if method not in NEED_A_TASK_OF_THEIR_OWN:
        return None
    trainer = trainer_of(method, steps=2)
    train(trainer)
    return trainer.remember(MemoryBuffer())


@pytest.mark.parametrize("method", METHODS)
def test_a_resumed_method_equals_an_unbroken_one(method):
    first, second = (trainer_of(method, state=state_after_a_task(method)) for _ in range(2))
    for _ in range(3):
        first.run_epoch()
    second.restore(first.state_bytes())
    assert train(second).to_bytes() == train(first).to_bytes() != taught()[0].to_bytes()
    assert second.remember(MemoryBuffer()) == first.remember(MemoryBuffer())


@pytest.mark.parametrize("method", sorted(METHODS.keys() - {"fine-tuning", "restart"}))
def test_a_method_is_not_fine_tuning(method):
    assert train(trainer_of(method, state=state_after_a_task(method))).to_bytes() != fine_tuned().to_bytes()


@pytest.mark.parametrize("method", ["ewc", "mas", "lwf", "clear", "si"])
def test_a_strong_penalty_keeps_old_behaviour(method):
    assert astray(train(trainer_of(method, 30, strength=1e4))) < 0.5 * astray(fine_tuned(30))


def test_si_holds_the_weights_whose_moves_lowered_the_loss():
    def moved(strength):
        learner = Learner(taught()[0], "si", QUICK | {"strength": strength, "soap": False}, device="cpu")
        learner.learn(OLD, "old", TrainingBudget(steps=10))
        before = weights(load_policy(learner.model()))
        learner.learn(NEW, "new", TrainingBudget(steps=30))
        return (weights(load_policy(learner.model())) - before).norm().item()

    assert moved(1e4) < 0.7 * moved(0)


@pytest.mark.parametrize(
    ("method", "stiffness", "anchor"), [("ewc", [4, 2], [2.5, 5]), ("online-ewc", [3.8, 2], [3, 5])]
)
def test_two_springs_joined_by_hand(method, stiffness, anchor):
    springs = trainer_of(method)._method
    springs.stiffness, springs.anchor = torch.tensor([1.0, 0]), torch.tensor([1.0, 9])
    joined = springs.join(torch.tensor([3.0, 2]), torch.tensor([3.0, 5]))
    assert [each.tolist() for each in joined] == [pytest.approx(stiffness), pytest.approx(anchor)]


def test_a_gem_removes_only_a_conflict():
    reference = torch.tensor([0.0, 2])
    assert projected(torch.tensor([3.0, -1]), reference).tolist() == [3, 0]
    assert projected(torch.tensor([3.0, 1]), reference).tolist() == [3, 1]
    assert projected(torch.tensor([3.0, 1]), 0 * reference).tolist() == [3, 1]


def test_the_dark_loss_by_hand():
    current, stored = torch.tensor([[0.5, 0.5]]).log(), torch.tensor([[0.8, 0.2]])
    assert dark_loss(current, stored, stored > 0).item() == pytest.approx((math.log(4) / 2) ** 2 + 0.5 * math.log(2))


def test_the_ablations_of_the_loss_by_hand():
    current, stored = torch.tensor([[0.9, 0.1]]).log(), torch.tensor([[0.5, 0.5]])
    forward = consolidation_loss(current, stored, stored > 0, LearningOptions(divergence="forward"))
    assert forward.item() == pytest.approx(0.5 * math.log(0.5 / 0.9) + 0.5 * math.log(0.5 / 0.1))
    p = 1 / (1 + math.exp(-0.8))  # the softmax of 0.9 and 0.1
    twice = consolidation_loss(current, stored, stored > 0, LearningOptions(double_softmax=True))
    assert twice.item() == pytest.approx(p * math.log(2 * p) + (1 - p) * math.log(2 - 2 * p), rel=1e-5)
    stored = torch.tensor([[0.8, 0.2]])
    assert confidence_weights(stored, stored > 0, "entropy").item() == pytest.approx(0.72193, abs=1e-5)
    assert confidence_weights(stored, stored > 0, "none").item() == 1


def test_with_an_empty_buffer_llr_bc_is_fine_tuning():
    learners = [Learner(taught()[0], method, QUICK, device="cpu") for method in ("llr-bc", "fine-tuning")]
    for learner in learners:
        learner.learn(OLD, "old", TrainingBudget(steps=3))
    assert learners[0].model().to_bytes() == learners[1].model().to_bytes()


def test_stored_steps_come_from_few_instances_if_the_recipe_says_so():
    steps = trainer_of("llr-bc", together=16)._method.stored_steps(np.random.default_rng(0))
    assert (len(steps), len({step.instance.key for step in steps}) <= 2) == (32, True)


@pytest.mark.parametrize("method", ["packnet", "progressive", "masks", "adapters"])
def test_an_isolating_method_never_changes_an_old_tasks_model(method):
    learner, kept = Learner(taught()[0], method, QUICK | {"update_learning_rate": 0.1}, device="cpu"), {}
    for name, task in ("first", OLD), ("second", NEW), ("third", OLD):
        learner.learn(task, name, TrainingBudget(steps=12))
        kept[name] = learner.model().weights
    for name, then in kept.items():
        for weight, value in learner.model(name).weights.items():
            np.testing.assert_allclose(value, then[weight], rtol=0, atol=1e-6 if method == "adapters" else 0)
    assert (kept["first"]["weights.0"] != kept["second"]["weights.0"]).any()


def two_tasks(method, steps=12, **options):
    """The learner, and the first layer of its policy after each task."""
    learner, layers = Learner(taught()[0], method, QUICK | options, device="cpu"), []
    for name, task in ("first", OLD), ("second", NEW):
        learner.learn(task, name, TrainingBudget(steps=steps))
        layers.append(learner.model().weights["weights.0"])
    return learner, *layers


def test_a_mask_only_switches_weights_off():
    _, first, second = two_tasks("masks", update_learning_rate=0.1)
    assert ((second == first) | (second == 0)).all()
    assert 0 < (second == 0).mean() < 0.5


def test_an_adapter_has_a_low_rank():
    _, first, second = two_tasks("adapters", update_learning_rate=0.05)
    assert np.linalg.matrix_rank(second - first, tol=1e-5) == 2


def test_a_strong_hypernetwork_keeps_making_the_old_weights():
    def moved(strength):
        learner, first, second = two_tasks("hypernetwork", 40, strength=strength)
        np.testing.assert_allclose(learner.model("second").weights["weights.0"], second, atol=1e-6)
        return np.linalg.norm(learner.model("first").weights["weights.0"] - first)

    assert moved(1e4) < 0.2 * moved(0)


def test_the_copies_of_policy_consolidation_follow_ever_more_slowly():
    trainer = trainer_of("policy-consolidation", 30, state=state_after_a_task("policy-consolidation"))
    chain = trainer._method.working["chain"]
    before = chain.clone()
    train(trainer)
    first, second, third, _ = (chain - before).norm(dim=1).tolist()
    assert first > second > third > 0


def test_restart_gives_a_task_the_same_model_whatever_came_before():
    alone, after = (Learner(taught()[0], "restart", QUICK, device="cpu") for _ in range(2))
    after.learn(OLD, "old", TrainingBudget(steps=3))
    for learner in alone, after:
        learner.learn(NEW, "new", TrainingBudget(steps=3))
    assert alone.model().to_bytes() == after.model().to_bytes()


def test_the_service_takes_no_method_that_restarts_or_isolates():
    assert not [name for name in METHOD_NAMES if method_class(name).restarts or method_class(name).isolates]


def test_a_fitted_task_makes_new_instances_like_its_example():
    rng = np.random.default_rng(0)
    example = GeneratedDays("cvrp", "gaussian_mixture", 100).sample(rng)
    fitted = FittedDays([example], rng)
    made = [fitted.sample(rng) for _ in range(50)]
    stops = np.concatenate([each.geometry.values[1:] for each in made])
    assert {(each.size, each.capacity) for each in made} == {(100, example.capacity)}
    np.testing.assert_allclose(stops.std(axis=0), example.geometry.values[1:].std(axis=0), rtol=0.05)
    assert np.mean([each.demands for each in made]) == pytest.approx(example.demands.mean(), rel=0.05)
    assert np.isin(stops, example.geometry.values).mean() < 0.05


@pytest.mark.parametrize("problem", ["cvrp", "tsp"])
@pytest.mark.parametrize("architecture", BACKBONES)
def test_a_backbone_learns_and_goes_on_under_llr_bc(architecture, problem):
    task, lengths = GeneratedDays(problem, "uniform", 8), []
    one = task.sample(np.random.default_rng(0))
    same = type("Same", (), {"problem": problem, "sample": lambda _, rng: one})()
    options = {"batch_stops": 8, "samples": 16, "replayed": 1.0, "update_learning_rate": 0.01, "last_pass": 1}
    learner = Learner(small_model(architecture, problem), "llr-bc", options | {"soap": False}, device="cpu")
    learner.learn(same, "first", TrainingBudget(steps=24), lambda trainer: lengths.append(trainer.last_length))
    assert np.mean(lengths[-4:]) < 0.95 * np.mean(lengths[:4])
    before = learner.model().to_bytes()
    learner.learn(replace(task, distribution="ring"), "second", TrainingBudget(steps=2))
    assert learner.model().to_bytes() != before


@pytest.mark.parametrize(
    ("method", "options", "field"),
    [("ewk", {}, "method"), ("ewc", {"strenght": 1}, "options.strenght"), ("llr-bc", {"alpha": -1}, "options.alpha")],
)
def test_a_bad_method_or_option_is_named(method, options, field):
    with pytest.raises(InputError) as refusal:
        Learner(taught()[0], method, options)
    assert refusal.value.faults[0].field == field
