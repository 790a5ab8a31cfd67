"""A thread that does one thing again and again."""

import logging
from collections.abc import Callable
from threading import Event, Thread

from wellworn.errors import WellwornError

log = logging.getLogger(__name__)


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
                if error.code != last_complaint:  # An outage is one line, not one every two seconds.
                    log.warning("%s: %s", self._thread.name, error)
                last_complaint = error.code
            except Exception:
                log.exception("%s failed", self._thread.name)
            self._woken.wait(self._seconds)
            self._woken.clear()
