"""The interface between a network and everything that trains or decodes it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from wellworn.policies.model import Model
from wellworn.policies.steps import NO_ACTION, Steps
from wellworn.problem.plain import Problem
from wellworn.sources.base import Source
from wellworn.sources.varied import VariedDays

MASKED = -1e9
"""The logit of an action that is not there: finite, so that products with its probability are 0, not NaN."""


class Scores(NamedTuple):
    """A softmax over the feasible actions of each step."""

    actions: Tensor  # [steps, width], action ids, padded with NO_ACTION
    log_probs: Tensor  # [steps, width], about MASKED where padded


def stacked(blocks: Sequence[Scores]) -> Scores:
    """The steps of all blocks in their order, padded to the widest."""
    width = max(block.actions.shape[1] for block in blocks)
    actions = []
    log_probs = []
    for block in blocks:
        padding = 0, width - block.actions.shape[1]
        actions.append(pad(block.actions, padding, value=NO_ACTION))
        log_probs.append(pad(block.log_probs, padding, value=MASKED))
    return Scores(torch.cat(actions), torch.cat(log_probs))


def joined(arrays: Sequence[NDArray[Any]], device: torch.device) -> Tensor:
    """The rows of all arrays, as one tensor on the device."""
    return torch.from_numpy(np.concatenate(arrays)).to(device)


@dataclass(frozen=True)
class Recipe:
    """How an architecture is trained."""

    learning_rate: float  # of a base model, at its peak
    update_learning_rate: float  # of a lifelong update, at its peak
    batch_stops: int  # instances join a batch until they hold this many stops
    samples: int  # plans per instance, which share a baseline
    best_of: int  # the reward is the best length among this many plans
    replayed: float  # the share of decision steps that the gradient is taken on
    alpha: float  # the weight of behaviour consolidation
    experiences: int  # |E|: stored steps per update
    soap: bool = True  # else plain Adam: for a large network, SOAP's eigendecompositions cost more than they gain
    together: int = 1  # stored steps that are drawn from one instance, where encoding it is most of their cost
    remembered_plans: int = 32  # plans per instance from which the steps for a buffer are drawn
    spread: float = 4.0  # points: where an instance's plans differ by more, they are scaled down to this


class Policy(nn.Module, ABC):
    """A stateless scorer of actions on plain days. A subclass takes the problem, then its `config` as keywords.

    `load_policy` gives it `parts`: the networks that serve the search, as far as its model has them.
    """

    architecture: ClassVar[str]
    recipe: ClassVar[Recipe]

    def __init__(self, problem: Problem, **config: Any) -> None:
        super().__init__()
        self.problem: Problem = problem
        self.config = config
        self.parts: nn.ModuleDict

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    @classmethod
    def base_days(cls, problem: Problem) -> Source:
        """What a base model of this architecture is trained on."""
        return VariedDays(problem)

    @abstractmethod
    def score(self, batch: Sequence[Steps]) -> Scores:
        """Teacher forcing: the action distribution at each of the steps, in the order given, with gradients."""

    def to_model(self) -> Model:
        weights = {name: value.detach().cpu().numpy().copy() for name, value in self.state_dict().items()}
        return Model(self.architecture, self.problem, dict(self.config), weights)
