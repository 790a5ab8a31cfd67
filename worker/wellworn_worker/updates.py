"""Claims tasks, and runs the update of each in a child process. The service and a Celery worker both do this."""

import logging
from contextlib import suppress
from threading import Lock

from wellworn.errors import UnavailableError
from wellworn.problem.plain import Problem
from wellworn.store.leases import Lease, LeaseLostError
from wellworn.store.store import Store
from wellworn_worker.child import Child

log = logging.getLogger(__name__)


class Updates:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._children: set[Child] = set()
        self._stopped = False
        self._lock = Lock()

    def run_next(self, problem: Problem) -> None:
        """Runs the problem's next task to its end. Returns at once if there is none, or if another worker has it."""
        with self._lock:
            if self._stopped:
                return
            lease = self._store.leases.claim(problem)
            if lease is None:
                return
            child = Child(self._store.settings, lease)
            self._children.add(child)
        log.info("task %s starts from version %d", lease.task_id, lease.parent)
        try:
            self._keep_alive(lease, child)
        finally:
            child.stop()
            with self._lock:
                self._children.remove(child)
        self._store.leases.release(lease, crash=child.crash)
        self._store.tidy()

    def stop(self) -> None:
        """Gives the running tasks back, for the next start or another worker to resume."""
        with self._lock:
            self._stopped = True
            children = list(self._children)
        for child in children:
            child.stop()

    def _keep_alive(self, lease: Lease, child: Child) -> None:
        """Renews the lease until the child ends or the lease is lost. A busy host could starve the child itself."""
        seconds_apart = min(1, self._store.settings.lease_seconds / 4)
        with suppress(LeaseLostError):
            while not child.ends_within(seconds_apart):
                with suppress(UnavailableError):
                    self._store.leases.renew(lease)
