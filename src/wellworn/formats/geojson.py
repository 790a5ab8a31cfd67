"""Writes a plan for a map: a line for each route, and a point for the depot and for each stop."""

import json

from wellworn.formats.base import Json
from wellworn.formats.tours import left_out, map_axes, tours


def write(request: Json, plan: Json) -> str:
    """Positions are [lon, lat], or [x, y] if that is what the request has. A route with a `line` follows it."""
    axes = map_axes(request)

    def position(place: Json) -> list[float]:
        return [place[axis] for axis in axes]

    def point(place: Json, **properties: object) -> Json:
        return _feature("Point", position(place), properties)

    lines = []
    points = [point(request["depot"], kind="depot")]
    for tour in (tour for tour in tours(request, plan) if tour.is_driven):
        properties = {"kind": "route", "route": tour.number, **tour.route}
        line = properties.pop("line", None) or list(map(position, tour.path))
        lines.append(_feature("LineString", line, properties))
        points += [point(stop, kind="done", id=stop["id"], route=tour.number) for stop in tour.done if axes[0] in stop]
        for sequence, stop in enumerate(tour.stops, 1):
            points.append(point(stop, kind="stop", id=stop["id"], route=tour.number, sequence=sequence))
    for stop in left_out(request, plan):
        points.append(point(stop, kind="unassigned", id=stop["id"], reason=stop["reason"]))
    return json.dumps({"type": "FeatureCollection", "features": lines + points}) + "\n"


def _feature(shape: str, coordinates: object, properties: Json) -> Json:
    return {"type": "Feature", "geometry": {"type": shape, "coordinates": coordinates}, "properties": properties}
