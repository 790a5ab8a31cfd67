"""A request's `vehicles`, or its `capacity`, as a fleet."""

import math
from itertools import chain, permutations

from wellworn.problem.fields import Kind, rules_in_use, vehicle_fields
from wellworn.problem.fleet import ALWAYS, Break, Vehicle, end_of_breaks
from wellworn.problem.places import Places
from wellworn.problem.schema import InitialRoute, Request, VehicleEntry
from wellworn.problem.stops import Amounts, Stops
from wellworn.problem.validation import refusal, unique_ids
from wellworn.problem.values import MAX_UNIT

_MOST_PERMUTED_BREAKS = 5


def read_vehicles(request: Request, stops: Stops, places: Places) -> list[Vehicle]:
    """Counts are cut down to what the stops could use, so that no later step pays for a count of a billion."""
    names = unique_ids("vehicles", request.vehicles or ())
    tied = _tied_stops(names, stops)
    under_way = sum(isinstance(route, InitialRoute) and route.is_under_way for route in request.initial_routes or ())
    most = max(1, len(stops)) + under_way
    if request.vehicles is None:
        count = 1 if request.capacity is None else most
        return [Vehicle(None, count, load_is_list=isinstance(request.capacity, list), stated_capacity=request.capacity)]
    highest_unit = _highest_unit(request)
    counted = [rule.name for rule in vehicle_fields(Kind.COUNT)]
    vehicles = []
    for position, (name, entry) in enumerate(zip(names, request.vehicles, strict=True)):
        field = f"vehicles[{position}]"
        rules = rules_in_use(entry)
        if not under_way:  # Served stops count too, and need not be in the request.
            rules |= {count: min(rules[count], most) for count in counted if count in rules}
        depot = places.rows.get(f"{field}.depot", 0)
        vehicle = Vehicle(
            id=name,
            count=min(entry.count, max(most, highest_unit)),
            load_is_list=isinstance(entry.capacity, list),
            start=places.rows.get(f"{field}.start", depot),
            end=places.rows.get(f"{field}.end", depot) if entry.return_to_depot else None,
            depot=depot,
            tied=tuple(tied[str(name)]),
            breaks=_breaks(f"{field}.breaks", entry),
            stated_count=entry.count,
            stated_capacity=entry.capacity,
            **rules,
        )
        vehicles.append(vehicle)
    return vehicles


def read_capacities(request: Request) -> list[Amounts | None]:
    """One for each vehicle, all with the same dimensions. None is no limit."""
    if isinstance(request.capacity, list) and not any(request.capacity):
        raise refusal("capacity", "must be above 0 in at least one dimension")
    rooms = [request.capacity] if request.vehicles is None else [entry.capacity for entry in request.vehicles]
    capacities = [room if room is None or isinstance(room, list) else [room] for room in rooms]
    dimensions = next((len(room) for room in capacities if room is not None), None)
    for position, room in enumerate(capacities):
        if room is not None and len(room) != dimensions:
            message = f"has {len(room)} dimensions, but an earlier vehicle's has {dimensions}"
            raise refusal(f"vehicles[{position}].capacity", message)
    return capacities


def _tied_stops(names: list[str | int], stops: Stops) -> dict[str, list[int]]:
    """By the text of each vehicle's id, the stops that name it."""
    tied: dict[str, list[int]] = {str(name): [] for name in names}
    for place, wanted in stops.given("vehicles").items():
        for name in dict.fromkeys(wanted):
            if str(name) not in tied:
                raise stops.refusal(place, "vehicles", f"no vehicle has the id {name!r}")
            tied[str(name)].append(place)
    return tied


def _highest_unit(request: Request) -> int:
    """That may be needed by its number. At a site, any may be some stop's usual vehicle."""
    if request.site is not None:
        return MAX_UNIT
    units = (route.unit or 0 for route in request.initial_routes or () if isinstance(route, InitialRoute))
    return max(units, default=0)


def _breaks(field: str, entry: VehicleEntry) -> tuple[Break, ...]:
    if not entry.breaks:
        return ()
    named = zip(unique_ids(field, entry.breaks), entry.breaks, strict=True)
    breaks = [Break(name, rest.duration, (rest.window,), rest.always) for name, rest in named]
    return _in_order(breaks, start=(entry.shift or ALWAYS)[0])


def _in_order(breaks: list[Break], start: float) -> tuple[Break, ...]:
    """The breaks in the order in which their windows close; or, if not all could be taken so, in one where they can."""
    by_closing = tuple(sorted(breaks, key=lambda rest: (rest.windows[-1][1], rest.windows[0][0])))
    by_latest_end = tuple(sorted(by_closing, key=lambda rest: rest.windows[-1][1] + rest.duration))
    by_opening = tuple(sorted(by_closing, key=lambda rest: rest.windows[0][0]))
    others = permutations(by_closing) if len(breaks) <= _MOST_PERMUTED_BREAKS else ()
    orders = chain((by_closing, by_latest_end, by_opening), others)
    return next((order for order in orders if end_of_breaks(order, start) < math.inf), by_closing)
