"""A VROOM problem and its plan in the shapes of `/solve`, which the writers of tables, sheets and maps read.

The request is only for showing: it has places, loads, windows and descriptions, and none of the other rules.
"""

from collections.abc import Sequence
from dataclasses import replace

from wellworn.formats.base import Json
from wellworn.formats.vroom.parts import ANY_TIME, Location, Van, VroomStop
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.formats.vroom.translation import Translation
from wellworn.formats.vroom.trip import Trip
from wellworn.problem.solution import Solution


def shown_request(problem: VroomProblem, trips: Sequence[Trip] = ()) -> Json:
    """A vehicle without a start is shown to start at the first task of its trip."""
    has_coordinates = problem.coordinates is not None
    first_visits = {trip.van: trip.tasks[0].location for trip in trips}

    def place(location: Location | None) -> Json:
        if not has_coordinates or location is None or location.coordinates is None:
            return {}
        lon, lat = location.coordinates
        return {"lat": lat, "lon": lon}

    def vehicle(van: Van) -> Json:
        start = place(van.start or first_visits.get(van) or van.end)
        end = {"return_to_depot": False} if van.end is None else {"end": place(van.end)}
        breaks = [{"id": rest.entry.id, "duration": rest.entry.service} for rest in van.rests]
        return {"id": van.name, "start": start, "breaks": breaks} | end

    vehicles = [vehicle(van) for van in problem.vans]
    stops = [_stop(task, problem.tasks) | place(task.location) for task in problem.tasks]
    return {"depot": vehicles[0]["start"], "stops": stops, "vehicles": vehicles}


def shown_plan(translation: Translation, solution: Solution) -> Json:
    """The answer of `/solve`, with the ids of the request's own vehicles and breaks."""
    routes = []
    for route in solution.routes:
        van = translation.van_of(route)
        breaks = [replace(taken, id=van.rests[int(taken.id) - 1].entry.id) for taken in route.breaks or ()]
        routes.append(replace(route, vehicle=van.name, unit=1, breaks=breaks or None))
    return replace(solution, routes=routes).to_dict()


def _stop(task: VroomStop, tasks: Sequence[VroomStop]) -> Json:
    stop: Json = {"id": task.name, "service": task.entry.service}
    if any(task.unloads):
        stop["demand"] = list(task.unloads)
    if task.kind == "job" and any(task.loads):
        stop["collect"] = list(task.loads)
    if task.kind == "delivery":
        pickup_place = task.place - 1
        stop["pickup_at"] = tasks[pickup_place - 1].name
    if task.windows != (ANY_TIME,):
        stop["windows"] = [list(window) for window in task.windows]
    if task.entry.description:
        stop["notes"] = {"description": task.entry.description}
    return stop
