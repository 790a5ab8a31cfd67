"""The training of an update, with a checkpoint after each epoch. Importing it brings torch, which takes seconds."""

import logging
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from wellworn.learning.base_model import base_tasks, searched_base_tasks
from wellworn.learning.buffer import Buffer, MemoryBuffer, only
from wellworn.learning.experience import INSTANCES, STEPS_AN_INSTANCE, collect
from wellworn.learning.imitation import HabitTrainer, Imitator, imitation_budget
from wellworn.learning.lessons import BASE_HABITS, Lessons, generated_cases, steps_of
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import Model
from wellworn.policies.networks import load_policy
from wellworn.problem.plain import Problem
from wellworn.sources.base import Source
from wellworn.sources.mixture import Mixture
from wellworn.store.leases import Lease
from wellworn.store.lineage import Lineage
from wellworn.store.offers import arriving_sets
from wellworn.store.store import Store
from wellworn.store.tables import TaskRow
from wellworn.store.versions import Candidate
from wellworn.updates.days import update_days
from wellworn.updates.schedule import Schedule
from wellworn.updates.site_days import learned_cases

log = logging.getLogger(__name__)

_SHARE_FOR_STEPS = 0.25
"""The most of the gate's time that collecting steps for the buffer may take."""


class Training:
    def __init__(self, store: Store, lease: Lease, task: TaskRow, lineage: Lineage, schedule: Schedule) -> None:
        self._store = store
        self._lease = lease
        self._task = task
        self._lineage = lineage
        self._on_progress = partial(schedule.report, "training")
        self._seconds_for_steps = _SHARE_FOR_STEPS * schedule.seconds_for("gate")
        self._live = store.versions.model(lineage.head.number)
        assert lineage.head.buffer_file is not None  # The parent of a running task is never pruned.
        self._buffer_file = lineage.head.buffer_file

    def learn(self, source: Source) -> Candidate:
        """The live model learns a new pattern. Its habit policy has no part in that."""
        parent = self._lineage.head
        stored = only(self._store.buffers.open(self._buffer_file), habits=False)
        model = self._live.with_part("habit", None)
        trainer = self._train(Trainer, model, source, self._task.method, stored, parent.state_file)
        candidate = self._candidate(trainer, self._next_buffer())
        return replace(candidate, model=self._with_live_habits(candidate.model))

    def learn_site(self, lessons: Lessons) -> Candidate:
        """The live model's habit policy learns a site, and is not held to what the site did before."""
        site = self._task.site
        replaced = [task.name for task in self._lineage.tasks if task.site == site]
        next_buffer = self._next_buffer(without=replaced)
        self._remember_missing_habits(next_buffer)
        trainer = self._train(
            HabitTrainer,
            self._live,
            lessons,
            self._task.method,
            only(next_buffer, habits=True),
            self._lineage.head.state_file,
            imitation_budget(lessons, self._task.seconds),
        )
        return self._candidate(trainer, next_buffer)

    def learn_again(self, model: Model) -> Candidate:
        """An offered model learns the users' patterns together, and LLR-BC holds it to what it does on the base tasks.

        Its buffer is all its own: the live version's would pull later updates back to that version.
        """
        model = model.with_part("habit", None)
        base_sources = self._base_sources(model.problem)
        users_tasks = [task for task in self._lineage.tasks if not task.base and task.site is None]
        users_sources = {task.name: update_days(self._store, task).training for task in users_tasks}
        buffer = MemoryBuffer()
        self._remember(model, base_sources, buffer)
        if users_sources and self._task.seconds:
            model = self._train(Trainer, model, Mixture(list(users_sources.values())), "llr-bc", buffer).model()
        self._remember(model, users_sources, buffer)
        return Candidate(self._with_live_habits(model), buffer)

    def _with_live_habits(self, model: Model) -> Model:
        return model.with_part("habit", self._live.parts.get("habit"))

    def _next_buffer(self, without: Sequence[str] = ()) -> Buffer:
        """A copy of the live version's, to add to."""
        return self._store.buffers.open(self._buffer_file, as_generation=self._lease.generation, without=without)

    def _candidate(self, trainer: Trainer, next_buffer: Buffer) -> Candidate:
        state = trainer.remember(next_buffer, seconds=self._seconds_for_steps)
        in_memory = MemoryBuffer(next_buffer.capacity, next_buffer.experiences(), next_buffer.seen)
        return Candidate(trainer.model(), in_memory, state=state)

    def _remember_missing_habits(self, buffer: Buffer) -> None:
        """Offers the live model's steps on each task that has none: before the first site, and after a deletion."""
        held = self._lineage.head.buffer_counts
        sites = [task for task in self._lineage.tasks_beside(self._task) if task.site is not None]
        readers = {BASE_HABITS: partial(generated_cases, held_out=False)}
        readers |= {task.name: partial(learned_cases, self._store, task) for task in sites}
        until = time.monotonic() + self._seconds_for_steps
        policy = Imitator(self._live)
        rng = np.random.default_rng(self._task.position)
        for name, read_cases in readers.items():
            if name not in held and (cases := read_cases()[:INSTANCES]):
                buffer.offer(policy.experiences(steps_of(cases, INSTANCES * STEPS_AN_INSTANCE), name), rng)
                self._on_progress(0)  # It raises if the task was cancelled.
                if time.monotonic() > until:
                    return

    def _base_sources(self, problem: Problem) -> dict[str, Source]:
        """Of the lineage's base tasks and those that come with the offer, the ones that this release can generate."""
        known = base_tasks(problem) | searched_base_tasks(problem)
        learned = [task.name for task in self._lineage.tasks if task.base]
        arriving = list(arriving_sets(self._store.files, self._task, self._lineage))
        return {name: known[name] for name in learned + arriving if name in known}

    def _remember(self, model: Model, sources: dict[str, Source], buffer: MemoryBuffer) -> None:
        """Offers the buffer the model's steps on days of each task."""
        policy = load_policy(model, self._store.settings.device)
        rng = np.random.default_rng(len(buffer))
        for name, source in sources.items():
            steps = collect(policy, source, name, rng, seconds=self._seconds_for_steps / len(sources))
            buffer.offer(steps, rng)
            self._on_progress(0)  # It raises if the task was cancelled.

    def _train(
        self,
        trainer_class: type[Trainer],
        model: Model,
        source: Source,
        method: str,
        buffer: Buffer,
        state_file: str | None = None,
        budget: TrainingBudget | None = None,
    ) -> Trainer:
        """Trains for the task's time, from its checkpoint if it has one, and returns the finished trainer."""
        task = self._task
        trainer = trainer_class(
            model,
            source,
            name=task.name,
            method=method,
            buffer=buffer,
            budget=budget or TrainingBudget(seconds=task.seconds),
            seed=task.position,
            device=self._store.settings.device,
            threads=self._store.settings.training_threads,
            state=self._store.files.read(state_file) if state_file else None,
        )
        if task.checkpoint_file:
            trainer.restore(self._store.files.read(task.checkpoint_file))
            log.info("task %s resumes after epoch %d", task.id, trainer.epoch)
        while not trainer.finished:
            trainer.run_epoch(lambda: self._on_progress(trainer.progress))
            self._store.leases.save(self._lease, "checkpoint", trainer.state_bytes())
        return trainer
