"""The merge policy: the savings prior, plus a bounded residual from a small network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import softsign

from wellworn.policies.base import MASKED, Policy, Recipe, Scores, joined
from wellworn.policies.merge import process
from wellworn.policies.steps import NO_ACTION, Steps
from wellworn.problem.plain import Problem

PRIORS = {"cvrp": (0.1, 0.07), "tsp": (0.35, 0.07)}
"""The shape and temperature at which the prior alone gives its shortest plans on generated instances."""


class MergePolicy(Policy):
    """A candidate's prior is its saving − `shape` × its length, in units of the step's mean candidate length.

    The network adds up to `bound` times each of four lengths. Its last layer starts at zero, so a new policy is the
    prior alone. Each hidden width is a multiple of 8, and at most 256.
    """

    architecture = "merge"
    recipe = Recipe(
        learning_rate=4e-3,
        update_learning_rate=2e-3,
        batch_stops=800,
        samples=32,
        best_of=8,
        replayed=0.05,
        alpha=2.0,
        experiences=128,
    )

    def __init__(
        self,
        problem: Problem,
        *,
        hidden: Sequence[int] = (64, 32),
        shape: float | None = None,
        temperature: float | None = None,
        bound: float = 2.0,
    ) -> None:
        usual_shape, usual_temperature = PRIORS[problem]
        self.shape = usual_shape if shape is None else shape
        self.temperature = usual_temperature if temperature is None else temperature
        self.bound = bound
        super().__init__(problem, hidden=list(hidden), shape=self.shape, temperature=self.temperature, bound=bound)
        sizes = list(pairwise([len(process.FEATURES), *hidden, len(process.TERMS)]))
        weights = [torch.randn(inputs, outputs) * (2 / inputs) ** 0.5 for inputs, outputs in sizes[:-1]]
        self.weights = nn.ParameterList([*weights, torch.zeros(sizes[-1])])
        self.biases = nn.ParameterList(torch.zeros(outputs) for _, outputs in sizes)

    def forward(self, actions: Tensor, values: Tensor) -> Tensor:
        """Log-probabilities [steps, candidates], from action ids and values [steps, candidates, features + terms]."""
        features, terms = values.split([len(process.FEATURES), len(process.TERMS)], dim=-1)
        units = features.flatten(0, 1)
        for depth, (weights, biases) in enumerate(zip(self.weights, self.biases, strict=True)):
            if depth > 0:
                units = units.relu()
            units = torch.addmm(biases, units, weights)
        factors = softsign(units.view_as(terms))
        residual = self.bound * (factors * terms).sum(dim=-1)
        prior = terms[..., process.TERMS.index("lead")]
        logits: Tensor = (prior + residual) / self.temperature
        return logits.masked_fill(actions == NO_ACTION, MASKED).log_softmax(dim=-1)

    def score(self, batch: Sequence[Steps]) -> Scores:
        observed = [process.observe(steps, self.shape) for steps in batch]
        actions = joined([actions for actions, _ in observed], self.device)
        values = joined([values for _, values in observed], self.device)
        return Scores(actions, self(actions, values))
