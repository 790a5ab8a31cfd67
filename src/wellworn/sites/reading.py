"""From the body of a `POST /sites/{site}/days` to a driven day. What cannot be used is named, and the rest is kept."""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from wellworn.problem.day import RuledDay, _anonymous
from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.limits import Limits
from wellworn.problem.request import parse_request
from wellworn.problem.schema import LARGEST
from wellworn.problem.validation import refusal
from wellworn.sites.driven import DrivenDay
from wellworn.sites.route_reading import RouteReader

_NOT_OF_THE_DAY = ("routes", "initial_routes", "now", "site", "date")
_AXES = ("x", "y", "lat", "lon")


def parse_driven_day(
    data: Any, limits: Limits | None = None, with_roads: Callable[[Instance], Instance] | None = None
) -> tuple[DrivenDay, list[PlanWarning]]:
    """`with_roads` fetches the travel times for `"metric": "road"`. Raises as `parse_request` does."""
    if not isinstance(data, Mapping):
        raise refusal("", "a driven day must be an object with date, stops and routes")
    for field in "date", "routes":
        if data.get(field) is None:
            raise refusal(field, "is required")
    request = {field: value for field, value in data.items() if field not in _NOT_OF_THE_DAY}
    has_times = any(request.get(field) is not None for field in ("speed", "durations")) or data.get("metric") == "road"
    if not has_times:
        request["speed"] = LARGEST  # Windows and services are of use here even where no drive has a time.
    given = request.get("stops")
    request["stops"] = [{k: v for k, v in stop.items() if k not in ("customer", "zone")} for stop in given]
    unlocated = _locate(request)
    instance = parse_request(request, limits)
    if instance.metric == "road" and with_roads is not None:
        instance = with_roads(instance)
    has_times = has_times and instance.is_timed
    reader = RouteReader(instance, unlocated, has_times=has_times)
    routes = reader.read(data["routes"], limits)
    places = slice(instance.size + 1)
    coordinates = np.full((instance.size + 1, 2), np.nan)
    if instance.coordinates is not None:
        coordinates = instance.coordinates.values[places].copy()
        coordinates[unlocated] = np.nan
    collects = instance.loads.collects
    units = instance.loads.demands[places, 0] + (0 if collects is None else collects[places, 0])
    day = DrivenDay(
        date=datetime.date.fromisoformat(data["date"]),
        customers=(
            "",
            *(
                str(stop.get("customer", f"{a:.9g},{b:.9g}"))
                for stop, (a, b) in zip(given, coordinates[1:], strict=True)
            ),
        ),
        zones=("", *(stop.get("zone") or "" for stop in given)),
        coordinates=coordinates,
        is_on_globe=instance.coordinates is not None and instance.coordinates.kind == "haversine",
        loads=np.asarray(units / instance.loads.scales[0], dtype=np.float64),
        services=instance.services[places],
        setups=instance.own_profile.setups[places],
        windows=instance.windows[places],
        speed=instance.speed if has_times else None,
        fleet=tuple(str(vehicle.id) for vehicle in instance.vehicles if instance.has_fleet),
        routes=routes,
        problem=None if any(unlocated) else RuledDay(_anonymous(replace(instance, hints=[]))),
    )
    return day, reader.warnings


def _locate(request: dict[str, Any]) -> list[int]:
    """Puts the places that have no coordinates, and no matrix either, where a stop is. Returns their numbers."""
    stops = request.get("stops")
    if request.get("matrix") is not None or not isinstance(stops, list):
        return []
    places = [request.get("depot") or {}, *stops]
    if not all(isinstance(place, Mapping) for place in places):
        return []
    positions = [{axis: place[axis] for axis in _AXES if place.get(axis) is not None} for place in places]
    unlocated = [number for number, position in enumerate(positions) if not position]
    if len(unlocated) == len(places) and request.get("durations") is not None:
        return []
    stand_in = next(filter(None, positions), {"x": 0, "y": 0})
    for number in unlocated:
        places[number] = {**places[number], **stand_in}
    request["depot"], *request["stops"] = places
    return unlocated
