"""Rollouts of the paper's backbones, in torch.

`noise` is the next-node decoder's, with two more columns:

    column     below 0           from 0 to 1                  from 1
    start      the policy picks  each plan at another stop    the first stop
    symmetry   none              none                         the symmetry
"""

from typing import cast

import numpy as np

from wellworn.experiment.policies.backbones.base import SYMMETRIES, Backbone
from wellworn.experiment.policies.next_node import decoder as next_node_decoder
from wellworn.experiment.policies.next_node.layout import Singles
from wellworn.policies.model import Model
from wellworn.policies.networks import decoding_policy, policy_class
from wellworn.policies.steps import NO_ACTION, Actions, Rollouts
from wellworn.problem.geometry import Ints
from wellworn.problem.plain import PlainInstance, Routes

_START = -2
_SYMMETRY = -1
_ALL_STARTS = 100  # up to this many stops, a plan begins at each; beyond, fewer do, so that the work stays the same


def draws(instance: PlainInstance) -> int:
    return next_node_decoder.draws(instance) + 3  # A tour also decides on place 0.


def default_samples(instance: PlainInstance) -> int:
    affordable_starts = _ALL_STARTS**3 // max(1, instance.size) ** 2
    starts = 1 + min(instance.size, affordable_starts)  # In the first round the policy picks.
    return SYMMETRIES * starts - 1  # The greedy plan is no sample.


def sweep(model: Model, instance: PlainInstance, noise: Singles) -> Singles:
    """Greedy plans in place of samples: one in each symmetry, then with multi-start eight more from each first stop."""
    backbone = cast(type[Backbone], policy_class(model.architecture))
    plans = len(noise) if backbone.multi_start else SYMMETRIES
    noise = np.full_like(noise[:plans], -1)
    rounds, symmetries = np.divmod(np.arange(len(noise)), SYMMETRIES)
    first_stops = rounds * instance.size // max(1, rounds[-1])  # evenly spread, up to the last stop
    noise[:, _SYMMETRY] = symmetries
    noise[SYMMETRIES:, _START] = first_stops[SYMMETRIES:]
    return noise


def routes(instance: PlainInstance, decisions: Actions) -> Routes:
    if instance.problem == "tsp":
        depots_position = np.argmax(decisions == 0)
        decisions = np.roll(decisions, -depots_position)
    return next_node_decoder.routes(instance, decisions)


def rollouts(model: Model, instance: PlainInstance, noise: Singles, device: str) -> Rollouts:
    policy = cast(Backbone, decoding_policy(model, device))
    symmetries, rows = _blocks(noise[:, _SYMMETRY].clip(min=0).astype(np.int64))
    starts = _starts(instance, noise[:, _START], policy.multi_start)
    decisions, doubts = policy.roll_out(instance, noise[rows], starts[rows], symmetries)
    _, asked = np.unique(rows, return_index=True)  # each plan once, in the order of the noise
    return next_node_decoder.measured(instance, decisions[asked], doubts[asked], tours=instance.problem == "tsp")


def _blocks(symmetries: Ints) -> tuple[list[int], Ints]:
    """The symmetries in use, and the plans in a block for each. Plans are repeated to make the blocks equal."""
    used, counts = np.unique(symmetries, return_counts=True)
    blocks = [np.resize(np.flatnonzero(symmetries == symmetry), counts.max()) for symmetry in used]
    return used.tolist(), np.concatenate(blocks)


def _starts(instance: PlainInstance, wanted: Singles, multi_start: bool) -> Ints:
    """A tour has no depot to set out from, so where the policy would pick, it begins at place 0."""
    is_tour = instance.problem == "tsp"
    offset = int(wanted[-1] * instance.size)
    each_at_another = 1 + (offset + np.arange(len(wanted))) % instance.size
    is_named = wanted >= 1
    is_spread = (wanted >= 0) & (multi_start or is_tour)
    unforced = 0 if is_tour else NO_ACTION
    return np.select([is_named, is_spread], [wanted.astype(np.int64), each_at_another], unforced)
