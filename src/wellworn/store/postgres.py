"""Connections to PostgreSQL that give up on a server that has frozen.

Such a server's kernel still accepts connections and acknowledges packets, so no TCP or server timeout ends the wait.
"""

import math
import time
from threading import Lock
from typing import Any, TypeVar

import psycopg
from psycopg.abc import PQGen
from sqlalchemy import Engine, event, exc

_PING_SECONDS = 2.0
"""For an empty statement, unless the URL has a longer `connect_timeout`."""
_STATEMENT_SECONDS = 60.0
"""For any other, which may be waiting for a lock or writing a large day."""
_PAUSE_SECONDS = 0.5
"""After a server was found silent, no new connection is tried for so long."""

_Result = TypeVar("_Result")


class _Server:
    """What the connections of one engine know together, so that a few callers wait for a frozen server, and not all."""

    def __init__(self, ping_seconds: float) -> None:
        self.ping_seconds = ping_seconds
        self.found_silent_at = -math.inf
        self._answered_at = -math.inf
        self._trying_again = Lock()

    def note_silence(self) -> None:
        self.found_silent_at = time.monotonic()

    def connect(self, *arguments: Any, **options: Any) -> "_Connection":
        if self._answered_at >= self.found_silent_at:
            return self._connect(*arguments, **options)
        is_too_soon = time.monotonic() < self.found_silent_at + _PAUSE_SECONDS
        if is_too_soon or not self._trying_again.acquire(blocking=False):
            raise psycopg.OperationalError("the server does not answer")
        try:
            return self._connect(*arguments, **options)
        finally:
            self._trying_again.release()

    def _connect(self, *arguments: Any, **options: Any) -> "_Connection":
        try:
            connection = _Connection.connect(*arguments, **options)
        except psycopg.errors.ConnectionTimeout:
            self.note_silence()
            raise
        self._answered_at = time.monotonic()
        connection.server = self
        return connection


class _Connection(psycopg.Connection[Any]):
    server: _Server
    _patience = _STATEMENT_SECONDS

    def ping(self) -> None:
        self._patience = self.server.ping_seconds
        self.autocommit = True
        self.execute("")
        self.autocommit = False
        self._patience = _STATEMENT_SECONDS

    def wait(self, gen: PQGen[_Result], *arguments: Any, **options: Any) -> _Result:
        return super().wait(self._until_silent(gen), *arguments, **options)

    def _until_silent(self, exchange: PQGen[_Result]) -> PQGen[_Result]:
        """psycopg resumes an exchange when its socket is ready, and ten times a second with nothing while it is not."""
        heard_at = time.monotonic()
        try:
            awaited = next(exchange)
            while True:
                ready = yield awaited
                if ready:
                    heard_at = time.monotonic()
                elif self._has_waited_enough(heard_at):
                    self.server.note_silence()
                    self.pgconn.finish()
                    raise psycopg.OperationalError("the server does not answer")
                awaited = exchange.send(ready)
        except StopIteration as end:
            result: _Result = end.value
            return result

    def _has_waited_enough(self, heard_at: float) -> bool:
        others_found_it_silent = self.server.found_silent_at > heard_at
        patience = self.server.ping_seconds if others_found_it_silent else self._patience
        return time.monotonic() > heard_at + patience


def watch_for_silence(engine: Engine) -> None:
    """Each transaction of the engine then begins with a ping, in place of SQLAlchemy's, which has no time limit."""
    connect_seconds = float(str(engine.url.query.get("connect_timeout", 0)))
    server = _Server(ping_seconds=max(_PING_SECONDS, connect_seconds))

    def connect(dialect: object, record: object, arguments: tuple[Any, ...], options: dict[str, Any]) -> _Connection:
        return server.connect(*arguments, **options)

    def ping(connection: _Connection, *_: object) -> None:
        try:
            connection.ping()
        except psycopg.Error as error:
            raise exc.InvalidatePoolError from error  # The pool drops all its connections, and tries a new one.

    event.listen(engine, "do_connect", connect)
    event.listen(engine, "checkout", ping)
