"""Solves each job that it claims on a thread."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from threading import Event

import orjson
from tenacity import Retrying, retry_if_exception, wait_fixed

from wellworn import logs
from wellworn.errors import CancelledError, TooLargeError, UnavailableError, WellwornError
from wellworn.jobs.solve_summary import SolveSummary, log_fields
from wellworn.jobs.stored_solve import read_stored, solve_stored
from wellworn.problem.instance import Instance
from wellworn.store.queue import LeaseLostError
from wellworn.store.solves import SolveLease
from wellworn.store.store import Store
from wellworn_worker.claims import Claims

log = logging.getLogger(__name__)


def job_loop(store: Store, read: Callable[[bytes], Instance] = read_stored) -> Claims[SolveLease]:
    work = partial(_run_job, store, read)
    return Claims("solves", store.solves, store.solves.claim, work, store.settings.job_concurrency)


def _run_job(store: Store, read: Callable[[bytes], Instance], lease: SolveLease, stopped: Event) -> None:
    def solve() -> tuple[bytes, SolveSummary]:
        started = time.monotonic()
        instance = read(store.solves.request(lease))
        solution = solve_stored(instance, store, started, stopped.is_set)
        return orjson.dumps(solution.to_dict()), SolveSummary.of(solution, instance.size)

    def pause(seconds: float) -> None:
        if stopped.wait(seconds):
            raise CancelledError("the solve was stopped")

    through_outages = Retrying(retry=retry_if_exception(_is_outage), wait=wait_fixed(1), sleep=pause)
    logs.request_id.set(lease.request_id)
    _log_event("solve starts", lease)
    try:
        plan, summary = through_outages(solve)
        through_outages(store.solves.finish, lease, plan, asdict(summary))
        _log_event("solve ends", lease, state="solved", ms=round(1000 * summary.seconds, 1), **log_fields([summary]))
    except (CancelledError, LeaseLostError):
        _log_event("solve is stopped", lease)
        store.solves.release(lease)
    except Exception as cause:
        error = _as_known(cause)
        with suppress(LeaseLostError):
            through_outages(store.solves.fail, lease, error)
            _log_event("solve ends", lease, state="failed", code=error.code)


def _log_event(message: str, lease: SolveLease, **fields: object) -> None:
    log.info(message, extra={"fields": {"solve": lease.id, **fields}})


def _is_outage(error: BaseException) -> bool:
    """Whether the database or the checkpoints are out of reach, which is no fault of the request."""
    return isinstance(error, UnavailableError) and error.code in ("database_unavailable", "storage_unavailable")


def _as_known(error: Exception) -> WellwornError:
    """The error that is stored for the caller."""
    if isinstance(error, WellwornError):
        return error
    if isinstance(error, MemoryError):
        return TooLargeError("the request needs more memory than the worker has", code="out_of_memory")
    return logs.report_unexpected(log, error)
