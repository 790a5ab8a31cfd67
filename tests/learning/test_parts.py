"""The start and the steering: their decoders against torch, their training, and their protection by LLR-BC."""

from dataclasses import replace

import numpy as np
import pytest

from tests.support.rollouts import choices
from wellworn.errors import CorruptError
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.trials import run_trial
from wellworn.learning.experience import collect, recall
from wellworn.learning.methods.llr_bc import consolidation_loss
from wellworn.learning.names import METHOD_NAMES
from wellworn.learning.ruled_rollouts import draw_settings, start_noise
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.merge.network import MergePolicy
from wellworn.policies.model import PARTS_PREFIX, Model, shipped_model
from wellworn.policies.networks import load_policy, with_parts
from wellworn.policies.parts import by_part
from wellworn.policies.registry import SEARCH_PARTS
from wellworn.policies.scoring import score
from wellworn.policies.start import decoder as start_decoder
from wellworn.policies.steering import process as steering_process
from wellworn.policies.surveyed import surveyed
from wellworn.problem.schema import Options
from wellworn.solver.solve import solve
from wellworn.sources.day_kinds import PATTERNS
from wellworn.sources.generators import GeneratedDays
from wellworn.sources.options import DaysUnderOptions
from wellworn.sources.ruled import PatternDays, VariedRuledDays

SHIPPED = shipped_model("cvrp")
WITHOUT_PARTS = replace(
    SHIPPED, weights={name: value for name, value in SHIPPED.weights.items() if not name.startswith(PARTS_PREFIX)}
)


def pattern(name, size=40, effort=1):
    return DaysUnderOptions(PatternDays(PATTERNS[name], size), Options(effort=effort))


def days_of(task, count, seed=99):
    rng = np.random.default_rng(seed)
    return [task.sample(rng) for _ in range(count)]


def trainer_for(model, task, steps, *, method="fine-tuning", buffer=None, epochs=1, threads=1):
    return Trainer(
        model,
        task,
        name="new",
        method=method,
        buffer=MemoryBuffer() if buffer is None else buffer,
        budget=TrainingBudget(steps=steps, epochs=epochs),
        device="cpu",
        recipe=replace(MergePolicy.recipe, batch_stops=120),
        learning_rates={"start": 0.01, "steering": 0.01},
        threads=threads,
    )


def train(trainer):
    while not trainer.finished:
        trainer.run_epoch()
    return trainer.model()


def mean_objective(model, days, effort):
    trials = [run_trial(model, day, Options(effort=effort), seed) for seed, day in enumerate(days)]
    assert not any(trial.dropped for trial in trials)
    return np.mean([trial.objective for trial in trials])


def assert_torch_agrees(rollouts):
    steps = choices(rollouts)
    plans, times = steps.plans, steps.times
    scores = score(load_policy(SHIPPED), [steps])
    is_taken = scores.actions.numpy() == rollouts.decisions[plans, times][:, None]
    assert len(plans) > 20
    np.testing.assert_allclose(scores.log_probs.exp().detach()[is_taken], 1 - rollouts.doubts[plans, times], atol=1e-4)


@pytest.mark.parametrize("name", PATTERNS)
def test_the_native_start_draws_with_the_probabilities_that_torch_gives(name):
    (day,) = days_of(pattern(name), 1)
    assert_torch_agrees(start_decoder.roll_out(SHIPPED, day, start_noise(day, 3, np.random.default_rng(0))))


@pytest.mark.parametrize("effort", [1, 30, 100, 5000])
def test_the_steering_draws_with_the_probabilities_that_torch_gives(effort):
    (day,) = days_of(pattern("slots"), 1)
    noise = np.random.default_rng(0).random((3, len(steering_process.SETTINGS)))
    assert_torch_agrees(draw_settings(SHIPPED, day, effort, noise))


def test_every_feature_has_a_name_and_a_moderate_value():
    for day in days_of(VariedRuledDays(sizes=(20, 60), further_share=0.6), 25):
        features, _ = steering_process.observe(surveyed(day), 30)
        assert len(features) == len(set(steering_process.FEATURES))
        assert np.abs(features).max() < 5


def test_a_model_without_parts_serves_days_with_rules_and_untrained_parts_change_no_plan():
    for day in days_of(VariedRuledDays(sizes=(20, 50)), 6):
        instance = replace(day.instance, options=day.instance.options.model_copy(update={"effort": 3}))
        before, after = (
            solve(instance, model, model_version=1) for model in (WITHOUT_PARTS, with_parts(WITHOUT_PARTS))
        )
        assert (before.routes, before.solver) == (after.routes, after.solver)


def test_parts_are_stored_with_the_version_of_their_features(monkeypatch):
    assert set(Model.from_bytes(SHIPPED.to_bytes()).parts) == {"start", "steering"}
    with monkeypatch.context() as later_release:
        later_release.setitem(SEARCH_PARTS, "steering", SEARCH_PARTS["steering"]._replace(features=99))
        data = SHIPPED.to_bytes()
    with pytest.raises(CorruptError, match="'steering' policy with features of version 99"):
        Model.from_bytes(data)


def test_no_steering_can_break_a_rule_or_lose_an_order():
    rng = np.random.default_rng(0)
    for day in days_of(VariedRuledDays(sizes=(20, 60), further_share=0.5), 12):
        biases = rng.choice([-9, 9], SHIPPED.parts["steering"]["last_biases"].shape).astype(np.float32)
        extreme = replace(SHIPPED, weights=SHIPPED.weights | {f"{PARTS_PREFIX}steering.last_biases": biases})
        assert solve(day.instance, extreme, model_version=1).unassigned == []  # `solve` checks each plan.


@pytest.mark.parametrize(("effort", "share"), [(0, 0.97), (3, 0.995)])
def test_the_shipped_parts_beat_the_fixed_settings(effort, share):
    days = days_of(pattern("slots", 150), 16) + days_of(pattern("tight_windows", 150), 16)
    assert mean_objective(SHIPPED, days, effort) < share * mean_objective(WITHOUT_PARTS, days, effort)


def test_training_shortens_the_start_of_unseen_days():
    task = pattern("tight_windows", effort=0)
    trained, days = train(trainer_for(WITHOUT_PARTS, task, 60)), days_of(task, 30)
    assert mean_objective(trained, days, effort=0) < 0.97 * mean_objective(WITHOUT_PARTS, days, effort=0)


def test_training_mends_a_steering_that_tears_down_too_much():
    """The days are plain, so the start stays as it is."""
    task, model = (
        DaysUnderOptions(GeneratedDays("cvrp", "uniform", 60), Options(effort=3, decode="greedy")),
        with_parts(WITHOUT_PARTS),
    )
    biases = np.zeros_like(model.parts["steering"]["last_biases"])
    biases[:, [name.startswith(("removed", "blink")) for name in steering_process.SETTINGS]] = 0.4
    wasteful = replace(model, weights=model.weights | {f"{PARTS_PREFIX}steering.last_biases": biases})
    trained, days = train(trainer_for(wasteful, task, 60)), days_of(task, 60)
    assert mean_objective(trained, days, effort=3) < 0.999 * mean_objective(wasteful, days, effort=3)


def test_a_run_is_the_same_when_resumed_and_on_more_threads():
    unbroken = trainer_for(SHIPPED, pattern("slots"), 4, epochs=2)
    resumed = trainer_for(SHIPPED, pattern("slots"), 4, epochs=2, threads=2)
    unbroken.run_epoch()
    resumed.restore(unbroken.state_bytes())
    assert train(resumed).to_bytes() == train(unbroken).to_bytes() != SHIPPED.to_bytes()


@pytest.fixture(scope="module")
def remembered():
    """The shipped model's steps on a pattern, after they have been through storage."""
    buffer, rng = MemoryBuffer(), np.random.default_rng(0)
    buffer.offer(collect(load_policy(SHIPPED), pattern("slots"), "old", rng, 16), rng)
    return MemoryBuffer.from_bytes(buffer.to_bytes())


def divergences(model, buffer):
    policy = load_policy(model)
    steps = by_part(buffer.experiences())
    return {part: consolidation_loss(*recall(policy, steps[part])).item() for part in steps}


def test_both_parts_recall_their_own_steps(remembered):
    assert divergences(SHIPPED, remembered) == pytest.approx({"start": 0, "steering": 0}, abs=1e-5)


def test_consolidation_holds_both_parts_better_than_fine_tuning(remembered):
    held, free = (
        divergences(
            train(trainer_for(SHIPPED, pattern("tight_windows"), 60, method=method, buffer=remembered)), remembered
        )
        for method in ("llr-bc", "fine-tuning")
    )
    assert held["start"] < 0.5 * free["start"]
    assert held["steering"] < 0.5 * free["steering"]


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_served_method_learns_days_with_rules(remembered, method):
    trainer = trainer_for(SHIPPED, pattern("mixed_fleet"), 3, method=method, buffer=remembered)
    trained, kept = train(trainer), MemoryBuffer()
    trainer.remember(kept)
    assert (trained.parts["start"]["last"] != SHIPPED.parts["start"]["last"]).any()
    assert set(by_part(kept.experiences())) == {"start", "steering"}
