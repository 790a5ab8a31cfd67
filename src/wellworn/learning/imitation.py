"""The trainer, for the habit policy: it imitates what was driven, where other policies are rewarded for short plans."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from wellworn.habits.steps import HabitSteps
from wellworn.learning.buffer import Buffer, Experience
from wellworn.learning.experience import STEPS_AN_INSTANCE
from wellworn.learning.lessons import HABITS_PROBLEM, QUESTIONS_A_SAMPLE, Lessons
from wellworn.learning.questions import Questions, steps_in
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.base import Policy, Scores
from wellworn.policies.devices import torch_device
from wellworn.policies.habit.decoder import habit_weights
from wellworn.policies.habit.network import HabitPolicy, imitation_loss
from wellworn.policies.model import Model
from wellworn.policies.parts import Part
from wellworn.policies.steps import Rollouts, Steps
from wellworn.problem.day import Day

_PASSES = 20
_LEAST_STEPS = 200


class Imitator(Policy):
    """A model's habit policy by itself, so that no method can move another part while it learns."""

    architecture = "habit"
    recipe = HabitPolicy.recipe

    def __init__(self, model: Model) -> None:
        super().__init__(HABITS_PROBLEM)
        self.parts = torch.nn.ModuleDict({"habit": HabitPolicy.of(habit_weights(model))})

    @property
    def network(self) -> HabitPolicy:
        network = self.parts["habit"]
        assert isinstance(network, HabitPolicy)
        return network

    def score(self, batch: Sequence[Steps]) -> Scores:
        asked = [_steps(each.instance)[each.decisions[each.plans, 0]] for each in batch]
        return self.network.score(HabitSteps.joined(asked))

    @torch.no_grad()
    def experiences(self, steps: HabitSteps, task: str) -> list[Experience]:
        """Each has a table of its own, so that a buffer holds only the features of the steps that it has kept."""
        all_probs = self.network.score(steps).log_probs.exp().cpu().numpy()
        first_row = np.zeros(1, dtype=np.int32)
        experiences = []
        for row, (offered, probs) in enumerate(zip(steps.offered, all_probs, strict=True)):
            table = Questions(steps[np.array([row])]).as_day()
            experiences.append(
                Experience(task, table, first_row, np.flatnonzero(offered).astype(np.int32), probs[offered])
            )
        return experiences


def imitation_budget(lessons: Lessons, seconds: float | None) -> TrainingBudget:
    """A site has only so many questions, and more passes over them would learn them by heart."""
    steps = math.ceil(_PASSES * len(lessons.training) / HabitPolicy.recipe.batch_stops)
    return TrainingBudget(seconds=seconds, steps=max(_LEAST_STEPS, steps))


class HabitTrainer(Trainer):
    """It ends with the weights of the epoch that did best on the validation dates. Its buffer must hold only habits."""

    _policy: Imitator

    def __init__(self, model: Model, task: Lessons, **arguments: Any) -> None:
        super().__init__(model, task, **arguments)
        self._given_model = model
        self._lessons = task
        self._best_loss = torch.tensor(torch.inf)
        self._best = {name: value.clone() for name, value in self._policy.state_dict().items()}

    def run_epoch(self, on_step: Callable[[], object] | None = None) -> None:
        super().run_epoch(on_step)
        is_last_phase = self._method.second_phase or self._method.second_phase_at == 1
        with torch.no_grad():
            loss = imitation_loss(self._policy.network, self._lessons.validation).item()
        if is_last_phase and loss < self._best_loss:
            self._best_loss.fill_(loss)
            self._best = {name: value.clone() for name, value in self._policy.state_dict().items()}
        if self.finished:
            self._policy.load_state_dict(self._best)

    def model(self) -> Model:
        return self._given_model.with_part("habit", self._policy.network.weights())

    def offer(self, into: Buffer, instances: int, draw: int = 0, seconds: float = math.inf) -> list[Experience]:
        """The questions are at hand, so this takes no time to speak of."""
        rng = np.random.default_rng([self._seed, draw])
        training = self._lessons.training
        rows = rng.permutation(len(training))[: instances * STEPS_AN_INSTANCE]
        experiences = self._policy.experiences(training[rows], self._name)
        into.offer(experiences, rng)
        return experiences

    def _load(self, model: Model, device: str) -> tuple[Policy, set[Part]]:
        return Imitator(model).to(torch_device(device)), {"plain"}

    def _tensors(self) -> dict[str, Tensor]:
        best = {f"best/{name}": value for name, value in self._best.items()}
        return {**super()._tensors(), **best, "best loss": self._best_loss}

    def _roll_out_batch(self, rng: Generator, method_rng: Generator) -> list[Rollouts[Day]]:
        """The drivers have made the decisions already."""
        batch = []
        for _ in range(self._recipe.batch_stops // QUESTIONS_A_SAMPLE):
            source = self._method.source(method_rng)
            drawn: list[HabitSteps] = []
            while sum(map(len, drawn)) < QUESTIONS_A_SAMPLE:
                drawn.append(_steps(source.sample(rng)))
            steps = HabitSteps.joined(drawn)
            decisions = np.column_stack([np.arange(len(steps)), steps.chosen]).astype(np.int32)
            doubts = np.tile(np.array([0, 1], dtype=np.float32), (len(steps), 1))
            batch.append(Rollouts(Questions(steps).as_day(), decisions, doubts, np.zeros(len(steps))))
        return batch

    def _task_loss(self, part: Part, batch: list[Rollouts[Day]], rng: Generator) -> Tensor | None:
        return imitation_loss(self._policy.network, HabitSteps.joined([_steps(each.instance) for each in batch]))


def _steps(day: Day) -> HabitSteps:
    steps = steps_in(day)
    assert steps is not None
    return steps
