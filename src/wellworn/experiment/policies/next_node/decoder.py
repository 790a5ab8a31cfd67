"""Rollouts of the next-node policy, in torch.

`noise` is [plans, draws]: one uniform draw for each decision. A row that starts below zero is decoded greedily.
"""

from itertools import groupby
from typing import cast

import numpy as np

from wellworn.experiment.policies.next_node.layout import Singles, lay_out
from wellworn.experiment.policies.next_node.network import NextNodePolicy
from wellworn.policies.model import Model
from wellworn.policies.networks import decoding_policy
from wellworn.policies.steps import NO_ACTION, Actions, Rollouts
from wellworn.problem.geometry import Floats
from wellworn.problem.plain import PlainInstance, Routes


def draws(instance: PlainInstance) -> int:
    """The columns of noise that a plan needs: at worst, it returns to the depot after every stop."""
    return max(1, instance.size * (2 if instance.problem == "cvrp" else 1))


def default_samples(instance: PlainInstance) -> int:
    """Fewer as instances grow: each plan costs more, and the best of many gains less."""
    return int(np.clip(32_000 // max(1, instance.size), 4, 48))


def routes(instance: PlainInstance, decisions: Actions) -> Routes:
    """The plan that one row of `Rollouts.decisions` stands for."""
    runs = groupby(decisions.tolist(), key=lambda place: place > 0)
    return [list(places) for are_stops, places in runs if are_stops]


def rollouts(model: Model, instance: PlainInstance, noise: Singles, device: str) -> Rollouts:
    policy = cast(NextNodePolicy, decoding_policy(model, device))
    decisions, doubts = policy.roll_out(lay_out(instance), noise)
    return measured(instance, decisions, doubts)


def measured(instance: PlainInstance, decisions: Actions, doubts: Singles, *, tours: bool = False) -> Rollouts:
    """Drops the columns that no plan used, and measures the plans in the instance's own metric.

    `tours` list every place, and end where they began.
    """
    steps = int((decisions != NO_ACTION).any(axis=0).sum())
    places = decisions[:, :steps].clip(min=0)  # A finished plan stays at the depot.
    if tours:
        paths = np.pad(places, ((0, 0), (0, 1)), mode="wrap")
    else:
        paths = np.pad(places, ((0, 0), (1, 1)), constant_values=0)
    return Rollouts(instance, decisions[:, :steps].copy(), doubts[:, :steps].copy(), _lengths(instance, paths))


def _lengths(instance: PlainInstance, paths: Actions) -> Floats:
    legs = instance.geometry.between(paths[:, :-1], paths[:, 1:])
    is_road = np.isfinite(legs)
    lengths: Floats = legs.sum(axis=1, where=is_road)
    if not is_road.all():
        # Finite, so that plans can be ranked and rewarded, and more than any plan that keeps to the roads.
        matrix = instance.geometry.values
        longest_road = matrix[np.isfinite(matrix)].max() or 1.0
        most_legs = draws(instance) + 1
        missing_roads = (~is_road).sum(axis=1)
        lengths += missing_roads * most_legs * longest_road
    return lengths
