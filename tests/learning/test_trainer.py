from dataclasses import replace

import numpy as np
import pytest

from tests.support.plain import NEEDS_GPU
from wellworn.errors import TrainingError
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.decoding import draw_noise, roll_out
from wellworn.policies.model import shipped_model
from wellworn.policies.networks import policy_class, untrained_model
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PlainInstance
from wellworn.sources.days import ResampledDays
from wellworn.sources.generators import GeneratedDays


def make_trainer(model, steps, task=None, device="cpu", **recipe):
    return Trainer(
        model,
        task or GeneratedDays(model.problem, "uniform", 30),
        name="new",
        method="llr-bc",
        buffer=MemoryBuffer(),
        budget=TrainingBudget(steps=steps, epochs=4),
        device=device,
        recipe=replace(policy_class(model.architecture).recipe, batch_stops=120, samples=16, **recipe),
    )


def train(trainer):
    while not trainer.finished:
        trainer.run_epoch()
    return trainer.model()


def mean_sampled_length(model):
    rng = np.random.default_rng(99)
    instances = [GeneratedDays(model.problem, "uniform", 30).sample(rng) for _ in range(30)]
    return np.mean([roll_out(model, each, draw_noise(model, each, 16, rng), "cpu").lengths for each in instances])


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@pytest.mark.parametrize(("architecture", "problem"), [("merge", "cvrp"), ("merge", "tsp"), ("next-node", "tsp")])
def test_training_shortens_plans_on_unseen_instances(architecture, problem, device):
    model = untrained_model(architecture, problem)
    trained = train(
        make_trainer(
            model, {"merge": 100, "next-node": 40}[architecture], device=device, best_of=1, update_learning_rate=0.015
        )
    )
    assert mean_sampled_length(trained) < 0.995 * mean_sampled_length(model)


def test_a_large_day_moves_the_weights_less():
    model = shipped_model("cvrp")

    def longest_move(size):
        trained = train(make_trainer(model, 1, GeneratedDays("cvrp", "uniform", size), soap=False))
        return max(np.abs(trained.weights[name] - before).max() for name, before in model.weights.items())

    assert longest_move(900) == pytest.approx(longest_move(150) / 3, rel=0.01)


def test_a_resumed_run_equals_an_unbroken_one():
    model = untrained_model("merge", "cvrp")
    first, second = make_trainer(model, 16), make_trainer(model, 16)
    first.run_epoch()
    second.restore(first.state_bytes())
    assert (second.epoch, second.steps, second.progress) == (1, 4, 0.25)
    assert train(second).to_bytes() == train(first).to_bytes() != model.to_bytes()


def test_a_finished_run_is_at_its_last_epoch_even_with_fewer_steps_than_epochs():
    trainer = make_trainer(untrained_model("merge", "cvrp"), 1)
    trainer.run_epoch()
    assert (trainer.finished, trainer.epoch) == (True, 4)


def test_the_buffer_is_filled_only_by_the_last_pass():
    frozen, fresh = MemoryBuffer(), MemoryBuffer(100)
    model, task = untrained_model("merge", "tsp"), GeneratedDays("tsp", "ring", 20)
    trainer = Trainer(model, task, name="new", method="llr-bc", buffer=frozen, budget=TrainingBudget(steps=2, epochs=2))
    train(trainer)
    trainer.remember(fresh)
    assert (frozen.seen, fresh.counts(), fresh.seen) == (0, {"new": 100}, 2048)


def test_a_budget_ends_with_whichever_limit_is_first():
    assert TrainingBudget(seconds=10, steps=100).share(seconds=5, steps=80) == 0.8
    assert TrainingBudget(seconds=10).share(seconds=12, steps=1) == 1


def test_weights_that_are_not_numbers_stop_training():
    model = untrained_model("merge", "cvrp")
    broken = replace(model, weights={name: weights * np.nan for name, weights in model.weights.items()})
    with pytest.raises(TrainingError, match="NaN"):
        make_trainer(broken, 4).run_epoch()


def test_a_task_with_nothing_to_decide_leaves_the_model_as_it_is():
    full_loads = PlainInstance(Geometry("euclidean", np.arange(42.0).reshape(21, 2)), np.array([0] + [5] * 20), 5)
    model = untrained_model("merge", "cvrp")
    trainer, buffer = make_trainer(model, 4, ResampledDays([full_loads])), MemoryBuffer()
    assert train(trainer).to_bytes() == model.to_bytes()
    trainer.remember(buffer)
    assert len(buffer) == 0
