"""Planning again from the present plan, with the dispatcher's edits kept.

A route with a stop that was moved by hand keeps its stops and their order, and others may go between. If it breaks a
rule, the search cannot take it, so it is held aside as it is. A stop that was left out by hand stays out.
"""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import Json, given
from wellworn.formats.clock import OPEN_END
from wellworn.formats.tours import Tour, by_id, tours
from wellworn.formats.under_way import on_the_plans_day, routes_under_way
from wellworn_service.console.calls import calls_of, is_driven, route_with, without
from wellworn_service.console.changes import in_earlier_order
from wellworn_service.console.moves import checked_after

_OUT_OF_THE_SEARCH = "left out by hand"
"""A skill that no vehicle has."""
_NO_DISTANCE = 1e-9
_KEPT_ROUTE = re.compile(r"initial_routes\[(\d+)\]\.keep_order")
_STOPS_WORTH_A_MOVE = 2
"""An order changes vehicle only to save as much as so many stops cost on average."""


@dataclass(frozen=True)
class Planner:
    """From a request to the answer of `/solve`, and with routes, to that of `/check`."""

    solve: Callable[[Json], Json]
    check: Callable[[Json, list[Json]], Json]


def as_it_stands(request: Json, earlier: Json, plan: Json, now: float | None, news: dict[int, Json]) -> Json:
    """The `request` with the `plan` of the `earlier` one as its start. `news` is by route number, as `News` has it."""
    driven = tours(earlier, plan)
    promises = [route for route in request.get("initial_routes") or () if isinstance(route, dict)]
    routes = [tour.route | _promised(tour.route, promises) for tour in driven]
    if now is None and earlier.get("now") is None:
        return request | {"initial_routes": routes}
    if request.get("speed") is None and request.get("durations") is None and request.get("metric") != "road":
        raise InputError("a day under way needs travel times: give a speed under “File settings”")
    if now is None:
        places = [
            {axis: tour.start[axis] for axis in ("lat", "lon", "x", "y") if axis in tour.start} for tour in driven
        ]
        routes = [
            route if route.get("done") is None or not place else route | {"position": place}
            for route, place in zip(routes, places, strict=True)
        ]
        return request | {"now": earlier["now"], "initial_routes": routes}
    now = on_the_plans_day(now, routes)
    if now < (earlier.get("now") or 0):
        raise InputError("the time is before that of the last update: undo that one first")
    named = []
    for tour in (tour for tour in driven if tour.number in news):
        if (leaves := _late_departure(tour, news[tour.number], now)) is not None:
            request = _with_shift_from(leaves, request, tour.vehicle["id"])
            routes[tour.number - 1] |= {"start": leaves}
        else:
            named.append((tour.name, news[tour.number]))
    return request | {"now": now, "initial_routes": routes_under_way(request, routes, now, named)}


def plan_again(day: Json, plan: Json, edited: Collection[str], options: Json, planner: Planner) -> Json:
    """`day` is from `as_it_stands`, and `edited` has the ids of the stops that were moved by hand."""
    routes: list[Json] = day["initial_routes"]
    left_out = {str(stop["id"]) for stop in plan["unassigned"]}.intersection(edited)
    starts = {
        number: route | {"keep_order": True} if _is_edited(route, edited) else route
        for number, route in enumerate(routes)
    }
    held: list[Json] = []
    while True:
        try:
            answer = _solve_beside(day, list(starts.values()), held, left_out, options, planner)
            break
        except InputError as error:
            refused = error.faults and _KEPT_ROUTE.fullmatch(error.faults[0].field)
            if not refused:
                raise
            held.append(starts.pop(list(starts)[int(refused[1])]))
    if held:
        known = by_id(day["stops"])
        kept = [without(calls_of(route), set(map(str, route["stops"])) - known.keys()) for route in held]
        given_routes = [*map(route_with, held, kept), *(route_with(own, calls_of(own)) for own in answer["routes"])]
        unchecked = answer | {"routes": [*held, *answer["routes"]]}
        answer = checked_after(unchecked, given_routes, lambda routes: planner.check(day, routes))
    by_hand = {"reason": "not_in_plan", "detail": "it was left out by hand"}
    unassigned = [stop | by_hand if str(stop["id"]) in left_out else stop for stop in answer["unassigned"]]
    return in_earlier_order(answer | {"unassigned": unassigned}, plan, edited)


def cost_of_a_move(objective: str, plan: Json) -> float:
    """In the objective's unit."""
    figure = {"cost": "cost", "duration": "duration"}.get(objective, "distance")
    total = sum(route.get(figure) or 0 for route in plan["routes"])
    return float(_STOPS_WORTH_A_MOVE * total / max(1, sum(len(route["stops"]) for route in plan["routes"])))


def _late_departure(tour: Tour, news: Json, now: float) -> float | None:
    """When a late vehicle will leave, if it has not yet, and has a shift that no other shares."""
    is_only_late = news["delay"] and not news["is_broken"] and news["last_served"] in (None, "none")
    has_own_shift = tour.vehicle and tour.vehicle.get("count", 1) == 1
    if not (is_only_late and has_own_shift) or tour.route.get("done") is not None:
        return None
    leaves: float = tour.route["start"] + news["delay"]
    return leaves if leaves > now else None


def _with_shift_from(leaves: float, request: Json, vehicle_id: str | int) -> Json:
    def delayed(vehicle: Json) -> Json:
        _, ends = vehicle.get("shift") or (0, leaves + OPEN_END)
        return vehicle | {"shift": [leaves, ends]}

    entries = zip(by_id(request["vehicles"]), request["vehicles"], strict=True)
    return request | {"vehicles": [delayed(entry) if name == str(vehicle_id) else entry for name, entry in entries]}


def _promised(route: Json, promises: list[Json]) -> Json:
    """What the request itself keeps of this route."""
    own = next((each for each in promises if set(each["stops"][:1]) & set(route["stops"])), {})
    keep_first = min(own.get("keep_first", 0), len(route["stops"]))
    return given({"keep_order": own.get("keep_order") or None, "keep_first": keep_first or None})


def _is_edited(route: Json, edited: Collection[str]) -> bool:
    to_come = set(route["stops"]) - set(route.get("done") or ())
    return not route.get("broken") and any(str(name) in edited for name in to_come)


def _solve_beside(
    day: Json, starts: list[Json], held: list[Json], left_out: set[str], options: Json, planner: Planner
) -> Json:
    """Plans without the `held` routes' stops and vehicles, whose other units move down to fill the gaps."""
    taken = left_out | {str(name) for route in held for name in (*route["stops"], *(route.get("done") or ()))}
    stops = [
        stop | {"skills": [_OUT_OF_THE_SEARCH]} if name in taken else stop
        for name, stop in zip(by_id(day["stops"]), day["stops"], strict=True)
    ]
    request = day | {"stops": stops, "options": (day.get("options") or {}) | options}
    fleet = by_id(day.get("vehicles") or [])
    busy = {(str(route["vehicle"]), route.get("unit")) for route in held}
    free_units = {
        name: [unit for unit in range(1, vehicle.get("count", 1) + 1) if (name, unit) not in busy]
        for name, vehicle in fleet.items()
        if any(name == busy_name for busy_name, _ in busy)
    }
    if free_units:
        entries = zip(fleet, day["vehicles"], strict=True)
        request["vehicles"] = [
            entry | _only(free_units[name]) if name in free_units else entry for name, entry in entries
        ]
    numbered_down = {(name, unit): new for name, units in free_units.items() for new, unit in enumerate(units, 1)}
    numbered_up = {(name, new): unit for (name, unit), new in numbered_down.items()}
    answer = planner.solve(request | {"initial_routes": [_renumbered(route, numbered_down) for route in starts]})
    return answer | {"routes": [_renumbered(route, numbered_up) for route in answer["routes"] if is_driven(route)]}


def _only(units: list[int]) -> Json:
    """A vehicle with no unit left stays in the fleet, where stops may name it, but goes nowhere."""
    return {"count": len(units)} if units else {"max_distance": _NO_DISTANCE}


def _renumbered(entry: Json, units: dict[tuple[str, int], int]) -> Json:
    """A route, or one of its fetches."""
    fetches = [_renumbered(fetch, units) for fetch in entry.get("fetches") or ()]
    return entry | given(
        {"unit": units.get((str(entry["vehicle"]), entry.get("unit") or 0)), "fetches": fetches or None}
    )
