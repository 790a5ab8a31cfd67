"""The training of an update, with a checkpoint after each epoch. Importing it brings torch, which takes seconds."""

import logging

import numpy as np

from wellworn.learning.base_model import base_tasks, searched_base_tasks
from wellworn.learning.buffer import Buffer, MemoryBuffer
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.learning.experience import collect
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

log = logging.getLogger(__name__)


class Training:
    def __init__(self, store: Store, lease: Lease, task: TaskRow, lineage: Lineage, on_progress: OnProgress) -> None:
        self._store = store
        self._lease = lease
        self._task = task
        self._lineage = lineage
        self._on_progress = on_progress

    def learn(self, source: Source) -> Candidate:
        """The live model learns a new task."""
        store = self._store
        parent = self._lineage.head
        assert parent.buffer_file is not None  # The parent of a running task is never pruned.
        trainer = self._train(
            store.versions.model(parent.number),
            source,
            method=self._task.method,
            buffer=store.buffers.open(parent.buffer_file),
            state=store.files.read(parent.state_file) if parent.state_file else None,
        )
        next_buffer = store.buffers.open(parent.buffer_file, as_generation=self._lease.generation)
        state = trainer.remember(next_buffer)
        in_memory = MemoryBuffer(next_buffer.capacity, next_buffer.experiences(), next_buffer.seen)
        return Candidate(trainer.model(), in_memory, state=state)

    def learn_again(self, model: Model) -> Candidate:
        """An offered model learns the users' tasks together, and LLR-BC holds it to what it does on the base tasks.

        Its buffer is all its own: the live version's would pull later updates back to that version.
        """
        base_sources = self._base_sources(model.problem)
        users_tasks = [task for task in self._lineage.tasks if not task.base]
        users_sources = {task.name: update_days(self._store, task).training for task in users_tasks}
        buffer = MemoryBuffer()
        self._remember(model, base_sources, buffer)
        if users_sources and self._task.seconds:
            mixture = Mixture(list(users_sources.values()))
            model = self._train(model, mixture, method="llr-bc", buffer=buffer).model()
        self._remember(model, users_sources, buffer)
        return Candidate(model, buffer)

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
            steps = collect(policy, source, name, rng)
            buffer.offer(steps, rng)
            self._on_progress(0)  # It raises if the task was cancelled.

    def _train(
        self, model: Model, source: Source, *, method: str, buffer: Buffer, state: bytes | None = None
    ) -> Trainer:
        """Trains for the task's time, from its checkpoint if it has one, and returns the finished trainer."""
        task = self._task
        trainer = Trainer(
            model,
            source,
            name=task.name,
            method=method,
            buffer=buffer,
            budget=TrainingBudget(seconds=task.seconds),
            seed=task.position,
            device=self._store.settings.device,
            threads=self._store.settings.training_threads,
            state=state,
        )
        if task.checkpoint_file:
            trainer.restore(self._store.files.read(task.checkpoint_file))
            log.info("task %s resumes after epoch %d", task.id, trainer.epoch)
        while not trainer.finished:
            trainer.run_epoch(lambda: self._on_progress(trainer.progress))
            self._store.leases.save(self._lease, "checkpoint", trainer.state_bytes())
        return trainer
