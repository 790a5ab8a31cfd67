"""Made-up days to try the console on, the same on every call."""

from collections.abc import Callable

import numpy as np
from fastapi import APIRouter
from numpy.random import Generator

from wellworn.errors import NotFoundError
from wellworn.formats.base import Json
from wellworn_service.http.responses import JsonResponse

_DEPOT = {"lat": 52.0, "lon": 5.0}
_KM_PER_DEGREE = np.array([111.2, 68.5])
_HOUR = 3600
_STREETS = ("Mill", "Church", "Station", "Orchard", "Canal", "School", "Market", "Meadow", "Bridge", "Willow")

router = APIRouter()


@router.get("/console/examples/{name}")
def example(name: str) -> JsonResponse:
    if name not in EXAMPLES:
        raise NotFoundError("the console has no such example")
    day = EXAMPLES[name](np.random.default_rng(7))
    return JsonResponse({"depot": _DEPOT} | day)


def _parcels(rng: Generator) -> Json:
    return {"stops": _stops(140, rng), "capacity": 70}


def _time_windows(rng: Generator) -> Json:
    """Two stops share an address. Two others cannot be served, to show what becomes of those.

    The page opens with this day, so it has a small effort of its own.
    """
    stops = _stops(60, rng)
    for stop in stops:
        opens = int(rng.choice([8, 10, 12])) * _HOUR
        address = f"{rng.integers(1, 120)} {rng.choice(_STREETS)} {rng.choice(['Street', 'Lane', 'Road'])}"
        stop |= {"service": 600, "window": [opens, opens + 3 * _HOUR], "notes": {"Address": address}}
    stops[3] |= {field: stops[2][field] for field in ("lat", "lon", "notes")}
    stops[0] |= {"id": "grand piano", "demand": 150}
    stops[1] |= {"id": "night bakery", "window": [4 * _HOUR, 5 * _HOUR]}
    shift = [8 * _HOUR, 16 * _HOUR]
    breaks = [{"id": "lunch", "duration": _HOUR // 2, "window": [11 * _HOUR, 13 * _HOUR]}]
    vehicles = [
        {"id": "van", "count": 4, "capacity": 60, "shift": shift, "breaks": breaks},
        {"id": "truck", "capacity": 100, "shift": shift, "breaks": breaks},
    ]
    return {"stops": stops, "vehicles": vehicles, "speed": 8, "options": {"effort": 50}}


def _one_tour(rng: Generator) -> Json:
    return {"stops": [stop | {"demand": 0} for stop in _stops(250, rng)]}


def _big_day(rng: Generator) -> Json:
    return {"stops": _stops(1000, rng), "capacity": 200}


def _stops(count: int, rng: Generator) -> list[Json]:
    """A region of 24 by 14 km: half of the stops are in its villages, and the others anywhere."""
    half_sides = np.array([7, 12])
    villages = rng.uniform(-0.85, 0.85, (9, 2)) * half_sides
    in_villages = rng.normal(rng.choice(villages, count), 0.8)
    anywhere = rng.uniform(-1, 1, (count, 2)) * half_sides
    is_in_a_village = rng.random((count, 1)) < 0.5
    offsets = np.where(is_in_a_village, in_villages, anywhere) / _KM_PER_DEGREE
    places = (offsets + list(_DEPOT.values())).round(5).tolist()
    return [
        {"id": f"P-{number:03}", "lat": lat, "lon": lon, "demand": int(rng.integers(1, 10))}
        for number, (lat, lon) in enumerate(places, 1)
    ]


EXAMPLES: dict[str, Callable[[Generator], Json]] = {
    "parcels": _parcels,
    "time-windows": _time_windows,
    "one-tour": _one_tour,
    "big-day": _big_day,
}
