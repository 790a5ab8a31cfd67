"""Routes as the caller reads them: ids, loads, lengths, schedules and costs."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from weakref import WeakKeyDictionary

from wellworn.problem.instance import Instance
from wellworn.problem.solution import Reload, Route, TakenBreak
from wellworn.search.fleet import own_prices
from wellworn.search.search import Evaluation, Itinerary, Search
from wellworn.solver.course import Cargo
from wellworn.solver.drivers import Assignment

Departures = Sequence[float | None]
"""For each route, when it leaves, or None for its cheapest time. If there are none, all leave at that."""

_CARGOS: WeakKeyDictionary[Instance, Cargo] = WeakKeyDictionary()


def report_routes(search: Search, assignments: Sequence[Assignment], departures: Departures = ()) -> list[Route]:
    return [route for route, _ in evaluate_routes(search, assignments, departures)]


def evaluate_routes(
    search: Search, assignments: Sequence[Assignment], departures: Departures = ()
) -> list[tuple[Route, Evaluation]]:
    """Each route must have stops. Its cost is by the caller's prices, whatever the objective."""
    if not assignments:
        return []
    vehicles = search.instance.vehicles
    prices = {position: own_prices(vehicles[position]) for position in {each.vehicle for each in assignments}}
    routes = [each.route for each in assignments]
    evaluations = search.evaluate(routes, [prices[each.vehicle] for each in assignments], departures=departures)
    return [
        (_route(search, each, evaluation), evaluation)
        for each, evaluation in zip(assignments, evaluations, strict=True)
    ]


def peak_loads(search: Search, route: Itinerary, evaluation: Evaluation) -> list[list[int]]:
    """By trip and dimension, in the units of `Instance.loads`. The search rounds those that need over 64 bits."""
    if search.instance.loads.demands.dtype != object:
        return evaluation.peaks
    trips = [list(route.stops[first:end]) for first, end in pairwise([0, *route.reloads, len(route.stops)])]
    return list(map(_cargo_of(search.instance).most, trips))


def _route(search: Search, assignment: Assignment, evaluation: Evaluation) -> Route:
    instance = search.instance
    position, unit, route = assignment
    vehicle = instance.vehicles[position]
    load = instance.loads.amounts([max(peaks) for peaks in zip(*peak_loads(search, route, evaluation), strict=True)])
    untimed = Route(
        vehicle=vehicle.id,
        stops=[instance.ids[stop - 1] for stop in route.stops],
        load=load if vehicle.load_is_list or len(load) > 1 else load[0],
        distance=evaluation.distance,
        unit=unit if instance.has_fleet or len(instance.vehicles) > 1 else None,
        cost=evaluation.cost,
        reloads=[Reload(after, 0) for after in route.reloads] or None,
    )
    if not instance.is_timed:
        return untimed
    origin = search.data.origin
    schedule = evaluation.schedule
    late = schedule.late
    reloads = zip(route.reloads, schedule.reload_departures, strict=True)
    return replace(
        untimed,
        start=origin + schedule.start,
        service_starts=[origin + begins for begins in schedule.service_starts],
        waits=schedule.waits,
        duration=schedule.duration,
        breaks=[TakenBreak(vehicle.breaks[rest.number].id, rest.after, origin + rest.start) for rest in schedule.breaks]
        or None,
        reloads=[Reload(after, origin + leaves) for after, leaves in reloads] or None,
        late=late if any(late) else None,
    )


def _cargo_of(instance: Instance) -> Cargo:
    if instance not in _CARGOS:
        _CARGOS[instance] = Cargo(instance)
    return _CARGOS[instance]
