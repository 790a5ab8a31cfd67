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
        for name in _done(route):
            place = stops.place_of.get(str(name))
            if place is not None and route_of.setdefault(place, number) != number:
                raise refusal(
                    f"initial_routes[{number}].done", f"is also done on initial_routes[{route_of[place]}]", name
                )
    for delivery, pickup in stops.pickups().items() if route_of else ():
        if delivery in route_of and pickup not in route_of:
            message = f"has this stop, but its pickup at {stops.ids[pickup - 1]!r} is not done"
            raise refusal(f"initial_routes[{route_of[delivery]}].done", message, stops.ids[delivery - 1])
    return set(route_of)


def read_progress(
    hint: Hint, route: InitialRoute, left: list[int], stops: Stops, vehicle: Vehicle, position: int | None, now: float
) -> Hint:
    """The hint with its `progress`. `left` has the position of each of its stops in the route as it is given."""
    field = f"initial_routes[{hint.position}]"
    done = _done(route)
    is_done = {str(name) for name in done}
    passed = max((number for number, name in enumerate(route.stops, 1) if str(name) in is_done), default=0)
    loaded_up_to = passed if route.reloaded else passed - 1
    past_reloads = [after for after in route.reloads or () if after <= loaded_up_to]
    next_reloads = [bisect_left(left, after) for after in route.reloads or () if after > loaded_up_to]
    done_reloads = list(route.done_reloads or ())
    for after in past_reloads:
        done_reloads.append(len(done) - sum(str(name) in is_done for name in route.stops[after:]))

    def places(names: list[str | int]) -> tuple[int, ...]:
        return tuple(stops.place_of[str(name)] for name in names if str(name) in stops.place_of)

    # A stop that an earlier trip has passed over was handed in at the depot.
    first_on_board = bisect_left(left, past_reloads[-1]) if past_reloads else 0
    on_board = hint.stops[first_on_board : min(next_reloads, default=len(left))]
    fetched = [name for fetch in route.fetches or () if fetch.after <= loaded_up_to for name in fetch.stops]
    if position is None and done and str(done[-1]) not in stops.place_of:
        raise refusal(
            f"{field}.position", f"is required, since its last served stop, {done[-1]!r}, is not in the request"
        )
    last_known = places(done[-1:]) or (vehicle.start or 0,)
    has_just_reloaded = done_reloads[-1:] == [len(done)]
    progress = Progress(
        done=tuple(stops.ids[stops.place_of[str(name)] - 1] if str(name) in stops.place_of else name for name in done),
        done_reloads=tuple(done_reloads),
        trips=tuple(places(done[first:end]) for first, end in pairwise([0, *done_reloads, len(done)])),
        place=position or (vehicle.depot if has_just_reloaded else last_known[0]),
        start=min(now, (vehicle.shift[0] or now) if route.start is None else route.start),
        breaks=_begun_breaks(field, route, vehicle, now),
        on_board=(*on_board, *places(route.stranded or [])),
        fetched=places(fetched),
        is_broken=route.broken,
    )
    return replace(
        hint,
        stops=hint.stops[first_on_board:],
        reloads=tuple(sorted({after - first_on_board for after in next_reloads if after < len(left)})),
        keep_first=max(0, hint.keep_first - first_on_board),
        fetches=tuple((max(0, after - first_on_board), goods) for after, goods in hint.fetches),
        progress=progress,
    )


def _done(route: InitialRoute) -> list[str | int]:
    names = route.done if isinstance(route.done, list) else route.stops[: route.done or 0]
    return list({str(name): name for name in names}.values())


def _begun_breaks(field: str, route: InitialRoute, vehicle: Vehicle, now: float) -> tuple[tuple[int, float], ...]:
    position_of = {str(rest.id): position for position, rest in enumerate(vehicle.breaks)}
    begun = {}
    for number, rest in enumerate(route.breaks or ()):
        if str(rest.id) not in position_of:
            raise refusal(f"{field}.breaks[{number}].id", f"its vehicle has no break with the id {rest.id!r}")
        if rest.start < now:
            begun[position_of[str(rest.id)]] = rest.start
    return tuple(begun.items())
