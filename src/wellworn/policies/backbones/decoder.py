"""Rollouts of the paper's backbones. They have no native decoder.

`noise` is the next-node decoder's, with two more columns:

    column     below 0           from 0 to 1                  from 1
    start      the policy picks  each plan at another stop    the first stop
    symmetry   none              none                         the symmetry
"""

from typing import cast

import numpy as np

from wellworn.policies.backbones.base import SYMMETRIES, Backbone
from wellworn.policies.model import Model
from wellworn.policies.networks import POLICIES, decoding_policy
from wellworn.policies.next_node import decoder as next_node_decoder
from wellworn.policies.next_node.layout import Singles
from wellworn.policies.steps import NO_ACTION, Actions, Rollouts
from wellworn.problem.geometry import Ints
from wellworn.problem.plain import PlainInstance, Routes

_START, _SYMMETRY = -2, -1
_ALL_STARTS = 100  # up to this many stops, a plan begins at each; beyond, fewer do, so that the work stays the same


def draws(instance: PlainInstance) -> int:
    return next_node_decoder.draws(instance) + 3  # A tour also decides on place 0.


def default_samples(instance: PlainInstance) -> int:
    return SYMMETRIES * (1 + min(instance.size, _ALL_STARTS**3 // max(1, instance.size) ** 2)) - 1


def sweep(model: Model, instance: PlainInstance, noise: Singles) -> Singles:
    """Greedy plans in place of samples: one in each symmetry, then with multi-start eight more from each first stop."""
    plans = len(noise) if cast(type[Backbone], POLICIES[model.architecture]).multi_start else SYMMETRIES
    noise = np.full_like(noise[:plans], -1)
    turns, noise[:, _SYMMETRY] = np.divmod(np.arange(len(noise)), SYMMETRIES)
    noise[SYMMETRIES:, _START] = turns[SYMMETRIES:] * instance.size // max(1, turns[-1])
    return noise


def routes(instance: PlainInstance, decisions: Actions) -> Routes:
    if instance.problem == "tsp":
        decisions = np.roll(decisions, -np.argmax(decisions == 0))
    return next_node_decoder.routes(instance, decisions)


def rollouts_torch(model: Model, instance: PlainInstance, noise: Singles, device: str) -> Rollouts:
    policy = cast(Backbone, decoding_policy(model, device))
    symmetries, rows = _blocks(noise[:, _SYMMETRY].clip(min=0).astype(np.int64))
    starts = _starts(instance, noise[:, _START], policy.multi_start)
    decisions, doubts = policy.roll_out(instance, noise[rows], starts[rows], symmetries)
    _, back = np.unique(rows, return_index=True)
    return next_node_decoder.measured(instance, decisions[back], doubts[back], tours=instance.problem == "tsp")


rollouts_native = rollouts_torch


def _blocks(symmetries: Ints) -> tuple[list[int], Ints]:
    """The symmetries in use, and the plans in a block for each. Plans are repeated to make the blocks equal."""
    used, counts = np.unique(symmetries, return_counts=True)
    return used.tolist(), np.concatenate([np.resize(np.flatnonzero(symmetries == each), counts.max()) for each in used])


def _starts(instance: PlainInstance, wanted: Singles, multi_start: bool) -> Ints:
    """A tour has no depot to set out from, so where the policy would pick, it begins at place 0."""
    is_tour = instance.problem == "tsp"
    spread = 1 + (int(wanted[-1] * instance.size) + np.arange(len(wanted))) % instance.size
    cases = [wanted >= 1, (wanted >= 0) & (multi_start or is_tour)]
    return np.select(cases, [wanted.astype(np.int64), spread], 0 if is_tour else NO_ACTION)
