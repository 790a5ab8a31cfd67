"""The merge process: every stop starts as a route of its own, and each step joins two route ends.

A step's *focus* is the best feasible edge by the savings prior. Its actions are the focus and up to seven merges that
either of the focus's two routes could make instead, with a neighbour or with a passing route. An action id is
lower place × places + higher place.
"""

import numpy as np
from numpy.typing import NDArray

from wellworn import _native
from wellworn.policies.graph import Singles, renumbered
from wellworn.policies.merge.graph import merge_graph
from wellworn.policies.steps import NO_ACTION, Actions, Steps
from wellworn.problem.plain import PlainInstance, Routes

CANDIDATES = 8

FEATURES: tuple[str, ...] = _native.MERGE_FEATURES
"""Of a candidate, in the order in which the network reads them. `native/merge/features.hpp` says what each means."""

TERMS: tuple[str, ...] = _native.MERGE_TERMS
"""The lengths that the network's outputs multiply."""


def observe(steps: Steps, shape: float) -> tuple[Actions, Singles]:
    """Each step's action ids [picked, CANDIDATES], and their features followed by their terms."""
    graph = merge_graph(steps.instance, shape)
    return _native.merge_observe(graph, shape, steps.decisions, steps.plans, steps.times)


def routes(instance: PlainInstance, decisions: NDArray[np.int32]) -> Routes:
    """The plan that these merges make, each route the shorter way round."""
    plan = renumbered(instance, _chains(instance.size + 1, decisions))
    if instance.geometry.kind == "matrix":
        return [_better_way_round(instance, route) for route in plan]
    return plan


def _chains(places: int, decisions: NDArray[np.int32]) -> Routes:
    """The stops that the merges link, each chain from its end with the lower number."""
    links: list[list[int]] = [[] for _ in range(places)]
    for action in decisions[decisions != NO_ACTION].tolist():
        a, b = divmod(action, places)
        links[a].append(b)
        links[b].append(a)
    chains = []
    last_stops = set()
    for stop in range(1, places):
        is_end = len(links[stop]) < 2
        if is_end and stop not in last_stops:
            chain = _chain_from(stop, links)
            chains.append(chain)
            last_stops.add(chain[-1])
    return chains


def _chain_from(end: int, links: list[list[int]]) -> list[int]:
    chain = []
    previous, stop = 0, end
    while stop != 0:
        chain.append(stop)
        following = sum(links[stop]) - previous  # its other link, or 0 where it has none
        previous, stop = stop, following
    return chain


def _better_way_round(instance: PlainInstance, route: list[int]) -> list[int]:
    """The one with fewer missing roads, or else the shorter."""

    def badness(stops: list[int]) -> tuple[int, float]:
        legs = instance.geometry.between([0, *stops], [*stops, 0])
        missing = np.isinf(legs)
        return int(missing.sum()), float(legs[~missing].sum())

    return min(route, route[::-1], key=badness)
