"""Every failure as RFC 9457 problem details, and the errors that only a server has."""

import logging
from http import HTTPStatus

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from wellworn import logs
from wellworn.errors import Fault, InputError, NotFoundError, TooLargeError, UnavailableError, WellwornError
from wellworn.formats.vroom.errors import write_error
from wellworn_service.http.responses import JsonResponse

MEDIA_TYPE = "application/problem+json"
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "5"}}

logger = logging.getLogger(__name__)


class UnauthorizedError(WellwornError):
    status, title, code = 401, "Unauthorized", "unauthorized"


class ForbiddenError(WellwornError):
    status, title, code = 403, "Forbidden", "forbidden"


class StalledError(WellwornError):
    status, title, code = 408, "Request timeout", "body_stalled"


class BusyError(WellwornError):
    status, title, code = 429, "Busy", "busy"


class AbandonedError(WellwornError):
    """Seen only in logs and metrics, under the status that nginx made customary."""

    status, title, code = 499, "The caller left", "abandoned"


class ShuttingDownError(UnavailableError):
    def __init__(self) -> None:
        super().__init__("the service is shutting down", code="shutting_down")


def as_known(error: Exception) -> WellwornError:
    """The error that a caller is told of. One that nobody expected is logged, and its text is kept from the caller."""
    match error:
        case WellwornError():
            return error
        case RequestValidationError():
            faults = [Fault(str(found["loc"][-1]), found["msg"]) for found in error.errors()]
            return InputError(faults=faults)
        case HTTPException(status_code=404):
            return NotFoundError("there is no such route; /openapi.json lists them")
        case MemoryError():
            return TooLargeError("the request needs more memory than the service has", code="out_of_memory")
    return logs.report_unexpected(logger, error)


def problem_response(error: Exception, path: str = "") -> tuple[str, Response]:
    """The error's code, and its answer. Under `/vroom` that is in VROOM's format."""
    if isinstance(error, HTTPException) and error.status_code != 404:
        status = HTTPStatus(error.status_code)
        details = WellwornError(error.detail, code=status.name.lower()).to_dict()
        details |= {"title": status.phrase, "status": status.value}
        headers = error.headers
    else:
        details = as_known(error).to_dict()
        headers = _HEADERS.get(details["status"])
    if path in ("/vroom", "/optimization") or path.startswith("/vroom/"):
        status_code, body = write_error(details)
        return details["code"], JsonResponse(body, status_code, headers)
    return details["code"], JsonResponse(details, details["status"], headers, MEDIA_TYPE)
