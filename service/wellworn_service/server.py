"""Runs the application on a socket until it is told to stop."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable
from functools import partial
from types import FrameType
from typing import Any, cast

import uvicorn

from wellworn_service.app import create_app
from wellworn_service.context import Service
from wellworn_service.http.connections import BoundedConnection

_KEEP_ALIVE_SECONDS = 75
"""Longer than the usual proxies keep an idle connection, so that none sends a request down one that is closing."""


def exit_on_stop_signals() -> None:
    """Uvicorn raises the signal again when it is done, which would end the process before its callers clean up."""
    for stop_signal in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop_signal, lambda *_: sys.exit())


def serve(service: Service, listener: socket.socket, on_shutdown: Callable[[], None] = lambda: None) -> None:
    """On SIGTERM or SIGINT it takes no new connection, and gives running requests `shutdown_seconds` to finish.

    Meanwhile it runs `on_shutdown` on a thread, and waits for that too.
    """
    exit_on_stop_signals()
    config = uvicorn.Config(
        create_app(service),
        lifespan="on",
        http=cast(Any, partial(BoundedConnection, header_seconds=service.settings.header_seconds)),
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=service.settings.shutdown_seconds,
    )
    _Server(config, service, on_shutdown).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service, on_shutdown: Callable[[], None]) -> None:
        super().__init__(config)
        self._service = service
        self._on_shutdown = on_shutdown

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        stop_searches = self._service.pool.stopping.set
        asyncio.get_running_loop().call_later(self._service.settings.shutdown_seconds, stop_searches)
        await asyncio.gather(super().shutdown(sockets), asyncio.to_thread(self._on_shutdown))

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        """A second Ctrl-C ends the searches too."""
        super().handle_exit(sig, frame)
        if self.force_exit:
            self._service.pool.stopping.set()
