"""`wellworn worker`"""

import logging

import click
from tenacity import Retrying, before_sleep_log, retry_if_exception_type, wait_fixed

from wellworn import logs
from wellworn.errors import InputError, UnavailableError
from wellworn.policies.gpu import check_device
from wellworn.problem.plain import PROBLEMS
from wellworn.store.settings import StoreSettings
from wellworn.store.store import Store
from wellworn_worker.celery_app import KINDS, Kind, run_worker

log = logging.getLogger(__name__)

_through_outages = Retrying(
    retry=retry_if_exception_type(UnavailableError),
    wait=wait_fixed(2),
    before_sleep=before_sleep_log(log, logging.WARNING),
)


@click.command("worker")
@click.option(
    "--concurrency",
    type=click.IntRange(1, 256),
    default=len(PROBLEMS),
    show_default=True,
    help="Updates at once, one for each problem at most; or runs of an experiment.",
)
@click.option("--experiments", is_flag=True, help="Take the runs of `wellworn experiment --workers`, and no updates.")
@click.option("--only", type=click.Choice(KINDS), help="Take only updates, or only jobs (solves). By default, both.")
def command(concurrency: int, experiments: bool, only: Kind | None) -> None:
    """Run updates and jobs as a Celery worker. It needs WELLWORN_REDIS_URL."""
    if only and experiments:
        raise InputError("--only cannot be used with --experiments")
    if concurrency > len(PROBLEMS) and not experiments:
        raise InputError(f"--concurrency must be {len(PROBLEMS)} at most: the updates of one problem run in order")
    settings = StoreSettings.load()
    if settings.redis_url is None:
        raise InputError("a worker needs WELLWORN_REDIS_URL; without Redis, `wellworn serve` runs updates by itself")
    check_device(settings.device)
    logs.configure()
    if experiments:
        from wellworn_worker.experiments import run_experiment_worker

        raise SystemExit(run_experiment_worker(settings, concurrency))
    with Store(settings) as store:
        _through_outages(store.prepare)
        log.info("the worker is starting")
        raise SystemExit(run_worker(store, concurrency, [only] if only else KINDS))
