"""JSON answers that skip FastAPI's own checking and encoding."""

from typing import Any

import orjson
from fastapi import Response


class JsonResponse(Response):
    """Takes JSON data, or bytes that are JSON already."""

    media_type = "application/json"

    def render(self, content: Any) -> bytes:
        return content if isinstance(content, bytes) else orjson.dumps(content)
