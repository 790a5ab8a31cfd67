"""A plan in VROOM's format, with VROOM's rounding: its figures are those that VROOM gives for the same routes."""

from collections.abc import Iterator, Sequence

from wellworn.formats.base import Json
from wellworn.formats.vroom.parts import TICKS, Load, Location, Rest, VroomStop, nearest
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.formats.vroom.translation import HOUR, KILOMETRE
from wellworn.formats.vroom.trip import Trip, total

_SUMMED = ("cost", "setup", "service", "duration", "waiting_time", "priority")


def write_answer(problem: VroomProblem, trips: Sequence[Trip]) -> Json:
    """The trips must keep the rules. The caller adds `geometry` and `computing_times`."""
    has_windows = problem.has_windows
    routes = [_route(trip, has_windows, problem.reports_distances) for trip in trips]
    served = [task for trip in trips for task in trip.tasks]
    places_served = {task.place for task in served}
    unassigned = [_named(task) for task in problem.tasks if task.place not in places_served]

    summed = (*_SUMMED, "distance") if problem.reports_distances else _SUMMED
    summary: Json = {name: sum(route[name] for route in routes) for name in summed}
    summary |= {"routes": len(routes), "unassigned": len(unassigned), "violations": []}
    summary |= _amounts(served, len(problem.vans[0].entry.capacity))
    return {"code": 0, "summary": summary, "unassigned": unassigned, "routes": routes}


def _route(trip: Trip, has_windows: bool, reports_distances: bool) -> Json:
    vehicle = trip.van.entry
    steps = list(_Journey(trip, reports_distances).steps())
    setup, service, waiting_time = (sum(step[name] for step in steps) for name in ("setup", "service", "waiting_time"))
    duration = steps[-1]["duration"]
    task_cost = vehicle.costs.per_task_hour * (setup + service) // HOUR
    return {
        "vehicle": vehicle.id,
        "cost": vehicle.costs.fixed + _travel_cost(trip, duration, has_windows) + task_cost,
        **_described(vehicle.description),
        **_amounts(trip.tasks, len(vehicle.capacity)),
        "setup": setup,
        "service": service,
        "duration": duration,
        "waiting_time": waiting_time,
        "priority": sum(task.priority for task in trip.tasks),
        **({"distance": sum(trip.distances)} if reports_distances else {}),
        "steps": steps,
        "violations": [],
    }


def _travel_cost(trip: Trip, duration: int, has_windows: bool) -> int:
    """With windows it is rounded from the reported `duration`. Without, it is cut down from hundredths."""
    if trip.costs is not None:
        return sum(trip.costs)
    vehicle = trip.van.entry
    metres = sum(trip.distances)
    per_hour = vehicle.costs.per_hour
    per_km = vehicle.costs.per_km
    if has_windows:
        return nearest(duration * per_hour / HOUR + metres * per_km / KILOMETRE)
    parts_of_one = TICKS * HOUR
    parts_per_second = nearest(1 / vehicle.speed_factor * TICKS * per_hour)
    parts_per_metre = per_km * parts_of_one // KILOMETRE
    return (parts_per_second * sum(trip.durations) + parts_per_metre * metres) // parts_of_one


class _Journey:
    """Follows a trip through its times.

    The clock is in ticks. A step's times are whole seconds, and its `duration` is what they leave for travel.
    """

    def __init__(self, trip: Trip, reports_distances: bool) -> None:
        self._trip = trip
        self._reports_distances = reports_distances
        self._clock = trip.times.departure
        self._last_left = trip.times.departure // TICKS
        self._seconds_driven = 0
        self._metres_driven = 0
        self._ticks_to_go = 0

    def steps(self) -> Iterator[Json]:
        trip = self._trip
        van = trip.van
        yield {"type": "start"} | _located(van.start or trip.tasks[0].location) | self._stay(trip.loads[0])
        for leg, task in enumerate(trip.tasks):
            yield from self._drive(leg)
            stay = self._stay(trip.loads[leg + 1], trip.times.service_starts[leg], trip.setups[leg], trip.services[leg])
            yield _named(task) | {"job": task.entry.id} | stay
        yield from self._drive(len(trip.tasks))
        yield {"type": "end"} | _located(van.end or trip.tasks[-1].location) | self._stay(trip.loads[-1])

    def _drive(self, leg: int) -> Iterator[Json]:
        """Goes to the leg's end, and yields the breaks on the way."""
        metres_at_end = self._metres_driven + self._trip.distances[leg]
        self._ticks_to_go = self._trip.travel(leg)
        for rest, begins in self._trip.times.rests[leg]:
            yield self._rest(rest, begins, leg)
        self._clock += self._ticks_to_go
        self._metres_driven = metres_at_end

    def _rest(self, rest: Rest, begins: int, leg: int) -> Json:
        """The vehicle drives on until the break may begin, and waits only if it has arrived by then."""
        ticks_driven = min(begins - self._clock, self._ticks_to_go)
        self._clock += ticks_driven
        self._ticks_to_go -= ticks_driven
        if seconds_of_leg := self._trip.travel(leg) // TICKS:
            seconds_driven = self._clock // TICKS - self._last_left
            self._metres_driven += nearest(seconds_driven * self._trip.distances[leg] / seconds_of_leg)
        stay = self._stay(self._trip.loads[leg], begins, service=rest.entry.service)
        return {"type": "break", "id": rest.entry.id} | _described(rest.entry.description) | stay

    def _stay(self, load: Load, begins: int | None = None, setup: int = 0, service: int = 0) -> Json:
        """The figures of a step that is reached now. The clock moves on to when it is left."""
        begins = self._clock if begins is None else begins
        arrival = self._clock // TICKS
        self._seconds_driven += arrival - self._last_left
        self._clock = begins + (setup + service) * TICKS
        self._last_left = self._clock // TICKS
        return {
            "setup": setup,
            "service": service,
            "waiting_time": begins // TICKS - arrival,
            **({"load": list(load)} if load else {}),
            "arrival": arrival,
            "duration": self._seconds_driven,
            "violations": [],
            **({"distance": self._metres_driven} if self._reports_distances else {}),
        }


def _named(task: VroomStop) -> Json:
    return {"type": task.kind, "id": task.entry.id} | _described(task.entry.description) | _located(task.location)


def _described(description: str) -> Json:
    return {"description": description} if description else {}


def _located(location: Location) -> Json:
    fields: Json = {}
    if location.coordinates is not None:
        fields["location"] = list(location.coordinates)
    if location.index is not None:
        fields["location_index"] = location.index
    return fields


def _amounts(tasks: Sequence[VroomStop], dimensions: int) -> Json:
    """`amount` is VROOM's older name of `delivery`."""
    if not dimensions:
        return {}
    delivery = total([task.unloads for task in tasks], dimensions)
    return {"delivery": delivery, "amount": list(delivery), "pickup": total([task.loads for task in tasks], dimensions)}
