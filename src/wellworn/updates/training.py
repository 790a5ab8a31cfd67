"""The training of an update, with a checkpoint after each epoch. Importing it brings torch, which takes seconds."""

import logging

import numpy as np

from wellworn.learning.base_model import base_tasks, searched_base_tasks
from wellworn.learning.buffer import MemoryBuffer
from wellworn.learning.evaluation.trials import OnProgress
from wellworn.learning.experience import collect
from wellworn.learning.trainer import Trainer, TrainingBudget
from wellworn.policies.model import Model
from wellworn.policies.networks import load_policy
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
        self._store, self._lease, self._task, self._lineage = store, lease, task, lineage
        self._on_progress, self._device = on_progress, store.settings.device

    def learn(self, source: Source) -> Candidate:
        """The live model learns a new task."""
        store, task, parent = self._store, self._task, self._lineage.head
        assert parent.buffer_file is not None  # The parent of a running task is never pruned.
        trainer = Trainer(
            store.versions.model(parent.number),
            source,
            name=task.name,
            method=task.method,
            buffer=store.buffers.open(parent.buffer_file),
            budget=TrainingBudget(seconds=task.seconds),
            seed=task.position,
            device=self._device,
            threads=store.settings.training_threads,
            state=store.files.read(parent.state_file) if parent.state_file else None,
        )
        self._run(trainer)
        buffer = store.buffers.open(parent.buffer_file, as_generation=self._lease.generation)
        state = trainer.remember(buffer)
        return Candidate(trainer.model(), MemoryBuffer(buffer.capacity, buffer.experiences(), buffer.seen), state=state)

    def learn_again(self, model: Model) -> Candidate:
        """An offered model learns the users' tasks together, and LLR-BC holds it to what it does on the base tasks.

        Its buffer is all its own: the live version's would pull later updates back to that version.
        """
        task, learned = self._task, self._lineage.tasks
        known = base_tasks(model.problem) | searched_base_tasks(model.problem)
        names = [*(each.name for each in learned if each.base), *arriving_sets(self._store.files, task, self._lineage)]
        base = {name: known[name] for name in names if name in known}
        own = {each.name: update_days(self._store, each).training for each in learned if not each.base}
        buffer = MemoryBuffer()
        self._remember(model, base, buffer)
        if own and task.seconds:
            trainer = Trainer(
                model,
                Mixture(list(own.values())),
                name=task.name,
                method="llr-bc",
                buffer=buffer,
                budget=TrainingBudget(seconds=task.seconds),
                seed=task.position,
                device=self._device,
                threads=self._store.settings.training_threads,
            )
            self._run(trainer)
            model = trainer.model()
        self._remember(model, own, buffer)
        return Candidate(model, buffer)

    def _remember(self, model: Model, tasks: dict[str, Source], buffer: MemoryBuffer) -> None:
        policy, rng = load_policy(model, self._device), np.random.default_rng(len(buffer))
        for name, source in tasks.items():
            buffer.offer(collect(policy, source, name, rng), rng)
            self._on_progress(0)

    def _run(self, trainer: Trainer) -> None:
        if self._task.checkpoint_file:
            trainer.restore(self._store.files.read(self._task.checkpoint_file))
            log.info("task %s resumes after epoch %d", self._task.id, trainer.epoch)
        while not trainer.finished:
            trainer.run_epoch(lambda: self._on_progress(trainer.progress))
            self._store.leases.save(self._lease, "checkpoint", trainer.state_bytes())
