import numpy as np
import pytest
import torch

from tests.support.plain import KINDS, NEEDS_GPU, assert_valid, noisy_model, random_instance
from tests.support.rollouts import choices
from tests.support.stores import noisy
from wellworn import cores
from wellworn.policies.decoding import GREEDY, draw_noise
from wellworn.policies.merge import decoder as merge_decoder
from wellworn.policies.merge import features
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.merge.passing import find_focus
from wellworn.policies.merge.process import FEATURES, TERMS, observe
from wellworn.policies.merge.state import MergeState
from wellworn.policies.networks import load_policy, untrained_model, widened
from wellworn.policies.steps import Steps
from wellworn.problem.plain import PROBLEMS


def native_rollouts(problem, kind):
    model, instance = noisy_model("merge", problem), random_instance(problem, kind, 110 if "far" in kind else 40)
    noise = draw_noise(model, instance, 4, np.random.default_rng(0))
    noise[0] = GREEDY
    return model, noise, merge_decoder.rollouts_native(model, instance, noise)


def observed_in_torch(steps, shape):
    """Replays the decisions up to each step, and returns its action ids and values."""
    decisions = torch.tensor(steps.decisions[steps.plans]).long()
    times = torch.tensor(steps.times)[:, None]
    state = MergeState([merge_graph(steps.instance, shape)], [len(times)], torch.device("cpu"))
    for time in range(int(times.max())):
        state.find_edge()
        action = decisions[:, time, None].clamp(min=0)
        state.merge(action // state.places, action % state.places, time < times)
    seen = features.observe(state, find_focus(state, shape), shape)
    return seen.actions.int().numpy(), seen.values.numpy()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_the_native_decoder_makes_the_plans_of_the_torch_decoder(problem, kind, device):
    model, noise, native = native_rollouts(problem, kind)
    reference = merge_decoder.rollouts_torch(model, native.instance, noise, device)
    np.testing.assert_array_equal(native.decisions, reference.decisions)
    np.testing.assert_allclose(native.doubts, reference.doubts, atol=2e-3)
    np.testing.assert_allclose(native.lengths / native.lengths[0], reference.lengths / reference.lengths[0], rtol=1e-5)
    assert len({plan.tobytes() for plan in native.decisions}) == len(noise)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("problem", PROBLEMS)
def test_plans_are_valid_and_ranked_by_their_true_length(problem, kind):
    _, _, rollouts = native_rollouts(problem, kind)
    plans = [merge_decoder.routes(rollouts.instance, decisions) for decisions in rollouts.decisions]
    for plan in plans:
        assert_valid(rollouts.instance, plan)
    lengths = np.array([rollouts.instance.length(plan) for plan in plans])
    driven = np.isfinite(lengths)
    assert driven[rollouts.lengths.argmin()]
    units = lengths[driven] / rollouts.lengths[driven]
    np.testing.assert_allclose(units, units[0], rtol=1e-5)


@pytest.mark.parametrize("kind", ["euclidean", "missing roads"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_native_features_are_those_of_torch(problem, kind):
    model, _, rollouts = native_rollouts(problem, kind)
    steps, shape = choices(rollouts), model.config["shape"]
    actions, values = observe(steps, shape)
    expected_actions, expected_values = observed_in_torch(steps, shape)
    np.testing.assert_array_equal(actions, expected_actions)
    columns = zip(values[actions >= 0].T, expected_values[actions >= 0].T, strict=True)
    for name, (found, expected) in zip(FEATURES + TERMS, columns, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-3, err_msg=name)


def test_each_feature_has_a_name_of_its_own():
    assert len(set(FEATURES)) == len(FEATURES) == 64
    assert len(set(TERMS)) == len(TERMS) == 4


@pytest.mark.parametrize("kind", ["euclidean", "missing roads"])
@pytest.mark.parametrize("problem", PROBLEMS)
def test_teacher_forcing_gives_the_probabilities_of_the_rollout(problem, kind):
    model, _, rollouts = native_rollouts(problem, kind)
    steps = choices(rollouts)
    scores = load_policy(model).score([steps])
    taken = scores.actions.numpy() == rollouts.decisions[steps.plans, steps.times, None]
    probs = scores.log_probs.exp().detach().numpy()
    np.testing.assert_allclose(probs.sum(axis=1), 1, atol=1e-5)
    np.testing.assert_allclose(1 - probs[taken], rollouts.doubts[steps.plans, steps.times], atol=1e-3)


def test_decisions_of_another_instance_are_refused():
    model, _, rollouts = native_rollouts("cvrp", "euclidean")
    twice = np.repeat(rollouts.decisions[:1, :1], 2, axis=1)
    with pytest.raises(ValueError, match="not merges"):
        observe(Steps(rollouts.instance, twice, np.int32([0]), np.int32([2])), model.config["shape"])


@pytest.mark.parametrize(("plan", "time"), [(-1, 0), (4, 0), (0, -1), (0, 41)])
def test_a_step_outside_the_decisions_is_refused(plan, time):
    model, _, rollouts = native_rollouts("cvrp", "euclidean")
    steps = Steps(rollouts.instance, rollouts.decisions, np.int32([plan]), np.int32([time]))
    with pytest.raises(IndexError, match="no such step"):
        observe(steps, model.config["shape"])


def test_threads_make_the_plans_of_one_thread(monkeypatch):
    model, instance, found = noisy_model("merge", "cvrp"), random_instance("cvrp", size=600), []
    noise = draw_noise(model, instance, 5, np.random.default_rng(0))
    for count in 1, 3:
        monkeypatch.setattr(cores, "CORES", count)
        found.append(merge_decoder.rollouts_native(model, instance, noise))
    np.testing.assert_array_equal(found[0].decisions, found[1].decisions)
    np.testing.assert_array_equal(found[0].lengths, found[1].lengths)


@pytest.mark.parametrize("hidden", [(72, 40), (256, 256)])
def test_a_widened_model_makes_the_same_plans(hidden):
    model, noise, narrow = native_rollouts("cvrp", "euclidean")
    wide = merge_decoder.rollouts_native(widened(model, hidden, seed=0), narrow.instance, noise)
    np.testing.assert_array_equal(wide.decisions, narrow.decisions)


@pytest.mark.parametrize("hidden", [[], [8], [40, 24, 72]])
def test_the_native_network_is_that_of_torch_at_any_width_and_depth(hidden):
    model, instance = noisy(untrained_model("merge", "cvrp", hidden=hidden), 0.1), random_instance("cvrp", size=20)
    noise = draw_noise(model, instance, 2, np.random.default_rng(0))
    native, reference = (
        each(model, instance, noise, "cpu") for each in (merge_decoder.rollouts, merge_decoder.rollouts_torch)
    )
    np.testing.assert_allclose(native.doubts, reference.doubts, atol=2e-3)
