"""One problem's recent requests, as the drift watcher holds them."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from wellworn.drift.stream import WINDOWS, Stream
from wellworn.drift.verdict import Finding, insufficient
from wellworn.problem.schema import Options
from wellworn_service.drift.sampling import LatestItems, Sample, bytes_in_memory
from wellworn_service.drift.snapshot import Snapshot

_WAITING_BYTES = 64 * 2**20
"""Room for a month of days with matrices of a few hundred stops, should they all come at once."""


@dataclass(frozen=True)
class KeptDay:
    """`data` is the day's stored form, in which a matrix of whole seconds takes a quarter of the memory."""

    data: bytes
    options: Options


class Traffic:
    """Samples wait for their fingerprints, and then enter the `stream`. The latest are kept, within `kept_bytes`."""

    def __init__(self, kept_bytes: int) -> None:
        self.waiting = LatestItems[Sample](max(WINDOWS), _WAITING_BYTES, lambda sample: bytes_in_memory(sample.day))
        self.stream = Stream()
        self.finding = insufficient(0)
        self._kept = LatestItems[KeptDay](max(WINDOWS), kept_bytes, lambda day: len(day.data))
        self._kept_bytes = kept_bytes
        self._lock = threading.Lock()

    def catch_up(self, rest: Callable[[], None]) -> None:
        """`rest` is called after each sample."""
        for _ in range(len(self.waiting)):
            with self._lock:
                if sample := self.waiting.take_oldest():
                    self._add(sample)
            rest()

    def look(self, snapshot: Snapshot) -> Finding:
        with self._lock:
            self.finding = snapshot.judge(self.stream.look)
            return self.finding

    def kept_of(self, finding: Finding) -> list[KeptDay]:
        """The days of a new pattern that are still in memory."""
        days = [self._kept.get(fingerprint) for fingerprint in finding.strangers]
        return [day for day in days if day is not None]

    def _add(self, sample: Sample) -> None:
        fingerprint = self.stream.add(sample.day)
        if fingerprint is None or not self._kept_bytes:
            return
        data = sample.day.to_bytes()
        if len(data) <= self._kept_bytes:
            self._kept.put(fingerprint, KeptDay(data, sample.options))
