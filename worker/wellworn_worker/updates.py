"""Runs the update of each task that it claims in a child process."""

import logging
from collections.abc import Collection
from threading import Event

from wellworn.problem.plain import PROBLEMS
from wellworn.store.leases import Lease
from wellworn.store.store import Store
from wellworn_worker.child import run_in_child
from wellworn_worker.claims import Claims

log = logging.getLogger(__name__)


def update_loop(store: Store, most: int = len(PROBLEMS)) -> Claims[Lease]:
    def claim(_running: Collection[Lease]) -> Lease | None:
        """Tasks stay queued while a part is away that their updates would need."""
        store.files.ping()
        store.buffers.ping()
        return store.leases.claim()

    def work(lease: Lease, stopped: Event) -> None:
        log.info("task %s starts from version %d", lease.task_id, lease.parent)
        crash = run_in_child(store.settings, lease, stopped)
        store.leases.release(lease, crash=crash)
        store.tidy()

    return Claims("updates", store.leases, claim, work, most)
