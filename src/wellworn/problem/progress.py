"""Reads what the vehicles that are under way have done: `done`, `position`, `start`, `breaks` and `broken`."""

from bisect import bisect_left
from dataclasses import replace
from itertools import pairwise

from wellworn.problem.fleet import Hint, Progress, Vehicle
from wellworn.problem.schema import InitialRoute
from wellworn.problem.stops import Stops
from wellworn.problem.validation import refusal


def served_stops(routes: list[InitialRoute], stops: Stops, now: float | None) -> set[int]:
    """The places of the stops that are `done`."""
    route_of: dict[int, int] = {}
    for number, route in enumerate(routes):
        if route.is_under_way and now is None:
            raise refusal("now", f"is required, since initial_routes[{number}] is under way")
        for place in stops.places_of(_done(route)):
            if route_of.setdefault(place, number) != number:
                message = f"is also done on initial_routes[{route_of[place]}]"
                raise refusal(f"initial_routes[{number}].done", message, stops.ids[place - 1])
    for delivery, pickup in stops.pickups().items() if route_of else ():
        if delivery in route_of and pickup not in route_of:
            message = f"has this stop, but its pickup at {stops.ids[pickup - 1]!r} is not done"
            raise refusal(f"initial_routes[{route_of[delivery]}].done", message, stops.ids[delivery - 1])
    return set(route_of)


def refuse_vain_fetches(hints: list[Hint], stops: Stops, served: set[int]) -> None:
    """Without the broken vehicle's route, its load would seem to be at the depot, or on board already."""
    broken = [hint.progress for hint in hints if hint.progress and hint.progress.is_broken]
    accounted_for = served.union(*({*progress.present_trip, *progress.stranded} for progress in broken))
    for hint in hints:
        for stop in (stop for _, goods in hint.fetches for stop in goods if stop not in accounted_for):
            message = "has this stop, but no broken vehicle of initial_routes has its goods"
            raise refusal(f"initial_routes[{hint.position}].fetches", message, stops.ids[stop - 1])


class RouteUnderWay:
    """One of `initial_routes`, parted into what lies behind its vehicle and what lies ahead."""

    def __init__(self, field: str, route: InitialRoute, stops: Stops, vehicle: Vehicle, now: float) -> None:
        self._field = field
        self._route = route
        self._stops = stops
        self._vehicle = vehicle
        self._now = now
        self._done = _done(route)
        done_texts = set(map(str, self._done))
        self._is_done = [str(name) in done_texts for name in route.stops]
        passed = max((count for count, is_done in enumerate(self._is_done, 1) if is_done), default=0)
        # A reload or a fetch after fewer stops than this has happened.
        self._loaded_before = passed + 1 if route.reloaded else passed
        self._past_reloads = [after for after in route.reloads or () if after < self._loaded_before]

    def ahead(self, hint: Hint, positions: list[int], place: int | None) -> Hint:
        """What is left of `hint`, whose stops have these `positions` in the route. `place` is the row of `position`.

        A stop that an earlier trip has passed over was handed in at the depot.
        """
        handed_in = bisect_left(positions, max(self._past_reloads, default=0))
        next_reloads = (self._route.reloads or [])[len(self._past_reloads) :]
        reloads = {bisect_left(positions, after) for after in next_reloads} - {len(positions)}
        stated_fetches = zip(self._route.fetches or (), hint.fetches, strict=True)
        fetches = [fetch for stated, fetch in stated_fetches if stated.after >= self._loaded_before]
        ahead = replace(
            hint,
            stops=hint.stops[handed_in:],
            reloads=tuple(sorted(after - handed_in for after in reloads)),
            keep_first=max(0, hint.keep_first - handed_in),
            fetches=tuple((after - handed_in, goods) for after, goods in fetches),
        )
        return replace(ahead, progress=self._progress(ahead.trips[0], place))

    def _progress(self, present_trip: list[int], place: int | None) -> Progress:
        route = self._route
        done = self._done
        places_of = self._stops.places_of
        done_reloads = self._done_reloads()
        past_fetches = [fetch for fetch in route.fetches or () if fetch.after < self._loaded_before]
        # A shift from time 0, which may be 1970, says nothing about when the vehicle left.
        start = (self._vehicle.shift[0] or self._now) if route.start is None else route.start
        return Progress(
            done=tuple(map(self._stops.as_given, done)),
            done_reloads=done_reloads,
            trips=tuple(places_of(done[first:end]) for first, end in pairwise([0, *done_reloads, len(done)])),
            place=place or self._last_place(done_reloads),
            start=min(start, self._now),
            breaks=self._begun_breaks(),
            present_trip=tuple(present_trip),
            stranded=places_of(route.stranded or ()),
            fetched=places_of(name for fetch in past_fetches for name in fetch.stops),
            is_broken=route.broken,
        )

    def _done_reloads(self) -> tuple[int, ...]:
        since = [len(self._done) - sum(self._is_done[after:]) for after in self._past_reloads]
        reloads = [*(self._route.done_reloads or ()), *since]
        if reloads != sorted(reloads) or max(reloads, default=0) > len(self._done):
            message = f"must be rising counts of the {len(self._done)} served stops: keep the earlier ones in done"
            raise refusal(f"{self._field}.done_reloads", message)
        return tuple(reloads)

    def _last_place(self, done_reloads: tuple[int, ...]) -> int:
        if len(self._done) in done_reloads:
            return self._vehicle.depot
        if not self._done:
            return self._vehicle.start or 0
        last = self._done[-1]
        if str(last) not in self._stops.place_of:
            message = f"is required, since its last served stop, {last!r}, is not in the request"
            raise refusal(f"{self._field}.position", message)
        return self._stops.place_of[str(last)]

    def _begun_breaks(self) -> tuple[tuple[int, float], ...]:
        position_of = {str(rest.id): position for position, rest in enumerate(self._vehicle.breaks)}
        begun = {}
        for number, rest in enumerate(self._route.breaks or ()):
            if str(rest.id) not in position_of:
                raise refusal(f"{self._field}.breaks[{number}].id", f"its vehicle has no break with the id {rest.id!r}")
            if rest.start < self._now:
                begun[position_of[str(rest.id)]] = rest.start
        return tuple(begun.items())


def _done(route: InitialRoute) -> list[str | int]:
    """The ids of its served stops, each once."""
    names = route.done if isinstance(route.done, list) else route.stops[: route.done or 0]
    return list({str(name): name for name in names}.values())
