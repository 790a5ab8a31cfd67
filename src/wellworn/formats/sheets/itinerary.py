"""What a driver does on a route, step by step. The page and the workbook both show these steps."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from wellworn.formats.base import Json
from wellworn.formats.clock import clock, clock_spans, lasting
from wellworn.formats.tours import Tour, arrival_range, by_id, counted, left_out, length, plain, tours, windows_of
from wellworn.problem.geometry import Floats

_NOTICEABLE_WAIT = 60
_MOST_LATE_STOPS_NAMED = 3


@dataclass(frozen=True)
class Step:
    """A row of a sheet. Loads have a number for each dimension, and none where nothing is loaded or unloaded."""

    kind: Literal["served", "start", "stop", "break", "reload", "end"]
    name: str
    time: float | None = None
    number: int | None = None
    place: str = ""
    window: str = ""
    stay: str = ""
    unload: tuple[float, ...] = ()
    load: tuple[float, ...] = ()
    on_board: tuple[float, ...] = ()
    remarks: tuple[str, ...] = ()
    notes: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Printing:
    """The name of the file that was planned, the time of printing, and the numbers of the `routes`, if not all."""

    source: str = ""
    time: str = ""
    routes: frozenset[int] | None = None


@dataclass(frozen=True)
class DriverSheet:
    name: str
    summary: str
    steps: list[Step]
    origin: str
    """By which a driver tells it from yesterday's, or from this morning's."""
    caution: str = ""
    """The rules that the route breaks, if it was edited, or that its vehicle is broken."""

    @property
    def filled(self) -> set[str]:
        """The attributes of a step that need a column, because some step has them."""
        names = ("time", "window", "stay", "unload", "load", "on_board")
        return {name for name in names if any(getattr(step, name) not in (None, "", ()) for step in self.steps)}


def driver_sheets(request: Json, plan: Json, printing: Printing | None = None) -> list[DriverSheet]:
    """A sheet for each route, and a last one for the stops that are on none, if there are any."""
    driven = tours(request, plan)
    cargo = _Cargo(request, driven)
    now = request.get("now")
    printing = printing or Printing()
    origin = _origin(request, printing)
    sheets = [
        DriverSheet(tour.name, _summary(tour, plan), list(_steps(tour, cargo, now)), origin, _caution(tour, plan))
        for tour in driven
        if tour.is_driven and (printing.routes is None or tour.number in printing.routes)
    ]
    if printing.routes is None and (stops := left_out(request, plan)):
        steps = [Step("stop", remarks=(stop["detail"],), **_about(stop, cargo)) for stop in stops]
        sheets.append(DriverSheet("Unassigned", f"{counted(len(stops), 'stop')} on no route", steps, origin))
    return sheets


def amounts(load: tuple[float, ...]) -> str:
    return " / ".join(map(plain, load))


def _origin(request: Json, printing: Printing) -> str:
    parts = [
        request.get("date") and f"For {request['date']}",
        request.get("site"),
        printing.source and f"from {printing.source}",
        request.get("now") is not None and f"as of {clock(request['now'])}",
        printing.time and f"printed {printing.time}",
    ]
    return " · ".join(str(part) for part in parts if part)


class _Cargo:
    """What comes off and goes on at each stop."""

    def __init__(self, request: Json, driven: list[Tour]) -> None:
        self._stops = by_id(request["stops"])
        stops = self._stops.values()
        broken = [tour for tour in driven if tour.route.get("broken")]
        self.stands_at = {(str(tour.route["vehicle"]), tour.route.get("unit")): tour.start for tour in broken}
        """Where each broken vehicle is, by its id and unit."""
        self.deliveries = {str(stop["pickup_at"]): stop for stop in stops if "pickup_at" in stop}
        """The stop that each pickup is for, by the pickup's id."""
        loads = [stop[name] for stop in stops for name in ("demand", "collect") if stop.get(name)]
        self._dimensions = max(map(np.size, loads), default=0)

    def unloaded(self, stop: Json) -> Floats:
        return self._amount(stop.get("demand", 0))

    def loaded(self, stop: Json) -> Floats:
        delivery = self.deliveries.get(str(stop["id"]), {})
        return self._amount(stop.get("collect", 0)) + self.unloaded(delivery)

    def from_depot(self, trip: list[Json]) -> Floats:
        return sum((self.unloaded(stop) for stop in trip if "pickup_at" not in stop), self._amount(0))

    def of(self, ids: list[str | int]) -> Floats:
        return sum((self.unloaded(self._stops[str(name)]) for name in ids), self._amount(0))

    def taken_on(self, tour: Tour, fetched: set[str]) -> Floats:
        """What a vehicle that is under way has collected on its present trip, or picked up for a stop to come."""
        trip_begins = max(tour.route.get("done_reloads") or [0])
        collected = sum((self._amount(stop.get("collect", 0)) for stop in tour.done[trip_begins:]), self._amount(0))
        to_come = {str(stop["id"]) for stop in tour.stops}
        deliveries = [
            stop["id"] for stop in tour.stops if "pickup_at" in stop and str(stop["pickup_at"]) not in to_come
        ]
        return collected + self.of([name for name in deliveries if str(name) not in fetched])

    def _amount(self, given: float | list[float]) -> Floats:
        return np.zeros(self._dimensions) + given


def _steps(tour: Tour, cargo: _Cargo, now: float | None) -> Iterator[Step]:
    route = tour.route
    reloads = {reload["after"]: reload for reload in route.get("reloads") or ()}
    fetches = route.get("fetches") or []
    fetched = {str(name) for fetch in fetches for name in fetch["stops"]}
    is_timed = route.get("start") is not None

    def trip_load(first: int, is_reloaded: bool) -> Floats:
        end = min((after for after in reloads if after >= first + is_reloaded), default=len(tour.stops))
        return cargo.from_depot([stop for stop in tour.stops[first:end] if str(stop["id"]) not in fetched])

    for stop in tour.done:
        yield Step("served", str(stop["id"]), place=_place(stop), remarks=("served",))
    on_board = trip_load(0, is_reloaded=False) + cargo.taken_on(tour, fetched)
    if route.get("broken"):
        yield Step("end", "Broken down", place=_place(tour.start))
        return
    if route.get("done") is not None:
        yield Step("start", "Go on from here", now, place=_place(tour.start), on_board=_figures(on_board))
    else:
        start_name = "Start" if "start" in tour.vehicle else "Leave the depot"
        yield Step("start", start_name, route.get("start"), place=_place(tour.start), on_board=_figures(on_board))
    for position, stop in enumerate(tour.stops):
        pauses = list(_breaks(tour, position, now))
        if position in reloads:
            on_board = trip_load(position, is_reloaded=True)
            leaves = reloads[position]["leaves"] if is_timed else None
            pauses.append(Step("reload", "Reload, and leave the depot", leaves, on_board=_figures(on_board)))
        for fetch in fetches:
            if fetch["after"] == position:
                goods = cargo.of(fetch["stops"])
                on_board = on_board + goods
                name = f"Take over {', '.join(map(str, fetch['stops']))} from the broken vehicle"
                place = _place(cargo.stands_at.get((str(fetch["vehicle"]), fetch["unit"]), {}))
                pauses.append(
                    Step("reload", name, fetch["start"], place=place, load=_figures(goods), on_board=_figures(on_board))
                )
        yield from sorted(pauses, key=lambda pause: pause.time or 0)

        on_board = on_board - cargo.unloaded(stop) + cargo.loaded(stop)
        time = route["service_starts"][position] if is_timed else None
        remarks = tuple(_remarks(tour, position, cargo))
        about = _about(stop, cargo)
        yield Step("stop", time=time, number=position + 1, on_board=_figures(on_board), remarks=remarks, **about)
    yield from _breaks(tour, len(tour.stops), now)

    end_name = "End" if tour.end is None or "end" in tour.vehicle else "Back at the depot"
    end_time = route["start"] + route["duration"] if is_timed else None
    yield Step("end", end_name, end_time, place=_place(tour.end or {}))


def _about(stop: Json, cargo: _Cargo) -> Json:
    """The fields of a stop's step that do not depend on its route."""
    unloaded = cargo.unloaded(stop)
    loaded = cargo.loaded(stop)
    return {
        "name": str(stop["id"]),
        "place": _place(stop),
        "window": clock_spans(windows_of(stop)),
        "stay": lasting(stop["service"]) if stop.get("service") else "",
        "unload": _figures(unloaded) if unloaded.any() else (),
        "load": _figures(loaded) if loaded.any() else (),
        "notes": stop.get("notes") or {},
    }


def _remarks(tour: Tour, position: int, cargo: _Cargo) -> Iterator[str]:
    stop = tour.stops[position]
    route = tour.route
    if route.get("late") and route["late"][position] > 0:
        yield f"{lasting(route['late'][position])} late"
    if likely := arrival_range(route, position):
        yield f"likely arrival {likely}"
    if route.get("waits") and route["waits"][position] >= _NOTICEABLE_WAIT:
        yield f"after a wait of {lasting(round(route['waits'][position] / 60) * 60)}"
    if delivery := cargo.deliveries.get(str(stop["id"])):
        yield f"pick up for {delivery['id']}"
    if "pickup_at" in stop:
        yield f"picked up at {stop['pickup_at']}"


def _breaks(tour: Tour, after: int, now: float | None) -> Iterator[Step]:
    """Those that are still to come."""
    rules = by_id(tour.vehicle.get("breaks") or [])
    for taken in tour.route.get("breaks") or ():
        if taken["after"] == after and taken["start"] >= (now or 0):
            name = f"Break: {taken['id']}" if isinstance(taken["id"], str) else "Break"
            yield Step("break", name, taken["start"], stay=lasting(rules[str(taken["id"])]["duration"]))


def _summary(tour: Tour, plan: Json) -> str:
    route = tour.route
    distance = length(route, plan)
    parts = [counted(len(tour.stops), "stop"), distance if distance.endswith("km") else f"distance {distance}"]
    if tour.done:
        parts.insert(0, f"{len(tour.done):,} served")
    if route.get("start") is not None:
        end = route["start"] + route["duration"]
        parts.append(f"{clock(route['start'])} to {clock(end)} ({lasting(route['duration'])})")
    return " · ".join(parts)


def _caution(tour: Tour, plan: Json) -> str:
    """Many late stops are only counted, since each one's row says how late it is."""
    violations = [broken for broken in plan.get("violations", ()) if broken["route"] == tour.number - 1]
    if tour.route.get("broken"):
        holds = ", ".join(map(str, tour.route.get("stranded") or ())) or "nothing"
        return f"This vehicle is broken, and has on board: {holds}."
    if not violations:
        return ""
    messages = [broken["message"] for broken in violations]
    others = [broken["message"] for broken in violations if broken["code"] != "time_window"]
    late_stops = len(violations) - len(others)
    if late_stops > _MOST_LATE_STOPS_NAMED:
        messages = [*others, f"{late_stops:,} stops are reached late"]
    return f"This route breaks {counted(len(violations), 'rule')}: {'; '.join(messages)}."


def _place(place: Json) -> str:
    return ", ".join(plain(place[axis]) for axis in ("lat", "lon", "x", "y") if place.get(axis) is not None)


def _figures(load: Floats) -> tuple[float, ...]:
    """Without the dust that adding and taking away decimals leaves, or the minus of a zero."""
    return tuple(abs(round(amount, 6)) for amount in load.tolist())
