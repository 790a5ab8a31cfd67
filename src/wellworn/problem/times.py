"""Holds a request's times to making sense: spans run forwards, and a rule of time has travel times to go by."""

from itertools import pairwise

from wellworn.problem.fields import ALWAYS, Kind, rules_in_use, stop_fields, vehicle_fields
from wellworn.problem.schema import Request, VehicleEntry
from wellworn.problem.stops import Stops
from wellworn.problem.validation import refusal

_BACKWARDS = "ends before it starts"
_NEEDS_TIMES = 'needs travel times: give speed or durations, or "metric": "road"'


def check_times(request: Request, stops: Stops) -> None:
    if request.speed is not None and request.durations is not None:
        raise refusal("speed", "cannot be used with durations: give one of them")
    _check_windows(stops)
    for position, entry in enumerate(request.vehicles or ()):
        _check_vehicle(f"vehicles[{position}]", entry)
    for position, (earlier, later) in enumerate(pairwise(request.traffic or ()), 1):
        if later[0] <= earlier[0]:
            raise refusal(f"traffic[{position}]", "must begin after the entry before it")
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


def _check_vehicle(field: str, entry: VehicleEntry) -> None:
    shift_opens, shift_closes = entry.shift or ALWAYS
    if shift_opens > shift_closes:
        raise refusal(f"{field}.shift", _BACKWARDS)
    for number, rest in enumerate(entry.breaks or ()):
        opens, closes = rest.window
        if opens > closes:
            raise refusal(f"{field}.breaks[{number}].window", _BACKWARDS)
        if closes < shift_opens:
            raise refusal(f"{field}.breaks[{number}].window", "closes before the vehicle's shift starts")


def _refuse_time_rules(request: Request, stops: Stops) -> None:
    for field in "window", "service", *(rule.name for rule in stop_fields(Kind.TIME)):
        if places := stops.in_effect(field):
            raise stops.refusal(min(places), field, _NEEDS_TIMES)
    for position, entry in enumerate(request.vehicles or ()):
        in_use = rules_in_use(entry)
        used = [rule.name for rule in vehicle_fields(Kind.TIME) if rule.name in in_use] + ["breaks"] * bool(
            entry.breaks
        )
        if used:
            raise refusal(f"vehicles[{position}].{used[0]}", _NEEDS_TIMES)
    if request.traffic or request.now is not None:
        raise refusal("traffic" if request.traffic else "now", _NEEDS_TIMES)
    if request.options.objective == "duration":
        raise refusal("options.objective", _NEEDS_TIMES)
