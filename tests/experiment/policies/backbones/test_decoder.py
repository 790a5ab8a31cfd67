from dataclasses import replace

import numpy as np
import pytest
import torch

from tests.policies.test_decoding import AWKWARD
from tests.support.backbones import BACKBONES, small_model
from tests.support.plain import assert_valid, random_instance
from tests.support.rollouts import choices
from wellworn.errors import TooLargeError
from wellworn.experiment.policies.backbones import decoder as backbones_decoder
from wellworn.experiment.policies.backbones.features import MAX_STOPS, unit_square
from wellworn.policies.decoding import GREEDY, decode, draw_noise, roll_out
from wellworn.policies.networks import load_policy, untrained_model
from wellworn.policies.steps import NO_ACTION
from wellworn.problem.geometry import Geometry
from wellworn.problem.plain import PROBLEMS, PlainInstance


def test_pomo_has_the_papers_size():
    weights = untrained_model("pomo", "cvrp").weights
    assert [each.shape for name, each in weights.items() if name.endswith("feed.0.weight")] == [(512, 128)] * 6


@pytest.mark.parametrize("kind", ["euclidean", "missing roads"])
@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("architecture", BACKBONES)
def test_plans_are_valid_and_scored_again_as_they_were_taken(architecture, problem, kind):
    model, instance = small_model(architecture, problem), random_instance(problem, kind, size=12)
    rollouts = roll_out(model, instance, draw_noise(model, instance, 4, np.random.default_rng(0)), "cpu")
    for decisions, length in zip(rollouts.decisions, rollouts.lengths, strict=True):
        assert_valid(instance, routes := backbones_decoder.routes(instance, decisions))
        assert instance.length(routes) in (np.inf, pytest.approx(length))

    steps = choices(rollouts)
    plans, times = steps.plans, steps.times
    with torch.no_grad():
        scores = load_policy(model).score([steps])
    probs = scores.log_probs.exp().numpy()
    taken = probs[scores.actions.numpy() == rollouts.decisions[plans, times, None]]
    np.testing.assert_allclose(taken, 1 - rollouts.doubts[plans, times], atol=1e-4)
    assert not probs[scores.actions.numpy() == NO_ACTION].any()


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("architecture", BACKBONES)
def test_augmentation_gives_a_turned_or_mirrored_instance_as_short_a_plan(architecture, problem):
    model, instance = small_model(architecture, problem), random_instance(problem, size=9)
    points = instance.geometry.values.copy()
    points[:2] = [0, 0], [100, 100]  # It fills a square, which the symmetries map onto itself.
    turned = [
        replace(instance, geometry=Geometry("euclidean", each))
        for each in (points, points[:, ::-1], points * [-1, 1], points[:, ::-1] * [1, -1])
    ]
    augmented = [each.length(decode(model, each)) for each in turned]
    greedy = [each.length(decode(model, each, mode="greedy")) for each in turned]
    assert augmented == pytest.approx([augmented[0]] * 4)
    assert augmented[0] <= min(greedy) + 1e-9 < max(greedy)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_pomo_begins_at_every_stop_in_each_of_eight_symmetries(problem):
    model, instance = small_model("pomo", problem), random_instance(problem, size=7)
    noise = np.full(
        (1 + backbones_decoder.default_samples(instance), backbones_decoder.draws(instance)), GREEDY, dtype=np.float32
    )
    firsts = roll_out(model, instance, backbones_decoder.sweep(model, instance, noise), "cpu").decisions[:, 0]
    assert firsts.reshape(-1, 8)[1:].tolist() == [[stop] * 8 for stop in range(1, 8)]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_instances_get_valid_plans(name):
    geometry = AWKWARD[name].take(np.arange(min(len(AWKWARD[name]), 9)))
    for architecture, capacity in ("pomo", 7), ("omni", None), ("invit", 7), ("invit", None):
        instance = PlainInstance(geometry, np.arange(len(geometry)) % 4 * bool(capacity), capacity)
        assert_valid(instance, decode(small_model(architecture, instance.problem), instance))


def test_a_matrix_of_straight_lines_is_laid_out_as_its_points():
    matrix = random_instance("tsp", size=10).geometry.dense()
    laid_out = Geometry("euclidean", unit_square(Geometry("matrix", matrix))).dense()
    np.testing.assert_allclose(laid_out / laid_out.max(), matrix / matrix.max(), atol=1e-9)


def test_too_many_stops_are_refused():
    with pytest.raises(TooLargeError, match=r"stops: .* at most 1,000 stops, not 1,001"):
        decode(small_model("pomo", "tsp"), random_instance("tsp", size=MAX_STOPS + 1))
