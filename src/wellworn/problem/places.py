"""Where a request's places are, and the distances and travel times between them."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Literal

import numpy as np

from wellworn.errors import InputError
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.schema import Metric, Place, Request
from wellworn.problem.tables import read_table
from wellworn.problem.validation import refusal

_AXES = ("x", "y", "lat", "lon")
_NONE, _PLANE, _GLOBE = 0b0000, 0b0011, 0b1100  # Which of the axes a place has.
_NAMES = {_NONE: "no coordinates", _PLANE: "x and y", _GLOBE: "lat and lon"}


class Places:
    """The depot, the stops and the vehicles' own places, in the order of a matrix's rows."""

    def __init__(self, request: Request, ids: Sequence[str | int]) -> None:
        self._request, self._ids = request, ids
        self._places: list[Place] = [request.depot or Place(), *request.stops]
        self.rows: dict[str, int] = {}
        """The row of each vehicle's own place, by its field."""
        for position, vehicle in enumerate(request.vehicles or ()):
            for side, place in ("start", vehicle.start), ("end", vehicle.end):
                if place is not None:
                    self.rows[f"vehicles[{position}].{side}"] = len(self._places)
                    self._places.append(place)
        self.coordinates = self._read_coordinates()
        self.metric = self._read_metric()

    def __len__(self) -> int:
        return len(self._places)

    def roads(self) -> tuple[Geometry, Floats | None]:
        """The distances, and the `durations` if there are any."""
        matrix, durations = (
            None if rows is None else read_table(field, rows, self._ids, len(self))
            for field, rows in (("matrix", self._request.matrix), ("durations", self._request.durations))
        )
        if matrix is None and self.coordinates is not None:
            kind = "euclidean_rounded" if self.metric == "euclidean_rounded" else self.coordinates.kind
            geometry = Geometry(kind, self.coordinates.values)
            if durations is None or np.isfinite(durations.max()):
                return geometry, durations
            matrix = geometry.dense()
        distances = durations if matrix is None else matrix
        assert distances is not None
        return close_roads(distances, durations), durations

    def _refusal(self, row: int, message: str, axis: str = "") -> InputError:
        if 0 < row <= len(self._ids):
            return refusal(f"stops[{row - 1}]{axis}", message, self._ids[row - 1])
        return refusal(next((field for field in self.rows if self.rows[field] == row), "depot") + axis, message)

    def _read_coordinates(self) -> Geometry | None:
        request = self._request
        values = np.array(list(map(attrgetter(*_AXES), self._places)), dtype=np.float64)  # None becomes NaN.
        forms = (~np.isnan(values) @ [1, 2, 4, 8]).tolist()
        for row in (row for row, form in enumerate(forms) if form not in _NAMES):
            if forms[row] & _PLANE and forms[row] & _GLOBE:
                raise self._refusal(row, "must have either x and y, or lat and lon, not some of each")
            given = forms[row].bit_length() - 1
            raise self._refusal(row, f"is required with {_AXES[given]}", f".{_AXES[given ^ 1]}")
        usual = next((form for form in forms if form != _NONE), _NONE)
        if usual == _NONE and request.matrix is None and request.durations is None:
            raise self._refusal(0, "needs x and y, or lat and lon, unless there is a matrix or durations")
        # A matrix needs no coordinates, so the stops may have them while the depot has none, or the reverse.
        stops = range(1, len(self._ids) + 1)
        some_stop_is_located = any(forms[1 : stops.stop])
        for row in (row for row, form in enumerate(forms) if form != usual):
            if forms[row] != _NONE or request.matrix is None or (row in stops and some_stop_is_located):
                raise self._refusal(row, f"has {_NAMES[forms[row]]}, but other places have {_NAMES[usual]}")
        if _NONE in forms:
            return None
        if usual == _PLANE:
            return Geometry("euclidean", values[:, :2].copy())
        return Geometry("haversine", values[:, 2:].copy())

    def _read_metric(self) -> Metric | Literal["matrix"]:
        request, metric = self._request, self._request.metric
        if self.coordinates is None or request.matrix is not None:
            if metric is not None:
                raise refusal("metric", "cannot be used where the request's own matrix or durations give the distances")
            return "matrix"
        on_globe = self.coordinates.kind == "haversine"
        if metric is None:
            return "haversine" if on_globe else "euclidean"
        if on_globe != (metric in ("haversine", "road")):
            raise refusal("metric", f"{metric} needs places with {_NAMES[_PLANE if on_globe else _GLOBE]}")
        if metric == "road" and (request.durations is not None or request.speed is not None):
            raise refusal("metric", "road brings its own travel times: leave out speed and durations")
        return metric


def close_roads(distances: Floats, durations: Floats | None) -> Geometry:
    """The geometry of a matrix. A road that either table lacks is closed in both, in place."""
    if durations is not None and durations is not distances:
        closed = np.isinf(distances) | np.isinf(durations)
        distances[closed] = durations[closed] = np.inf
    return Geometry("matrix", distances)
