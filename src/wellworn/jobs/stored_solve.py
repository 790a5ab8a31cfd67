"""A solve that runs as a job: the form in which its request is stored, and how that becomes a plan."""

import sys
from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from wellworn.formats.json_body import load_request
from wellworn.policies.model import Model
from wellworn.problem.instance import Instance
from wellworn.problem.limits import Limits
from wellworn.problem.plain import Problem
from wellworn.problem.request import parse_request
from wellworn.problem.solution import Solution
from wellworn.solver.models import choose_models
from wellworn.solver.roads import with_roads
from wellworn.solver.solve import solve
from wellworn.store.store import Store

# The replica that took the request held it to its own limits, and a worker's may differ.
_NO_LIMITS = Limits.model_construct(None, **dict.fromkeys(Limits.model_fields, sys.maxsize))


def to_stored(request: dict[str, Any]) -> bytes:
    """A valid request as JSON, without its stops' `notes`. They are never stored, and no plan depends on them."""
    stops = [_without_notes(stop) for stop in request["stops"]]
    return to_json(request | {"stops": stops}, inf_nan_mode="null")  # Only a matrix's unread diagonal can be infinite.


def _without_notes(stop: dict[str, Any]) -> dict[str, Any]:
    return {field: value for field, value in stop.items() if field != "notes"}


def read_stored(request: bytes) -> Instance:
    return parse_request(load_request(request, _NO_LIMITS), _NO_LIMITS)


def solve_stored(instance: Instance, store: Store, started: float, is_cancelled: Callable[[], bool]) -> Solution:
    """With the model that is live now, unless the request names another."""

    def stored_model(problem: Problem, version: int | None) -> tuple[Model, int]:
        number = store.versions.live()[problem] if version is None else version
        return store.versions.model(number), number

    solution = solve(
        with_roads(instance, store.settings.osrm_url, is_cancelled),
        **choose_models(instance, stored_model),
        history=store.sites.history_for(instance),
        device=store.settings.device,
        started=started,
        most_seconds=instance.options.time_limit or store.settings.max_job_time_limit,
        is_cancelled=is_cancelled,
    )
    store.sites.note_plan(instance, solution)
    return solution
