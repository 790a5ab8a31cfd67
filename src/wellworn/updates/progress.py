"""Tells the store how far an update is, which is also how the update learns that it must stop."""

import time
from contextlib import suppress

from wellworn.errors import UnavailableError
from wellworn.store.leases import Lease, Leases
from wellworn.store.records import Stage

_SECONDS_APART = 0.5
_SPANS: dict[Stage, tuple[float, float]] = {"references": (0, 0.2), "training": (0.2, 0.8), "gate": (0.8, 0.99)}
"""Each stage's part of a task's progress."""


class Progress:
    def __init__(self, leases: Leases, lease: Lease) -> None:
        self._leases = leases
        self._lease = lease
        self._stage: Stage | None = None
        self._due = 0.0

    def report(self, stage: Stage, share: float) -> None:
        """Cheap enough for every step. It raises `LeaseLostError`, but lets the work go on through an outage."""
        if stage == self._stage and time.monotonic() < self._due:
            return
        start, end = _SPANS[stage]
        with suppress(UnavailableError):
            self._leases.report(self._lease, stage, start + share * (end - start))
        self._stage = stage
        self._due = time.monotonic() + _SECONDS_APART
