"""Scores for steps of any of a policy's parts."""

from collections.abc import Sequence
from itertools import groupby
from typing import cast

from wellworn.policies.base import Policy, Scores, stacked
from wellworn.policies.parts import Part, part_of
from wellworn.policies.steps import Steps
from wellworn.problem.day import Day


def score(policy: Policy, batch: Sequence[Steps[Day]]) -> Scores:
    """The action distribution at each of the steps, in the order given, with gradients."""
    runs = groupby(batch, key=lambda steps: part_of(steps.instance))
    blocks = []
    for part, run in runs:
        steps_of_part = cast(list[Steps], list(run))
        blocks.append(_scorer(policy, part).score(steps_of_part))
    return stacked(blocks)


def _scorer(policy: Policy, part: Part) -> Policy:
    return policy if part == "plain" else cast(Policy, policy.parts[part])
