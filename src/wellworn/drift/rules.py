"""A day's rules as a few numbers. Each is 0 where the day has no such rule, and none depends on the date."""

import numpy as np

from wellworn.drift.features import Feature
from wellworn.problem.day import Day, RuledDay
from wellworn.problem.geometry import Floats
from wellworn.problem.instance import Instance

_HOUR = 3600
_DAY = 24 * _HOUR
_WINDOWS = "time windows"
_FLEET = "a limited fleet"

RULE_FEATURES = (
    Feature("windowed", 0.03, "fewer stops with windows", "more stops with windows", _WINDOWS),
    Feature("window_width", 0.05, "windows {} as long", "windows {} as long", _WINDOWS),
    Feature("window_variety", 0.05, "windows of more equal lengths", "windows of more varied lengths", _WINDOWS),
    Feature("window_hour", 0.25, "earlier windows", "later windows", _WINDOWS),
    Feature("window_scatter", 0.1, "windows closer together", "windows spread over more hours", _WINDOWS),
    Feature("visit", 0.05, "visits {} as long", "visits {} as long", "service times"),
    Feature("fleet_load", 0.02, "more room to spare in the fleet", "less room to spare in the fleet", _FLEET),
    Feature("vehicle_stops", 0.05, "{} as many stops for each vehicle", "{} as many stops for each vehicle", _FLEET),
    Feature("shift", 0.05, "shifts {} as long", "shifts {} as long", "shifts"),
    Feature("paired", 0.03, "fewer pickups", "more pickups"),
    Feature("restricted", 0.03, "fewer stops that need certain vehicles", "more stops that need certain vehicles"),
)


def measure_rules(day: Day) -> Floats:
    """The values of `RULE_FEATURES`, all finite, for a day with stops."""
    if not isinstance(day, RuledDay):
        return np.zeros(len(RULE_FEATURES))
    instance = day.instance
    values = _windows(instance) | _stops(instance) | _fleet(instance)
    return np.array([values.get(feature.name, 0) for feature in RULE_FEATURES], dtype=np.float64)


def _windows(instance: Instance) -> dict[str, float]:
    """A stop with several windows counts with the sum of their lengths."""
    opens, closes = instance.windows.T
    stops = np.flatnonzero(np.isfinite(closes))
    if len(stops) == 0:
        return {}
    widths = closes - opens
    for stop, spans in instance.several_windows.items():
        widths[stop] = sum(end - start for start, end in spans)
    log_widths = np.log1p(widths[stops])
    openings = opens[stops]
    return {
        "windowed": len(stops) / instance.size,
        "window_width": log_widths.mean(),
        "window_variety": log_widths.std(),
        "window_hour": openings.mean() % _DAY / _HOUR,
        "window_scatter": openings.std() / _HOUR,
    }


def _stops(instance: Instance) -> dict[str, float]:
    profile = instance.profile_of(instance.vehicles[0])
    visits = (profile.services + profile.setups)[instance.stops]
    restricted = {*instance.skills, *np.flatnonzero(instance.is_tied).tolist()}
    return {
        "visit": np.log1p(visits.mean()),
        "paired": 2 * len(instance.pickups) / instance.size,
        "restricted": len(restricted) / instance.size,
    }


def _fleet(instance: Instance) -> dict[str, float]:
    if not instance.has_fleet:
        return {}
    vehicles = instance.vehicles
    loads = instance.loads
    counts = np.array([vehicle.count for vehicle in vehicles])
    trips = counts * [vehicle.max_trips for vehicle in vehicles]
    room = trips @ loads.capacities.astype(np.float64)
    demand = loads.demands.sum(axis=0).astype(np.float64)
    shifts = np.array([min(vehicle.shift[1] - vehicle.shift[0], vehicle.max_duration) for vehicle in vehicles])
    has_shift = np.isfinite(shifts)
    mean_shift = np.average(shifts[has_shift], weights=counts[has_shift]) if has_shift.any() else 0
    return {
        "fleet_load": (demand / np.maximum(room, 1)).max(),
        "vehicle_stops": np.log(instance.size / counts.sum()),
        "shift": np.log1p(mean_shift),
    }
