"""The background threads that get queued tasks run. SQL holds the queue, so a lost wake-up only costs time."""

from collections.abc import Sequence
from typing import Self

from wellworn.store.store import Store
from wellworn_worker.loop import Loop
from wellworn_worker.updates import Updates

RECONCILE_SECONDS = 2
TIDY_SECONDS = 300
EXPIRE_SECONDS = 10


class Runner:
    """Inside a `with` block it runs the `queue_loops`, and two loops of its own that remove what has expired."""

    def __init__(self, store: Store, queue_loops: Sequence[Loop], updates: Updates | None = None) -> None:
        self._queue_loops = queue_loops
        self._updates = updates
        tidying = Loop("tidying", store.tidy, TIDY_SECONDS)
        expiring = Loop("expiring solves", store.solves.expire, EXPIRE_SECONDS)
        self._loops = [*queue_loops, tidying, expiring]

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
