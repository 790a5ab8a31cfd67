"""Runs the application on a socket until it is told to stop."""

import asyncio
import logging
import multiprocessing
import signal
import socket
import sys

import uvicorn

from wellworn_service.app import create_app
from wellworn_service.context import Service

_KEEP_ALIVE_SECONDS = 75
"""Longer than the usual proxies keep an idle connection, so that none sends a request down one that is closing."""

logger = logging.getLogger(__name__)


def serve(service: Service, listener: socket.socket) -> None:
    """On SIGTERM or SIGINT it takes no new connection, and gives running requests `shutdown_seconds` to finish."""
    # Uvicorn raises the signal again when it is done, which would end the process before its callers clean up.
    for stop_signal in signal.SIGINT, signal.SIGTERM:
        signal.signal(stop_signal, lambda *_: sys.exit())
    config = uvicorn.Config(
        create_app(service),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=service.settings.shutdown_seconds,
    )
    host, port, *_ = listener.getsockname()
    logger.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    try:
        _Server(config, service).run([listener])
    finally:
        for process in multiprocessing.active_children():  # Their callers have been answered.
            process.kill()


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service) -> None:
        super().__init__(config)
        self._service = service

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        grace = self._service.settings.search_shutdown_seconds
        asyncio.get_running_loop().call_later(grace, self._service.pool.stopping.set)
        await super().shutdown(sockets)
