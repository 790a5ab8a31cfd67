"""Claims queued jobs, and solves each on a thread. The service and a Celery worker both do this."""

import logging
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from functools import partial
from threading import Event
from typing import Self, TypeVar

import orjson

from wellworn import logs
from wellworn.errors import CancelledError, TooLargeError, UnavailableError, WellwornError
from wellworn.jobs.solve_summary import SolveSummary, log_fields
from wellworn.jobs.stored_solve import read_stored, solve_stored
from wellworn.problem.instance import Instance
from wellworn.store.solves import SolveLease
from wellworn.store.store import Store
from wellworn_worker.loop import Loop

log = logging.getLogger(__name__)

_POLL_SECONDS = 1
_RETRY_SECONDS = 1
_OUTAGES = ("database_unavailable", "storage_unavailable")

T = TypeVar("T")


class SolveRunner:
    """Works inside a `with` block. At its end it stops its searches, and puts their solves back in the queue.

    SQL holds the queue, and is asked every second, so a lost wake-up only costs time.
    """

    def __init__(self, store: Store, read: Callable[[bytes], Instance] = read_stored) -> None:
        self._store = store
        self._read = read
        self._running: dict[SolveLease, Event] = {}
        """The lease of each running job, and the event that stops it."""
        self._threads = ThreadPoolExecutor(store.settings.job_concurrency, "job")
        seconds_apart = min(_POLL_SECONDS, store.settings.lease_seconds / 4)
        self._loop = Loop("solves", self._renew_and_claim, seconds_apart)

    def __enter__(self) -> Self:
        self._loop.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.stop()
        for stopped in self._running.copy().values():
            stopped.set()
        self._threads.shutdown()

    def wake(self) -> None:
        """Says that a solve was queued or cancelled. It never blocks, and never fails."""
        self._loop.wake()

    def _renew_and_claim(self) -> None:
        solves = self._store.solves
        running = self._running.copy()
        if running:
            for lost in solves.renew(running):
                running[lost].set()
        while self._has_room() and solves.is_any_due():
            lease = solves.claim(is_idle=not self._running)
            if lease is None:
                break
            self._running[lease] = Event()
            self._threads.submit(self._run, lease)

    def _has_room(self) -> bool:
        leases = self._running.copy()
        if any(lease.runs_alone for lease in leases):
            return False
        return len(leases) < self._store.settings.job_concurrency

    def _run(self, lease: SolveLease) -> None:
        logs.request_id.set(lease.request_id)
        _log_event("solve starts", lease)
        try:
            self._solve_and_record(lease, self._running[lease])
        except Exception:  # Its lease runs out, and it counts as a crash.
            log.exception("the outcome of solve %s cannot be stored", lease.solve_id)
        finally:
            del self._running[lease]
            self.wake()

    def _solve_and_record(self, lease: SolveLease, stopped: Event) -> None:
        solves = self._store.solves
        try:
            plan, summary = _through_outages(partial(self._solve, lease, stopped), stopped)
            is_recorded = _through_outages(partial(solves.finish, lease, plan, asdict(summary)), stopped)
            if is_recorded:
                milliseconds = round(1000 * summary.seconds, 1)
                _log_event("solve ends", lease, state="solved", ms=milliseconds, **log_fields([summary]))
        except CancelledError:
            _log_event("solve is stopped", lease)
            solves.release(lease)
        except Exception as cause:
            error = _as_known(cause)
            is_recorded = _through_outages(partial(solves.fail, lease, error), stopped)
            if is_recorded:
                _log_event("solve ends", lease, state="failed", code=error.code)

    def _solve(self, lease: SolveLease, stopped: Event) -> tuple[bytes, SolveSummary]:
        request = self._store.solves.request(lease)
        if request is None:
            raise CancelledError("the solve was stopped")
        started = time.monotonic()
        instance = self._read(request)
        del request  # It may be large, and the search long.
        solution = solve_stored(instance, self._store, started, stopped.is_set)
        return orjson.dumps(solution.to_dict()), SolveSummary.of(solution, instance.size)


def _log_event(message: str, lease: SolveLease, **fields: object) -> None:
    log.info(message, extra={"fields": {"solve": lease.solve_id, **fields}})


def _through_outages(attempt: Callable[[], T], stopped: Event) -> T:
    """Tries again while the database or the checkpoints are out of reach, which is no fault of the request."""
    while True:
        try:
            return attempt()
        except UnavailableError as error:
            if error.code not in _OUTAGES:
                raise
        if stopped.wait(_RETRY_SECONDS):
            raise CancelledError("the solve was stopped")


def _as_known(error: Exception) -> WellwornError:
    """The error that is stored for the caller."""
    if isinstance(error, WellwornError):
        return error
    if isinstance(error, MemoryError):
        return TooLargeError("the request needs more memory than the worker has", code="out_of_memory")
    return logs.report_unexpected(log, error)
