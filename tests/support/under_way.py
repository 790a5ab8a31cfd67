"""A day as it really goes, to plan again and again. It knows where all goods are, and judges each answer by that.

It reads only JSON, and imports nothing from Wellworn.
"""

import math
import random
from collections import Counter
from dataclasses import dataclass, field

from tests.support.day import Day, exact

_SLACK = 1e-3


@dataclass(eq=False)
class Van:
    """A vehicle that has left. `route` is its part of the latest plan, and `passed` how far it has come in it."""

    route: dict
    start: float
    done: list = field(default_factory=list)
    trips: int = 1
    done_on_earlier_trips: int = 0
    has_just_reloaded: bool = False
    position: dict | None = None
    is_broken: bool = False
    passed: int = 0
    has_loaded: bool = False
    bound: set = field(default_factory=set)
    """The stops that must stay on it."""
    keeps: str | None = None
    """The promise that its route is posted with: its order, or its next stop."""
    promised: list = field(default_factory=list)


def calls(route):
    """A route's reloads, fetches and stops in order: each with its kind, its time, and its stop or its fetch."""
    for position, name in enumerate(route["stops"]):
        yield from (("reload", each["leaves"], None) for each in route.get("reloads", []) if each["after"] == position)
        yield from (("fetch", each["start"], each) for each in route.get("fetches", []) if each["after"] == position)
        yield "stop", route["service_starts"][position], name


def present_trip(upcoming):
    """The stops of these calls that come before a reload, and whose goods need not be fetched first."""
    to_fetch = set()
    for kind, _, subject in upcoming:
        if kind == "reload":
            return
        if kind == "fetch":
            to_fetch.update(subject["stops"])
        elif subject not in to_fetch:
            yield subject


def _with_a_count(van):
    """The van's route from its start, or None where a count of stops cannot say what it has loaded."""
    route = van.route
    before = route.get("done", [])
    stops = before + route["stops"]
    reloads = [*route.get("done_reloads", []), *(len(before) + each["after"] for each in route.get("reloads", []))]
    fetches = [each | {"after": len(before) + each["after"]} for each in route.get("fetches", [])]
    if len({*reloads, len(stops)}) <= len(reloads) or (van.has_just_reloaded and fetches):
        return None
    unchanged = {name: route[name] for name in ("vehicle", "unit", "start", "breaks", "stranded") if name in route}
    news = {"done": len(van.done), "reloaded": van.has_loaded or van.has_just_reloaded}
    return unchanged | news | {"stops": stops, "reloads": reloads, "fetches": fetches}


class World:
    """`request` has all of the day's stops. Those in `late` are not ordered yet.

    With `counts`, a route is posted with all its stops and `done` as a number, and otherwise as the answer has it.
    A position lies within `spread` of the van's next stop.
    """

    def __init__(self, request, late=(), *, seed=0, counts=False, position_rows=False, spread=5):
        self.whole = request
        self.late = list(late)
        self.rng = random.Random(seed)
        self.counts = counts
        self.spread = spread
        self.position_rows = position_rows
        self.stops = {stop["id"]: stop for stop in request["stops"]}
        self.delivery_of = {stop["pickup_at"]: name for name, stop in self.stops.items() if "pickup_at" in stop}
        self.holder_of = {}
        """The van that has each stop's goods."""
        self.vans = []
        self.waiting_routes = []
        self.now = None

    def request(self):
        """What the dispatcher posts now."""
        request = self.whole | {"stops": [stop for stop in self.whole["stops"] if stop["id"] not in self.late]}
        positions = [van.position for van in self.vans if van.position and self.position_rows]
        for name in request.keys() & {"matrix", "durations"}:
            request[name] = self._table(request[name], positions)
        if self.now is not None:
            request |= {"now": self.now, "initial_routes": [*map(self._posted, self.vans), *self.waiting_routes]}
        return request

    def adopt(self, answer):
        under_way = [route for route in answer["routes"] if "done" in route]
        if "vehicles" in self.whole:
            by_unit = {(route["vehicle"], route["unit"]): route for route in under_way}
            under_way = [by_unit[van.route["vehicle"], van.route["unit"]] for van in self.vans]
        for van, route in zip(self.vans, under_way, strict=True):
            van.route, van.passed, van.has_loaded = route, 0, False
        self.waiting_routes = [route for route in answer["routes"] if "done" not in route]

    def advance(self, now, *, delay=0, new_orders=0, breakdowns=0, located=0.5, keeping=0):
        """Each van follows its route, up to `delay` seconds behind it. Some say where they are, or keep stops."""
        self.now = now
        for route in [route for route in self.waiting_routes if route["start"] < now]:
            self.waiting_routes.remove(route)
            self.vans.append(Van(route, route["start"]))
            self._load(self.vans[-1], list(calls(route)))
        moving = [van for van in self.vans if not van.is_broken]
        for van in moving:
            self._drive(van, now - self.rng.uniform(0, delay))
            van.position = self._somewhere(van) if self.rng.random() < located else None
            van.keeps = self.rng.choice(["keep_first", "keep_order"]) if self.rng.random() < keeping else None
            van.promised = van.route["stops"][van.passed :][: {None: 0, "keep_first": 1, "keep_order": None}[van.keeps]]
        for van in self.rng.sample(moving, min(breakdowns, len(moving))):
            van.is_broken = True
        del self.late[:new_orders]

    def has_goods_at_depot(self, name):
        stop = self.stops[name]
        only_collects = "collect" in stop and not any(exact(stop.get("demand")))
        return not only_collects and "pickup_at" not in stop and name not in self.delivery_of

    def _load(self, van, upcoming):
        for name in filter(self.has_goods_at_depot, present_trip(upcoming)):
            assert name not in self.holder_of, f"{name} is not at the depot"
            self.holder_of[name] = van

    def _drive(self, van, until):
        route = list(calls(van.route))
        reached = sum(time <= until for _, time, _ in route)
        if reached < len(route) and route[reached][0] != "stop":  # It loads all that precedes a stop, or nothing.
            while reached and route[reached - 1][0] != "stop":
                reached -= 1
        for number, (kind, _, subject) in enumerate(route[:reached], 1):
            van.has_loaded = kind != "stop"
            if kind == "reload":
                van.trips, van.done_on_earlier_trips, van.has_just_reloaded = van.trips + 1, len(van.done), True
                self._load(van, route[number:])
            elif kind == "fetch":
                self.holder_of |= dict.fromkeys(subject["stops"], van)
            else:
                van.done.append(subject)
                van.passed, van.has_just_reloaded = van.passed + 1, False
                self.holder_of.pop(subject, None)
                self.holder_of |= {self.delivery_of[subject]: van} if subject in self.delivery_of else {}
        van.bound = set(present_trip(route[reached:]))

    def _somewhere(self, van):
        ahead = van.route["stops"][van.passed :]
        near = self.stops[(ahead[:1] or van.done[-1:])[0]] if ahead or van.done else self.whole["depot"]
        axes = ("x", "y") if "x" in near else ("lat", "lon")
        return {axis: near[axis] + self.rng.uniform(-1, 1) * self.spread for axis in axes}

    def _table(self, table, positions):
        places = [self.whole["depot"], *self.whole["stops"]]
        places += [each[side] for each in self.whole.get("vehicles", []) for side in ("start", "end") if side in each]
        rows = [row for row, place in enumerate(places) if place.get("id") not in self.late]
        points = [(place["x"], place["y"]) for place in (*(places[row] for row in rows), *positions)]
        extended = [[math.dist(a, b) for b in points] for a in points]
        for new, row in enumerate(rows):
            extended[new][: len(rows)] = [table[row][column] for column in rows]
        return extended

    def _posted(self, van):
        route = van.route | {"done": list(van.done), "reloaded": van.has_loaded}
        route = (self.counts and _with_a_count(van)) or route
        route |= {"broken": van.is_broken, "position": van.position}
        if van.promised and van.promised[0] in route["stops"]:
            route[van.keeps] = van.keeps == "keep_order" or route["stops"].index(van.promised[0]) + 1
        return route

    def faults(self, request, answer):
        """Everything that is wrong with the answer to `request()`, once it is adopted."""
        day = Day(request)
        listed = [name for route in answer["routes"] for name in (*route.get("done", []), *route["stops"])]
        if Counter(listed + [stop["id"] for stop in answer["unassigned"]]) != Counter(day.stops.keys()):
            return ["not every stop is listed once"]
        overruns = {warning["code"].removesuffix("_overrun") for warning in answer["warnings"]}
        found = []
        for van in [*self.vans, *(Van(route, None) for route in self.waiting_routes)]:
            walk = _Walk(self, day, van, overruns, has_own_times=answer.get("history", {}).get("times") == "learned")
            found += [f"{van.route['vehicle']} #{van.route.get('unit')}: {fault}" for fault in walk.faults()]
        return found

    def row_of(self, day, van):
        """The place at which a van stands, in `day`."""
        if van.position:
            return day.row_of_position([each for each in self.vans if each.position].index(van))
        vehicle = day.fleet[van.route["vehicle"]]
        if van.has_just_reloaded:
            return vehicle["depot"]
        return day.stops[van.done[-1]] if van.done else vehicle["start"]


class _Walk:
    """Follows one route of an answer from where its van really is, with what it really has on board."""

    def __init__(self, world, day, van, overruns, has_own_times):
        self.has_own_times = has_own_times
        self.world, self.day, self.van, self.overruns = world, day, van, overruns
        self.route = van.route
        self.vehicle = day.fleet[van.route["vehicle"]]
        self.is_under_way = van.start is not None
        self.held = {name for name, holder in world.holder_of.items() if holder is van}

    def faults(self):
        van, route = self.van, self.route
        if self.is_under_way and (route["done"] != van.done or abs(route["start"] - van.start) > _SLACK):
            yield "misstates its past"
        if not self.is_under_way and route["start"] < self.world.now - _SLACK:
            yield "leaves before now"
        if van.is_broken:
            if route["stops"] or set(route["stranded"]) != self.held:
                yield f"is broken with {self.held}"
            return
        if dropped := (self.held - set(present_trip(calls(route)))) | (van.bound - set(route["stops"])):
            yield f"does not finish its present trip with {dropped}"
        as_planned = route["stops"][:1] if van.keeps == "keep_first" else route["stops"]
        if [name for name in as_planned if name in van.promised] != van.promised:
            yield f"breaks its {van.keeps}"
        yield from self._goods_faults()
        yield from () if self.has_own_times else self._time_faults()

    def _goods_faults(self):
        world, route = self.world, self.route
        upcoming = list(calls(route))
        collected = self.van.done[self.van.done_on_earlier_trips :]
        held = set(self.held)
        if not self.is_under_way:
            held |= self._from_the_depot(upcoming)
        peak = self._load(held, collected)
        for number, (kind, _, subject) in enumerate(upcoming, 1):
            if kind == "reload":
                held, collected = held | self._from_the_depot(upcoming[number:]), []
            elif kind == "fetch":
                held |= {
                    name for name in subject["stops"] if name in world.holder_of and world.holder_of[name].is_broken
                }
            else:
                needs_goods = world.has_goods_at_depot(subject) or "pickup_at" in world.stops[subject]
                if needs_goods and subject not in held:
                    yield f"delivers {subject}, which it has not loaded"
                if subject not in self.van.bound and not self.day.allows(self.vehicle, self.day.stops[subject]):
                    yield f"may not serve {subject}"
                held = (held - {subject}) | ({world.delivery_of[subject]} if subject in world.delivery_of else set())
                collected = [*collected, subject]
            peak = list(map(max, peak, self._load(held, collected)))
        if any(map(float.__gt__, map(float, peak), map(float, exact(self.vehicle["capacity"])))):
            yield "is overloaded"
        if self.van.trips + len(route.get("reloads", [])) > self.vehicle["max_trips"]:
            yield "makes too many trips"
        if len(self.van.done) + len(route["stops"]) > self.vehicle["max_stops"]:
            yield "makes too many stops"

    def _from_the_depot(self, upcoming):
        world = self.world
        return {
            name for name in present_trip(upcoming) if world.has_goods_at_depot(name) and name not in world.holder_of
        }

    def _load(self, held, collected):
        dimensions = len(exact(self.vehicle["capacity"]))
        loads = [exact(self.world.stops[name].get("demand"), dimensions) for name in held]
        loads += [exact(self.world.stops[name].get("collect"), dimensions) for name in collected]
        return [sum(load[k] for load in loads) for k in range(dimensions)]

    def _time_faults(self):
        """No call is sooner than the roads allow. Breaks count only where there is no traffic."""
        world, day, route, vehicle = self.world, self.day, self.route, self.vehicle
        lasting = {rest["id"]: rest["duration"] for rest in vehicle["breaks"]}
        rests = [(rest["start"], rest["start"] + lasting[rest["id"]]) for rest in route.get("breaks", [])]
        here = world.row_of(day, self.van) if self.is_under_way else vehicle["start"]
        clock = world.now if self.is_under_way else route["start"]
        distance = 0
        end = vehicle["end"] if vehicle["return_to_depot"] else None
        lateness = dict(zip(route["stops"], route.get("late", []), strict=False))
        for kind, time, subject in [*calls(route), ("end", route["start"] + route["duration"], None)]:
            place = {"reload": vehicle["depot"], "end": here if end is None else end}.get(kind)
            if kind == "fetch":
                place = world.row_of(day, world.holder_of[subject["stops"][0]])
            place = day.stops[subject] if kind == "stop" else place
            length, seconds = day.leg(vehicle, here, place)
            resting = sum(max(0, min(time, until) - max(clock, since)) for since, until in rests)
            earliest = day.arrival(clock, seconds) + (0 if "traffic" in day.request else resting)
            if time < earliest + (vehicle["reload_time"] if kind == "reload" else 0) - _SLACK:
                yield f"is at {subject or kind} too soon"
            here, clock, distance = place, time, distance + length
            if kind == "stop":
                clock += day.visit_seconds(place, 0 if math.isnan(length) else length)
                yield from self._window_faults(subject, time, lateness.get(subject, 0))
        if abs(distance - route["distance"]) > _SLACK:
            yield f"is {distance} long, not {route['distance']}"
        is_home = not route["stops"] and route["distance"] == 0
        excess = {"shift": clock - vehicle["shift"][1], "max_duration": route["duration"] - vehicle["max_duration"]}
        for limit in (limit for limit in excess if excess[limit] > _SLACK and not is_home):
            if limit not in self.overruns or not self.is_under_way:
                yield f"overruns its {limit}"

    def _window_faults(self, name, begins, stated_late):
        windows = self.day.windows(self.day.stops[name])
        late = max(0, begins - windows[-1][1])
        may_be_late = name in self.van.bound | self.held or self.van.promised or "late_cost" in self.world.stops[name]
        is_within = any(opens - _SLACK <= begins <= closes + _SLACK for opens, closes in windows)
        if not is_within and not (late and may_be_late):
            yield f"misses the window of {name}"
        if abs(late - stated_late) > _SLACK:
            yield f"misstates how late {name} is"
