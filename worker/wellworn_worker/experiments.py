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
from wellworn.errors import InputError, UnavailableError, WellwornError
from wellworn.experiment.cache import Cache, digest
from wellworn.experiment.folder import ResultsFolder
from wellworn.experiment.local import Ended, one_thread, processes
from wellworn.experiment.run import Record, Run
from wellworn.store.redis_url import redis_client
from wellworn.store.settings import StoreSettings
from wellworn_worker.celery_app import app_on, thread_worker

log = logging.getLogger(__name__)

TASK_NAME = "wellworn.experiment"
QUEUE = "wellworn:experiments"

_POLL_SECONDS = 0.25
_KEPT_SECONDS = 7 * 86_400  # for a command that was stopped before its runs ended


def run_on_workers(runs: Sequence[Run], folder: ResultsFolder) -> Iterator[Ended]:
    """Waits for as long as there is no worker."""
    settings = StoreSettings.load()
    redis, app = _connect(settings), app_on(settings.redis_url)
    waiting = {f"{QUEUE}:{digest(str(folder.path.resolve()), run.model_dump())}": run for run in runs}
    try:
        while waiting:
            keys = [*(f"{key}:claim" for key in waiting), *waiting]
            found = cast(list[bytes | None], redis.mget(keys))
            unclaimed = []
            for key, claim, outcome in zip(list(waiting), found, found[len(waiting) :], strict=False):
                if outcome:
                    ended = _save(waiting.pop(key), outcome, folder)
                    redis.delete(key)
                    yield ended
                elif not claim:
                    unclaimed.append(key)
            if unclaimed and not redis.llen(QUEUE):
                app.send_task(TASK_NAME, [unclaimed[0], waiting[unclaimed[0]].model_dump_json()], queue=QUEUE)
            time.sleep(_POLL_SECONDS)
    except (RedisError, OperationalError) as error:
        raise UnavailableError(f"Redis is unavailable: {error}", code="redis_unavailable") from error


def run_experiment_worker(settings: StoreSettings, concurrency: int) -> int:
    """Works until it is told to stop, and returns the exit status. Each run has a child process."""
    redis, app, stopping = _connect(settings), app_on(settings.redis_url), Event()
    lease = round(1000 * settings.lease_seconds)

    def work(key: str, text: str) -> None:
        run, claim = Run.model_validate_json(text), f"{key}:claim"
        if not redis.set(claim, 1, nx=True, px=lease):
            return
        try:
            if not redis.exists(key) and (outcome := make(run, claim)):
                redis.set(key, outcome, ex=_KEPT_SECONDS)
        finally:
            redis.delete(claim)

    def make(run: Run, claim: str) -> bytes | None:
        log.info("run %s starts", run.name)
        try:
            with processes(1) as pool:
                future = pool.submit(_make, run, settings.data_dir / "experiments", settings.device)
                while not wait([future], min(1, settings.lease_seconds / 4)).done:
                    if stopping.is_set():
                        return None
                    with suppress(RedisError):
                        redis.set(claim, 1, px=lease)
                return future.result()
        except Exception as error:  # Unanswered, the run would be sent again for ever.
            log.exception("run %s failed", run.name)
            return pack(
                "run's outcome", {"failure": str(error) if isinstance(error, WellwornError) else repr(error)}, {}
            )

    app.task(work, name=TASK_NAME, shared=False)
    worker = thread_worker(app, [QUEUE], concurrency, stopping.set)
    log.info("the worker is starting")
    worker.start()
    return int(worker.exitcode or 0)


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
    return pack("run's outcome", {"record": record.model_dump_json()}, {"model": as_array(model)})


def _save(run: Run, outcome: bytes, folder: ResultsFolder) -> Ended:
    header, arrays = unpack("run's outcome", outcome)
    if "record" in header:
        folder.save(Record.model_validate_json(header["record"]), arrays["model"].tobytes())
    return Ended(run, header.get("failure"))
