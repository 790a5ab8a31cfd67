"""An update: reference plans, training, the gate, and a new version. It resumes wherever it was stopped."""

import logging
from functools import partial
from typing import TYPE_CHECKING

from wellworn.errors import UnavailableError, WellwornError
from wellworn.learning.evaluation.held_out import held_out_set
from wellworn.learning.lessons import lessons_of
from wellworn.policies.model import Model
from wellworn.store.leases import Lease, LeaseLostError
from wellworn.store.store import Store
from wellworn.store.versions import Candidate
from wellworn.updates.days import UpdateDays, update_days
from wellworn.updates.exams import held_out_dates
from wellworn.updates.judging import judge_candidate
from wellworn.updates.schedule import Schedule
from wellworn.updates.site_days import hold_out, training_cases

if TYPE_CHECKING:
    from wellworn.updates.training import Training

log = logging.getLogger(__name__)


def run_update(store: Store, lease: Lease) -> None:
    """Ends with the task finished or failed, or queued again if the database or Redis was away.

    If the database is still away then, it raises `UnavailableError`. The caller keeps the lease alive.
    """
    try:
        _Update(store, lease).run()
    except LeaseLostError:
        log.info("task %s was cancelled, deleted or given to another worker", lease.task_id)
    except UnavailableError as error:
        log.warning("task %s will resume from its last epoch: %s", lease.task_id, error)
        store.leases.release(lease)
    except WellwornError as error:
        log.error("task %s failed: %s", lease.task_id, error)
        store.leases.fail(lease, error.detail)
    except Exception as error:
        log.exception("task %s failed", lease.task_id)
        store.leases.fail(lease, f"{type(error).__name__} in the update; the worker's log has the details")


class _Update:
    def __init__(self, store: Store, lease: Lease) -> None:
        self._store = store
        self._lease = lease
        self._task, self._lineage = store.leases.open(lease)
        self._schedule = Schedule(store.leases, lease, self._task.seconds)

    def run(self) -> None:
        candidate = self._learn()
        on_progress = partial(self._schedule.report, "gate")
        on_progress(0)
        seconds = self._schedule.seconds_for("gate")
        ending = judge_candidate(self._store, self._lineage, self._task, candidate.model, seconds, on_progress)
        self._store.leases.finish(self._lease, candidate, ending)

    def _learn(self) -> Candidate:
        if self._task.offered_file:
            return self._learn_with_offered_model()
        return self._learn_pattern() if self._task.site is None else self._learn_site(self._task.site)

    def _learn_site(self, site: str) -> Candidate:
        on_progress = partial(self._schedule.report, "references")
        on_progress(0)
        history = self._store.sites.whole_history(site)
        if self._task.evaluation_file is None:
            held_out = hold_out(history).to_bytes()
            self._task.evaluation_file = self._store.leases.save(self._lease, "evaluation", held_out)
        cases = training_cases(history, held_out_dates(self._store, self._task))
        lessons = lessons_of(cases, self._schedule.seconds_for("references"), on_progress)
        return self._training().learn_site(lessons)

    def _learn_pattern(self) -> Candidate:
        days = update_days(self._store, self._task)
        if self._task.evaluation_file is None:
            self._task.evaluation_file = self._save_held_out_set(days)
        return self._training().learn(days.training)

    def _learn_with_offered_model(self) -> Candidate:
        assert self._task.offered_file is not None
        training = self._training()
        offered = Model.from_bytes(self._store.files.read(self._task.offered_file))
        return training.learn_again(offered)

    def _save_held_out_set(self, days: UpdateDays) -> str:
        evaluation_set = held_out_set(
            days.held_out,
            days.options,
            most_plans=self._store.settings.gate_instances,
            seconds=self._schedule.seconds_for("references"),
            threads=self._store.settings.training_threads,
            on_progress=partial(self._schedule.report, "references"),
        )
        return self._store.leases.save(self._lease, "evaluation", evaluation_set.to_bytes())

    def _training(self) -> "Training":
        self._schedule.report("training", 0)  # First, because the import takes seconds.
        from wellworn.updates.training import Training

        return Training(self._store, self._lease, self._task, self._lineage, self._schedule)
