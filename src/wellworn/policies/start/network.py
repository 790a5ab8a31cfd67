"""The start policy: an insertion heuristic's prior, plus a logit from a small network."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import nn

from wellworn.policies.base import MASKED, Recipe, Scores, joined
from wellworn.policies.start import process
from wellworn.policies.steps import NO_ACTION, Steps
from wellworn.problem.day import Day


class StartPolicy(nn.Module):
    """Its last layer starts at zero, so a new policy is the prior alone."""

    recipe = Recipe(
        learning_rate=8e-3,
        update_learning_rate=2e-3,
        batch_stops=800,  # not read: a batch is as large as the plain part's recipe says
        samples=12,
        best_of=1,
        replayed=0.3,
        alpha=5.0,
        experiences=128,
        together=32,
        remembered_plans=2,
    )

    def __init__(self) -> None:
        super().__init__()
        sizes = list(pairwise([len(process.FEATURES), *process.HIDDEN]))
        self.weights = nn.ParameterList(torch.randn(inputs, outputs) * (2 / inputs) ** 0.5 for inputs, outputs in sizes)
        self.biases = nn.ParameterList(torch.zeros(outputs) for _, outputs in sizes)
        self.last = nn.Parameter(torch.zeros(process.HIDDEN[-1]))

    def score(self, batch: Sequence[Steps[Day]]) -> Scores:
        observed = [process.observe(steps) for steps in batch]
        actions = joined([actions for actions, _ in observed], self.last.device)
        values = joined([values for _, values in observed], self.last.device)
        hidden = values[..., :-1]
        priors = values[..., -1]
        for weights, biases in zip(self.weights, self.biases, strict=True):
            hidden = (hidden @ weights + biases).relu()
        logits = priors + hidden @ self.last
        return Scores(actions, logits.masked_fill(actions == NO_ACTION, MASKED).log_softmax(dim=1))
