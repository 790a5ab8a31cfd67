"""Celery's part: a message only wakes a worker, which then claims its work from SQL.

Updates and jobs, which are called `solves` here, each have their messages, because a worker may take one kind alone.
"""

import os
from collections.abc import Callable, Collection
from typing import Any, Literal, get_args

from celery import Celery, signals
from kombu.exceptions import OperationalError

from wellworn.store.redis_url import Broker, reaching_redis
from wellworn.store.store import Store
from wellworn_worker.loop import Loop, Runner
from wellworn_worker.solves import job_loop
from wellworn_worker.updates import update_loop

TASK_NAME = "wellworn.wake"

Kind = Literal["updates", "solves"]
KINDS: tuple[Kind, ...] = get_args(Kind)


def app_on(redis_url: str | None) -> Celery:
    assert redis_url is not None
    _forget_celery_variables()
    broker = Broker.at(redis_url)
    app = Celery("wellworn", set_as_current=False, broker=broker.url)
    app.conf.update(
        broker_channel_error_retry=True,  # A Redis that has become a replica answers with errors.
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
    names = [name for name in os.environ if name.startswith("CELERY_")]
    for name in names:
        os.environ.pop(name, None)


def queue_name(store: Store, kind: Kind) -> str:
    """Each database has its own messages, so that installations can share a Redis."""
    return f"wellworn:{store.database.id}:{kind}"


def call_workers(store: Store) -> None:
    """Sends a message for each kind of work that waits. It connects anew, and so follows a failover."""
    is_due: dict[Kind, bool] = {"updates": store.leases.is_any_due(), "solves": store.solves.is_any_due()}
    with reaching_redis(OperationalError), app_on(store.settings.redis_url) as app, app.connection() as connection:
        for kind in KINDS:
            if is_due[kind]:
                app.send_task(TASK_NAME, queue=queue_name(store, kind), connection=connection)


def run_worker(store: Store, concurrency: int, kinds: Collection[Kind] = KINDS) -> int:
    """Works until it is told to stop, and returns the exit status. `concurrency` counts updates alone."""
    loops: dict[Kind, Loop] = {"updates": update_loop(store, concurrency), "solves": job_loop(store)}
    runner = Runner(store, [loops[kind] for kind in kinds])

    def wake() -> None:
        runner.wake()

    app = app_on(store.settings.redis_url)
    app.task(wake, name=TASK_NAME, shared=False)
    worker = thread_worker(app, [queue_name(store, kind) for kind in kinds], concurrency=1)
    with runner:
        worker.start()
    return int(worker.exitcode or 0)


def thread_worker(
    app: Celery, queues: list[str], concurrency: int, on_shutdown: Callable[[], None] = lambda: None
) -> Any:
    """A Celery worker that handles each message on a thread. It has not started yet."""

    def keep_our_logging(**_: object) -> None:
        """Celery leaves logging alone if this signal has a receiver."""

    signals.setup_logging.connect(keep_our_logging, weak=False)
    signals.worker_shutting_down.connect(lambda **_: on_shutdown(), weak=False)
    return app.Worker(
        queues=queues,
        pool="threads",
        concurrency=concurrency,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
