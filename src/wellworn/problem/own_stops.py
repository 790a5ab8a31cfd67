"""The stops that a day under way gains beside the user's, and their way into a route and out of it again.

Each vehicle that is under way begins with an *outset*: a kept stop at its position, whose service began when the
vehicle left and ends now, and which collects what the vehicle has collected. So its time, its load and its limits need
no rule of their own. An order on a broken vehicle is a pair, whose pickup is a *fetch* where that vehicle stands.
"""

from collections.abc import Iterable
from dataclasses import replace
from itertools import count, groupby, pairwise
from operator import itemgetter

import numpy as np

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.solution import Fetch, Route


class OwnStop(str):
    """The id of an outset or a fetch. Its text is for messages, and it equals no other id."""

    __eq__ = object.__eq__
    __ne__ = object.__ne__
    __hash__ = object.__hash__

    vehicle: Vehicle
    goods: str | int | None
    """Of a fetch, the id of the stop that they are for."""

    @classmethod
    def at(cls, vehicle: Vehicle, goods: str | int | None = None) -> "OwnStop":
        name = cls(f"the position of vehicle {vehicle.first_unit if vehicle.id is None else vehicle.id}")
        name.vehicle = vehicle
        name.goods = goods
        return name


class Numbering:
    """The places of the rest of a day: first the open stops, then the outsets, then the fetches.

    `stops` and `fetches` are by a stop's place in the whole day, and `outsets` by a position in the fleet.
    """

    def __init__(self, open_stops: Iterable[int], vehicles: Iterable[int], stranded: Iterable[int]) -> None:
        places = count(1)
        self.stops = {stop: next(places) for stop in open_stops}
        self.outsets = {vehicle: next(places) for vehicle in vehicles}
        self.fetches = {stop: next(places) for stop in stranded}

    def route(self, hint: Hint) -> Hint:
        """A route of the whole day without its served stops, and with its outset and its fetches."""
        trips = [self._trip(hint, first, end) for first, end in pairwise([0, *hint.reloads, len(hint.stops)])]
        leading = {self.stops[stop] for stop in hint.stops[: hint.keep_first] if stop in self.stops}
        if hint.vehicle in self.outsets:
            outset = self.outsets[hint.vehicle]
            trips[0].insert(0, outset)
            leading.add(outset)
        return replace(hint.with_trips(trips, leading), progress=None, fetches=())

    def _trip(self, hint: Hint, first: int, end: int) -> list[int]:
        """Goods that none of its `fetches` names are fetched just before the trip's first such stop."""
        visits = [(position, stop) for position, stop in enumerate(hint.stops[first:end], first) if stop in self.stops]
        stranded = {stop: position for position, stop in visits if stop in self.fetches}
        named = {stop: after for after, goods in hint.fetches for stop in goods if stop in stranded}
        unnamed = dict.fromkeys((stop for stop in stranded if stop not in named), min(stranded.values(), default=0))
        calls = [(min(after, stranded[stop]), self.fetches[stop]) for stop, after in (named | unnamed).items()]
        calls += [(position, self.stops[stop]) for position, stop in visits]
        return [place for _, place in sorted(calls, key=itemgetter(0))]


def without_own_stops(route: Route) -> Route:
    """A wait at a fetch counts for the next of the user's stops."""
    is_users = [not isinstance(name, OwnStop) for name in route.stops]
    if all(is_users):
        return route
    assert route.service_starts is not None and route.waits is not None
    users_before = np.cumsum([0, *is_users]).tolist()
    positions = np.flatnonzero(is_users).tolist()
    late = [route.late[position] for position in positions] if route.late else []
    return replace(
        route,
        stops=[route.stops[position] for position in positions],
        service_starts=[route.service_starts[position] for position in positions],
        waits=np.bincount(users_before[:-1], route.waits)[: len(positions)].tolist(),
        late=late if any(late) else None,
        arrival_ranges=route.arrival_ranges and [route.arrival_ranges[position] for position in positions],
        breaks=route.breaks and [replace(rest, after=users_before[rest.after]) for rest in route.breaks],
        reloads=route.reloads and [replace(reload, after=users_before[reload.after]) for reload in route.reloads],
        fetches=_fetches(route.stops, users_before, route.service_starts) or None,
    )


def _fetches(names: list[str | int], users_before: list[int], starts: list[float]) -> list[Fetch]:
    """Fetches in a row from one vehicle are one call, which lists its goods in the order of their stops."""
    singly = [
        Fetch(after, name.vehicle.id, name.vehicle.first_unit, [name.goods], start)
        for name, after, start in zip(names, users_before, starts, strict=False)
        if isinstance(name, OwnStop) and name.goods is not None
    ]
    calls = [list(call) for _, call in groupby(singly, lambda fetch: (fetch.after, fetch.vehicle, fetch.unit))]
    return [replace(call[0], stops=sorted((fetch.stops[0] for fetch in call), key=names.index)) for call in calls]
