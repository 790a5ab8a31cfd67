"""Middleware that holds request bodies to their limits as they arrive, and inflates those that are compressed."""

import asyncio
from contextlib import suppress

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellworn.errors import TooLargeError
from wellworn_service.execution.counts import Counts
from wellworn_service.http.inflating import ENCODINGS, Inflater
from wellworn_service.http.problems import BusyError, StalledError

LARGE_BODY_BYTES = 512 * 1024
"""A larger body counts against the replica's memory for bodies, and is never quick work."""

_FULL_BODIES_AT_ONCE = 2
_STALL_SECONDS = 30
_DISCARD_SECONDS = 10


class BodyLimits:
    """Raises from `receive` when a body is too large, stalls, or finds the memory for large bodies taken."""

    def __init__(self, app: ASGIApp, max_body_bytes: int, counts: Counts) -> None:
        self._app = app
        self._limit = max_body_bytes
        self._counts = counts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        upload = _Upload(Headers(scope=scope), receive, send, self._limit, self._counts)
        try:
            return await self._app(scope, upload.receive, upload.send)
        finally:
            upload.release()


class _Upload:
    """One request's body as it arrives. It stands between the server and the application, in both directions."""

    def __init__(self, headers: Headers, receive: Receive, send: Send, limit: int, counts: Counts) -> None:
        self._receive = receive
        self._send = send
        self._limit = limit
        self._counts = counts
        self._announced_bytes = int(headers.get("content-length", 0))
        self._is_unread = self._announced_bytes > 0 or "transfer-encoding" in headers
        self._inflater = Inflater() if headers.get("content-encoding", "").lower() in ENCODINGS else None
        self._received_bytes = 0
        self._inflated_bytes = 0
        self._held_bytes = 0
        """This body's share of the replica's count of `body_bytes`."""

    async def receive(self) -> Message:
        if not self._is_unread:
            return await self._receive()
        self._check(self._announced_bytes)
        try:
            async with asyncio.timeout(_STALL_SECONDS):
                message = await self._next_part()
        except TimeoutError:
            raise StalledError(f"no more of the body came for {_STALL_SECONDS} seconds") from None
        self._received_bytes += len(message.get("body", b""))
        self._hold(self._received_bytes)
        if self._inflater is None or message["type"] != "http.request":
            return message
        inflated = bytearray()
        for piece in self._inflater.pieces(message.get("body", b""), is_last=not self._is_unread):
            self._inflated_bytes += len(piece)
            self._hold(self._inflated_bytes)
            inflated += piece
            await asyncio.sleep(0)  # Other requests have their turn.
        return {**message, "body": inflated}

    async def send(self, message: Message) -> None:
        """Sends an early answer at once, but ends it only when the caller has finished writing.

        Many clients write all of a body before they read. If the connection closed under them, they would see a
        broken pipe in place of the refusal.
        """
        ends_the_answer = message["type"] == "http.response.body" and not message.get("more_body")
        if not (ends_the_answer and self._is_unread):
            return await self._send(message)
        await self._send({**message, "more_body": True})
        self.release()
        with suppress(TimeoutError):
            async with asyncio.timeout(_DISCARD_SECONDS):
                while self._is_unread:
                    await self._next_part()
        return await self._send({"type": "http.response.body"})

    def release(self) -> None:
        self._counts.add("body_bytes", -self._held_bytes)
        self._held_bytes = 0

    async def _next_part(self) -> Message:
        message = await self._receive()
        self._is_unread = message.get("more_body", False)
        return message

    def _check(self, size: int) -> None:
        if size > self._limit:
            raise TooLargeError(f"the body is larger than the limit of {self._limit:,} bytes")

    def _hold(self, size: int) -> None:
        """Small bodies take no room, so that large ones cannot keep them out."""
        self._check(size)
        if size <= max(LARGE_BODY_BYTES, self._held_bytes):
            return
        growth = size - self._held_bytes
        if self._counts.total("body_bytes") + growth > _FULL_BODIES_AT_ONCE * self._limit:
            raise BusyError("the service is holding as many large bodies as it can")
        self._counts.add("body_bytes", growth)
        self._held_bytes = size
