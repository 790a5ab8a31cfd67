"""Routes as the caller reads them: ids, loads, lengths, schedules and costs."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from wellworn.errors import WellwornError
from wellworn.problem.fleet import Profile, Vehicle
from wellworn.problem.instance import Instance
from wellworn.problem.solution import Reload, Route, TakenBreak
from wellworn.search.fleet import TOLERANCE
from wellworn.search.search import Itinerary, Schedule, Search
from wellworn.solver.drivers import Assignment


class _Sums(NamedTuple):
    """Over a route's legs and visits."""

    distance: float
    driving: float
    visiting: float
    tolls: float


def report_routes(search: Search, assignments: Sequence[Assignment]) -> list[Route]:
    instance = search.instance
    routes = [assignment.route for assignment in assignments]
    schedules = search.day.schedules(routes) if instance.is_timed else [None] * len(routes)
    reports = []
    parts = zip(assignments, _highest_loads(instance, routes), _sums(instance, assignments), schedules, strict=True)
    for (position, unit, route), load_units, sums, schedule in parts:
        vehicle = instance.vehicles[position]
        load = instance.loads.amounts(load_units)
        times: dict[str, Any] = {"reloads": [Reload(after, 0) for after in route.reloads] or None}
        if instance.is_timed:
            times = _times(instance, vehicle, route, schedule, search.data.origin)
        reports.append(
            Route(
                vehicle=vehicle.id,
                stops=[instance.ids[stop - 1] for stop in route.stops],
                load=load if vehicle.load_is_list or len(load) > 1 else load[0],
                distance=sums.distance,
                unit=unit if instance.has_fleet else None,
                cost=_cost(instance, vehicle, route, sums, times),
                **times,
            )
        )
    return reports


def _highest_loads(instance: Instance, routes: Sequence[Itinerary]) -> list[list[int]]:
    """For each route, the most that is on board at once in each dimension."""
    if not routes:
        return []
    loads = instance.loads
    stops = np.fromiter(chain.from_iterable(route.stops for route in routes), dtype=np.int64)
    route_firsts = [0, *accumulate(len(route.stops) for route in routes)][:-1]
    if not instance.pickups and loads.collects is None and not any(route.reloads for route in routes):
        return list(np.add.reduceat(loads.demands[stops], route_firsts).tolist())

    from_depot = loads.demands.copy()
    changes = -loads.demands if loads.collects is None else loads.collects - loads.demands
    deliveries = list(instance.pickups)
    pickups = list(instance.pickups.values())
    from_depot[deliveries] = 0
    changes[pickups] += loads.demands[deliveries]
    highest = []
    for route in routes:
        peaks = []
        for first, end in pairwise([0, *route.reloads, len(route.stops)]):
            trip = list(route.stops[first:end])
            gain = np.maximum(changes[trip].cumsum(axis=0).max(axis=0), 0)
            peaks.append(from_depot[trip].sum(axis=0) + gain)
        highest.append(np.max(peaks, axis=0).tolist())
    return highest


def _sums(instance: Instance, assignments: Sequence[Assignment]) -> list[_Sums]:
    """The routes of one profile are measured together."""
    numbers_of: defaultdict[Profile, list[int]] = defaultdict(list)
    for number, assignment in enumerate(assignments):
        numbers_of[instance.profile_of(instance.vehicles[assignment.vehicle])].append(number)
    sums = np.zeros((len(assignments), len(_Sums._fields)))
    for profile, numbers in numbers_of.items():
        sums[numbers] = _sums_on(instance, profile, [assignments[number] for number in numbers])
    return [_Sums(*row) for row in sums.tolist()]


def _sums_on(instance: Instance, profile: Profile, assignments: list[Assignment]) -> np.ndarray:
    origins: list[int] = []
    destinations: list[int] = []
    firsts = []
    vehicles = [instance.vehicles[assignment.vehicle] for assignment in assignments]
    for vehicle, assignment in zip(vehicles, assignments, strict=True):
        path = _path(vehicle, assignment.route)
        firsts.append(len(origins))
        origins += path[:-1]
        destinations += path[1:]
    here = np.array(origins)
    there = np.array(destinations)
    lengths, seconds = profile.legs(here, there)
    is_leg = here != there
    visits = tolls = np.zeros_like(lengths)
    if any(vehicle.visit_cost for vehicle in vehicles):
        has_moved = lengths > 0 if instance.sites is None else instance.sites[here] != instance.sites[there]
        sets_up = has_moved | ~is_leg  # A route with no start still sets up at its first stop.
        visits = profile.services[there] + sets_up * profile.setups[there]
        visits[np.array(firsts) - 1] = 0  # The last leg of each route leads to no visit.
    if profile.tolls is not None:
        tolls = is_leg * profile.tolls[here, there]
    sums = np.add.reduceat(np.column_stack([lengths, seconds, visits, tolls]), firsts)
    sums[:, 1] /= [vehicle.speed_factor for vehicle in vehicles]
    return sums


def _path(vehicle: Vehicle, route: Itinerary) -> list[int]:
    """A vehicle with no start begins at its first stop, and one with no end finishes at its last."""
    stops = list(route.stops)
    for after in reversed(route.reloads):
        stops.insert(after, 0)
    start = stops[0] if vehicle.start is None else vehicle.start
    end = stops[-1] if vehicle.end is None else vehicle.end
    return [start, *stops, end]


def _times(
    instance: Instance, vehicle: Vehicle, route: Itinerary, schedule: Schedule | None, origin: float
) -> dict[str, Any]:
    if schedule is None:
        raise WellwornError("the plan failed its check, and is withheld: a route has no schedule", code="invalid_plan")
    service_starts = [origin + begins for begins in schedule.service_starts]
    breaks = zip(vehicle.breaks, schedule.breaks, strict=False)
    reloads = zip(route.reloads, schedule.reload_departures, strict=True)
    late = []
    if instance.late_costs:
        overruns = np.array(service_starts) - instance.windows[list(route.stops), 1]
        late = np.where(overruns > 2 * TOLERANCE, overruns, 0).tolist()
    return {
        "start": origin + schedule.start,
        "service_starts": service_starts,
        "waits": without_rounding(schedule.waits),
        "duration": schedule.duration,
        "breaks": [TakenBreak(rest.id, after, origin + begins) for rest, (after, begins) in breaks] or None,
        "reloads": [Reload(after, origin + leaves) for after, leaves in reloads] or None,
        "late": late if any(late) else None,
    }


def without_rounding(waits: list[float]) -> list[float]:
    """A difference of two times can leave a wait of a trillionth of a second, which is none."""
    return [wait if wait > TOLERANCE else 0.0 for wait in waits]


def _cost(instance: Instance, vehicle: Vehicle, route: Itinerary, sums: _Sums, times: dict[str, Any]) -> float:
    """By the caller's costs, whatever the objective."""
    for_roads = vehicle.distance_cost * sums.distance + vehicle.driving_cost * sums.driving + sums.tolls
    for_time = vehicle.time_cost * times.get("duration", 0) + vehicle.visit_cost * sums.visiting
    lateness = zip(route.stops, times.get("late") or (), strict=False)
    for_lateness = sum(instance.late_costs.get(stop, 0) * seconds for stop, seconds in lateness)
    return float(vehicle.fixed_cost + for_roads + for_time + for_lateness)
