"""Who may do what: two bearer keys, or with no key, anyone but a web page from elsewhere."""

import hmac
from ipaddress import ip_address
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from wellworn.errors import WellwornError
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
        request.state.is_admin = _foreign_origin(request) is None
        return
    # The clients of openrouteservice send the key alone.
    key = request.headers.get("authorization") if bearer is None else bearer.credentials
    if not key:
        raise UnauthorizedError("send a key as the header 'Authorization: Bearer KEY'")
    is_admin = _matches(key, settings.admin_key)
    is_reader = _matches(key, settings.api_key)
    request.state.is_admin = is_admin
    if not (is_reader or is_admin):
        raise UnauthorizedError("the key is wrong")


READER = Depends(_admit)


async def is_reader(request: Request) -> bool:
    """For a route that anyone may call, but that tells more to those whom `READER` admits."""
    try:
        await _admit(request, await _BEARER(request))
    except WellwornError:
        return False
    return True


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
    origin = _foreign_origin(request)
    if origin is not None and settings.allowed_origins.isdisjoint({origin, "*"}):
        message = "a page from another origin may use this service only if it is in WELLWORN_ALLOWED_ORIGINS"
        raise ForbiddenError(message, code="foreign_origin")
    is_own_page = origin is None and "origin" in request.headers
    if settings.allow_anonymous and not is_own_page:
        return
    name = _without_port(_host(request))
    if name not in settings.allowed_hosts and not _is_address(name):
        message = "to reach the service by this name, set a key, or add the name to WELLWORN_ALLOWED_HOSTS"
        raise ForbiddenError(message, code="foreign_host")


def _foreign_origin(request: Request) -> str | None:
    """That of the page that sent the request, unless the page is the service's own."""
    origin = request.headers.get("origin")
    own_origins = (f"http://{_host(request)}", f"https://{_host(request)}")
    return None if origin is None or origin.lower() in own_origins else origin.lower()


def _host(request: Request) -> str:
    return request.headers.get("host", "localhost").lower()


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
