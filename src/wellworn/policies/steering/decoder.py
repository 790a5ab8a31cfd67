"""The decoder of the steering policy."""

import numpy as np

from wellworn.policies.model import Model
from wellworn.policies.steering import process
from wellworn.problem.geometry import Floats, Ints
from wellworn.search.search import Search


def mean_levels(model: Model, search: Search, effort: float) -> Floats:
    """One for each setting. A request is served with these, and only training draws levels around them."""
    weights = model.parts["steering"]
    features, shares = process.observe(search, effort)
    hidden = np.tanh(features @ weights["weights"] + weights["biases"])
    by_effort = hidden @ weights["last_weights"] + process.BIAS_GAIN * weights["last_biases"]
    unbounded = (shares @ by_effort).astype(np.float64)
    return np.asarray(process.HIGHEST_MEAN * np.tanh(unbounded / process.HIGHEST_MEAN))


def draw_actions(means: Floats, noise: Floats) -> tuple[Ints, Floats]:
    """For uniform draws [runs, settings]: the actions, and the probability of each."""
    odds = np.exp(-0.5 * np.square((process.LEVELS - means[:, None]) / process.SPREAD))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    boundaries = probabilities.cumsum(axis=1)[:, :-1]  # [settings, levels − 1]
    actions = (boundaries <= noise[..., None]).sum(axis=-1)
    return actions, probabilities[np.arange(len(means)), actions]
