"""The start: its decoder against torch, its training, and its protection by LLR-BC."""

from dataclasses import replace

import numpy as np
import pytest

from tests.store.make_data_folder import DATA_FOLDERS
from tests.support.rollouts import choices
from wellworn.archive import pack, unpack
from wellworn.errors import CorruptError
from wellworn.learning.buffer import Experience, MemoryBuffer
from wellworn.learning.evaluation.trials import run_trial
from wellworn.learning.experience import collect, recall
from wellworn.learning.methods.llr_bc import consolidation_loss
from wellworn.learning.names import METHOD_NAMES
from wellworn.learning.taught import as_learned
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.merge.network import MergePolicy
from wellworn.policies.model import PARTS_PREFIX, Model, part_of_weight, shipped_model
from wellworn.policies.networks import load_policy, with_start
from wellworn.policies.parts import by_part
from wellworn.policies.registry import SEARCH_PARTS
from wellworn.policies.scoring import score
from wellworn.policies.start import decoder as start_decoder
from wellworn.problem.day import RuledDay, instance_of
from wellworn.problem.schema import Options
from wellworn.solver.solve import solve
from wellworn.sources.day_kinds import PATTERNS
from wellworn.sources.generators import GeneratedDays
from wellworn.sources.options import DaysUnderOptions
from wellworn.sources.ruled import PatternDays, VariedRuledDays

STEERED = DATA_FOLDERS / "0.1.0-9f73ff6" / "checkpoints"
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
        learning_rates={"start": 0.01},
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
    assert_torch_agrees(
        start_decoder.roll_out(SHIPPED, day, start_decoder.draw_noise(day, 3, np.random.default_rng(0)))
    )


def test_a_model_without_parts_serves_days_with_rules_and_an_untrained_start_changes_no_plan():
    for day in days_of(VariedRuledDays(sizes=(20, 50)), 6):
        instance = replace(day.instance, options=day.instance.options.model_copy(update={"effort": 3}))
        before, after = (
            solve(instance, model, model_version=1) for model in (WITHOUT_PARTS, with_start(WITHOUT_PARTS))
        )
        assert (before.routes, before.solver) == (after.routes, after.solver)


def test_parts_are_stored_with_the_version_of_their_features(monkeypatch):
    assert set(Model.from_bytes(SHIPPED.to_bytes()).parts) == {"start"}
    with monkeypatch.context() as later_release:
        later_release.setitem(SEARCH_PARTS, "start", SEARCH_PARTS["start"]._replace(features=99))
        data = SHIPPED.to_bytes()
    with pytest.raises(CorruptError, match="'start' policy with features of version 99"):
        Model.from_bytes(data)


@pytest.mark.parametrize(("effort", "share"), [(0, 0.97), (3, 0.998)])
def test_the_shipped_start_beats_its_prior(effort, share):
    days = days_of(pattern("slots", 150), 16) + days_of(pattern("tight_windows", 150), 16)
    assert mean_objective(SHIPPED, days, effort) < share * mean_objective(WITHOUT_PARTS, days, effort)


def test_training_shortens_the_start_of_unseen_days():
    task = pattern("tight_windows", effort=0)
    trained, days = train(trainer_for(WITHOUT_PARTS, task, 60)), days_of(task, 30)
    assert mean_objective(trained, days, effort=0) < 0.97 * mean_objective(WITHOUT_PARTS, days, effort=0)


def changed_parts(model):
    return {part_of_weight(name) for name, value in model.weights.items() if (value != SHIPPED.weights[name]).any()}


def test_plain_days_teach_the_plain_part_though_a_search_follows():
    task = DaysUnderOptions(GeneratedDays("cvrp", "uniform", 30), Options(effort=3))
    assert changed_parts(train(trainer_for(SHIPPED, task, 2))) == {"plain"}
    (day,) = days_of(task, 1)
    assert as_learned(RuledDay(instance_of(day))).key == day.key


def test_days_that_no_part_plans_end_training_at_once():
    with_pairs = replace(PATTERNS["tight_windows"], further_rules=frozenset({"pairs"}), windows="loose")
    trainer = trainer_for(SHIPPED, PatternDays(with_pairs, 40), 1000)
    assert (changed_parts(train(trainer)), trainer.steps) == (set(), 0)


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_what_was_stored_with_a_steering_opens_and_learns(method):
    """The files are those of a released version, and the checkpoint is that of a model with more weights."""
    models = [path.read_bytes() for path in STEERED.glob("*/*.model.*")]
    stored = next(
        data for data in models if b"parts.steering" in data and unpack("model", data)[0]["problem"] == "cvrp"
    )
    model = Model.from_bytes(stored)
    assert set(model.parts) == {"start"}

    (day,) = days_of(pattern("slots"), 1)
    settings_step = Experience("old", day, np.int32([2**30 + 317, 4]), np.arange(9, dtype=np.int32), np.ones(9) / 9)
    buffer = MemoryBuffer.from_bytes(MemoryBuffer(experiences=[settings_step] * 8).to_bytes())
    trainer = trainer_for(model, pattern("slots"), 2, method=method, buffer=buffer)
    header, arrays = unpack("training state", trainer.state_bytes())
    longer = {name: np.append(value, 0) if name == "method/gained" else value for name, value in arrays.items()}
    trainer.restore(pack("training state", header, longer | {"parts.steering.biases": np.zeros(24)}))
    assert (train(trainer).parts["start"]["last"] != model.parts["start"]["last"]).any()
    assert trainer.steps == 2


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


def test_the_start_recalls_its_own_steps(remembered):
    assert divergences(SHIPPED, remembered) == pytest.approx({"start": 0}, abs=1e-5)


def test_consolidation_holds_the_start_better_than_fine_tuning(remembered):
    held, free = (
        divergences(
            train(trainer_for(SHIPPED, pattern("tight_windows"), 60, method=method, buffer=remembered)), remembered
        )
        for method in ("llr-bc", "fine-tuning")
    )
    assert held["start"] < 0.5 * free["start"]


@pytest.mark.parametrize("method", METHOD_NAMES)
def test_every_served_method_learns_days_with_rules(remembered, method):
    trainer = trainer_for(SHIPPED, pattern("mixed_fleet"), 3, method=method, buffer=remembered)
    trained, kept = train(trainer), MemoryBuffer()
    trainer.remember(kept)
    assert (trained.parts["start"]["last"] != SHIPPED.parts["start"]["last"]).any()
    assert set(by_part(kept.experiences())) == {"start"}
