"""From a request, as JSON data, to a validated `Instance`."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from wellworn.problem.fields import VEHICLE_FIELDS, Kind, rules_in_use, stop_fields, vehicle_fields
from wellworn.problem.fleet import ALWAYS
from wellworn.problem.initial_routes import read_initial_routes
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.limits import Limits, default_limits
from wellworn.problem.loads import Loads
from wellworn.problem.places import Places
from wellworn.problem.schema import Options, Request
from wellworn.problem.stops import Stops
from wellworn.problem.times import check_times
from wellworn.problem.validation import refusal, validate
from wellworn.problem.vehicles import read_capacities, read_vehicles

__all__ = ["Limits", "Request", "parse_request"]


def parse_request(data: Mapping[str, Any], limits: Limits | None = None) -> Instance:
    """Raises `TooLargeError` past a limit, and `InputError` for anything else that is wrong."""
    request = validate(data, limits or default_limits())
    if request.capacity is not None and request.vehicles is not None:
        raise refusal("capacity", "cannot be used with vehicles: give each vehicle its own capacity")
    stops = Stops(request.stops)
    places = Places(request, stops.ids)
    check_times(request, stops)
    vehicles = read_vehicles(request, stops, places)
    loads = stops.loads(read_capacities(request), len(places))
    geometry, durations = places.roads()
    hints, hint_warnings = read_initial_routes(request, stops, vehicles, places)
    own_places = len(places.rows)
    return Instance(
        problem="tsp" if request.capacity is None and request.vehicles is None else "cvrp",
        ids=stops.ids,
        metric=places.metric,
        coordinates=places.coordinates,
        geometry=geometry,
        durations=durations,
        speed=request.speed,
        loads=loads,
        services=np.array([0.0, *(stop.service for stop in request.stops), *[0.0] * own_places]),
        windows=np.array([ALWAYS, *stops.outer_windows(), *[ALWAYS] * own_places]),
        priorities=np.array([0, *(stop.priority for stop in request.stops), *[0] * own_places]),
        vehicles=vehicles,
        hints=hints,
        options=_with_objective(request, stops),
        warnings=[*_ignored_fields(request, loads), *hint_warnings],
        traffic=tuple(request.traffic or ()),
        now=request.now,
        site=request.site,
        date=request.date,
        **stops.rules(),
    )


def _with_objective(request: Request, stops: Stops) -> Options:
    """A request that gives a price and names no objective wants the cheapest plan."""
    options = request.options
    if "objective" in options.model_fields_set:
        return options
    prices = [getattr(entry, rule.name) for rule in vehicle_fields(Kind.PRICE) for entry in request.vehicles or ()]
    prices += [price for rule in stop_fields(Kind.PRICE) for price in stops.given(rule.name).values()]
    has_prices = any(price is not None for price in prices)
    return options.model_copy(update={"objective": "cost"}) if has_prices else options


def _ignored_fields(request: Request, loads: Loads) -> Iterator[PlanWarning]:
    entries = request.vehicles or ()
    has_capacity = request.capacity is not None or any(entry.capacity is not None for entry in entries)
    if not has_capacity and (loads.demands.any() or loads.collects is not None):
        yield PlanWarning("demand_ignored", "stops have demands, but there is no capacity to hold them to")
    dependent = [rule for rule in VEHICLE_FIELDS if rule.needs]
    for position, entry in enumerate(entries):
        if entry.end is not None and not entry.return_to_depot:
            yield PlanWarning("end_ignored", f"vehicles[{position}] has an end, but return_to_depot is false")
        used = rules_in_use(entry)
        for rule in dependent:
            if rule.name in used and rule.needs not in used:
                message = f"vehicles[{position}] has a {rule.name}, which does nothing without {rule.needs}"
                yield PlanWarning(f"{rule.name}_ignored", message)
