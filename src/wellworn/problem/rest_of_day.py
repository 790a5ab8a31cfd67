"""What is left of a day that is under way, as a day like any other, and the way back from its plan.

Served stops are gone. Each vehicle that is under way begins with an *outset*: a kept stop at its position, whose
service began when the vehicle left and ends now, and which collects what the vehicle has collected. So its time, its
load and its limits need no rule of their own. An order on a broken vehicle is a pair, picked up where that stands.
"""

from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from wellworn.problem.fleet import Break, Hint, Progress, Vehicle
from wellworn.problem.instance import Instance
from wellworn.problem.selection import select_stops
from wellworn.problem.solution import Fetch, Route, TakenBreak
from wellworn.problem.units import single_out


class OwnStop(str):
    """The id of a stop that is not the user's. Its text is for messages, and it equals no other id."""

    __eq__ = object.__eq__
    __hash__ = object.__hash__


class RestOfDay:
    """`instance` is the day to plan. Units that are under way, or whose stops have a `move_cost`, are singled out."""

    def __init__(self, whole: Instance) -> None:
        own_units = {
            (hint.vehicle, hint.unit)
            for hint in whole.hints
            if hint.vehicle is not None and hint.unit is not None and (hint.progress or whole.options.move_cost)
        }
        self.instance = self._whole = single_out(whole, own_units) if own_units else whole
        # A vehicle is its position in the fleet, and a stop is its place in the whole day, unless it is new.
        self._progress = {hint.vehicle or 0: hint.progress for hint in self._whole.hints if hint.progress}
        self._carrier_of: dict[int, int] = {}
        """The vehicle of each stop whose goods are on board, or that is part of a present trip."""
        self._pickups: dict[int, int] = {}
        self._broken_vehicles: dict[str | int, int] = {}
        self._delivery_ids: dict[str | int, str | int] = {}
        self._new = {stop: stop for stop in range(1, whole.size + 1)} if whole.now is not None else {}
        if whole.now is not None:
            self.instance = self._from_now_on(whole.now)

    def hint_of(self, hint: Hint) -> Hint:
        """A route of the whole day as one of `instance`, whose vehicle it names."""
        if self._whole.now is None:
            return hint
        outset = None if hint.vehicle is None else self.instance.vehicles[hint.vehicle].outset
        return self._with_own_stops(hint, outset)

    def route_of(self, route: Route) -> Route:
        """A route of `instance` as the caller reads it."""
        position = self.instance.position_of(route.vehicle, route.unit)
        if any(isinstance(name, OwnStop) for name in route.stops):
            route = self._without_own_stops(route)
        if position is not None and position in self._progress:
            route = self._with_past(route, position)
        return route if self._whole.has_fleet or route.unit is None else replace(route, unit=None)

    def _from_now_on(self, now: float) -> Instance:
        whole = self._whole
        served = {stop for progress in self._progress.values() for trip in progress.trips for stop in trip}
        self._carrier_of = {stop: carrier for stop, carrier in self._carriers().items() if stop not in served}
        stranded = {stop: vehicle for stop, vehicle in self._carrier_of.items() if self._progress[vehicle].is_broken}
        left = [stop for stop in range(1, whole.size + 1) if stop not in served]
        self._new = {stop: new for new, stop in enumerate(left, 1)}
        outsets = {vehicle: new for new, vehicle in enumerate(self._progress, len(left) + 1)}
        self._pickups = {self._new[stop]: new for new, stop in enumerate(stranded, len(left) + len(outsets) + 1)}
        on_board = {self._new[stop]: vehicle for stop, vehicle in self._carrier_of.items() if stop not in stranded}
        on_board |= {outset: vehicle for vehicle, outset in outsets.items()}

        open_pairs = {delivery: pickup for delivery, pickup in whole.pickups.items() if pickup not in served}
        standing = [self._progress[vehicle].place for vehicle in (*outsets, *stranded.values())]
        rest = select_stops(replace(whole, pickups=open_pairs, hints=[]), left, standing)
        ids = [whole.ids[stop - 1] for stop in left]
        ids += [
            OwnStop(f"the position of vehicle {whole.vehicles[vehicle].id}")
            for vehicle in (*outsets, *stranded.values())
        ]
        for (stop, broken), pickup in zip(stranded.items(), self._pickups.values(), strict=True):
            self._broken_vehicles[ids[pickup - 1]] = broken
            self._delivery_ids[ids[pickup - 1]] = whole.ids[stop - 1]
        rest.priorities[list(self._pickups.values())] = rest.priorities[list(self._pickups)]
        collects = np.zeros_like(rest.loads.demands) if rest.loads.collects is None else rest.loads.collects

        vehicles = []
        for position, vehicle in enumerate(rest.vehicles):
            own_stops = [stop for stop, carrier in on_board.items() if carrier == position]
            tied = tuple(sorted({*(stop for stop in vehicle.tied if stop not in on_board), *own_stops}))
            vehicle = replace(vehicle, tied=tied, count=whole.vehicles[position].count)
            if progress := self._progress.get(position):
                outset = outsets[position]
                break_ends = (start + vehicle.breaks[number].duration for number, start in progress.breaks)
                goes_on = max([now, *break_ends])
                rest.windows[outset] = progress.start
                rest.services[outset] = goes_on - progress.start
                if whole.loads.collects is not None:
                    collects[outset] = whole.loads.collects[list(progress.trips[-1])].sum(axis=0)
                vehicles.append(self._under_way(vehicle, position, outset, goes_on))
            else:
                vehicles.append(replace(vehicle, shift=(max(vehicle.shift[0], now), vehicle.shift[1])))
        hints = [
            self._with_own_stops(hint, outsets.get(-1 if hint.vehicle is None else hint.vehicle))
            for hint in whole.hints
        ]
        is_released = {*on_board, *self._pickups}
        return replace(
            rest,
            ids=ids,
            now=now,
            vehicles=vehicles,
            hints=[hint for hint in hints if hint.stops],
            loads=replace(rest.loads, capacities=whole.loads.capacities, collects=collects if collects.any() else None),
            pickups={**rest.pickups, **self._pickups},
            on_board=dict.fromkeys(on_board, True),
            skills={stop: skills for stop, skills in rest.skills.items() if stop not in on_board},
            skip_costs={stop: price for stop, price in rest.skip_costs.items() if stop not in on_board},
            releases={stop: time for stop, time in rest.releases.items() if time > now and stop not in is_released},
        )

    def _carriers(self) -> dict[int, int]:
        """A broken vehicle keeps its goods until another has fetched them, whatever route lists their stops."""
        whole = self._whole
        is_paired = {*whole.pickups, *whole.pickups.values()}
        delivery_of = {pickup: delivery for delivery, pickup in whole.pickups.items()}
        carriers: dict[int, int] = {}
        for vehicle, progress in sorted(self._progress.items(), key=lambda entry: entry[1].is_broken):
            for stop in progress.on_board:
                has_goods = stop not in is_paired and stop not in whole.needs_no_goods
                if has_goods or not progress.is_broken:
                    carriers[stop] = vehicle
        for vehicle, progress in self._progress.items():
            picked_up = (delivery_of[stop] for trip in progress.trips for stop in trip if stop in delivery_of)
            for delivery in picked_up:
                is_taken_over = progress.is_broken and delivery in carriers and delivery not in progress.on_board
                carriers[delivery] = carriers[delivery] if is_taken_over else vehicle
        for vehicle, progress in self._progress.items():
            carriers |= dict.fromkeys(progress.fetched, vehicle)
        served = {stop for progress in self._progress.values() for trip in progress.trips for stop in trip}
        for delivery, pickup in whole.pickups.items():  # A pair that is not picked up yet goes where its pickup goes.
            if pickup not in served:
                carriers.pop(delivery, None)
                carriers |= {delivery: carriers[pickup]} if pickup in carriers else {}
        return carriers

    def _under_way(self, vehicle: Vehicle, position: int, outset: int, goes_on: float) -> Vehicle:
        progress = self._progress[position]
        vehicle = replace(vehicle, start=None, outset=outset, shift=(progress.start, vehicle.shift[1]), fixed_cost=0)
        if progress.is_broken:
            limits = Vehicle(None, 1)
            return replace(
                vehicle,
                end=None,
                breaks=(),
                max_stops=1,
                shift=(progress.start, limits.shift[1]),
                max_duration=limits.max_duration,
            )
        begun = dict(progress.breaks)
        breaks_left = [rest for number, rest in enumerate(vehicle.breaks) if number not in begun]
        return replace(
            vehicle,
            breaks=_still_possible(breaks_left, goes_on),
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

    def _with_own_stops(self, hint: Hint, outset: int | None) -> Hint:
        """Goods that no fetch names are fetched just before the first such stop of their trip."""
        is_broken = hint.progress is not None and hint.progress.is_broken
        fetched_at = {stop: after for after, goods in hint.fetches for stop in goods}
        stops = [] if outset is None else [outset]
        reloads = []
        keep_first = len(stops)
        for first, end in () if is_broken else pairwise([0, *hint.reloads, len(hint.stops)]):
            trip = {position: stop for position, stop in enumerate(hint.stops[first:end], first) if stop in self._new}
            if trip and stops and first in hint.reloads:
                reloads.append(len(stops))
            stranded = {position: stop for position, stop in trip.items() if self._new[stop] in self._pickups}
            calls: dict[int, list[int]] = {}
            for position, stop in stranded.items():
                after = min(position, max(first, fetched_at.get(stop, min(stranded))))
                calls.setdefault(after, []).append(self._pickups[self._new[stop]])
            for position in range(first, end):
                stops += calls.get(position, [])
                stops += [self._new[trip[position]]] if position in trip else []
                keep_first = len(stops) if position < hint.keep_first else keep_first
        return replace(hint, stops=stops, reloads=tuple(reloads), keep_first=keep_first, progress=None, fetches=())

    def _without_own_stops(self, route: Route) -> Route:
        assert route.service_starts is not None and route.waits is not None
        is_users = [not isinstance(name, OwnStop) for name in route.stops]
        users_before = np.cumsum([0, *is_users]).tolist()
        positions = np.flatnonzero(is_users).tolist()
        waits = np.bincount(users_before[:-1], route.waits)[: len(positions)].tolist()
        late = [route.late[position] for position in positions] if route.late else []
        calls = [position for position, name in enumerate(route.stops) if name in self._broken_vehicles]
        fetches = []
        for (after, source), together in groupby(
            calls, lambda k: (users_before[k], self._broken_vehicles[route.stops[k]])
        ):
            pickups = list(together)
            vehicle = self._whole.vehicles[source]
            unit = vehicle.first_unit if self._whole.has_fleet else None
            goods = [self._delivery_ids[route.stops[position]] for position in pickups]
            fetches.append(Fetch(after, vehicle.id, unit, goods, route.service_starts[pickups[0]]))
        return replace(
            route,
            stops=[route.stops[position] for position in positions],
            service_starts=[route.service_starts[position] for position in positions],
            waits=waits,
            late=late if any(late) else None,
            breaks=route.breaks and [replace(rest, after=users_before[rest.after]) for rest in route.breaks],
            reloads=route.reloads and [replace(reload, after=users_before[reload.after]) for reload in route.reloads],
            fetches=fetches or None,
        )

    def _with_past(self, route: Route, position: int) -> Route:
        whole = self._whole
        progress = self._progress[position]
        begun = [TakenBreak(whole.vehicles[position].breaks[number].id, 0, start) for number, start in progress.breaks]
        breaks = [*begun, *(route.breaks or ())] or None
        route = replace(
            route, done=list(progress.done), done_reloads=list(progress.done_reloads) or None, breaks=breaks
        )
        if not progress.is_broken:
            return route
        stranded = [whole.ids[stop - 1] for stop, carrier in self._carrier_of.items() if carrier == position]
        return replace(route, broken=True, position=_position(whole, progress), stranded=stranded)


def _still_possible(breaks: list[Break], free: float) -> tuple[Break, ...]:
    """A break whose window has closed is over, whether it was taken or not."""
    possible = []
    for rest in breaks:
        if free <= rest.windows[-1][1]:
            possible.append(rest)
            free = max(free, rest.windows[0][0]) + rest.duration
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
