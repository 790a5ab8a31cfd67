"""Errors as vroom-express answers with them."""

from collections.abc import Mapping
from typing import Any

from wellworn.errors import WellwornError
from wellworn.formats.base import Json

INTERNAL, INPUT, ROUTING, TOO_LARGE = 1, 2, 3, 4

NO_OSRM = "no_osrm"
"""The code of an `InputError` for a request that needs roads from a service that has none."""


class RoutingError(WellwornError):
    """The roads that a VROOM request needs cannot be had."""

    title, code = "Routing error", "routing"


def write_error(details: Mapping[str, Any]) -> tuple[int, Json]:
    """The status and the body for an error's problem details. A status that vroom-express lacks stays as it is."""
    status = details["status"]
    if details["code"] in (RoutingError.code, NO_OSRM):
        code = ROUTING
    elif status == 413:
        code = TOO_LARGE
    elif status == 429 or status >= 500:
        code = INTERNAL
    else:
        code = INPUT
    return 400 if status == 422 else status, {"code": code, "error": details["detail"]}
