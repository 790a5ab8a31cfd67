"""The replica's one drift watcher, as a further server process sees it."""

import asyncio
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any

from fastapi import Depends

from wellworn.drift.stream import WINDOWS
from wellworn_service.context import Context
from wellworn_service.drift.sampling import Sample
from wellworn_service.drift.watcher import Watcher
from wellworn_service.execution.counts import Counts

_BATCH_SECONDS = 0.05
_MOST_IN_A_BATCH = max(WINDOWS)
_MOST_BATCHES_AWAITED = 6


class RemoteWatcher:
    """Has the methods of `Watcher`. Samples go to it in batches, from a thread, so that no request waits for it."""

    def __init__(self, proxy: Watcher, send: Callable[[list[Sample]], None], counts: Counts) -> None:
        self._proxy = proxy
        self._send = send
        self._counts = counts
        self._unsent: deque[Sample] = deque(maxlen=_MOST_IN_A_BATCH)
        self._changed = threading.Condition()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._proxy, name)

    def start(self) -> None:
        threading.Thread(target=self._forward, name="drift-samples", daemon=True).start()

    def stop(self) -> None:
        """The watcher belongs to the first process."""

    def offer(self, sample: Sample) -> None:
        with self._changed:
            self._unsent.append(sample)
            self._counts.set("unsent_samples", 1)
            self._changed.notify()

    def _forward(self) -> None:
        while True:
            self._send(self._next_batch())
            with self._changed:
                self._counts.set("unsent_samples", len(self._unsent))
            time.sleep(_BATCH_SECONDS)

    def _next_batch(self) -> list[Sample]:
        with self._changed:
            self._changed.wait_for(lambda: self._unsent)
            batch = list(self._unsent)
            self._unsent.clear()
            return batch


async def _await_samples(service: Context) -> None:
    """Under steady traffic some are always on their way, so the wait is bounded."""
    for _ in range(_MOST_BATCHES_AWAITED):
        if not service.counts.total("unsent_samples"):
            return
        await asyncio.sleep(_BATCH_SECONDS)


SAMPLES_ARRIVED = Depends(_await_samples)
"""For a route about recent traffic: the watcher has the requests that any process has answered so far."""
