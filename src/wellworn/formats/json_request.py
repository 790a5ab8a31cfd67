"""Reads a `/solve` request that was saved as a file."""

import re

from wellworn.errors import InputError
from wellworn.formats.base import Hints, Json, given
from wellworn.formats.json_body import load_json

SIGNATURE = re.compile(r'\A\s*(\{|\[\s*[\[\]{"])')


def read(text: str, hints: Hints) -> Json:
    request = load_json(text.encode(errors="replace"))
    if not isinstance(request, dict):
        raise InputError('a request is a JSON object, like {"depot": {...}, "stops": [...]}')
    return request | given({"capacity": hints.capacity, "metric": hints.metric})
