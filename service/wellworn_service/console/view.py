"""A plan as the page shows it. Ids are text here, because JavaScript would round a long number."""

from collections.abc import Iterator
from itertools import count

import orjson

from wellworn.errors import InputError
from wellworn.formats.base import Json
from wellworn.formats.clock import clock, clock_spans, lasting
from wellworn.formats.tours import Tour, arrival_range, by_id, left_out, map_axes, plain, start_of, tours, windows_of
from wellworn.problem.schema import Options
from wellworn_service.console.calls import is_driven
from wellworn_service.console.wording import worded

_Axes = tuple[str, ...]

_UNTOLD = ("no_driven_days", "unknown_initial_stop", "initial_route_repaired")
"""The page shows these in its own ways: on the site's page, and in the list of what has changed."""


def plan_view(request: Json, plan: Json) -> Json:
    """`plan` is the answer of `/solve` or `/check`, perhaps with road lines. It comes along as text, without them.

    Without coordinates, `axes` and every position are empty, and there is no GeoJSON.
    """
    axes = _axes(request)
    driven = [tour for tour in tours(request, plan) if tour.is_driven]
    positions = {tour.number - 1: position for position, tour in enumerate(driven)}
    routes_without_lines = [_without_line(route) for route in plan["routes"]]
    formats = ["xlsx", "csv", "json", "sol"]
    if axes:
        formats.append("geojson")
    return {
        "axes": axes,
        "depots": _depots(request, driven, axes),
        "routes": [_route(request, tour, axes) for tour in driven],
        "idle": list(_idle_vehicles(request, plan)),
        "unassigned": [_unassigned(stop, axes) for stop in left_out(request, plan)],
        "violations": [_violation(violation, positions) for violation in plan.get("violations", [])],
        "warnings": [worded(warning["message"]) for warning in plan["warnings"] if warning["code"] not in _UNTOLD],
        "now": request.get("now"),
        "date": request.get("date"),
        "site": request.get("site"),
        "habit_budget": (request.get("options") or {}).get("habit_budget", Options().habit_budget),
        "in_metres": plan["metric"] in ("haversine", "road"),
        "has_costs": _has_costs(request),
        "formats": formats,
        "plan": orjson.dumps(plan | {"routes": routes_without_lines}).decode(),
        **{
            field: plan.get(field) for field in ("distance", "cost", "solver", "model_version", "elapsed_ms", "history")
        },
    }


def _without_line(route: Json) -> Json:
    return {field: value for field, value in route.items() if field != "line"}


def _has_costs(request: Json) -> bool:
    entries = [*request["stops"], *(request.get("vehicles") or [])]
    return any(_has_cost(entry) for entry in entries)


def _has_cost(stop_or_vehicle: Json) -> bool:
    return any(field.endswith("_cost") and value is not None for field, value in stop_or_vehicle.items())


def _axes(request: Json) -> _Axes:
    try:
        return map_axes(request)
    except InputError:
        return ()


def _depots(request: Json, driven: list[Tour], axes: _Axes) -> list[tuple[float, ...]]:
    """The depot, and then every other place at which a route starts or ends."""
    places = [request.get("depot") or {}]
    for tour in driven:
        places += [place for place in (start_of(request, tour.vehicle), tour.end, tour.depot) if place]
    positions = [_position(place, axes) for place in places]
    return list(dict.fromkeys(positions))  # Each once, in order.


def _route(request: Json, tour: Tour, axes: _Axes) -> Json:
    route = tour.route
    start = route.get("start")
    end = None
    hours = None
    if start is not None:
        end = start + route["duration"]
        hours = f"{clock(start)}–{clock(end)}"
    capacity = tour.vehicle.get("capacity", request.get("capacity"))
    pauses = [*_breaks(tour), *_reloads(tour), *_fetches(tour)]
    pauses.sort(key=lambda pause: (pause["after"], pause["start"]))
    return {
        "name": tour.name,
        "number": tour.number,
        "done": [str(name) for name in route.get("done") or ()],
        "is_broken": bool(route.get("broken")),
        "vehicle": _text(route["vehicle"]),
        "unit": route.get("unit"),
        "load": _load(route["load"], capacity),
        "distance": route["distance"],
        "cost": route.get("cost"),
        "start": start,
        "end": end,
        "hours": hours,
        "stops": [_stop(stop, axes) | _visit(tour, position, axes) for position, stop in enumerate(tour.stops)],
        "pauses": pauses,
        "path": [_position(place, axes) for place in tour.path],
        "returns": tour.end is not None,
        "line": route.get("line"),
    }


def _load(load: float | list[float], capacity: float | list[float] | None) -> str:
    """Like "54 of 70". Empty for a vehicle that has no capacity and carries nothing."""
    if capacity is not None:
        return f"{_amounts(load)} of {_amounts(capacity)}"
    return _amounts(load) if load else ""


def _stop(stop: Json, axes: _Axes) -> Json:
    order = {
        "Load": stop.get("demand") and _amounts(stop["demand"]),
        "Collect": stop.get("collect") and _amounts(stop["collect"]),
        "Picked up at": _text(stop.get("pickup_at")),
        "Ready from": stop.get("release") and clock(stop["release"]),
        "Needs": ", ".join(map(str, stop.get("skills") or [])),
        "Only by": ", ".join(map(str, stop.get("vehicles") or [])),
        "Priority": _text(stop.get("priority") or None),
    }
    return {
        "id": str(stop["id"]),
        "at": _position(stop, axes),
        "window": clock_spans(windows_of(stop)),
        "order": [(name, text) for name, text in order.items() if text],
        "notes": list((stop.get("notes") or {}).items()),
    }


def _unassigned(stop: Json, axes: _Axes) -> Json:
    return _stop(stop, axes) | {"reason": stop["reason"], "detail": worded(stop["detail"])}


def _visit(tour: Tour, position: int, axes: _Axes) -> Json:
    route = tour.route
    stop = tour.stops[position]
    if not route.get("service_starts"):
        return {}
    start = route["service_starts"][position]
    previous = tour.stops[position - 1] if position else None
    has_moved = previous is None or not axes or _position(previous, axes) != _position(stop, axes)
    setup = stop.get("setup", 0) if has_moved else 0
    windows = windows_of(stop)
    late: float = 0
    if windows:
        _, last_close = windows[-1]
        late = round(max(0, start - last_close), 3)
    return {
        "start": start,
        "end": start + setup + stop.get("service", 0),
        "clock": clock(start),
        "arrival_range": arrival_range(route, position),
        "wait": route["waits"][position],
        "late": late,
    }


def _breaks(tour: Tour) -> Iterator[Json]:
    rules = by_id(tour.vehicle.get("breaks") or [])
    for taken in tour.route.get("breaks") or []:
        duration = rules[str(taken["id"])]["duration"]
        name = f"Break: {taken['id']}" if isinstance(taken["id"], str) else "Break"
        timing = {"start": taken["start"], "end": taken["start"] + duration, "clock": clock(taken["start"])}
        yield {"kind": "break", "after": taken["after"], "text": f"{name}, {lasting(duration)}", **timing}


def _reloads(tour: Tour) -> Iterator[Json]:
    is_timed = tour.route.get("start") is not None
    for reload in tour.route.get("reloads") or []:
        leaves = reload["leaves"]
        timing = {"start": leaves - tour.vehicle.get("reload_time", 0), "end": leaves}
        words = {"text": "Reload, and leave the depot", "clock": clock(leaves) if is_timed else None}
        yield {"kind": "reload", "after": reload["after"], **timing, **words}


def _fetches(tour: Tour) -> Iterator[Json]:
    for fetch in tour.route.get("fetches") or []:
        text = f"Take over {', '.join(map(str, fetch['stops']))} from the broken vehicle"
        timing = {"start": fetch["start"], "end": fetch["start"], "clock": clock(fetch["start"])}
        yield {"kind": "fetch", "after": fetch["after"], "text": text, **timing}


def _idle_vehicles(request: Json, plan: Json) -> Iterator[Json]:
    """Where a stop could start a route of its own: one free unit of each vehicle that has some."""
    routes = [route for route in plan["routes"] if is_driven(route)]
    if not request.get("vehicles"):
        if request.get("capacity") is not None or not routes:
            yield {"name": "Another route", "vehicle": None}
        return
    busy = {(str(route["vehicle"]), route["unit"]) for route in routes}
    for name, vehicle in by_id(request["vehicles"]).items():
        unit = next(unit for unit in count(1) if (name, unit) not in busy)
        if unit <= vehicle.get("count", 1):
            yield {"name": f"Another vehicle: {name}", "vehicle": name, "unit": unit}


def _violation(violation: Json, positions: dict[int, int]) -> Json:
    """Its `route` is a position among those that are shown."""
    route = positions.get(violation["route"])
    return {"route": route, "stop": _text(violation["stop"]), "message": worded(violation["message"])}


def _amounts(load: float | list[float]) -> str:
    return " / ".join(map(plain, load)) if isinstance(load, list) else plain(load)


def _text(value: str | int | None) -> str | None:
    return None if value is None else str(value)


def _position(place: Json, axes: _Axes) -> tuple[float, ...]:
    return tuple(place[axis] for axis in axes)
