"""The merge process: every stop starts as a route of its own, and each step joins two route ends.

A step's *focus* is the best feasible edge by the savings prior. Its actions are the focus and up to seven merges that
either of the focus's two routes could make instead. An action id is lower place × places + higher place.
"""

import numpy as np
from numpy.typing import NDArray

from wellworn import _native
from wellworn.policies.graph import Singles, renumbered
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.steps import NO_ACTION, Actions, Steps
from wellworn.problem.plain import PlainInstance, Routes

CANDIDATES = 8
FEATURES = 64
TERMS = 4
"""The lengths that the network's outputs multiply. The first is the prior."""


def observe(steps: Steps, shape: float) -> tuple[Actions, Singles]:
    """Each step's action ids [picked, CANDIDATES], and their features followed by their terms."""
    graph = merge_graph(steps.instance, shape)
    return _native.merge_observe(graph, shape, steps.decisions, steps.plans, steps.times)


def routes(instance: PlainInstance, decisions: NDArray[np.int32]) -> Routes:
    """The plan that these merges make, each route the shorter way round."""
    places = instance.size + 1
    links: list[list[int]] = [[] for _ in range(places)]
    for action in decisions[decisions != NO_ACTION].tolist():
        a, b = divmod(action, places)
        links[a].append(b)
        links[b].append(a)
    plan, finished = [], set()
    for first in range(1, places):
        if len(links[first]) < 2 and first not in finished:
            route, previous = [first], 0
            while following := sum(links[route[-1]]) - previous:
                previous = route[-1]
                route.append(following)
            finished.add(route[-1])
            plan.append(route)
    plan = renumbered(instance, plan)
    if instance.geometry.kind == "matrix":
        plan = [min(route, route[::-1], key=lambda way: _badness(instance, way)) for route in plan]
    return plan


def _badness(instance: PlainInstance, route: list[int]) -> tuple[int, float]:
    legs = instance.geometry.between([0, *route], [*route, 0])
    missing = np.isinf(legs)
    return int(missing.sum()), float(legs[~missing].sum())
