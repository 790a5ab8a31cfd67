"""The listening socket, and who could reach it."""

import socket
from ipaddress import ip_address

from wellworn.errors import InputError
from wellworn_service.settings import ServiceSettings


def listen(host: str, port: int, settings: ServiceSettings) -> socket.socket:
    check_exposure(host, settings)
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None


def check_exposure(host: str, settings: ServiceSettings) -> None:
    """Refuses to open a service without keys to the network by accident."""
    if not (settings.has_keys or settings.allow_anonymous or _is_loopback(host)):
        raise InputError(
            f"anyone who can reach {host} could replace the model: set WELLWORN_API_KEY and WELLWORN_ADMIN_KEY, "
            "or WELLWORN_ALLOW_ANONYMOUS=true if that is what you want"
        )


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
