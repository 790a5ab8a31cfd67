"""`wellworn serve`."""

import gc
import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from tempfile import TemporaryDirectory

import click

from wellworn import logs
from wellworn.errors import UnavailableError
from wellworn_service.execution.processes import launch_fork_server
from wellworn_service.http.listening import listen
from wellworn_service.settings import ServiceSettings


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="Beyond loopback, a key must be set.")
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535))
def command(host: str, port: int) -> None:
    """Run the HTTP service.

    Its settings are the WELLWORN_* variables. With none, it keeps everything in your data folder.
    """
    settings = ServiceSettings.load()
    logs.configure()
    with listen(host, port, settings) as listener, _folder_for_metrics(settings):
        launch_fork_server()
        _serve(settings, listener)


@contextmanager
def _folder_for_metrics(settings: ServiceSettings) -> Iterator[None]:
    """Where several processes keep their counters. Prometheus's library reads the variable when it is imported."""
    if settings.server_processes == 1:
        yield
        return
    with TemporaryDirectory(prefix="wellworn-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        yield


def _serve(settings: ServiceSettings, listener: socket.socket) -> None:
    """These imports take seconds, so they come after the checks that may refuse to start."""
    gc.disable()  # Until the application has started: it would find next to nothing, and take a tenth of the time.
    from wellworn.policies import gpu
    from wellworn.store.store import Store
    from wellworn_service.execution.pool import read_stored_job
    from wellworn_service.execution.replica import serve_replica
    from wellworn_worker.choice import runner_for

    gpu.warm_up(settings.device)
    with Store(settings) as store:
        with suppress(UnavailableError):  # The service keeps trying, and is not ready until then.
            store.prepare()
        with runner_for(store, read_stored_job) as runner:
            serve_replica(settings, store, runner.wake, listener)
