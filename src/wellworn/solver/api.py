"""`wellworn.solve`: a plan in one call, with no server and no database."""

import time
from collections.abc import Mapping
from typing import Any

from wellworn.errors import NotFoundError
from wellworn.policies.model import shipped_model
from wellworn.problem.plain import PROBLEMS
from wellworn.problem.request import parse_request
from wellworn.problem.solution import Solution
from wellworn.solver import solve as solving


def solve(request: Mapping[str, Any], *, osrm_url: str | None = None) -> Solution:
    """Solves the body of a `POST /solve` with the shipped model. Bad input raises `InputError`.

    `osrm_url` is the OSRM server for `"metric": "road"`.
    """
    started = time.monotonic()
    instance = parse_request(request)
    version = 1 + PROBLEMS.index(instance.problem)  # As a new service numbers the shipped models.
    wanted = instance.options.model_version
    if wanted not in (None, version):
        raise NotFoundError(f"there is no model version {wanted} here: the shipped model is version {version}")
    loading = time.monotonic()
    model = shipped_model(instance.problem)
    if instance.options.time_limit is not None:
        solving.warm_up()
    started += time.monotonic() - loading  # Loading happens once, and is not taken from `time_limit`.
    if instance.metric == "road":
        from wellworn.solver.roads import with_roads

        instance = with_roads(instance, osrm_url)
    return solving.solve(instance, model, model_version=version, started=started)
