"""Reaching Redis. `WELLWORN_REDIS_URL` has one meaning, redis-py's, for the buffers and for Celery alike."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from redis import Redis, RedisError

from wellworn.errors import Fault, InputError, UnavailableError

_SOCKET_OPTIONS = (
    "client_name",
    "health_check_interval",
    "retry_on_timeout",
    "socket_connect_timeout",
    "socket_keepalive",
    "socket_timeout",
)


def redis_client(url: str, *, socket_timeout: float) -> Redis:
    """A client that has not connected yet. The URL's own options win. One that redis-py lacks is an `InputError`."""
    try:
        client = Redis.from_url(url, socket_connect_timeout=2, socket_timeout=socket_timeout)
        pool = client.connection_pool
        pool.connection_class(**pool.connection_kwargs)  # Otherwise a bad option would fail the first command.
    except (RedisError, TypeError, ValueError) as error:
        raise InputError(faults=[Fault("WELLWORN_REDIS_URL", str(error))]) from None
    return client


@contextmanager
def reaching_redis(*other_errors: type[Exception]) -> Iterator[None]:
    """Turns redis-py's errors into `UnavailableError`, and also `other_errors`, such as Celery's."""
    outages: tuple[type[Exception], ...] = (RedisError, *other_errors)
    try:
        yield
    except outages as error:
        raise UnavailableError(f"Redis is unavailable: {error}", code="redis_unavailable") from error


@dataclass(frozen=True, repr=False)
class Broker:
    """A Redis URL in the parts that Celery takes. Given the URL, it would miss options and trust any certificate."""

    url: str
    tls_options: dict[str, Any] | None
    socket_options: dict[str, Any]

    @classmethod
    def at(cls, url: str) -> "Broker":
        options = redis_client(url, socket_timeout=2).connection_pool.connection_kwargs
        user = quote(options.get("username") or "", safe="")
        password = quote(options.get("password") or "", safe="")
        host = options.get("host", "localhost")
        if ":" in host:
            host = f"[{host}]"
        port = options.get("port", 6379)
        database = options.get("db", 0)
        address = f"{user}:{password}@{host}:{port}/{database}"
        socket_options = {name: options[name] for name in _SOCKET_OPTIONS if name in options}
        if not url.startswith("rediss://"):
            return cls(f"redis://{address}", None, socket_options)
        given = {name: value for name, value in options.items() if name.startswith("ssl_")}
        verified = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
        return cls(f"rediss://{address}", verified | given, socket_options)
