"""From the body of a `POST /sites/{site}/days` to a driven day. What cannot be used is named, and the rest is kept."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from pydantic import ValidationError

from wellworn.problem.instance import Instance, PlanWarning
from wellworn.problem.limits import Limits
from wellworn.problem.request import parse_request
from wellworn.problem.schema import Place
from wellworn.problem.validation import refusal
from wellworn.problem.values import LARGEST
from wellworn.sites.driven import DrivenDay, handled_loads
from wellworn.sites.names import coordinates_of, customer_names, zone_names
from wellworn.sites.route_reading import RouteReader

_NOT_OF_THE_DAY = ("routes", "initial_routes", "now")
_AXES = ("x", "y", "lat", "lon")


def parse_driven_day(
    data: Any,
    limits: Limits | None = None,
    with_roads: Callable[[Instance], Instance] | None = None,
    site: str | None = None,
) -> tuple[DrivenDay, list[PlanWarning]]:
    """`with_roads` fetches the travel times for `"metric": "road"`. `site` is where the day is to be recorded.

    Raises as `parse_request` does.
    """
    request = _request_in(data, site)
    has_times = any(request.get(field) is not None for field in ("speed", "durations")) or data.get("metric") == "road"
    if not has_times:
        request["speed"] = LARGEST  # Windows and services are of use here even where no drive has a time.
    unlocated = _locate(request)
    instance = parse_request(request, limits)
    if instance.metric == "road" and with_roads is not None:
        instance = with_roads(instance)
    reader = RouteReader(instance, unlocated, has_times=has_times and instance.is_timed)
    routes = reader.read(data["routes"], limits)
    places = slice(instance.size + 1)
    coordinates = coordinates_of(instance)
    coordinates[unlocated] = np.nan
    assert instance.date is not None
    day = DrivenDay(
        date=instance.date,
        customers=customer_names(instance.customers, coordinates),
        zones=zone_names(instance.zones, instance.size),
        coordinates=coordinates,
        is_on_globe=instance.coordinates is not None and instance.coordinates.kind == "haversine",
        loads=handled_loads(instance),
        services=instance.services[places],
        setups=instance.own_profile.setups[places],
        windows=instance.windows[places],
        speed=instance.speed if has_times else None,
        routes=routes,
    )
    return day, _about_strangers(day) + reader.warnings


def _request_in(data: Any, site: str | None) -> dict[str, Any]:
    if not isinstance(data, Mapping):
        raise refusal("", "a driven day must be an object with date, stops and routes")
    for field in "date", "routes":
        if data.get(field) is None:
            raise refusal(field, "is required")
    if site is not None and data.get("site") not in (None, site):
        raise refusal("site", f"must be {site[:100]!r}, where the day is recorded, or be left out")
    return {field: value for field, value in data.items() if field not in _NOT_OF_THE_DAY} | {"site": site}


def _locate(request: dict[str, Any]) -> list[int]:
    """Puts the places that have no coordinates, and no matrix either, where another is. Returns their numbers."""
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
    stand_in = next((position for position in positions if _is_valid(position)), {"x": 0, "y": 0})
    for number in unlocated:
        places[number] = {**places[number], **stand_in}
    request["depot"], *request["stops"] = places
    return unlocated


def _is_valid(position: dict[str, Any]) -> bool:
    """Or an error would name the place for which it stands in."""
    try:
        Place.model_validate(position)
    except ValidationError:
        return False
    return position.keys() in ({"x", "y"}, {"lat", "lon"})


def _about_strangers(day: DrivenDay) -> list[PlanWarning]:
    count = day.customers[1:].count("")
    message = f"{count:,} stops have neither a customer nor coordinates, so no later day can recognise them"
    return [PlanWarning("unknown_customer", message)] if count else []
