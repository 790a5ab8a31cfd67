"""Solving in a test, with every answer judged by the tests' own checker."""

import json

import wellworn
from tests.support.plans import faults


def solved(request, **options):
    """The answer as JSON data. `options` are added to the request's own."""
    request = request | {"options": request.get("options", {}) | options}
    answer = json.loads(json.dumps(wellworn.solve(request).to_dict(), allow_nan=False))
    found = faults(request, answer)
    assert not found, found
    return answer


def reasons(answer):
    return {stop["id"]: stop["reason"] for stop in answer["unassigned"]}
