"""Celery's part: a message only wakes a worker, which then claims its work from SQL.

Updates and jobs each have a queue, so that a worker may take one kind alone, and neither waits behind the other. The
queue of jobs is called `solves`.
"""

import logging
import os
from collections.abc import Callable, Collection
from contextlib import ExitStack
from functools import partial
from threading import Semaphore
from typing import Any, Literal, get_args

from celery import Celery, signals
from kombu.exceptions import OperationalError

from wellworn.errors import WellwornError
from wellworn.problem.plain import Problem
from wellworn.store.redis_url import Broker, reaching_redis
from wellworn.store.store import Store
from wellworn_worker.loop import Loop
from wellworn_worker.runner import RECONCILE_SECONDS, Runner
from wellworn_worker.solves import SolveRunner
from wellworn_worker.updates import Updates

log = logging.getLogger(__name__)

TASK_NAME = "wellworn.update"
SOLVE_TASK_NAME = "wellworn.solve"

Queue = Literal["updates", "solves"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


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
    names = [name for name in os.environ if name.startswith("CELERY_")]
    for name in names:
        os.environ.pop(name, None)


def queue_name(store: Store, queue: Queue) -> str:
    """Each database has its own queues, so that installations can share a Redis."""
    return f"wellworn:{store.database.id}:{queue}"


def call_workers(app: Celery, store: Store, queues: Collection[Queue] = QUEUES) -> None:
    """Sends a message for each problem whose next task no worker holds, and one if a job waits.

    One too many does no harm.
    """
    with reaching_redis(OperationalError):
        if "updates" in queues:
            for problem in store.leases.due():
                app.send_task(TASK_NAME, [problem], queue=queue_name(store, "updates"))
        if "solves" in queues and store.solves.is_any_due():
            app.send_task(SOLVE_TASK_NAME, queue=queue_name(store, "solves"))


def run_worker(store: Store, concurrency: int, queues: Collection[Queue] = QUEUES) -> int:
    """Works until it is told to stop, and returns the exit status. `concurrency` counts updates alone."""
    app = celery_app(store)
    updates = Updates(store)
    solves = SolveRunner(store)
    room_for_updates = Semaphore(concurrency)

    def update(problem: Problem) -> None:
        if not room_for_updates.acquire(blocking=False):
            return  # The message is sent again.
        try:
            updates.run_next(problem)
        except WellwornError as error:
            log.warning("%s updates: %s", problem, error)
        finally:
            room_for_updates.release()

    def solve() -> None:
        solves.wake()

    app.task(update, name=TASK_NAME, shared=False)
    app.task(solve, name=SOLVE_TASK_NAME, shared=False)
    threads = concurrency
    if "solves" in queues:
        threads += 1  # One stays free for the messages about jobs.
    queue_names = [queue_name(store, queue) for queue in queues]
    worker = thread_worker(app, queue_names, threads, updates.stop)

    loops = []
    if "updates" in queues:
        resend_lost_messages = partial(call_workers, app, store, ["updates"])
        loops.append(Loop("reconciling", resend_lost_messages, RECONCILE_SECONDS))
    with ExitStack() as running:
        running.enter_context(Runner(store, loops, updates))
        if "solves" in queues:
            running.enter_context(solves)
        worker.start()
    return int(worker.exitcode or 0)


def thread_worker(app: Celery, queues: list[str], concurrency: int, on_shutdown: Callable[[], None]) -> Any:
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
