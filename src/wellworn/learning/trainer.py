"""The one trainer, of base models and of lifelong updates."""

import math
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name

import numpy as np
import torch
from numpy.random import Generator

from wellworn.archive import pack, unpack
from wellworn.errors import Fault, InputError, TrainingError
from wellworn.learning.buffer import Buffer, Experience
from wellworn.learning.experience import INSTANCES, collect
from wellworn.learning.methods.base import Method
from wellworn.learning.names import METHODS
from wellworn.learning.optimiser import Soap
from wellworn.learning.options import LearningOptions
from wellworn.learning.reinforce import reinforce_loss
from wellworn.learning.state import read_state, without_steering, write_state
from wellworn.learning.taught import as_learned, parts_taught
from wellworn.policies.base import Policy, Recipe
from wellworn.policies.decoding import draw_noise, roll_out_for_training
from wellworn.policies.model import Model, part_of_weight
from wellworn.policies.networks import load_policy, recipe_of, with_start
from wellworn.policies.parts import Part, by_part
from wellworn.policies.start import decoder as start_decoder
from wellworn.policies.start.network import StartPolicy
from wellworn.policies.steps import RolloutInput, Rollouts
from wellworn.problem.day import Day
from wellworn.problem.plain import PlainInstance
from wellworn.sources.base import Source

_WARM_UP_STEPS = 20
_LONGEST_WARM_UP = 0.05  # as a share of the budget
_STOPS_AT_THE_FULL_RATE = 300
"""One length rewards all of a plan's merges, so a large day's gradient is mostly noise. It gets shorter steps."""

# Random streams, apart so that every method trains on the same instances.
_INSTANCES, _METHOD, _MEMORY, _START, _KEEP = range(5)


@dataclass(frozen=True)
class TrainingBudget:
    """Training ends after `seconds` or `steps`, whichever is first. An epoch is an equal share of the budget."""

    seconds: float | None = None
    steps: int | None = None
    epochs: int = 10
    cpu: bool = False  # the seconds are the CPU time of this process, not the wall clock's

    def __post_init__(self) -> None:
        if not (self.seconds or self.steps):
            raise ValueError("a budget needs seconds or steps")

    def share(self, seconds: float, steps: int) -> float:
        """How much of the budget is spent, from 0 to 1."""
        return min(1.0, max(seconds / (self.seconds or np.inf), steps / (self.steps or np.inf)))


def method_class(name: str) -> type[Method]:
    if name not in METHODS:
        raise InputError(faults=[Fault("method", f"must be one of {', '.join(METHODS)}")])
    found: type[Method] = resolve_name(METHODS[name])
    return found


class Trainer:
    """Trains a copy of `model` on `task`. With a budget of steps, a resumed run equals an unbroken one.

    `state` is what `remember` returned for `model`. Starts are built on `threads`. `learning_rates` replace
    those of the parts' recipes. If no part learns from the task's days, training is finished at once.
    """

    def __init__(
        self,
        model: Model,
        task: Source,
        *,
        name: str,
        method: str,
        buffer: Buffer,
        budget: TrainingBudget,
        seed: int = 0,
        device: str = "auto",
        recipe: Recipe | None = None,
        options: LearningOptions | None = None,
        state: bytes | None = None,
        old_tasks: Sequence[Source] = (),
        threads: int = 1,
        learning_rates: Mapping[Part, float] | None = None,
    ) -> None:
        self._task = task
        self._policy, self._parts = self._load(model, device)
        self._threads = threads
        self._learning_rates = learning_rates or {}
        self._recipe = recipe or self._policy.recipe
        self._name = name
        self._method_name = method
        self._budget = budget
        self._seed = seed
        self._weight_count = sum(each.numel() for each in self._policy.parameters())
        kept = without_steering(read_state(state, method), self._weight_count)
        self._method = method_class(method)(
            self._policy, task, buffer, kept, old_tasks, self._recipe, options or LearningOptions()
        )
        self._method.start(np.random.default_rng([seed, _START]))
        self._optimiser = self._new_optimiser()
        self.epoch = self.steps = 0
        self.seconds = 0.0
        self.last_length = np.nan  # the mean over the last step's sampled plans, in the decoder's units

    @property
    def progress(self) -> float:
        return self._budget.share(self.seconds, self.steps) if self._parts else 1.0

    @property
    def finished(self) -> bool:
        return self.progress >= 1

    def run_epoch(self, on_step: Callable[[], object] | None = None) -> None:
        """`on_step` is called after each step, outside the budget, and may raise to stop."""
        while self.progress < min(1, (self.epoch + 1) / self._budget.epochs):
            self._spend(self._step)
            self.steps += 1
            if on_step:
                on_step()
        self._spend(self._method.after_epoch)
        self.epoch = self._budget.epochs if self.finished else self.epoch + 1  # One step may span several.

    def model(self) -> Model:
        return self._policy.to_model()

    def remember(self, into: Buffer, instances: int = INSTANCES, seconds: float = math.inf) -> bytes | None:
        """The last pass over the task: it fills the reservoir, and returns the method's state, if it has any."""
        steps = self.offer(into, instances, seconds=seconds)
        kept = self._method.keep(steps, np.random.default_rng([self._seed, _KEEP]))
        return write_state(kept, self._method_name)

    def offer(self, into: Buffer, instances: int, draw: int = 0, seconds: float = math.inf) -> list[Experience]:
        """Offers decision steps of the policy as it is now to the reservoir. Each `draw` has other instances."""
        rng = np.random.default_rng([self._seed, _MEMORY, draw])
        whole_plans = self._method.options.buffer_level == "instance"
        steps = collect(self._policy, self._task, self._name, rng, instances, whole_plans=whole_plans, seconds=seconds)
        into.offer(steps, rng)
        return steps

    def state_bytes(self) -> bytes:
        header = {"epoch": self.epoch, "steps": self.steps, "seconds": self.seconds}
        arrays = {name: value.cpu().numpy() for name, value in self._tensors().items()}
        return pack("training state", header | {"second_phase": self._method.second_phase}, arrays)

    def restore(self, data: bytes) -> None:
        """A checkpoint of a model with other parts leaves training at its beginning."""
        header, arrays = unpack("training state", data)
        arrays = without_steering(arrays, self._weight_count)
        tensors = self._tensors()
        if any(name not in arrays or arrays[name].shape != tensor.shape for name, tensor in tensors.items()):
            return
        self.epoch = header["epoch"]
        self.steps = header["steps"]
        self.seconds = header["seconds"]
        self._method.second_phase = header["second_phase"]
        for name, tensor in tensors.items():
            tensor.copy_(torch.tensor(arrays[name]))

    def _load(self, model: Model, device: str) -> tuple[Policy, set[Part]]:
        """The policy to train, and the parts of it that learn from the task."""
        parts = parts_taught(self._task)
        return load_policy(with_start(model) if "start" in parts else model, device), parts

    def _tensors(self) -> dict[str, torch.Tensor]:
        return {
            **self._policy.state_dict(),
            **{f"optimiser/{name}": value for name, value in self._optimiser.state.items()},
            **{f"method/{name}": value.detach() for name, value in (self._method.working | self._method.extra).items()},
        }

    def _new_optimiser(self) -> Soap:
        return Soap([*self._policy.named_parameters(), *self._method.extra.items()], rotate=self._recipe.soap)

    def _spend(self, work: Callable[[], None]) -> None:
        clock = time.process_time if self._budget.cpu else time.monotonic
        began = clock()
        work()
        self.seconds += clock() - began

    def _step(self) -> None:
        self._begin_second_phase_if_due()
        rng = np.random.default_rng([self._seed, _INSTANCES, self.steps])
        method_rng = np.random.default_rng([self._seed, _METHOD, self.steps])
        batch = self._roll_out_batch(rng, method_rng)
        losses = self._losses(batch, rng, method_rng)
        self._policy.zero_grad()
        if losses:
            torch.stack(losses).sum().backward()
        self._method.before_step(method_rng)
        self._check_is_finite(losses)
        self._move_weights(batch)
        self._method.after_step()
        if batch:
            self.last_length = float(np.mean([each.lengths.mean() for each in batch]))

    def _begin_second_phase_if_due(self) -> None:
        method = self._method
        if not method.second_phase and self._budget.share(self.seconds, self.steps + 1) > method.second_phase_at:
            method.second_phase = True
            self._optimiser = self._new_optimiser()
            method.begin_second_phase()

    def _losses(self, batch: list[Rollouts[Day]], rng: Generator, method_rng: Generator) -> list[torch.Tensor]:
        """The task's loss for each part that has rollouts, and the method's penalty."""
        parts = by_part(batch)
        self._method.trained_parts = list(parts)
        losses = [self._task_loss(part, rollouts, rng) for part, rollouts in parts.items() if self._method.rewarded]
        losses.append(self._method.penalty(batch, method_rng))
        return [loss for loss in losses if loss is not None]

    def _task_loss(self, part: Part, batch: list[Rollouts[Day]], rng: Generator) -> torch.Tensor | None:
        return reinforce_loss(self._policy, batch, recipe_of(part, self._recipe), rng)

    def _check_is_finite(self, losses: list[torch.Tensor]) -> None:
        weights = list(self._policy.parameters())
        gradients = [each.grad for each in weights if each.grad is not None]
        if not torch.nn.utils.get_total_norm([*losses, *weights, *gradients]).isfinite():
            raise TrainingError(f"the loss is not a number (NaN) at training step {self.steps + 1}")

    def _move_weights(self, batch: list[Rollouts[Day]]) -> None:
        largest_plain_day = max((each.instance.size for each in by_part(batch).get("plain", ())), default=1)
        share = self._schedule() * min(1, _STOPS_AT_THE_FULL_RATE / largest_plain_day)
        self._optimiser.step(lambda name: share * self._peak_learning_rate(part_of_weight(name)))

    def _peak_learning_rate(self, part: Part) -> float:
        return self._learning_rates.get(part, recipe_of(part, self._recipe).update_learning_rate)

    def _schedule(self) -> float:
        """In each phase, the learning rate rises for a few steps and falls evenly to zero."""
        turn = self._method.second_phase_at
        start, end = (turn, 1) if self._method.second_phase else (0, turn)
        done = max(0, (self.progress - start) / (end - start))
        steps_in_phase = int(self._optimiser.state["steps"]) + 1
        warmth = max(steps_in_phase / _WARM_UP_STEPS, done / _LONGEST_WARM_UP)
        return min(1, warmth) * (1 - done)

    def _roll_out_batch(self, rng: Generator, method_rng: Generator) -> list[Rollouts[Day]]:
        model = self.model()
        plain_days = []
        ruled_days = []
        stops = 0
        while stops < self._recipe.batch_stops:
            drawn = self._method.source(method_rng).sample(rng)
            stops += drawn.size
            day = as_learned(drawn)
            if isinstance(day, PlainInstance):
                plain_days.append(RolloutInput(day, draw_noise(model, day, self._recipe.samples, rng)))
            elif day is not None and "start" in model.parts:
                ruled_days.append(day)
        batch: list[Rollouts[Day]] = [*roll_out_for_training(model, plain_days, str(self._policy.device))]
        noises = [start_decoder.draw_noise(day, StartPolicy.recipe.samples, rng) for day in ruled_days]
        with ThreadPoolExecutor(self._threads) as pool:
            batch += pool.map(partial(start_decoder.roll_out, model), ruled_days, noises)
        return batch
