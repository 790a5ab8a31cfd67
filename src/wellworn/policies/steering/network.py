"""The steering policy: from a day's features and the effort, a mean level for each setting of the search."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from wellworn.policies.base import Recipe, Scores
from wellworn.policies.graph import Singles
from wellworn.policies.steering import process
from wellworn.policies.steps import Steps
from wellworn.policies.surveyed import surveyed
from wellworn.problem.day import Day

_HIDDEN = 24


class SteeringPolicy(nn.Module):
    """Its last layers start at zero, so a new policy gives the fixed settings.

    `policies/steering/decoder.py` computes the same means without torch.
    """

    recipe = Recipe(
        learning_rate=3e-3,
        update_learning_rate=2e-3,
        batch_stops=200,
        samples=8,
        best_of=1,
        replayed=1.0,
        alpha=3.0,
        experiences=256,
        together=8,
        remembered_plans=1,  # not read: a buffer gets one run for each effort
        spread=0.5,
    )

    def __init__(self) -> None:
        super().__init__()
        inputs = len(process.FEATURES)
        self.weights = nn.Parameter(torch.randn(inputs, _HIDDEN) / inputs**0.5)
        self.biases = nn.Parameter(torch.zeros(_HIDDEN))
        efforts = len(process.KNOWN_EFFORTS)
        settings = len(process.SETTINGS)
        self.last_weights = nn.Parameter(torch.zeros(efforts, _HIDDEN, settings))
        self.last_biases = nn.Parameter(torch.zeros(efforts, settings))

    def forward(self, features: Tensor, shares: Tensor) -> Tensor:
        """Mean levels [days, settings], from features [days, features] and shares [days, known efforts]."""
        hidden = (features @ self.weights + self.biases).tanh()
        by_effort = torch.einsum("dh,ehs->des", hidden, self.last_weights) + process.BIAS_GAIN * self.last_biases
        unbounded = torch.einsum("de,des->ds", shares, by_effort)
        return process.HIGHEST_MEAN * (unbounded / process.HIGHEST_MEAN).tanh()

    def score(self, batch: Sequence[Steps[Day]]) -> Scores:
        device = self.weights.device
        observed: list[tuple[Singles, Singles]] = []  # a row for each day and effort
        rows = []  # of each step
        settings = []  # that each step decides
        for steps in batch:
            effort_actions, row_of_step = np.unique(steps.decisions[steps.plans, 0], return_inverse=True)
            rows.append(len(observed) + row_of_step)
            settings.append(steps.times - 1)  # The first decision names the effort.
            search = surveyed(steps.instance)
            observed += [process.observe(search, process.effort_named_by(each)) for each in effort_actions.tolist()]
        features = torch.from_numpy(np.stack([features for features, _ in observed])).to(device)
        shares = torch.from_numpy(np.stack([shares for _, shares in observed])).to(device)
        means = self(features, shares)[np.concatenate(rows), np.concatenate(settings)]
        distances = torch.tensor(process.LEVELS, dtype=means.dtype, device=device) - means[:, None]
        log_probs = (-0.5 * (distances / process.SPREAD).square()).log_softmax(dim=1)
        actions = torch.arange(len(process.LEVELS), dtype=torch.int32, device=device)
        return Scores(actions.expand_as(log_probs), log_probs)
