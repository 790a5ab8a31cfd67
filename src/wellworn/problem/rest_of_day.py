"""What is left of a day that is under way, as a day like any other, and the way back from its plan."""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np

from wellworn.problem.carriers import carriers_of
from wellworn.problem.fleet import Break, Hint, Progress, Vehicle, end_of_breaks
from wellworn.problem.instance import Instance
from wellworn.problem.loads import Loads
from wellworn.problem.own_stops import Numbering, OwnStop, without_own_stops
from wellworn.problem.selection import select_stops
from wellworn.problem.solution import Route, TakenBreak
from wellworn.problem.units import single_out

__all__ = ["OwnStop", "RestOfDay"]


class RestOfDay:
    """`instance` is the day to plan. Units that are under way, or whose stops have a `move_cost`, are singled out.

    A vehicle is its position in that fleet, and a stop is its place in the whole day, unless it is said otherwise.
    """

    def __init__(self, whole: Instance) -> None:
        own_units = {
            (hint.vehicle, hint.unit)
            for hint in whole.hints
            if hint.vehicle is not None and hint.unit is not None and (hint.progress or whole.options.move_cost)
        }
        self.instance = self._whole = whole = single_out(whole, own_units) if own_units else whole
        self._progress = {hint.vehicle or 0: hint.progress for hint in whole.hints if hint.progress}
        if whole.now is None:
            return
        self._now = whole.now
        self._served = {stop for progress in self._progress.values() for stop in progress.served}
        carriers = carriers_of(whole, self._progress)
        self._load_of: defaultdict[int | None, list[int]] = defaultdict(list)
        for stop, vehicle in sorted(carriers.items()):
            self._load_of[vehicle].append(stop)
        self._stranded = {stop: vehicle for stop, vehicle in carriers.items() if self._progress[vehicle].is_broken}
        self._on_board = carriers.keys() - self._stranded.keys()
        open_stops = (stop for stop in whole.stops.tolist() if stop not in self._served)
        self._new = Numbering(open_stops, self._progress, self._stranded)
        self.instance = self._from_now_on()

    def hint_of(self, hint: Hint) -> Hint:
        """A route of the whole day as one of `instance`, whose vehicle it names. It may begin with its served stops."""
        if self._whole.now is None:
            return hint.with_trips(hint.trips)
        if hint.vehicle in self._progress:
            progress = self._progress[hint.vehicle]
            passed = max((count for count, stop in enumerate(hint.stops, 1) if stop in self._served), default=0)
            has_reloaded = passed > 0 and len(progress.done) in progress.done_reloads
            hint = replace(hint, reloads=tuple(after for after in hint.reloads if after >= passed + has_reloaded))
            hint = hint.with_trips([]) if progress.is_broken else hint
        return self._new.route(hint)

    def route_of(self, route: Route) -> Route:
        """A route of `instance` as the caller reads it. Without a fleet, only one that is under way has a `unit`."""
        vehicle = self.instance.position_of(route.vehicle, route.unit)
        if self._whole.now is not None:
            route = without_own_stops(route)
        if vehicle in self._progress:
            return self._with_past(route, vehicle)
        return route if self._whole.has_fleet or route.unit is None else replace(route, unit=None)

    def _from_now_on(self) -> Instance:
        new = self._new
        rest = self._with_own_stops()
        on_board = {*(new.stops[stop] for stop in self._on_board), *new.outsets.values()}
        has_left_the_depot = on_board | {new.stops[stop] for stop in self._stranded}
        releases = {stop: time for stop, time in rest.releases.items() if time > self._now}
        hints = [self._earlier_route(hint, on_board) for hint in self._whole.hints]
        return replace(
            rest,
            vehicles=[self._vehicle(position, vehicle, on_board) for position, vehicle in enumerate(rest.vehicles)],
            hints=[hint for hint in hints if hint.stops],
            on_board=dict.fromkeys(on_board, True),
            skills={stop: skills for stop, skills in rest.skills.items() if stop not in on_board},
            skip_costs={stop: price for stop, price in rest.skip_costs.items() if stop not in on_board},
            needs_no_goods=dict.fromkeys(rest.needs_no_goods.keys() - on_board, True),
            releases={stop: time for stop, time in releases.items() if stop not in has_left_the_depot},
        )

    def _with_own_stops(self) -> Instance:
        whole = self._whole
        new = self._new
        open_pairs = {delivery: pickup for delivery, pickup in whole.pickups.items() if pickup not in self._served}
        standing = [self._progress[vehicle].place for vehicle in (*new.outsets, *self._stranded.values())]
        unplanned = replace(whole, pickups=open_pairs, hints=[])
        rest = select_stops(unplanned, list(new.stops), standing, drops_positions=True)
        for vehicle, outset in new.outsets.items():
            rest.windows[outset] = self._progress[vehicle].start
            rest.services[outset] = self._goes_on(vehicle) - self._progress[vehicle].start
        for stop, fetch in new.fetches.items():
            rest.priorities[fetch] = whole.priorities[stop]
        ids = [whole.ids[stop - 1] for stop in new.stops]
        ids += [OwnStop.at(whole.vehicles[vehicle]) for vehicle in new.outsets]
        ids += [OwnStop.at(whole.vehicles[vehicle], whole.ids[stop - 1]) for stop, vehicle in self._stranded.items()]
        fetches = {new.stops[stop]: fetch for stop, fetch in new.fetches.items()}
        return replace(rest, ids=ids, loads=self._with_collected(rest.loads), pickups={**rest.pickups, **fetches})

    def _with_collected(self, loads: Loads) -> Loads:
        whole = self._whole.loads
        if whole.collects is None:
            return replace(loads, capacities=whole.capacities)
        collects = np.zeros_like(loads.demands) if loads.collects is None else loads.collects
        for vehicle, outset in self._new.outsets.items():
            collects[outset] = whole.collects[list(self._progress[vehicle].trips[-1])].sum(axis=0)
        return replace(loads, capacities=whole.capacities, collects=collects if collects.any() else None)

    def _earlier_route(self, hint: Hint, on_board: set[int]) -> Hint:
        """Its present trip has all that its vehicle has on board, and it has nothing that another has."""
        route = self.hint_of(hint)
        own = {*route.stops[:1], *self._own_stops(hint.vehicle)} if hint.progress else set()
        present, *later = route.trips
        present = [stop for stop in present if stop in own or stop not in on_board]
        present += sorted(own.difference(present))
        return route.with_trips([present, *([stop for stop in trip if stop not in on_board] for trip in later)])

    def _own_stops(self, vehicle: int | None) -> list[int]:
        """The places in `instance` of the stops that stay on this vehicle."""
        return [self._new.stops[stop] for stop in self._load_of[vehicle] if stop in self._on_board]

    def _goes_on(self, vehicle: int) -> float:
        """Now, or when the break that it is taking ends."""
        breaks = self._whole.vehicles[vehicle].breaks
        return max([self._now, *(start + breaks[number].duration for number, start in self._progress[vehicle].breaks)])

    def _vehicle(self, position: int, vehicle: Vehicle, on_board: set[int]) -> Vehicle:
        """`vehicle` and `on_board` have the places of `instance`."""
        tied = [stop for stop in vehicle.tied if stop not in on_board]
        vehicle = replace(vehicle, count=self._whole.vehicles[position].count)
        progress = self._progress.get(position)
        if progress is None:
            return replace(vehicle, tied=tuple(tied), shift=(max(vehicle.shift[0], self._now), vehicle.shift[1]))
        outset = self._new.outsets[position]
        tied += self._own_stops(position)
        vehicle = replace(vehicle, start=None, outset=outset, tied=(*sorted(tied), outset), fixed_cost=0)
        if progress.is_broken:
            shift = (progress.start, math.inf)
            return replace(vehicle, end=None, breaks=(), max_stops=1, shift=shift, max_duration=math.inf)
        begun = dict(progress.breaks)
        breaks = [rest for number, rest in enumerate(vehicle.breaks) if number not in begun]
        return replace(
            vehicle,
            shift=(progress.start, vehicle.shift[1]),
            breaks=_still_possible(breaks, self._goes_on(position)),
            max_trips=max(1, vehicle.max_trips - len(progress.done_reloads)),
            max_stops=vehicle.max_stops and 1 + max(0, vehicle.max_stops - len(progress.done)),
            max_distance=max(0, vehicle.max_distance - self._distance_so_far(position)),
        )

    def _distance_so_far(self, position: int) -> float:
        vehicle = self._whole.vehicles[position]
        progress = self._progress[position]
        path = [vehicle.start or 0]
        for trip in progress.trips:
            path += [*trip, vehicle.depot]
        path[-1] = progress.place
        lengths = self._whole.geometry.between(path[:-1], path[1:])
        return float(lengths[np.isfinite(lengths)].sum())

    def _with_past(self, route: Route, vehicle: int) -> Route:
        whole = self._whole
        progress = self._progress[vehicle]
        begun = [TakenBreak(whole.vehicles[vehicle].breaks[number].id, 0, start) for number, start in progress.breaks]
        route = replace(
            route,
            done=list(progress.done),
            done_reloads=list(progress.done_reloads) or None,
            breaks=[*begun, *(route.breaks or ())] or None,
        )
        if not progress.is_broken:
            return route
        stranded = [whole.ids[stop - 1] for stop in self._load_of[vehicle]]
        return replace(route, broken=True, position=_position(whole, progress), stranded=stranded)


def _still_possible(breaks: list[Break], free: float) -> tuple[Break, ...]:
    """A break whose window has closed is over, whether it was taken or not."""
    possible: list[Break] = []
    for rest in breaks:
        if end_of_breaks([*possible, rest], free) < math.inf:
            possible.append(rest)
    return tuple(possible)


def _position(whole: Instance, progress: Progress) -> dict[str, float] | None:
    """As the request gave it, so that the route can be posted again."""
    own_places = {place for vehicle in whole.vehicles for place in (vehicle.start, vehicle.depot)}
    if progress.place <= whole.size or progress.place in own_places:
        return None
    if whole.coordinates is None:
        return {}
    axes = ("lat", "lon") if whole.coordinates.kind == "haversine" else ("x", "y")
    return dict(zip(axes, whole.coordinates.values[progress.place].tolist(), strict=True))
