"""Holds a request's times to making sense: spans run forwards, and a rule of time has travel times to go by."""

from collections.abc import Iterator
from itertools import pairwise

from wellworn.problem.fleet import Span
from wellworn.problem.schema import Request, VehicleEntry
from wellworn.problem.stops import Stops
from wellworn.problem.validation import refusal

_BACKWARDS = "ends before it starts"
_NEEDS_TIMES = 'needs travel times: give speed or durations, or "metric": "road"'


def check_times(request: Request, stops: Stops) -> None:
    if request.speed is not None and request.durations is not None:
        raise refusal("speed", "cannot be used with durations: give one of them")
    _check_windows(stops)
    for field, (opens, closes) in _vehicle_spans(request):
        if opens > closes:
            raise refusal(field, _BACKWARDS)
    if request.speed is None and request.durations is None and request.metric != "road":
        _refuse_time_rules(request, stops)


def _check_windows(stops: Stops) -> None:
    single = stops.given("window")
    for place, (opens, closes) in single.items():
        if opens > closes:
            raise stops.refusal(place, "window", _BACKWARDS)
    for place, spans in stops.given("windows").items():
        if place in single:
            raise stops.refusal(place, "windows", "cannot be used with window: give one of them")
        for position, (opens, closes) in enumerate(spans):
            if opens > closes:
                raise stops.refusal(place, f"windows[{position}]", _BACKWARDS)
        for position, (earlier, later) in enumerate(pairwise(spans), 1):
            if later[0] <= earlier[1]:
                raise stops.refusal(place, f"windows[{position}]", "must open after the window before it has closed")


def _vehicle_spans(request: Request) -> Iterator[tuple[str, Span]]:
    for position, entry in enumerate(request.vehicles or ()):
        if entry.shift is not None:
            yield f"vehicles[{position}].shift", entry.shift
        for number, rest in enumerate(entry.breaks or ()):
            yield f"vehicles[{position}].breaks[{number}].window", rest.window


def _refuse_time_rules(request: Request, stops: Stops) -> None:
    for field in "window", "windows", "service", "setup", "release", "late_cost":
        if places := stops.in_effect(field):
            raise stops.refusal(min(places), field, _NEEDS_TIMES)
    for position, entry in enumerate(request.vehicles or ()):
        if used := _first_time_rule(entry):
            raise refusal(f"vehicles[{position}].{used}", _NEEDS_TIMES)
    if request.options.objective == "duration":
        raise refusal("options.objective", _NEEDS_TIMES)


def _first_time_rule(entry: VehicleEntry) -> str | None:
    is_used = {
        "shift": entry.shift is not None,
        "max_duration": entry.max_duration is not None,
        "breaks": bool(entry.breaks),
        "time_cost": bool(entry.time_cost),
        "reload_time": bool(entry.reload_time),
        "speed_factor": entry.speed_factor != 1,
    }
    return next((field for field in is_used if is_used[field]), None)
