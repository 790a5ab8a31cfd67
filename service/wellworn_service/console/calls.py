"""A route as the list of its calls, which is easier to edit than stops with counts for what lies between."""

from collections.abc import Iterable
from typing import Any

from wellworn.formats.base import Json, given

RELOAD = None

Call = Any
"""A stop's id, `RELOAD`, or a fetch from a broken vehicle as an answer has it."""


def calls_of(route: Json) -> list[Call]:
    """Of an answer's route."""
    reloads = {reload["after"] for reload in route.get("reloads") or ()}
    calls: list[Call] = []
    for position, name in enumerate(route["stops"]):
        calls += [RELOAD] if position in reloads else []
        calls += [fetch for fetch in route.get("fetches") or () if fetch["after"] == position]
        calls.append(name)
    return calls


def is_stop(call: Call) -> bool:
    return isinstance(call, str | int)


def without(calls: list[Call], ids: Iterable[str]) -> list[Call]:
    unwanted = set(ids)
    return [call for call in calls if not (is_stop(call) and str(call) in unwanted)]


def route_with(route: Json, calls: list[Call]) -> Json:
    """The route as `/check` takes it, with these calls. A reload before an empty trip is dropped."""
    stops: list[str | int] = []
    reloads = set()
    fetches = []
    for call in calls:
        if is_stop(call):
            stops.append(call)
        elif call is RELOAD:
            reloads.add(len(stops))
        else:
            fetches.append(call | {"after": len(stops)})
    needless = {len(stops)} if route.get("done") is not None else {0, len(stops)}
    driver = given({"vehicle": route.get("vehicle"), "unit": route.get("unit")})
    return driver | {"stops": stops, "reloads": sorted(reloads - needless)} | given({"fetches": fetches or None})


def is_driven(route: Json) -> bool:
    """An emptied route stays in the page's plan, so that the others keep their numbers."""
    return bool(route["stops"]) or route.get("done") is not None
