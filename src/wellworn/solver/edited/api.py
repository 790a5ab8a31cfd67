"""`wellworn.check`: what a plan costs and breaks, with no server."""

from collections.abc import Iterable, Mapping
from typing import Any

from wellworn.problem.checked_plan import CheckedPlan
from wellworn.problem.given_routes import parse_check_request
from wellworn.solver.edited.plan import check_plan


def check(
    request: Mapping[str, Any], routes: Iterable[Any] | None = None, *, osrm_url: str | None = None
) -> CheckedPlan:
    """Answers the body of a `POST /check`. Bad input raises `InputError`; a plan that breaks rules does not.

    `routes`, in the form of `initial_routes` or those of a `Solution`, take the place of the request's own.
    `osrm_url` is the OSRM server for `"metric": "road"`.
    """
    instance, given = parse_check_request(request if routes is None else {**request, "routes": list(routes)})
    if instance.metric == "road":
        from wellworn.solver.roads import with_roads

        instance = with_roads(instance, osrm_url)
    return check_plan(instance, given)
