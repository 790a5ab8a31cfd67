"""What a given plan owes to its request's `initial_routes`: the stops that they keep, and what has happened."""

from collections.abc import Iterator

from wellworn.problem.checked_plan import Violation
from wellworn.problem.fleet import Hint
from wellworn.problem.instance import Instance
from wellworn.problem.own_stops import OwnStop


def against_the_past(instance: Instance, driven: dict[int, Hint]) -> Iterator[Violation]:
    """The visits that cannot be made, since another vehicle has made them, or this one is broken."""
    under_way = {(hint.vehicle, hint.unit): hint.progress for hint in instance.hints if hint.progress}
    server_of = {stop: driver for driver, progress in under_way.items() for stop in progress.served}
    for number, route in driven.items() if under_way else ():
        driver = route.vehicle, route.unit
        is_broken = driver in under_way and under_way[driver].is_broken
        for stop in route.stops:
            name = instance.ids[stop - 1]
            if server_of.get(stop, driver) != driver:
                yield Violation("repeated_stop", number, name, None, f"another vehicle has served stop {name!r}")
            elif is_broken and stop not in server_of:
                yield Violation("broken", number, name, None, f"stop {name!r} is left out: its vehicle is broken")


def broken_promises(day: Instance, driven: dict[int, Hint]) -> Iterator[Violation]:
    """For each of the `initial_routes` that keeps stops, the first stop that is not kept."""

    def users(stops: list[int]) -> list[int]:
        return [stop for stop in stops if not isinstance(day.ids[stop - 1], OwnStop)]

    number_of = {stop: number for number, route in driven.items() for stop in route.stops}
    for kept in (hint for hint in day.hints if users(hint.kept_stops)):
        route = driven.get(number_of.get(kept.stops[0], -1))
        stops = (
            users(route.stops) if route and route.vehicle == kept.vehicle and kept.unit in (None, route.unit) else []
        )
        promises = [("keep_first", "among the first stops", users(kept.stops[: kept.keep_first]), stops)]
        if kept.keep_order:
            promised = set(kept.stops)
            promises.append(("keep_order", "in the order", users(kept.stops), [s for s in stops if s in promised]))
        for code, where, expected, found in promises:
            moved = _first_out_of_place(expected, found)
            if moved is not None:
                name = day.ids[moved - 1]
                message = f"stop {name!r} is not {where} that initial_routes keeps for its vehicle"
                yield Violation(code, number_of.get(moved), name, None, message)


def _first_out_of_place(expected: list[int], found: list[int]) -> int | None:
    for position, stop in enumerate(expected):
        if position >= len(found) or found[position] != stop:
            return stop
    return None
