"""Where a process that queues tasks has them run: on Celery workers, or in its own child processes."""

from functools import partial

from wellworn.problem.plain import PROBLEMS, Problem
from wellworn.store.store import Store
from wellworn_worker.loop import Loop
from wellworn_worker.runner import RECONCILE_SECONDS, Runner
from wellworn_worker.updates import Updates


def runner_for(store: Store) -> Runner:
    """With Redis, a runner that calls Celery workers; without, one that runs updates in its own child processes."""
    if store.settings.redis_url is None:
        return _embedded_runner(store)

    from wellworn_worker.celery_app import call_workers, celery_app

    # Only when woken: workers send again whatever is lost, and with none running no messages should pile up.
    send_messages = partial(call_workers, celery_app(store), store)
    return Runner(store, [Loop("calling workers", send_messages, seconds=None)])


def _embedded_runner(store: Store) -> Runner:
    updates = Updates(store)

    def run_due(problem: Problem) -> None:
        if problem in store.leases.due():
            updates.run_next(problem)

    loops = [Loop(f"{problem} updates", partial(run_due, problem), RECONCILE_SECONDS) for problem in PROBLEMS]
    return Runner(store, loops, updates)
