"""Where a process that queues work has it run: on Celery workers, or by itself."""

from collections.abc import Callable
from functools import partial

from wellworn.problem.instance import Instance
from wellworn.store.store import Store
from wellworn_worker.loop import Loop, Runner
from wellworn_worker.solves import job_loop
from wellworn_worker.updates import update_loop


def runner_for(store: Store, read_job: Callable[[bytes], Instance] | None = None) -> Runner:
    """With Redis, a runner that calls Celery workers. Without, one that runs updates, and with `read_job` jobs too."""
    if store.settings.redis_url is None:
        job_loops = [job_loop(store, read_job)] if read_job else []
        return Runner(store, [update_loop(store), *job_loops])

    from wellworn_worker.celery_app import call_workers

    return Runner(store, [Loop("calling workers", partial(call_workers, store), seconds=None)])
