"""How a new plan differs from the one that the drivers have."""

from collections import Counter
from collections.abc import Collection

from wellworn.formats.base import Json, given
from wellworn.formats.clock import MINUTE
from wellworn.formats.tours import Tour, tours
from wellworn_service.console.calls import calls_of, is_stop

_NOTICEABLE_SHIFT = 10 * MINUTE
"""A sheet whose times are off by more is printed again."""


def in_earlier_order(plan: Json, earlier: Json, edited: Collection[str]) -> Json:
    """Each route takes its earlier number, and so its name and colour. One that is gone leaves an empty one."""
    numbers = _earlier_numbers(plan["routes"], earlier["routes"], edited)
    routes = [_emptied(route) for route in earlier["routes"]]
    for position, route in enumerate(plan["routes"]):
        if position in numbers:
            routes[numbers[position]] = route
        else:
            numbers[position] = len(routes)
            routes.append(route)
    violations = [broken | {"route": numbers.get(broken["route"])} for broken in plan.get("violations", ())]
    return plan | {"routes": routes} | given({"violations": violations or None})


def changes(earlier_request: Json, earlier: Json, request: Json, plan: Json) -> Json:
    """The orders that are `new`, `moved` to another route or off all, or `gone`, and the routes to `reprint`."""
    tours_before = tours(earlier_request, earlier)
    tours_after = tours(request, plan)
    before = _whereabouts(tours_before, earlier)
    after = _whereabouts(tours_after, plan)
    sheets = {tour.number: tour for tour in tours_before}
    differing = [tour for tour in tours_after if _needs_new_sheet(sheets.get(tour.number), tour)]
    return {
        "new": [{"id": name, "to": route} for name, route in after.items() if name not in before],
        "moved": [
            {"id": name, "from": before[name], "to": route}
            for name, route in after.items()
            if before.get(name, route) != route
        ],
        "gone": [name for name in before if name not in after],
        "reprint": [{"number": tour.number, "name": tour.name} for tour in differing if tour.is_driven],
        "withdrawn": [tour.name for tour in differing if not tour.is_driven],
    }


def _earlier_numbers(routes: list[Json], earlier: list[Json], edited: Collection[str]) -> dict[int, int]:
    """By position. With a fleet a route is known by its vehicle, and otherwise by its edited stops, or by most."""
    if any(route["vehicle"] is not None for route in earlier):
        of_driver = {(str(route["vehicle"]), route.get("unit")): number for number, route in enumerate(earlier)}
        drivers = ((str(route["vehicle"]), route.get("unit")) for route in routes)
        return {position: of_driver[driver] for position, driver in enumerate(drivers) if driver in of_driver}
    of_stop = {name: number for number, route in enumerate(earlier) for name in _ids(route)}
    shared = Counter(
        (position, of_stop[name]) for position, route in enumerate(routes) for name in _ids(route) if name in of_stop
    )
    by_hand = [
        (position, of_stop[name])
        for position, route in enumerate(routes)
        for name in _ids(route)
        if name in edited and name in of_stop
    ]
    numbers: dict[int, int] = {}
    taken = set()
    for position, number in (*by_hand, *(pair for pair, _ in shared.most_common())):
        if position not in numbers and number not in taken:
            numbers[position] = number
            taken.add(number)
    return numbers


def _emptied(route: Json) -> Json:
    driver = {"vehicle": route["vehicle"]} | given({"unit": route.get("unit")})
    return driver | {"stops": [], "load": 0, "distance": 0, "cost": 0}


def _ids(route: Json) -> list[str]:
    return [str(name) for name in (*(route.get("done") or ()), *route["stops"])]


def _whereabouts(driven: list[Tour], plan: Json) -> dict[str, str | None]:
    """For each order, its route's name."""
    unassigned = dict.fromkeys(str(stop["id"]) for stop in plan["unassigned"])
    return {name: tour.name for tour in driven for name in _ids(tour.route)} | unassigned


def _needs_new_sheet(before: Tour | None, after: Tour) -> bool:
    """Whether what is left to drive differs: in its calls, in an order's particulars, or much in its times."""
    if before is None or after.route.get("broken"):
        return bool(after.stops)
    served = set(after.route.get("done") or ())
    if _particulars(before, served) != _particulars(after, served):
        return True
    starts = dict(zip(before.route["stops"], before.route.get("service_starts") or (), strict=False))
    new_starts = zip(after.route["stops"], after.route.get("service_starts") or (), strict=False)
    is_shifted = any(abs(start - starts.get(name, start)) > _NOTICEABLE_SHIFT for name, start in new_starts)
    return is_shifted or _later_calls(before, served) != _later_calls(after, served)


def _particulars(tour: Tour, served: set[str | int]) -> list[Json]:
    return [stop | {"position": None} for stop in tour.stops if stop["id"] not in served]


def _later_calls(tour: Tour, served: set[str | int]) -> list[bool]:
    """From the next stop on, which calls are stops, and which are reloads or fetches."""
    kinds = [is_stop(call) for call in calls_of(tour.route) if not (is_stop(call) and call in served)]
    return kinds[kinds.index(True) :] if True in kinds else []
