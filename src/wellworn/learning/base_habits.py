"""Trains the habit policy that the wheel ships, on generated businesses alone."""

from collections.abc import Callable, Sequence

import numpy as np
import torch

from wellworn.archive import Arrays
from wellworn.habits.businesses import driven_days
from wellworn.habits.questions import driven_steps
from wellworn.habits.steps import HabitSteps
from wellworn.learning.optimiser import Soap
from wellworn.policies.devices import torch_device
from wellworn.policies.habit.network import HabitPolicy, imitation_loss
from wellworn.sites.history import History

_STOPS_A_BUSINESS = 4000
_DATES = (14, 120)
_DAYS_A_BUSINESS = 10
_STEPS_A_DAY = 96
_UNDATED_SHARE = 0.1
_TOGETHER = 8  # steps of one business in a batch
_WARM_UP_STEPS = 50


def business_steps(seed: int) -> HabitSteps:
    """A small business has a long history, and a large one a short one, so that all take about as long.

    Some days are asked about as a request with no `date` would be.
    """
    stops_a_date = sum(day.size for day in driven_days(seed, dates=2)) / 2
    days = driven_days(seed, int(np.clip(_STOPS_A_BUSINESS / stops_a_date, *_DATES)))
    rng = np.random.default_rng(seed)
    history = History("generated", days)
    parts = []
    for position in rng.choice(len(days), _DAYS_A_BUSINESS, replace=False):
        steps = driven_steps(days[position], history, knows_weekday=rng.random() > _UNDATED_SHARE)
        parts.append(steps[rng.permutation(len(steps))[:_STEPS_A_DAY]])
    return HabitSteps.joined(parts)


def train(
    examples: Sequence[HabitSteps], *, steps: int, seed: int, device: str, on_step: Callable[[], object]
) -> Arrays:
    """From random weights and each business's steps, with a learning rate that falls evenly to zero."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        policy = HabitPolicy().to(torch_device(device))
    recipe = policy.recipe
    optimiser = Soap(policy.named_parameters())
    rng = np.random.default_rng(seed)
    for step in range(steps):
        policy.zero_grad()
        drawn = (examples[number] for number in rng.integers(len(examples), size=recipe.batch_stops // _TOGETHER))
        batch = HabitSteps.joined([each[rng.integers(len(each), size=_TOGETHER)] for each in drawn])
        imitation_loss(policy, batch).backward()
        rate = recipe.learning_rate * min((step + 1) / _WARM_UP_STEPS, 1 - step / steps)
        optimiser.step(lambda _, rate=rate: rate)  # type: ignore[misc]
        on_step()
    return policy.weights()
