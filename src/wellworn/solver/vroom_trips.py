"""Routes as trips of a VROOM request's vehicles, timed as in VROOM: they end as early as can be, then leave as late."""

from collections.abc import Sequence

from wellworn.formats.vroom.parts import TICKS, Rest, Van, nearest
from wellworn.formats.vroom.translation import Translation
from wellworn.formats.vroom.trip import Times, Trip
from wellworn.problem.solution import Solution
from wellworn.problem.validation import refusal
from wellworn.search.search import Evaluation, Itinerary, Search

_FAULTS = {
    "not_allowed": "lacks the skills for {task}",
    "pair": "has {task} without the other half of its shipment, in the right order",
    "capacity": "is over its capacity",
    "max_stops": "is over its max_tasks",
    "max_distance": "is over its max_distance",
    "max_driving": "is over its max_travel_time",
}
_FAULT_OF_TIME = "cannot keep its time windows and breaks"


def given_trips(translation: Translation, search: Search) -> list[Trip]:
    """The vehicles' `steps`. Those that break a rule are refused."""
    fleets = list(translation.fleets.values())
    routes = {fleets[hint.vehicle or 0][(hint.unit or 1) - 1]: hint.stops for hint in translation.instance.hints}
    trips = []
    for van, evaluation in _evaluations(translation, search, routes).items():
        for found in evaluation.violations:
            task = translation.problem.tasks[routes[van][found.position] - 1] if found.fault in _FAULTS else None
            fault = _FAULTS[found.fault].format(task=f"{task.kind} {task.entry.id}") if task else _FAULT_OF_TIME
            raise refusal(f"{van.field}.steps", f"the route of vehicle {van.entry.id} {fault}")
        trips.append(_trip(translation, van, routes[van], evaluation, search.data.origin))
    return trips


def solved_trips(translation: Translation, search: Search, solution: Solution) -> list[Trip]:
    place_of = {task.name: task.place for task in translation.problem.tasks}
    routes = {translation.van_of(route): [place_of[name] for name in route.stops] for route in solution.routes}
    evaluations = _evaluations(translation, search, routes)
    return [_trip(translation, van, routes[van], evaluations[van], search.data.origin) for van in evaluations]


def _evaluations(translation: Translation, search: Search, routes: dict[Van, list[int]]) -> dict[Van, Evaluation]:
    """In the order of the request's vehicles."""
    if not routes:
        return {}
    fleet = search.data.fleet
    kind_of = {van: kind for kind, vans in zip(fleet.type_of, translation.fleets.values(), strict=True) for van in vans}
    vans = [van for van in translation.problem.vans if van in routes]
    itineraries = [Itinerary(kind_of[van], routes[van]) for van in vans]
    prices = [fleet.types[route.kind].prices for route in itineraries]
    return dict(zip(vans, search.evaluate(itineraries, prices, ends_early=True), strict=True))


def _trip(translation: Translation, van: Van, stops: Sequence[int], evaluation: Evaluation, origin: float) -> Trip:
    def ticks(seconds: float) -> int:
        return nearest((origin + seconds) * TICKS)

    schedule = evaluation.schedule
    rests: list[list[tuple[Rest, int]]] = [[] for _ in range(len(stops) + 1)]
    for taken in schedule.breaks:
        rests[taken.after].append((van.rests[taken.number], ticks(taken.start)))
    times = Times(ticks(schedule.start), list(map(ticks, schedule.service_starts)), rests)
    problem = translation.problem
    return Trip.along(van, [problem.tasks[stop - 1] for stop in stops], problem.matrices[van.profile], times)
