"""Reads the routes of a plan from a file, so that they can be checked, or planned again."""

from typing import Any

from wellworn.errors import InputError
from wellworn.formats import plan_table, sol
from wellworn.formats.base import Json, check_file_size, given, text_of
from wellworn.formats.json_body import load_json


def read_routes(data: bytes, request: Json, *, with_times: bool = False) -> Any:
    """The routes, not yet validated, of a plan for this valid request. `with_times` is for a CSV file."""
    check_file_size(data)
    text = text_of(data)
    if text.lstrip().startswith(("{", "[")):
        plan = load_json(text.encode())
        if isinstance(plan, dict) and "routes" not in plan:
            raise InputError("it has no routes")
        routes = plan["routes"] if isinstance(plan, dict) else plan
        is_whole_day = not with_times and request.get("now") is None and isinstance(routes, list)
        return list(map(from_its_start, routes)) if is_whole_day else routes
    if sol.SIGNATURE.search(text):
        return sol.read_routes(text, request)
    return plan_table.read_routes(text, request, with_times=with_times)


def from_its_start(route: Any) -> Any:
    """An answer's route that is under way, with its served stops before the others."""
    match route:
        case {"done": list(done), "stops": list(stops), "duration": _}:
            reloads = [len(done) + reload["after"] for reload in route.get("reloads") or ()]
            reloads = [after for after in (*route.get("done_reloads", ()), *reloads) if 0 < after < len(done + stops)]
            return given(
                {"vehicle": route.get("vehicle"), "unit": route.get("unit"), "stops": done + stops, "reloads": reloads}
            )
    return route
