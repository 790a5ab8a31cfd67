"""`wellworn serve`."""

import gc
import socket
from contextlib import suppress

import click

from wellworn.errors import UnavailableError
from wellworn.jobs import logs
from wellworn_service.execution.processes import launch_fork_server
from wellworn_service.listening import listen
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
    with listen(host, port, settings) as listener:
        launch_fork_server()
        _serve(settings, listener)


def _serve(settings: ServiceSettings, listener: socket.socket) -> None:
    """These imports take seconds, so they come after the checks that may refuse to start."""
    gc.disable()  # Until the application has started: it would find next to nothing, and take a tenth of the time.
    from wellworn.decoding import gpu
    from wellworn.store.store import Store
    from wellworn_service.context import Service
    from wellworn_service.server import serve
    from wellworn_worker.runner import runner_for

    gpu.warm_up(settings.device)
    with Store(settings) as store:
        with suppress(UnavailableError):  # The service keeps trying, and is not ready until then.
            store.prepare()
        with runner_for(store) as runner:
            serve(Service(settings, store, runner.wake), listener)
