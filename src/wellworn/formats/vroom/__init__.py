"""VROOM's requests, answers and errors. `wellworn.solver.vroom` leads from the one to the other."""

from collections.abc import Mapping
from typing import Any


def is_vroom_request(data: Any) -> bool:
    """Whether JSON data is meant as a request to VROOM, and not as one of Wellworn's own."""
    return isinstance(data, Mapping) and "stops" not in data and ("jobs" in data or "shipments" in data)
