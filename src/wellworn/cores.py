"""The cores of this process. A large request takes those that no other request is using."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import loky

CORES: int = loky.cpu_count()
"""The fewer of those in the affinity and those that the cgroup's quota pays for."""

STOPS_A_THREAD = 200
"""With fewer, a thread saves too little."""

_MOST_THREADS = 8
_lock = Lock()
_in_use = 0


def any_free() -> bool:
    return _in_use < CORES


@contextmanager
def claim(wanted: int) -> Iterator[int]:
    """How many threads to run, the caller's own among them. It never waits, and never gives fewer than one."""
    global _in_use
    with _lock:
        threads = max(1, min(wanted, _MOST_THREADS, CORES - _in_use))
        _in_use += threads
    try:
        yield threads
    finally:
        with _lock:
            _in_use -= threads
