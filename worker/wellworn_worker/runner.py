"""The background threads that get queued tasks run. SQL holds the queue, so a lost wake-up only costs time."""

from collections.abc import Sequence
from functools import partial
from typing import Self

from wellworn.instance.plain import PROBLEMS, Problem
from wellworn.store.store import Store
from wellworn_worker.loop import Loop
from wellworn_worker.updates import Updates

RECONCILE_SECONDS = 2
TIDY_SECONDS = 300
EXPIRE_SECONDS = 10


class Runner:
    """Runs its loops inside a `with` block."""

    def __init__(self, store: Store, queue_loops: Sequence[Loop], updates: Updates | None = None) -> None:
        self._queue_loops = queue_loops
        self._updates = updates
        tidying = Loop("tidying", store.tidy, TIDY_SECONDS)
        self._loops = [*queue_loops, tidying, Loop("expiring solves", store.solves.expire, EXPIRE_SECONDS)]

    def __enter__(self) -> Self:
        for loop in self._loops:
            loop.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._updates:
            self._updates.stop()
        for loop in self._loops:
            loop.stop()

    def wake(self) -> None:
        """Says that something was queued. It never blocks, and never fails."""
        for loop in self._queue_loops:
            loop.wake()


def runner_for(store: Store) -> Runner:
    """With Redis, a runner that calls Celery workers; without, one that runs updates in its own child processes."""
    if store.settings.redis_url is None:
        return _embedded_runner(store)

    from wellworn_worker.celery_app import call_workers, celery_app

    # Only when woken: workers send again whatever is lost, and with none running no messages should pile up.
    return Runner(store, [Loop("calling workers", partial(call_workers, celery_app(store), store), None)])


def _embedded_runner(store: Store) -> Runner:
    updates = Updates(store)

    def run_due(problem: Problem) -> None:
        if problem in store.leases.due():
            updates.run_next(problem)

    loops = [Loop(f"{problem} updates", partial(run_due, problem), RECONCILE_SECONDS) for problem in PROBLEMS]
    return Runner(store, loops, updates)
