"""What keeps the watching of traffic cheap: a bound on its memory, and one on its processor time."""

import threading
import time
from collections.abc import Hashable

from wellworn.instance.instance import Instance
from wellworn.instance.plain import PlainInstance

_QUIET_SECONDS = 1.0

Sample = PlainInstance
"""What the watcher keeps of a solved request. It is pickled between server processes, and holds no notes."""


def sample_of(instance: Instance) -> Sample:
    return instance.plain()


class Shelf:
    """The latest instances, within a count and a number of bytes. The very last stays, however large. Thread-safe."""

    def __init__(self, most_instances: int, most_bytes: int) -> None:
        self._most_instances, self._most_bytes = most_instances, most_bytes
        self._instances: dict[Hashable, PlainInstance] = {}
        self._bytes = 0
        self._lock = threading.RLock()

    def __len__(self) -> int:
        return len(self._instances)

    def put(self, key: Hashable, instance: PlainInstance) -> None:
        with self._lock:
            if key not in self._instances:
                self._instances[key] = instance
                self._bytes += _bytes_of(instance)
            while len(self) > self._most_instances or (self._bytes > self._most_bytes and len(self) > 1):
                self.take_oldest()

    def get(self, key: Hashable) -> PlainInstance | None:
        return self._instances.get(key)

    def take_oldest(self) -> PlainInstance | None:
        with self._lock:
            if not self._instances:
                return None
            instance = self._instances.pop(next(iter(self._instances)))
            self._bytes -= _bytes_of(instance)
            return instance


class Pace:
    """Holds one thread to a `share` of a core while requests keep coming, and lets it catch up when they stop."""

    def __init__(self, share: float, stopped: threading.Event) -> None:
        self._share = share
        self._stopped = stopped
        self._last_request = -_QUIET_SECONDS
        self._paid_for = 0.0

    def note_request(self) -> None:
        self._last_request = time.monotonic()

    def rest(self) -> None:
        """Sleeps in proportion to the processor time that the thread has used since it last rested."""
        rested = time.monotonic() + (time.thread_time() - self._paid_for) * (1 / self._share - 1)
        while (left := min(rested, self._last_request + _QUIET_SECONDS) - time.monotonic()) > 0:
            if self._stopped.wait(left):
                break
        self._paid_for = time.thread_time()


def _bytes_of(instance: PlainInstance) -> int:
    return instance.geometry.values.nbytes + instance.demands.nbytes
