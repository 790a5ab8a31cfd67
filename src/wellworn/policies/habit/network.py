"""The habit policy in torch: one small network scores a stop's legs both ways, and another its drivers."""

from itertools import pairwise

import torch
from torch import Tensor, nn

from wellworn.archive import Arrays
from wellworn.habits.steps import FEATURES, NEXT, VEHICLE, VEHICLE_FEATURES, VEHICLE_WIDTH, HabitSteps
from wellworn.policies.base import MASKED, Recipe, Scores
from wellworn.policies.habit.decoder import logits
from wellworn.policies.steps import NO_ACTION


class HabitPolicy(nn.Module):
    """It imitates, so of its recipe only the rates, `alpha`, `experiences` and `batch_stops`, in steps, are read."""

    recipe = Recipe(
        learning_rate=6e-3,
        update_learning_rate=1e-3,
        batch_stops=256,
        samples=1,
        best_of=1,
        replayed=1,
        alpha=1.0,
        experiences=128,
    )

    def __init__(self) -> None:
        super().__init__()
        self.legs = _layers(FEATURES, 96, 48, 2)
        self.vehicles = _layers(VEHICLE_FEATURES, 32, 16, 1)

    @classmethod
    def of(cls, weights: Arrays) -> "HabitPolicy":
        policy = cls()
        policy.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
        return policy

    def weights(self) -> Arrays:
        return {name: value.detach().cpu().numpy().copy() for name, value in self.state_dict().items()}

    def score(self, steps: HabitSteps) -> Scores:
        """An action is a slot."""
        weights: dict[str, Tensor] = dict(self.named_parameters())
        device = weights["legs.weights0"].device
        features, offered, questions = (
            torch.as_tensor(array, device=device) for array in (steps.features, steps.offered, steps.questions)
        )
        scores = torch.zeros(offered.shape, device=device)
        is_vehicle = questions == VEHICLE
        both_ways = logits(weights, "legs", features[~is_vehicle].float())
        scores[~is_vehicle] = torch.where(questions[~is_vehicle, None] == NEXT, both_ways[..., 0], both_ways[..., 1])
        of_vehicles = features[:, :VEHICLE_WIDTH, :VEHICLE_FEATURES][is_vehicle].float()
        scores[is_vehicle, :VEHICLE_WIDTH] = logits(weights, "vehicles", of_vehicles)[..., 0]
        slots = torch.arange(offered.shape[1], device=device)
        return Scores(torch.where(offered, slots, NO_ACTION), scores.masked_fill(~offered, MASKED).log_softmax(dim=1))


def imitation_loss(policy: HabitPolicy, steps: HabitSteps) -> Tensor:
    """The mean cross-entropy of what was driven."""
    log_probs = policy.score(steps).log_probs
    return nn.functional.nll_loss(log_probs, torch.as_tensor(steps.chosen, device=log_probs.device))


def _layers(*sizes: int) -> nn.ParameterDict:
    """The last layer has no biases, which a softmax would not notice."""
    layers = nn.ParameterDict()
    for layer, (inputs, outputs) in enumerate(pairwise(sizes)):
        layers[f"weights{layer}"] = nn.Parameter(torch.randn(inputs, outputs) / inputs**0.5)
        if layer < len(sizes) - 2:
            layers[f"biases{layer}"] = nn.Parameter(torch.zeros(outputs))
    return layers
