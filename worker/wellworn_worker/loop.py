"""Threads that do one thing again and again."""

import logging
from collections.abc import Callable, Sequence
from threading import Event, Thread
from typing import Self

from wellworn.errors import WellwornError
from wellworn.store.store import Store

log = logging.getLogger(__name__)

_TIDY_SECONDS = 300
_EXPIRE_SECONDS = 10


class Loop:
    """Calls `action` at the start, when woken, and `seconds` after each call, if given. It outlives any error."""

    def __init__(self, name: str, action: Callable[[], None], seconds: float | None) -> None:
        self._action = action
        self._seconds = seconds
        self._woken = Event()
        self._stopped = False
        self._thread = Thread(target=self._run, name=name, daemon=True)

    def start(self) -> None:
        self._thread.start()

    def wake(self) -> None:
        self._woken.set()

    def stop(self) -> None:
        """Waits for the call in progress."""
        self._stopped = True
        self.wake()
        self._thread.join()

    def _run(self) -> None:
        last_complaint = None
        while not self._stopped:
            try:
                self._action()
                last_complaint = None
            except WellwornError as error:
                if error.code != last_complaint:  # An outage is one line, not one every second.
                    log.warning("%s: %s", self._thread.name, error)
                last_complaint = error.code
            except Exception:
                log.exception("%s failed", self._thread.name)
            self._woken.wait(self._seconds)
            self._woken.clear()


class Runner:
    """Inside a `with` block it runs the `queue_loops`, and two loops of its own that remove what has expired."""

    def __init__(self, store: Store, queue_loops: Sequence[Loop]) -> None:
        self._queue_loops = queue_loops
        tidying = Loop("tidying", store.tidy, _TIDY_SECONDS)
        expiring = Loop("expiring solves", store.solves.expire, _EXPIRE_SECONDS)
        self._loops = [*queue_loops, tidying, expiring]

    def __enter__(self) -> Self:
        for loop in self._loops:
            loop.start()
        return self

    def __exit__(self, *_: object) -> None:
        for loop in self._loops:
            loop.stop()

    def wake(self) -> None:
        """Says that something was queued or cancelled. It never blocks, and never fails."""
        for loop in self._queue_loops:
            loop.wake()
