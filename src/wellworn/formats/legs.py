"""The rules by which benchmark files turn coordinates into the lengths of legs.

A rule that `/solve` has no metric for becomes the request's matrix, so that plans cost what is published.
"""

from collections.abc import Callable

import numpy as np

from wellworn.errors import InputError, TooLargeError
from wellworn.formats.base import Json
from wellworn.problem.geometry import Floats
from wellworn.problem.limits import default_limits

TRUNCATED = "euclidean_truncated"
"""Each leg cut to one decimal, as the time-window benchmarks are costed."""

_TSPLIB_PI = 3.141592
_TSPLIB_EARTH_RADIUS_KM = 6378.388


def geo_degrees(values: Floats) -> Floats:
    """TSPLIB's GEO coordinates are written as degrees.minutes."""
    degrees = np.trunc(values)
    return degrees + 5 * (values - degrees) / 3


def _squares(points: Floats) -> Floats:
    x, y = points.T
    return np.asarray((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2)


def _geo(points: Floats) -> Floats:
    """Whole kilometres on the globe, with TSPLIB's own constants and order of arithmetic."""
    lat, lon = (_TSPLIB_PI * geo_degrees(points) / 180).T
    cos_lon_change = np.cos(lon[:, None] - lon)
    cos_lat_change = np.cos(lat[:, None] - lat)
    cos_lat_sum = np.cos(lat[:, None] + lat)
    cosines = ((1 + cos_lon_change) * cos_lat_change - (1 - cos_lon_change) * cos_lat_sum) / 2
    angles = np.arccos(np.clip(cosines, -1, 1))
    return np.asarray(np.floor(_TSPLIB_EARTH_RADIUS_KM * angles + 1))


MATRIX_RULES: dict[str, Callable[[Floats], Floats]] = {
    "CEIL_2D": lambda points: np.ceil(np.sqrt(_squares(points))),
    "ATT": lambda points: np.ceil(np.sqrt(_squares(points) / 10)),
    "GEO": _geo,
    TRUNCATED: lambda points: np.floor(10 * np.sqrt(_squares(points))) / 10,
}


def legs(rule: str, points: Floats) -> Json:
    """The request's `metric` or `matrix` for points, depot first. `rule` is a metric, or one of `MATRIX_RULES`."""
    if rule not in MATRIX_RULES:
        return {"metric": rule}
    limit = default_limits().max_matrix_stops
    if len(points) - 1 > limit:
        raise TooLargeError(
            f"{rule} distances need a matrix, which is limited to {limit:,} stops, and this file has "
            f"{len(points) - 1:,}: choose another --metric"
        )
    with np.errstate(all="ignore"):
        matrix = MATRIX_RULES[rule](points)
    if not np.isfinite(matrix).all():
        raise InputError("the coordinates are too large to compute distances from")
    return as_matrix(matrix)


def as_matrix(matrix: Floats) -> Json:
    np.fill_diagonal(matrix, 0)
    return {"matrix": matrix.tolist()}
