"""Who may do what: two bearer keys, or with no key, anyone but a web page from elsewhere."""

import hmac
from ipaddress import ip_address
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from wellworn_service.context import service_of
from wellworn_service.http.problems import ForbiddenError, UnauthorizedError
from wellworn_service.settings import ServiceSettings


def require_admin(request: Request) -> None:
    """For a route that depends on `READER`, and finds that it needs more."""
    if not request.state.is_admin:
        raise ForbiddenError("this needs the key in WELLWORN_ADMIN_KEY")


_BEARER = HTTPBearer(scheme_name="key", description="Needed if the operator has set one.", auto_error=False)


async def _admit(request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> None:
    settings = service_of(request).settings
    if not settings.has_keys:
        _refuse_foreign_page(request, settings)
        request.state.is_admin = True
        return
    if bearer is None:
        raise UnauthorizedError("send a key as the header 'Authorization: Bearer KEY'")
    is_admin = _matches(bearer.credentials, settings.admin_key)
    is_reader = _matches(bearer.credentials, settings.api_key)
    request.state.is_admin = is_admin
    if not (is_reader or is_admin):
        raise UnauthorizedError("the key is wrong")


READER = Depends(_admit)


async def _admin(request: Request, _: Annotated[None, READER]) -> None:
    require_admin(request)


ADMIN = Depends(_admin)


def _matches(given: str, key: str | None) -> bool:
    return key is not None and hmac.compare_digest(given.encode(), key.encode())


def _refuse_foreign_page(request: Request, settings: ServiceSettings) -> None:
    """A browser lets any page post to a local service, and says in `Origin` which page did.

    A page that has pointed its own DNS name at the service is of the same origin, but gives itself away in `Host`.
    Where the operator has opened the service to a network, programs may use any name for it.
    """
    host = request.headers.get("host", "localhost").lower()
    origin = request.headers.get("origin")
    if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
        raise ForbiddenError("a page from another origin may not use this service", code="foreign_origin")
    if origin is None and settings.allow_anonymous:
        return
    name = _without_port(host)
    if name not in settings.allowed_hosts and not _is_address(name):
        message = "to reach the service by this name, set a key, or add the name to WELLWORN_ALLOWED_HOSTS"
        raise ForbiddenError(message, code="foreign_host")


def _without_port(host: str) -> str:
    if host.startswith("["):  # An IPv6 address, as in [::1]:8000.
        address, _, _ = host[1:].partition("]")
        return address
    name, _, _ = host.partition(":")
    return name


def _is_address(name: str) -> bool:
    """Whether no DNS server decides where the name leads."""
    try:
        ip_address(name)
    except ValueError:
        return name == "localhost"
    return True
