"""An experiment's runs on Celery workers, which need share nothing with the command but Redis.

A worker claims a run with a key that expires unless it is renewed, and leaves the outcome under another. Whenever the
queue is empty, the command sends the first run that has neither, so a lost message or worker only costs time.
"""

import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import wait
from contextlib import suppress
from pathlib import Path
from threading import Event
from typing import cast

from kombu.exceptions import OperationalError
from redis import Redis, RedisError

from wellworn.archive import as_array, pack, unpack
from wellworn.errors import InputError, WellwornError
from wellworn.experiment.cache import Cache, digest
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.local import Ended, one_thread, processes
from wellworn.experiment.run import Record, Run
from wellworn.store.redis_url import reaching_redis, redis_client
from wellworn.store.settings import StoreSettings
from wellworn_worker.celery_app import app_on, thread_worker

log = logging.getLogger(__name__)

TASK_NAME = "wellworn.experiment"
QUEUE = "wellworn:experiments"

_OUTCOME = "run's outcome"
"""The kind of archive that a worker leaves: the run's record and its model, or why it failed."""

_POLL_SECONDS = 0.25
_KEPT_SECONDS = 7 * 86_400  # for a command that was stopped before its runs ended


def run_on_workers(runs: Sequence[Run], folder: ResultsFolder) -> Iterator[Ended]:
    """Yields each run as it ends. Waits for as long as there is no worker."""
    settings = StoreSettings.load()
    redis = _connect(settings)
    app = app_on(settings.redis_url)
    waiting = {_outcome_key(run, folder): run for run in runs}
    with reaching_redis(OperationalError):
        while waiting:
            unclaimed = []
            for key, claim, outcome in _claims_and_outcomes(redis, list(waiting)):
                if outcome:
                    ended = _save(waiting.pop(key), outcome, folder)
                    redis.delete(key)
                    yield ended
                elif not claim:
                    unclaimed.append(key)
            if unclaimed and not redis.llen(QUEUE):
                key = unclaimed[0]
                app.send_task(TASK_NAME, [key, waiting[key].model_dump_json()], queue=QUEUE)
            time.sleep(_POLL_SECONDS)


def run_experiment_worker(settings: StoreSettings, concurrency: int) -> int:
    """Works until it is told to stop, and returns the exit status. Each run has a child process."""
    runner = _ExperimentRunner(settings)
    app = app_on(settings.redis_url)

    def work(key: str, run_json: str) -> None:
        runner.run_unless_claimed(key, Run.model_validate_json(run_json))

    app.task(work, name=TASK_NAME, shared=False)
    worker = thread_worker(app, [QUEUE], concurrency, runner.stop)
    log.info("the worker is starting")
    worker.start()
    return int(worker.exitcode or 0)


class _ExperimentRunner:
    """A worker's side: it claims a run, keeps the claim alive while the run lasts, and leaves the outcome."""

    def __init__(self, settings: StoreSettings) -> None:
        self._settings = settings
        self._redis = _connect(settings)
        self._claim_milliseconds = round(1000 * settings.lease_seconds)
        self._stopping = Event()

    def stop(self) -> None:
        self._stopping.set()

    def run_unless_claimed(self, key: str, run: Run) -> None:
        claim = _claim_key(key)
        is_ours = self._redis.set(claim, 1, nx=True, px=self._claim_milliseconds)
        if not is_ours:
            return
        try:
            if self._redis.exists(key):  # Another worker has finished it.
                return
            outcome = self._run_in_child(run, claim)
            if outcome is not None:
                self._redis.set(key, outcome, ex=_KEPT_SECONDS)
        finally:
            self._redis.delete(claim)

    def _run_in_child(self, run: Run, claim: str) -> bytes | None:
        """The outcome, or None if the worker is stopping."""
        log.info("run %s starts", run.name)
        settings = self._settings
        seconds_apart = min(1, settings.lease_seconds / 4)
        try:
            with processes(1) as pool:
                future = pool.submit(_make, run, settings.data_dir / "experiments", settings.device)
                while not wait([future], seconds_apart).done:
                    if self._stopping.is_set():
                        return None
                    with suppress(RedisError):
                        self._redis.set(claim, 1, px=self._claim_milliseconds)
                return future.result()
        except Exception as error:  # Unanswered, the run would be sent again for ever.
            log.exception("run %s failed", run.name)
            failure = str(error) if isinstance(error, WellwornError) else repr(error)
            return pack(_OUTCOME, {"failure": failure}, {})


def _outcome_key(run: Run, folder: ResultsFolder) -> str:
    name = digest(str(folder.path.resolve()), run.model_dump())
    return f"{QUEUE}:{name}"


def _claim_key(outcome_key: str) -> str:
    return f"{outcome_key}:claim"


def _claims_and_outcomes(redis: Redis, keys: list[str]) -> Iterator[tuple[str, bytes | None, bytes | None]]:
    """Each key with its claim and its outcome. One command reads them all, so that no run ends in between."""
    claim_keys = [_claim_key(key) for key in keys]
    found = cast(list[bytes | None], redis.mget(claim_keys + keys))
    claims = found[: len(keys)]
    outcomes = found[len(keys) :]
    return zip(keys, claims, outcomes, strict=True)


def _connect(settings: StoreSettings) -> Redis:
    if settings.redis_url is None:
        raise InputError("--workers needs WELLWORN_REDIS_URL")
    return redis_client(settings.redis_url, socket_timeout=30)


def _make(run: Run, cache: Path, device: str) -> bytes:
    from wellworn.experiment.checking import check
    from wellworn.experiment.execution import execute

    one_thread()
    check(run)
    record, model = execute(run, Cache(cache), device)
    return pack(_OUTCOME, {"record": record.model_dump_json()}, {"model": as_array(model)})


def _save(run: Run, outcome: bytes, folder: ResultsFolder) -> Ended:
    header, arrays = unpack(_OUTCOME, outcome)
    if "record" in header:
        folder.save(Record.model_validate_json(header["record"]), arrays["model"].tobytes())
    return Ended(run, header.get("failure"))
