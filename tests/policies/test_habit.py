"""The shipped habit policy, on generated businesses that it was not trained on."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from tests.support.plain import NEEDS_GPU
from wellworn.habits.businesses import Business, driven_days
from wellworn.habits.questions import driven_steps
from wellworn.habits.steps import NEXT, PREVIOUS, VEHICLE, HabitSteps
from wellworn.policies.habit.decoder import log_probs, shipped_weights
from wellworn.policies.habit.network import HabitPolicy, imitation_loss
from wellworn.sites.history import History

UNSEEN = range(30_000, 30_006)


@pytest.fixture(scope="module")
def businesses():
    return [driven_days(seed, dates=9) for seed in UNSEEN]


@pytest.fixture(scope="module")
def steps(businesses):
    return HabitSteps.joined([driven_steps(days[-1], History("north", days)) for days in businesses])


def surprise(steps):
    return -log_probs(shipped_weights(), steps)[np.arange(len(steps)), steps.chosen].mean()


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_torch_and_numpy_give_the_same_probabilities(steps, device):
    assert set(steps.questions) == {NEXT, PREVIOUS, VEHICLE}
    policy = HabitPolicy.of(shipped_weights()).to(device)
    in_torch = policy.score(steps).log_probs.detach().exp().cpu().numpy()
    assert in_torch == pytest.approx(np.exp(log_probs(shipped_weights(), steps)), abs=1e-4)
    assert not in_torch[~steps.offered].any()
    imitation_loss(policy, steps).backward()
    assert all(weights.grad.any() for weights in policy.parameters())


def test_a_week_of_history_tells_more_than_a_day(businesses, steps):
    after_a_day = HabitSteps.joined([driven_steps(days[-1], History("north", days[:1])) for days in businesses])
    assert surprise(steps[steps.questions == NEXT]) < surprise(after_a_day[after_a_day.questions == NEXT]) - 0.1


def test_a_business_is_the_same_every_time():
    assert list(Business(UNSEEN[0]).days(2)) == list(Business(UNSEEN[0]).days(2))


def test_habits_are_served_without_torch():
    script = """
import sys
from tests.solver.test_habits import ODD_TOUR, at_site, history_of, ring
assert at_site(ring(12), history_of(ring(12), [ODD_TOUR]), habit_budget=1)["history"]["usual_legs"] == 1
assert "torch" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", script], check=True, cwd=Path(__file__).parents[2])
