"""Scores for steps of any of a policy's parts."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

import torch
from torch.nn.functional import pad

from wellworn.policies.base import MASKED, Policy, Scores
from wellworn.policies.parts import Part, part_of
from wellworn.policies.steps import NO_ACTION, Steps
from wellworn.problem.day import Day


def score(policy: Policy, batch: Sequence[Steps[Day]]) -> Scores:
    """The action distribution at each of the steps, in the order given, with gradients."""
    runs = groupby(batch, key=lambda steps: part_of(steps.instance, steps.decisions))
    scored = [_scorer(policy, part).score(cast(list[Steps], list(run))) for part, run in runs]
    width = max(each.actions.shape[1] for each in scored)
    actions = [pad(each.actions, (0, width - each.actions.shape[1]), value=NO_ACTION) for each in scored]
    log_probs = [pad(each.log_probs, (0, width - each.actions.shape[1]), value=MASKED) for each in scored]
    return Scores(torch.cat(actions), torch.cat(log_probs))


def _scorer(policy: Policy, part: Part) -> Policy:
    return policy if part == "plain" else cast(Policy, policy.parts[part])
