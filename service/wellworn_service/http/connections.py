"""Uvicorn's HTTP connections, with the bounds on a request's header that it lacks."""

import asyncio
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

_MAX_HEADER_BYTES = 64 * 1024


class BoundedConnection(HttpToolsProtocol):
    """Closes if a whole header does not come within `header_seconds` of the connecting, or of its own first byte.

    Uvicorn itself times only the silence between two requests, and `BodyLimits` the body.
    """

    def __init__(self, *args: Any, header_seconds: float, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._header_seconds = header_seconds
        self._header_timer: asyncio.TimerHandle | None = None
        self._header_bytes = 0

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_header()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_awaiting_header()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        is_between_requests = self.cycle is None or self.cycle.response_complete
        if is_between_requests and not self.transport.is_closing():
            self._await_header()
            self._header_bytes += len(data)
            if self._header_bytes > _MAX_HEADER_BYTES:
                self.send_400_response(f"The request's header is larger than {_MAX_HEADER_BYTES:,} bytes.")

    def on_headers_complete(self) -> None:
        self._stop_awaiting_header()
        super().on_headers_complete()

    def _await_header(self) -> None:
        if self._header_timer is None:
            self._header_timer = self.loop.call_later(self._header_seconds, self.transport.close)

    def _stop_awaiting_header(self) -> None:
        if self._header_timer is not None:
            self._header_timer.cancel()
        self._header_timer = None
        self._header_bytes = 0
