"""The errors that callers can act on. Each carries the status and the stable code of its HTTP answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong with an input: where (`stops[3].demand`), what, and at which stop id."""

    field: str
    message: str
    stop: str | int | None = None

    def __str__(self) -> str:
        stop = "" if self.stop is None else f" (stop {self.stop!r})"
        return f"{self.field}{stop}: {self.message}" if self.field else self.message


class WellwornError(Exception):
    """The base of every error that Wellworn raises on purpose."""

    status: ClassVar[int] = 500
    title: ClassVar[str] = "Internal error"
    code: str = "internal"

    def __init__(self, detail: str = "", *, faults: Sequence[Fault] = (), code: str | None = None) -> None:
        self.faults = tuple(faults)
        self.detail = detail or "; ".join(map(str, self.faults))
        self.code = code or self.code
        super().__init__(self.detail)

    def to_dict(self) -> dict[str, Any]:
        """The error as RFC 9457 problem details."""
        errors = [{"field": fault.field, "stop": fault.stop, "message": fault.message} for fault in self.faults]
        return {"title": self.title, "status": self.status, "code": self.code, "detail": self.detail, "errors": errors}


class MalformedError(WellwornError):
    status, title, code = 400, "Not JSON", "malformed_json"


class NotFoundError(WellwornError):
    status, title, code = 404, "Not found", "not_found"


class ConflictError(WellwornError):
    status, title, code = 409, "Conflict", "conflict"


class GoneError(WellwornError):
    status, title, code = 410, "Gone", "gone"


class TooLargeError(WellwornError):
    status, title, code = 413, "Too large", "too_large"


class InputError(WellwornError):
    status, title, code = 422, "Invalid input", "invalid_input"


class UnavailableError(WellwornError):
    status, title, code = 503, "Unavailable", "unavailable"


class CorruptError(WellwornError):
    """A stored checkpoint, buffer or evaluation set is damaged, or comes from a newer release."""

    status, title, code = 503, "Stored data cannot be read", "corrupt_data"


class CancelledError(WellwornError):
    """A solve was stopped, because its caller has gone or the process is ending."""

    status, title, code = 503, "Stopped", "cancelled"


class TrainingError(WellwornError):
    """Training cannot go on, as when the loss is not a number."""

    title, code = "Training failed", "training_failed"
