"""One JSON object a line on stderr, from the service, the workers and their children alike."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

import orjson

from wellworn.errors import WellwornError

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)


class JsonFormatter(logging.Formatter):
    """Adds `extra={"fields": {…}}` to the line.

    Of an exception it gives the type and the frames but not the text, which may quote a customer's places. CUDA's
    errors quote none, and only their text tells them apart.
    """

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **getattr(record, "fields", {}),
        }
        error = record.exc_info[1] if record.exc_info else None
        if error is not None:
            line["exception"] = type(error).__name__
            if str(error).startswith("CUDA "):
                line["cause"] = str(error).partition("\n")[0]
            frames = traceback.extract_tb(error.__traceback__)
            line["frames"] = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
        return orjson.dumps(line).decode()


def report_unexpected(log: logging.Logger, error: Exception) -> WellwornError:
    """Logs the error, and returns one to give the caller in its place: its text may quote a customer's places."""
    log.error("unexpected error", exc_info=error)
    return WellwornError("this is a fault in Wellworn; the log has it under the request's X-Request-ID")


def configure(level: int = logging.INFO) -> None:
    """Other libraries are heard only from warnings up: below that, HTTP clients log URLs, and OSRM's hold places."""
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in "wellworn", "wellworn_service", "wellworn_worker":
        logging.getLogger(package).setLevel(level)
