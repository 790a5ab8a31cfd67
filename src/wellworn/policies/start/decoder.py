"""The decoder of the start policy."""

import math

import numpy as np
from numpy.typing import NDArray

from wellworn.policies.graph import Singles
from wellworn.policies.model import Model
from wellworn.policies.start.process import DRAWS_A_STOP, HIDDEN
from wellworn.policies.steps import NO_ACTION, Rollouts
from wellworn.policies.surveyed import surveyed
from wellworn.problem.day import Day
from wellworn.search.search import Itinerary, Search


def has_learned_start(model: Model | None) -> bool:
    return model is not None and "start" in model.parts and bool(model.parts["start"]["last"].any())


def sketch(model: Model | None, search: Search, seconds: float = math.inf) -> list[Itinerary]:
    """The greedy routes, by the prior alone if the model has learned no start. They may still lack a break's time."""
    search.survey()
    layers = _layers(model) if model is not None and has_learned_start(model) else None
    return [Itinerary(*route) for route in search.day.sketch(layers, seconds, search.check)]


def draw_noise(day: Day, plans: int, rng: np.random.Generator) -> NDArray[np.float32]:
    return rng.random((plans, DRAWS_A_STOP * day.size), dtype=np.float32)


def roll_out(model: Model, day: Day, noise: NDArray[np.float32]) -> Rollouts[Day]:
    """One plan for each row of noise. A plan's length is its cost, with a price for each order that it leaves out."""
    search = surveyed(day)
    layers = _layers(model)
    plans = [search.day.sample_sketch(layers, row, search.check) for row in noise]
    shape = len(plans), max(len(decisions) for decisions, _, _ in plans)
    all_decisions = np.full(shape, NO_ACTION, dtype=np.int32)
    all_doubts = np.zeros(shape, dtype=np.float32)
    for position, (decisions, doubts, _) in enumerate(plans):
        all_decisions[position, : len(decisions)] = decisions
        all_doubts[position, : len(doubts)] = doubts
    return Rollouts(day, all_decisions, all_doubts, np.array([cost for _, _, cost in plans]))


def _layers(model: Model) -> list[Singles]:
    weights = model.parts["start"]
    hidden = [weights[f"{kind}.{depth}"] for depth in range(len(HIDDEN)) for kind in ("weights", "biases")]
    return [*hidden, weights["last"]]
