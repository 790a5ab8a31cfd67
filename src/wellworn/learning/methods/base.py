"""The hooks that a lifelong method may fill. With none filled, it is fine-tuning."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.random import Generator
from torch import Tensor, nn

from wellworn.archive import Arrays
from wellworn.learning.buffer import Buffer, Experience
from wellworn.learning.experience import by_instance
from wellworn.learning.options import LearningOptions
from wellworn.policies.base import Policy, Recipe
from wellworn.policies.model import Model
from wellworn.policies.networks import recipe_of
from wellworn.policies.parts import Part, by_part
from wellworn.policies.steps import Rollouts
from wellworn.problem.day import Day
from wellworn.sources.base import Source


@dataclass
class Method:
    """One task's training. `buffer`, `kept` and `old_tasks` are what earlier tasks left, and are only read.

    Only the trainer steps the optimiser.
    """

    policy: Policy
    task: Source
    buffer: Buffer
    kept: Arrays  # what `keep` returned last time; empty if another method, or none, made the policy
    old_tasks: Sequence[Source]  # empty in the service
    recipe: Recipe
    options: LearningOptions

    default_strength: ClassVar[float] = 0.0
    looks_back: ClassVar[bool] = True  # it reads a buffer, or keeps state
    restarts: ClassVar[bool] = False  # every task begins from the first model
    isolates: ClassVar[bool] = False  # every task has a model of its own
    plain_at_first: ClassVar[bool] = True  # a first task is fine-tuned, and only the weights that result matter

    def __post_init__(self) -> None:
        self.strength = self.default_strength if self.options.strength is None else self.options.strength
        self.working: dict[str, Tensor] = {}  # saved with a checkpoint, so made in `start` and changed in place
        self.extra: dict[str, nn.Parameter] = {}  # trained beside the policy's own parameters
        self.second_phase_at = 1.0  # the share of the budget after which the optimiser and its schedule begin anew
        self.second_phase = False
        self.trained_parts: list[Part] = ["plain"]  # those that have rollouts in the present step

    @property
    def has_past(self) -> bool:
        """Whether the policy has learned anything before this task."""
        return len(self.buffer) > 0

    @property
    def rewarded(self) -> bool:
        """Whether the step has the reinforcement loss."""
        return True

    def stored_steps(self, rng: Generator, count: int | None = None) -> list[Experience]:
        """Steps from the buffer for each part that this step trains: about |E|, or `count` of the plain part."""
        steps = []
        for part in self.trained_parts:
            recipe = recipe_of(part, self.recipe)
            wanted = count if part == "plain" and count else recipe.experiences
            steps += self._stored_steps_of(part, wanted, recipe.together, rng)
        return steps

    def _stored_steps_of(self, part: Part, count: int, together: int, rng: Generator) -> list[Experience]:
        if together == 1:
            return by_part(self.buffer.sample(count, rng)).get(part, [])
        groups = self._stored_days.get(part, [])
        if not groups:
            return []
        sizes = np.array([len(group) for group in groups])
        drawn = rng.choice(len(groups), math.ceil(count / together), p=sizes / sizes.sum())
        steps = []
        for group in (groups[position] for position in drawn):
            steps += [group[position] for position in rng.permutation(len(group))[:together]]
        return steps[:count]

    @cached_property
    def _stored_days(self) -> dict[Part, list[list[Experience]]]:
        return {part: by_instance(steps) for part, steps in by_part(self.buffer.experiences()).items()}

    def start(self, rng: Generator) -> None:
        """Called with the weights that the task begins with, also before a checkpoint is restored."""

    def source(self, rng: Generator) -> Source:
        """Where the batch's next instance comes from."""
        return self.task

    def penalty(self, batch: Sequence[Rollouts[Day]], rng: Generator) -> Tensor | None:
        """What to add to the reinforcement loss of this step."""
        return None

    def before_step(self, rng: Generator) -> None:
        """The gradients are there, and may be changed."""

    def after_step(self) -> None:
        """The optimiser has moved the weights."""

    def after_epoch(self) -> None:
        """An epoch may have had no steps."""

    def begin_second_phase(self) -> None:
        """Called once, if `second_phase_at` is below 1."""

    def keep(self, experiences: Sequence[Experience], rng: Generator) -> Arrays:
        """The state for the next task, given this one's last pass. A served method keeps no places here."""
        return {}

    @staticmethod
    def isolate(model: Model, kept: Arrays, position: int) -> Model:
        """The model for the task that was learned at `position`, from the last model and state."""
        return model


def total(*terms: tuple[float, Tensor | None]) -> Tensor | None:
    """The weighted sum of the terms that are there."""
    present = [weight * term for weight, term in terms if term is not None]
    return sum(present[1:], present[0]) if present else None
