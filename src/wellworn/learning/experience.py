"""From a policy's plans to experiences, and from experiences back to the policy's present scores."""

import math
import time
from collections.abc import Iterable, Sequence

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.learning.buffer import Experience
from wellworn.learning.taught import as_learned
from wellworn.policies.base import MASKED, Policy
from wellworn.policies.decoding import draw_noise, roll_out
from wellworn.policies.model import Model
from wellworn.policies.parts import by_part
from wellworn.policies.scoring import score
from wellworn.policies.start import decoder as start_decoder
from wellworn.policies.start.network import StartPolicy
from wellworn.policies.steps import NO_ACTION, Rollouts, Steps
from wellworn.problem.day import Day, RuledDay
from wellworn.sources.base import Source

INSTANCES = 64
STEPS_AN_INSTANCE = 32
"""Every task offers the same number of steps, whatever its size and budget, so all weigh the same in a reservoir."""

TYPICAL_SIZE = 50
"""The number of stops at which an option that scales with a task's size changes nothing."""

_LEAST_INSTANCES = 4
_SHARES_OF_A_MATRIX_DAY = 4  # A day's matrices are large, so fewer such days are stored, with more steps of each.


@torch.no_grad()
def collect(
    policy: Policy,
    task: Source,
    name: str,
    rng: np.random.Generator,
    instances: int = INSTANCES,
    *,
    whole_plans: bool = False,
    seconds: float = math.inf,
) -> list[Experience]:
    """Steps at which the policy had a choice: drawn evenly from its sampled plans, or all of one plan an instance.

    After `seconds` it begins no further day, once it has a few.
    """
    until = time.monotonic() + seconds
    model = policy.to_model()
    experiences = []
    days_left = instances
    while days_left > 0 and (instances - days_left < _LEAST_INSTANCES or time.monotonic() < until):
        day = as_learned(task.sample(rng))
        shares = _SHARES_OF_A_MATRIX_DAY if isinstance(day, RuledDay) and _has_tables(day) else 1
        rollouts = None if day is None else _sampled_plans(policy, model, day, rng, whole_plans=whole_plans)
        if rollouts is not None:
            count = None if whole_plans else shares * STEPS_AN_INSTANCE
            experiences += _experiences(policy, rollouts, name, count, rng)
        days_left -= shares
    return experiences


def _has_tables(day: RuledDay) -> bool:
    return day.instance.geometry.kind == "matrix" or day.instance.durations is not None


def _sampled_plans(
    policy: Policy, model: Model, day: Day, rng: Generator, *, whole_plans: bool
) -> Rollouts[Day] | None:
    """None if the model lacks the part that plans the day."""
    if not isinstance(day, RuledDay):
        noise = draw_noise(model, day, 1 if whole_plans else policy.recipe.remembered_plans, rng)
        return roll_out(model, day, noise, str(policy.device))
    if "start" not in model.parts:
        return None
    noise = start_decoder.draw_noise(day, 1 if whole_plans else StartPolicy.recipe.remembered_plans, rng)
    return start_decoder.roll_out(model, day, noise)


def _experiences(
    policy: Policy, rollouts: Rollouts[Day], name: str, count: int | None, rng: Generator
) -> list[Experience]:
    choices = np.argwhere(rollouts.doubts > 0).astype(np.int32)
    if len(choices) == 0:
        return []
    plans, times = (choices if count is None else some(choices, count, rng)).T
    scores = score(policy, [Steps(rollouts.instance, rollouts.decisions, plans, times)])
    all_actions = scores.actions.int().cpu().numpy()
    all_probs = scores.log_probs.exp().cpu().numpy()
    experiences = []
    for plan, decided, actions, probs in zip(plans, times, all_actions, all_probs, strict=True):
        feasible = actions != NO_ACTION
        decisions = rollouts.decisions[plan, :decided].copy()
        experiences.append(Experience(name, rollouts.instance, decisions, actions[feasible], probs[feasible]))
    return experiences


def some(choices: np.ndarray, count: int, rng: np.random.Generator) -> np.ndarray:
    """At most `count` of the rows, in their order."""
    return choices[np.sort(rng.permutation(len(choices))[:count])]


def by_instance(experiences: Iterable[Experience]) -> list[list[Experience]]:
    """The steps of each day and part."""
    groups: list[list[Experience]] = []
    for of_a_part in by_part(experiences).values():
        of_a_day: dict[str, list[Experience]] = {}
        for experience in of_a_part:
            of_a_day.setdefault(experience.instance.key, []).append(experience)
        groups += of_a_day.values()
    return groups


def recall(policy: Policy, experiences: Sequence[Experience]) -> tuple[Tensor, Tensor, Tensor]:
    """The policy's log-probabilities at the steps, the stored probabilities of the same actions, and which exist.

    All are [steps, actions], with the steps of one instance together, so that it is encoded once. Another release or
    processor may offer other actions at a step: both distributions are then over those that they share.
    """
    groups = by_instance(experiences)
    scores = score(policy, [_as_steps(group[0].instance, group) for group in groups])
    ordered = [experience for group in groups for experience in group]
    actions = torch.from_numpy(_padded([step.actions for step in ordered], NO_ACTION)).to(policy.device)
    probs = torch.from_numpy(_padded([step.probs for step in ordered], 0)).to(policy.device)
    same = (scores.actions[:, :, None] == actions[:, None, :]) & (actions[:, None, :] != NO_ACTION)
    stored = (same * probs[:, None, :]).sum(dim=2)
    shared = same.any(dim=2)
    log_probs = scores.log_probs.masked_fill(~shared, MASKED).log_softmax(dim=1)
    return log_probs, torch.nn.functional.normalize(stored, p=1, dim=1), shared


def _as_steps(instance: Day, group: Sequence[Experience]) -> Steps[Day]:
    times = np.array([len(step.decisions) for step in group], dtype=np.int32)
    decisions = _padded([step.decisions for step in group], NO_ACTION)
    return Steps(instance, decisions, np.arange(len(group), dtype=np.int32), times)


def _padded(rows: Sequence[np.ndarray], filler: int) -> np.ndarray:
    table = np.full((len(rows), 1 + max(map(len, rows))), filler, dtype=rows[0].dtype)
    for position, row in enumerate(rows):
        table[position, : len(row)] = row
    return table
