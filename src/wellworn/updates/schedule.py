"""How long each stage of an update may take. Reporting its progress is also how the update learns that it must stop."""

import time
from contextlib import suppress

from wellworn.errors import UnavailableError
from wellworn.store.leases import Lease, Leases
from wellworn.store.records import Stage, longest_update

_SECONDS_APART = 0.5
_SECONDS_AT_THE_ENDS = 10
"""Kept back for starting the process, and for writing the version."""

_SHARE_FOR_REFERENCES = 0.12
"""Of the time beside training. The gate has the rest."""


class Schedule:
    """It counts from when it is made, so an update that is resumed has time for the stage that it must begin again."""

    def __init__(self, leases: Leases, lease: Lease, training_seconds: float) -> None:
        self._leases = leases
        self._lease = lease
        self._began = time.monotonic()
        self._longest = longest_update(training_seconds)
        references_end = _SHARE_FOR_REFERENCES * (self._longest - training_seconds)
        training_end = references_end + training_seconds
        self._spans: dict[Stage, tuple[float, float]] = {
            "references": (0, references_end),
            "training": (references_end, training_end),
            "gate": (training_end, self._longest - _SECONDS_AT_THE_ENDS),
        }
        self._stage: Stage | None = None
        self._due = 0.0

    def seconds_for(self, stage: Stage) -> float:
        """The stage's span, less whatever the update is behind."""
        start, end = self._spans[stage]
        return end - max(start, time.monotonic() - self._began)

    def report(self, stage: Stage, share: float) -> None:
        """Cheap enough for every step. It raises `LeaseLostError`, but lets the work go on through an outage."""
        if stage == self._stage and time.monotonic() < self._due:
            return
        start, end = self._spans[stage]
        on_schedule = start + share * (end - start)
        spent = max(on_schedule, time.monotonic() - self._began)
        with suppress(UnavailableError):
            self._leases.report(self._lease, stage, min(0.99, spent / self._longest))
        self._stage = stage
        self._due = time.monotonic() + _SECONDS_APART
