"""Claims work from a queue, and keeps its leases alive. The service and a Celery worker both do this."""

import logging
from collections.abc import Callable, Collection
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, Generic

from wellworn.errors import UnavailableError
from wellworn.store.queue import Held, Queue
from wellworn_worker.loop import Loop

log = logging.getLogger(__name__)

_POLL_SECONDS = 1


class Claims(Loop, Generic[Held]):
    """Runs up to `most` pieces of work, each on a thread. It looks every second, so a lost wake-up only costs time.

    `claim` is told what is running here. `work` must give its lease back and end soon after its event is set, which
    happens when the lease is lost or the loop is stopped.
    """

    def __init__(
        self,
        name: str,
        queue: Queue[Any],
        claim: Callable[[Collection[Held]], Held | None],
        work: Callable[[Held, Event], None],
        most: int,
    ) -> None:
        super().__init__(name, self._renew_and_claim, min(_POLL_SECONDS, queue.lease_seconds / 4))
        self._queue = queue
        self._claim = claim
        self._work = work
        self._most = most
        self._running: dict[Held, Event] = {}
        self._threads = ThreadPoolExecutor(most, name)

    def stop(self) -> None:
        super().stop()
        for stopped in self._running.copy().values():
            stopped.set()
        self._threads.shutdown()

    def _renew_and_claim(self) -> None:
        running = self._running.copy()
        for lost in self._queue.renew(running) if running else ():
            running[lost].set()
        while len(self._running) < self._most and self._queue.is_any_due():
            lease = self._claim(self._running.copy())
            if lease is None:
                break
            self._running[lease] = Event()
            self._threads.submit(self._work_on, lease)

    def _work_on(self, lease: Held) -> None:
        """After an error the lease runs out, and the work is claimed again."""
        try:
            self._work(lease, self._running[lease])
        except UnavailableError as error:
            log.warning("%s: %s", lease.id, error)
        except Exception:
            log.exception("the outcome of %s cannot be stored", lease.id)
        finally:
            del self._running[lease]
            self.wake()
