"""The rules that given routes break, in words."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from wellworn import _native
from wellworn.formats.clock import MINUTE, lasting
from wellworn.problem.checked_plan import Violation
from wellworn.problem.instance import Instance
from wellworn.problem.own_stops import OwnStop
from wellworn.problem.solution import Route
from wellworn.search.fleet import NONE
from wellworn.search.search import Search
from wellworn.solver.drivers import Assignment
from wellworn.solver.report import Departures, evaluate_routes, peak_loads

_OF_A_STOP = {
    "not_loaded": "stop {stop!r} needs goods from the depot, where the vehicle has not been since it left",
    "time_window": "stop {stop!r} is reached {time} late",
}
_OF_A_ROUTE = {
    "max_stops": "it has {amount} stops more than its max_stops allows",
    "max_trips": "it has {amount} trips more than its max_trips allows",
    "max_distance": "it is {amount} longer than its max_distance allows",
    "max_driving": "it drives {time} longer than it may",
    "shift": "it ends {time} after its shift",
    "max_duration": "it takes {time} longer than its max_duration",
}


class CheckedRoute(NamedTuple):
    """Its violations have no `route` yet."""

    route: Route
    violations: list[Violation]


def check_routes(search: Search, assignments: Sequence[Assignment], departures: Departures = ()) -> list[CheckedRoute]:
    checked = []
    evaluated = evaluate_routes(search, assignments, departures)
    for assignment, (route, evaluation) in zip(assignments, evaluated, strict=True):
        violations: list[Violation] = []
        for found in sorted(evaluation.violations, key=lambda found: found.fault in _OF_A_ROUTE):
            if found.fault == "capacity":
                peak = peak_loads(search, assignment.route, evaluation)[found.trip][found.dimension]
                violations += _overload(search.instance, assignment, found, peak)
            else:
                violations += _worded(search.instance, assignment, found)
        checked.append(CheckedRoute(route, violations))
    return checked


def _worded(instance: Instance, assignment: Assignment, found: _native.Violation) -> Iterator[Violation]:
    fault = found.fault
    figures = {"amount": _figure(found.amount), "time": _lasting(found.amount)}
    vehicle = instance.vehicles[assignment.vehicle]
    if fault in _OF_A_ROUTE:
        yield _violation(fault, _OF_A_ROUTE[fault].format(**figures), amount=found.amount)
        return
    if fault == "break":
        late = (
            None
            if found.position == NONE
            else f"break {vehicle.breaks[found.position].id!r} starts {figures['time']} late"
        )
        yield _violation(fault, late or "it is never light enough for a break", amount=found.amount)
        return
    stops = assignment.route.stops
    stop = stops[min(found.position, len(stops) - 1)]
    name = instance.ids[stop - 1]
    if fault == "not_loaded" and stop in instance.on_board:
        yield _violation("on_board", f"stop {name!r} is on board, and must be served before the next reload", name)
    elif fault in _OF_A_STOP:
        yield _violation(fault, _OF_A_STOP[fault].format(stop=name, **figures), name, found.amount or None)
    elif fault == "closed_road":
        direction = "to" if found.position < len(stops) else "from"
        yield _violation(fault, f"the way {direction} stop {name!r} is closed, and counts as 0", name)
    elif fault == "pair" and stop in instance.pickups:
        pickup = instance.ids[instance.pickups[stop] - 1]
        yield _violation(fault, f"stop {name!r} needs its pickup at {pickup!r} earlier on the same trip", name)
    elif fault == "pair":
        yield _violation(fault, f"what is picked up at stop {name!r} is not delivered on the same trip", name)
    elif stop in instance.on_board:
        yield _violation("on_board", f"stop {name!r} is on board of another vehicle", name)
    else:
        if instance.is_tied[stop] and stop not in vehicle.tied:
            yield _violation("vehicle_not_allowed", f"stop {name!r} does not allow vehicle {vehicle.id!r}", name)
        if lacking := instance.skills.get(stop, frozenset()) - vehicle.skills:
            listed = ", ".join(sorted(map(repr, lacking)))
            yield _violation("skills", f"stop {name!r} needs skills that the vehicle lacks: {listed}", name)


def _overload(instance: Instance, assignment: Assignment, found: _native.Violation, peak: int) -> Iterator[Violation]:
    """It names a stop if the load grows past the capacity there."""
    loads = instance.loads
    room = int(loads.capacities[assignment.vehicle, found.dimension])
    if peak <= room:  # The search has rounded it up.
        return
    stated = instance.vehicles[assignment.vehicle].stated_capacity
    capacities = stated if isinstance(stated, list) else [stated] * len(loads.scales)
    scale = loads.scales[found.dimension]
    capacity = capacities[found.dimension] or room / scale
    load = Decimal(peak) / scale
    message = f"it carries {_figure(float(load))}, and the capacity is {_figure(capacity)}"
    message += f" in dimension {found.dimension + 1}" if len(capacities) > 1 else ""
    message += f", on trip {found.trip + 1}" if assignment.route.reloads else ""
    name = None if found.position == NONE else instance.ids[assignment.route.stops[found.position] - 1]
    yield _violation("capacity", message, name, float(load - Decimal(repr(capacity))))


def _violation(code: str, message: str, stop: str | int | None = None, amount: float | None = None) -> Violation:
    return Violation(code, None, None if isinstance(stop, OwnStop) else stop, amount, message)


def _figure(value: float) -> str:
    return f"{value:,.10g}"


def _lasting(seconds: float) -> str:
    """As on the sheets, but a hundredth of a second is not rounded to nothing."""
    return f"{seconds:.3g} s" if seconds < MINUTE else lasting(seconds)
