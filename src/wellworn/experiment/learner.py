"""One method going through a sequence of tasks."""

import zlib
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from wellworn.archive import as_array, pack, unpack
from wellworn.experiment.plan_buffer import PlanBuffer
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.experience import TYPICAL_SIZE
from wellworn.learning.options import read_options
from wellworn.learning.state import read_state
from wellworn.learning.trainer import Trainer, TrainingBudget, method_class
from wellworn.policies.model import Model
from wellworn.policies.networks import policy_class
from wellworn.sources.base import Source


class Learner:
    """A task's random numbers follow from `seed` and its name, whatever the method and its place in the sequence.

    An unknown method or a bad option is an `InputError`.
    """

    def __init__(
        self,
        model: Model,
        method: str,
        options: Mapping[str, Any] | None = None,
        *,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self._method = method
        self._class = method_class(method)
        self._options, self._recipe = read_options(options or {}, policy_class(model.architecture).recipe)
        self._buffer = MemoryBuffer(self._options.capacity)
        if self._options.buffer_level == "instance":
            self._buffer = PlanBuffer(self._options.capacity)
            self._recipe = replace(self._recipe, together=1)  # The buffer itself hands out whole plans.
        self._first = self._model = model
        self._seed = seed
        self._device = device
        self._state: bytes | None = None
        self._learned: list[tuple[str, Source]] = []

    @property
    def isolates(self) -> bool:
        """Whether each task has a model of its own."""
        return self._class.isolates

    @property
    def afresh(self) -> bool:
        """Whether the next task is learned by plain training from the first model, so that `trained` can stand in."""
        from_first = self._class.restarts or not self._learned
        return from_first and self._class.plain_at_first and self._options.buffering == "last-pass"

    def learn(
        self,
        task: Source,
        name: str,
        budget: TrainingBudget,
        on_step: Callable[[Trainer], object] | None = None,
        *,
        trained: Model | None = None,
    ) -> None:
        """`trained` is what a learner with the same first model, seed and recipe made of this task, also `afresh`."""
        if trained and not self.afresh:
            raise ValueError("only a task that is learned afresh can be taken as trained")
        first_model = self._first if self._class.restarts else self._model
        trainer = Trainer(
            trained or first_model,
            task,
            name=name,
            method=self._method,
            buffer=self._buffer,
            budget=budget,
            seed=zlib.crc32(f"{self._seed} {name}".encode()),
            device=self._device,
            recipe=self._recipe,
            options=self._options,
            state=self._state,
            old_tasks=[old for _, old in self._learned],
        )
        instances = self._instances_an_offer(task, budget)
        buffer = type(self._buffer)(self._buffer.capacity, self._buffer.experiences(), self._buffer.seen)
        while not (trained or trainer.finished):
            trainer.run_epoch(on_step and partial(on_step, trainer))
            if self._options.buffering == "every-epoch" and not trainer.finished:
                trainer.offer(buffer, instances, draw=trainer.epoch)
        if self._class.looks_back:
            self._state = trainer.remember(buffer, instances)
        self._model = trainer.model()
        self._buffer = buffer
        self._learned.append((name, task))

    def _instances_an_offer(self, task: Source, budget: TrainingBudget) -> int:
        options = self._options
        instances: float = options.last_pass
        if options.buffering == "every-epoch":
            instances /= budget.epochs
        if options.reservoir == "scaled":
            instances *= task.sample(np.random.default_rng(self._seed)).size / TYPICAL_SIZE
        return max(1, round(instances))

    def model(self, task: str | None = None) -> Model:
        """The latest model, or the one for a learned task."""
        if task is None:
            return self._model
        position = [name for name, _ in self._learned].index(task)
        return self._class.isolate(self._model, read_state(self._state, self._method), position)

    def to_bytes(self) -> bytes:
        parts = {"model": self._model.to_bytes(), "buffer": self._buffer.to_bytes(), "state": self._state or b""}
        header = {"learned": [name for name, _ in self._learned]}
        return pack("learner", header, {name: as_array(data) for name, data in parts.items()})

    def restore(self, data: bytes, tasks: Mapping[str, Source]) -> None:
        """Into a learner made with the same arguments. `tasks` has the learned ones by name."""
        header, arrays = unpack("learner", data)
        self._learned = [(name, tasks[name]) for name in header["learned"]]
        self._model = Model.from_bytes(arrays["model"].tobytes())
        self._buffer = type(self._buffer).from_bytes(arrays["buffer"].tobytes())
        self._state = arrays["state"].tobytes() or None
