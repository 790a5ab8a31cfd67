"""Middleware that gives each request an id, turns failures into answers, and logs and counts the result."""

import asyncio
import logging
import re
import secrets
import time
import traceback

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from wellworn.jobs.solve_summary import log_fields
from wellworn.logs import request_id
from wellworn_service.http.problems import ShuttingDownError, problem_response
from wellworn_service.metrics import Metrics

_USABLE_ID = re.compile(r"[\w.:=-]{1,128}", re.ASCII)
_PROBES = {"/healthz", "/readyz", "/metrics"}

logger = logging.getLogger("wellworn_service.requests")


class RequestLog:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self._app = app
        self._metrics = metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started = time.perf_counter()
        identifier = _given_or_new_id(scope)
        request_id.set(identifier)
        status = 0  # Until the answer begins.
        code = None

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                own_headers = [(b"x-request-id", identifier.encode()), (b"x-content-type-options", b"nosniff")]
                message["headers"] = [*message["headers"], *own_headers]
            await send(message)

        try:
            await self._serve(scope, receive, send_with_id)
        except Exception as error:
            if status:  # It is too late for another answer.
                raise
            code, response = problem_response(error, scope.get("path", ""))
            traceback.clear_frames(error.__traceback__)  # They hold the body, in cycles that outlast the request.
            await response(scope, receive, send_with_id)
        self._record(scope, status, code, time.perf_counter() - started)
        return None

    async def _serve(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await self._app(scope, receive, send)
        except asyncio.CancelledError:
            raise ShuttingDownError from None

    def _record(self, scope: Scope, status: int, code: str | None, seconds: float) -> None:
        # The route's template, never the path: a caller chooses that, so it is neither bounded nor free of ids.
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(route, status)
        if code:
            self._metrics.count_error(code)
        if code or route not in _PROBES:
            fields = {"method": scope["method"], "route": route, "status": status, "code": code}
            fields["ms"] = round(seconds * 1000, 1)
            if solves := scope.get("state", {}).get("solves"):
                fields |= log_fields(solves)
            logger.info("request", extra={"fields": fields})


def _given_or_new_id(scope: Scope) -> str:
    given = Headers(scope=scope).get("x-request-id", "")
    return given if _USABLE_ID.fullmatch(given) else secrets.token_hex(8)
