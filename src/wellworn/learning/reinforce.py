"""REINFORCE with a baseline that an instance's plans share, rewarding the best of several."""

from collections.abc import Sequence
from functools import cache
from math import comb

import numpy as np
import torch
from torch import Tensor

from wellworn.policies.base import Policy, Recipe
from wellworn.policies.scoring import score
from wellworn.policies.steps import Rollouts, Steps
from wellworn.problem.day import Day
from wellworn.problem.geometry import Floats


def advantages(lengths: Floats, best_of: int, spread: float = Recipe.spread) -> Floats:
    """Each plan's weight in the gradient of the expected best length among `best_of` plans, in points of gap.

    A plan is credited with what it gains over the runner-up, in every group of `best_of` that it wins.
    Plans that differ by more than `spread` are scaled down, so that they do not drown the rest of their batch.
    """
    points = 100 * lengths / max(lengths.mean(), 1e-30)
    points /= max(1.0, points.std() / spread)
    if best_of == 1:
        return np.asarray((points.mean() - points) / len(points))
    order = np.argsort(points)
    credit = np.empty_like(points)
    leads = np.maximum(points[order] - points[order, None], 0)  # [rank, rank]: how far the first is ahead of the second
    credit[order] = leads @ _runner_up_odds(len(points), best_of)
    return np.asarray(credit - credit.mean())


@cache
def _runner_up_odds(plans: int, best_of: int) -> Floats:
    """For each rank, the share of all groups that hold one given better plan, and this one as the next best."""
    return np.array([comb(plans - 1 - rank, best_of - 2) / comb(plans, best_of) for rank in range(plans)])


def reinforce_loss(
    policy: Policy, batch: Sequence[Rollouts[Day]], recipe: Recipe, rng: np.random.Generator
) -> Tensor | None:
    """A loss with the policy gradient, or None if no plan differs from another.

    Only some steps are replayed: those in doubt, of plans that stand out, are picked more often and weigh less.
    """
    credits = [advantages(rollouts.lengths, recipe.best_of, recipe.spread)[:, None] for rollouts in batch]
    worths = [np.abs(credit) * rollouts.doubts for credit, rollouts in zip(credits, batch, strict=True)]
    total = sum(worth.sum() for worth in worths)
    if total < 1e-9:
        return None
    all_steps = sum(len(rollouts.lengths) * rollouts.instance.size for rollouts in batch)
    rate = recipe.replayed * all_steps / total
    picked = []
    weights = []
    taken = []
    for rollouts, credit, worth in zip(batch, credits, worths, strict=True):
        odds = np.minimum(rate * worth, 1)
        is_picked = rng.random(odds.shape) < odds
        plans, times = (axis.astype(np.int32) for axis in np.nonzero(is_picked))
        if len(plans):
            picked.append(Steps(rollouts.instance, rollouts.decisions, plans, times))
            weights.append(credit[plans, 0] / odds[plans, times])
            taken.append(rollouts.decisions[plans, times])
    if not picked:
        return None
    scores = score(policy, picked)
    weight = torch.from_numpy(np.concatenate(weights)).to(policy.device)
    action = torch.from_numpy(np.concatenate(taken)).to(policy.device)
    log_likelihood = (scores.log_probs * (scores.actions == action[:, None])).sum(dim=1)
    return -(weight.float() * log_likelihood).sum() / len(batch)
