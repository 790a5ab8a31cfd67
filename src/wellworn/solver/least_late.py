"""The least late order of the stops that a vehicle is bound to, where they cannot all keep the rules.

It is a search like any other, on a day of those vehicles alone, where windows and working hours are only prices.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from wellworn.problem.fleet import Hint, Vehicle
from wellworn.problem.instance import Instance
from wellworn.problem.selection import select_stops, with_partners
from wellworn.search.search import Itinerary, KeptStopsError, Search, itineraries
from wellworn.search.settings import SearchBudget
from wellworn.solver.drivers import Assignment, assignment_of
from wellworn.solver.report import evaluate_routes, peak_loads

# In seconds of driving.
_PRICE_OF_A_LATE_SECOND = 1e7
_PRICE_OF_OVERRUNNING_A_SECOND = 1e3

_EFFORT = 6
_LEAST_ITERATIONS = 300


class Trouble(NamedTuple):
    """A vehicle's bound stops, and the codes of the violations that they have in this order."""

    hint: Hint
    codes: set[str]

    @property
    def vehicle(self) -> int:
        return self.hint.vehicle or 0


class LeastLate(NamedTuple):
    """`peaks` has the most that is on board in each dimension, in the units of `Instance.loads`."""

    hint: Hint
    service_starts: list[float]
    end: float
    duration: float
    distance: float
    peaks: list[int]


def least_late(day: Instance, troubles: list[Trouble], is_cancelled: Callable[[], bool] | None) -> dict[int, LeastLate]:
    """By position in the fleet."""
    places = with_partners(day, [stop for trouble in troubles for stop in trouble.hint.stops]).tolist()
    search = Search(select_stops(_lenient_day(day, troubles), places), is_cancelled)
    try:
        routes = _best_routes(search)
    except KeptStopsError:  # Planning the day itself names the route and the rule.
        return {}
    number_of = {kind: number for number, kind in enumerate(search.data.fleet.type_of)}
    assignments = [Assignment(number_of[route.kind], 1, route) for route in routes]
    found = {}
    for (number, _, route), (timed, evaluation) in zip(assignments, evaluate_routes(search, assignments), strict=True):
        assert timed.start is not None and timed.duration is not None and timed.service_starts is not None
        stops = [places[stop - 1] for stop in route.stops]
        hint = replace(troubles[number].hint, stops=stops, reloads=tuple(route.reloads))
        end = timed.start + timed.duration
        peaks = [max(loads) for loads in zip(*peak_loads(search, route, evaluation), strict=True)]
        found[hint.vehicle or 0] = LeastLate(hint, timed.service_starts, end, timed.duration, timed.distance, peaks)
    return found


def _lenient_day(day: Instance, troubles: list[Trouble]) -> Instance:
    """Its fleet has a vehicle for each trouble. Lateness that has a price of its own counts for little."""
    loads = day.loads
    capacities = loads.capacities[[trouble.vehicle for trouble in troubles]]
    capacities[["capacity" in trouble.codes for trouble in troubles]] = loads.total
    return replace(
        day,
        vehicles=[_lenient(day.vehicles[trouble.vehicle], trouble) for trouble in troubles],
        loads=replace(loads, capacities=capacities),
        hints=[replace(trouble.hint, vehicle=number, unit=None) for number, trouble in enumerate(troubles)],
        late_costs=dict.fromkeys(day.stops.tolist(), _PRICE_OF_A_LATE_SECOND) | dict.fromkeys(day.late_costs, 1),
        skip_costs={},
        options=day.options.model_copy(update={"objective": "cost", "move_cost": 0}),
    )


def _lenient(vehicle: Vehicle, trouble: Trouble) -> Vehicle:
    """It pays for its driving, and for overrunning its hours. Its other limits go only if they are broken."""
    left, ends = vehicle.shift
    return replace(
        vehicle,
        tied=tuple(trouble.hint.stops),
        shift=(left, math.inf),
        max_duration=math.inf,
        max_distance=math.inf if "max_distance" in trouble.codes else vehicle.max_distance,
        max_stops=None,
        distance_cost=0,
        time_cost=0,
        driving_cost=1,
        overtime_after=max(0, min(ends - left, vehicle.max_duration)),
        overtime_cost=_PRICE_OF_OVERRUNNING_A_SECOND,
    )


def _best_routes(search: Search) -> list[Itinerary]:
    given = [assignment_of(search, hint).route for hint in search.instance.hints]
    start = search.construct(given, seed=0).outcome
    stops = max(1, search.movable)
    effort = max(_EFFORT, min(_LEAST_ITERATIONS, 20 * stops**2) / stops)
    budget = SearchBudget.of(stops, effort=effort, seconds=None)
    return itineraries(search.improve(start, search.fixed_stages(effort), budget, seed=0).outcome)
