"""Moving a stop by hand: where on a route it could go, and the plan once it is there."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from wellworn.errors import InputError
from wellworn.formats.base import Json, given
from wellworn.formats.clock import clock
from wellworn.formats.tours import by_id, coordinates, depot_of, windows_of
from wellworn_service.console.calls import RELOAD, Call, calls_of, is_driven, is_stop, route_with, without

Check = Callable[[list[Json]], Json]
"""From routes to the answer of `/check`."""

_MOST_TRIED = 120
_TRYING_SECONDS = 2
_LASTING_REASONS = ("no_vehicle", "unreachable", "exceeds_capacity", "time_window", "route_limit")
"""These stay true after an edit. That the fleet is full may not."""
_PAST = ("done", "done_reloads", "broken", "position", "stranded")


@dataclass(frozen=True)
class _Slot:
    """The route's `calls` with the stop in one place."""

    label: str
    calls: list[Call]
    position: int


class Move:
    """A stop on its way to a route. `target` has that route's `number`, or an idle `vehicle` and its `unit`."""

    def __init__(self, request: Json, plan: Json, stop_id: str, target: Json) -> None:
        self._request = request
        self._plan = plan
        self._stops = by_id(request["stops"])
        if stop_id not in self._stops:
            raise InputError("the day has no such stop")
        self._stop = self._stops[stop_id]
        self._routes: list[Json] = list(plan["routes"])
        self._number = self._number_of(target)
        self._route = self._routes[self._number]
        self._vehicle = by_id(request.get("vehicles") or []).get(str(self._route["vehicle"]), {})
        self._others = without(calls_of(self._route), [stop_id])

    def positions(self, check: Check) -> Json:
        """Each place's `label`, what comes of those that were tried, and which is `best`: it breaks least, cheaply."""
        slots = self._slots()
        positions: list[Json] = [{"label": slot.label} for slot in slots]
        ranks = {}
        deadline = time.monotonic() + _TRYING_SECONDS
        for number in sorted(range(len(slots)), key=lambda number: self._promise(slots[number]))[:_MOST_TRIED]:
            checked = check([route_with(self._route, slots[number].calls)])
            (route,) = checked["routes"]
            broken = [violation for violation in checked["violations"] if violation["route"] == 0]
            starts = dict(zip(map(str, route["stops"]), route.get("service_starts") or (), strict=False))
            start = starts.get(str(self._stop["id"]))
            positions[number] |= {"clock": None if start is None else clock(start), "breaks": len(broken)}
            excess = sum(violation["amount"] or 0 for violation in broken)
            ranks[number] = (len(broken), excess, route["cost"], route["distance"])
            if time.monotonic() > deadline:
                break
        return {"positions": positions, "best": min(ranks, key=ranks.__getitem__)}

    def made(self, position: int | None, check: Check) -> Json:
        """The plan with the stop at this one of `positions`, by default the best."""
        slots = self._slots()
        position = self.positions(check)["best"] if position is None else position
        if position >= len(slots):
            raise InputError("the route has no such position")
        routes = _routes_without(self._routes, str(self._stop["id"]))
        routes[self._number] = route_with(self._route, slots[position].calls)
        return checked_after(self._plan | {"routes": self._routes}, routes, check)

    def _number_of(self, target: Json) -> int:
        """From 0. An idle vehicle gets a route, or has its emptied one back."""
        if (number := target.get("number")) is not None:
            if number not in range(1, len(self._routes) + 1):
                raise InputError("the plan has no such route")
            return int(number) - 1
        for number, route in enumerate(self._routes):
            is_its_own = (str(route["vehicle"]), route.get("unit")) == (str(target.get("vehicle")), target.get("unit"))
            if is_its_own and not is_driven(route):
                return number
        self._routes.append({"vehicle": target.get("vehicle"), "unit": target.get("unit"), "stops": []})
        return len(self._routes) - 1

    def _slots(self) -> list[_Slot]:
        others = self._others
        name = self._stop["id"]
        labels = ["first", *map(_after, others)]
        slots = [_Slot(label, [*others[:at], name, *others[at:]], at) for at, label in enumerate(labels)]
        trips = 1 + others.count(RELOAD) + len(self._route.get("done_reloads") or ())
        has_left = bool(others) or self._route.get("done") is not None
        if has_left and trips < self._vehicle.get("max_trips", 1):
            slots.append(_Slot("on a further trip", [*others, RELOAD, name], len(others) + 1))
        return slots

    def _promise(self, slot: _Slot) -> tuple[bool, float]:
        """Lower for a place that is worth trying sooner: one before the window has closed, with a short detour."""
        calls = [RELOAD, *slot.calls, RELOAD]
        before, after = calls[slot.position], calls[slot.position + 2]
        windows = windows_of(self._stop)
        next_windows = windows_of(self._place(after))
        previous_windows = windows_of(self._place(before))
        is_out_of_time = bool(windows) and (
            any(closes < windows[0][0] for _, closes in next_windows[-1:])
            or any(opens > windows[-1][1] for opens, _ in previous_windows[:1])
        )
        axes = coordinates(self._request)
        start, stop, end = (
            [place.get(axis) or 0 for axis in axes] for place in (self._place(before), self._stop, self._place(after))
        )
        return is_out_of_time, math.dist(start, stop) + math.dist(stop, end) - math.dist(start, end)

    def _place(self, call: Call) -> Json:
        return self._stops[str(call)] if is_stop(call) else depot_of(self._request, self._vehicle)


def left_out_by_hand(plan: Json, stop_id: str, check: Check) -> Json:
    return checked_after(plan, _routes_without(plan["routes"], stop_id), check)


def checked_after(earlier: Json, routes: list[Json], check: Check) -> Json:
    """The checked `routes`, with what only the earlier plan knows: why stops are unassigned, and what idle ones did."""
    checked = check(routes)
    lasting = {str(stop["id"]): stop for stop in earlier["unassigned"] if stop["reason"] in _LASTING_REASONS}
    checked["unassigned"] = [lasting.get(str(stop["id"]), stop) for stop in checked["unassigned"]]
    for number, (before, after) in enumerate(zip(earlier["routes"], checked["routes"], strict=True)):
        if before.get("done") is not None and after.get("done") is None and not after["stops"]:
            past = given({field: before.get(field) for field in _PAST})
            checked["routes"][number] = after | past if before["stops"] else before
    return checked


def _routes_without(routes: list[Json], stop_id: str) -> list[Json]:
    return [route_with(route, without(calls_of(route), [stop_id])) for route in routes]


def _after(call: Call) -> str:
    if is_stop(call):
        return f"after {call}"
    return "after the reload" if call is RELOAD else "after the broken vehicle"
