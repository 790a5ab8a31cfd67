"""Celery's part: a message names a problem, and wakes a worker to claim that problem's next task."""

import logging
import os
from collections.abc import Callable
from functools import partial
from typing import Any

from celery import Celery, signals
from kombu.exceptions import OperationalError

from wellworn.errors import UnavailableError, WellwornError
from wellworn.instance.plain import Problem
from wellworn.store.redis_url import Broker
from wellworn.store.store import Store
from wellworn_worker.loop import Loop
from wellworn_worker.runner import RECONCILE_SECONDS, Runner
from wellworn_worker.updates import Updates

log = logging.getLogger(__name__)

TASK_NAME = "wellworn.update"


def celery_app(store: Store) -> Celery:
    return app_on(store.settings.redis_url)


def app_on(redis_url: str | None) -> Celery:
    assert redis_url is not None
    _forget_celery_variables()
    broker = Broker.at(redis_url)
    app = Celery("wellworn", set_as_current=False, broker=broker.url)
    app.conf.update(
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_transport_options=broker.socket_options | {"max_retries": 0},
        broker_use_ssl=broker.tls_options,
        task_ignore_result=True,
        task_publish_retry=False,
        worker_disable_prefetch=True,
        worker_enable_remote_control=False,
        worker_prefetch_multiplier=1,
    )
    return app


def _forget_celery_variables() -> None:
    """Celery prefers variables such as `CELERY_BROKER_URL` to its settings. They are meant for another application."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        os.environ.pop(name, None)


def queue_name(store: Store) -> str:
    """Its own for each database, so that installations can share a Redis."""
    return f"wellworn:{store.database.id}:updates"


def call_workers(app: Celery, store: Store) -> None:
    """Sends a message for each problem whose next task no worker holds. One too many does no harm."""
    try:
        for problem in store.leases.due():
            app.send_task(TASK_NAME, [problem], queue=queue_name(store))
    except OperationalError as error:
        raise UnavailableError(f"Redis is unavailable: {error}", code="redis_unavailable") from error


def run_worker(store: Store, concurrency: int) -> int:
    """Works until it is told to stop, and returns the exit status. Its threads only wait for child processes."""
    app, updates = celery_app(store), Updates(store)

    def update(problem: Problem) -> None:
        try:
            updates.run_next(problem)
        except WellwornError as error:
            log.warning("%s updates: %s", problem, error)

    app.task(update, name=TASK_NAME, shared=False)
    worker = thread_worker(app, queue_name(store), concurrency, updates.stop)
    with Runner(store, [Loop("reconciling", partial(call_workers, app, store), RECONCILE_SECONDS)], updates):
        worker.start()
    return int(worker.exitcode or 0)


def thread_worker(app: Celery, queue: str, concurrency: int, on_shutdown: Callable[[], None]) -> Any:
    def keep_our_logging(**_: object) -> None:
        """Celery leaves logging alone if this signal has a receiver."""

    signals.setup_logging.connect(keep_our_logging, weak=False)
    signals.worker_shutting_down.connect(lambda **_: on_shutdown(), weak=False)
    return app.Worker(
        queues=[queue],
        pool="threads",
        concurrency=concurrency,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
