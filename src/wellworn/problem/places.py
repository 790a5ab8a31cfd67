"""Where a request's places are, and the distances and travel times between them."""

from collections.abc import Sequence, Sized
from operator import attrgetter
from typing import Literal

import numpy as np

from wellworn.errors import InputError
from wellworn.problem.geometry import Floats, Geometry
from wellworn.problem.schema import InitialRoute, Place, Request
from wellworn.problem.tables import extended_table, read_table
from wellworn.problem.validation import refusal
from wellworn.problem.values import Metric

_AXES = ("x", "y", "lat", "lon")
_AXIS_BITS = [1, 2, 4, 8]
_PARTNER_AXIS = {"x": "y", "y": "x", "lat": "lon", "lon": "lat"}

# A place's form has a bit for each axis that it gives.
_NONE = 0b0000
_PLANE = 0b0011
_GLOBE = 0b1100
_NAMES = {_NONE: "no coordinates", _PLANE: "x and y", _GLOBE: "lat and lon"}


class Places:
    """The depot, the stops and the vehicles' own places, in the order of a matrix's rows."""

    def __init__(self, request: Request, ids: Sequence[str | int]) -> None:
        self._request = request
        self._ids = ids
        first_own_depot = next((vehicle.depot for vehicle in request.vehicles or () if vehicle.depot), Place())
        has_own_depots = all(vehicle.depot for vehicle in request.vehicles or ())
        self._places: list[Place] = [request.depot or (first_own_depot if has_own_depots else Place()), *request.stops]
        self.rows: dict[str, int] = {}
        """The row of each vehicle's own place, by its field."""
        for position, vehicle in enumerate(request.vehicles or ()):
            for side in "start", "end", "depot":
                self._add(f"vehicles[{position}].{side}", getattr(vehicle, side))
        self._without_positions = len(self._places)
        for number, route in enumerate(request.initial_routes or ()):
            if isinstance(route, InitialRoute):
                self._add(f"initial_routes[{number}].position", route.position)
        self.coordinates = self._read_coordinates()
        self.metric = self._read_metric()

    def __len__(self) -> int:
        return len(self._places)

    def roads(self) -> tuple[Geometry, Floats | None]:
        """The distances, and the `durations` if there are any."""
        matrix = self._table("matrix", self._request.matrix)
        durations = self._table("durations", self._request.durations)
        if matrix is None and self.coordinates is not None:
            kind = "euclidean_rounded" if self.metric == "euclidean_rounded" else self.coordinates.kind
            geometry = Geometry(kind, self.coordinates.values)
            if durations is None or np.isfinite(durations.max()):
                return geometry, durations
            matrix = geometry.dense()
        distances = durations if matrix is None else matrix
        assert distances is not None
        return close_roads(distances, durations), durations

    def _add(self, field: str, place: Place | None) -> None:
        if place is not None:
            self.rows[field] = len(self._places)
            self._places.append(place)

    def _table(self, field: str, rows: object) -> Floats | None:
        """The morning's table serves all day, where coordinates tell how far the vehicles are from its places."""
        if rows is None:
            return None
        known = self._without_positions
        if self.coordinates is not None and known < len(self) and isinstance(rows, Sized) and len(rows) == known:
            return extended_table(read_table(field, rows, self._ids, known), self.coordinates)
        return read_table(field, rows, self._ids, len(self))

    def _refusal(self, row: int, message: str, axis: str = "") -> InputError:
        if 0 < row <= len(self._ids):
            return refusal(f"stops[{row - 1}]{axis}", message, self._ids[row - 1])
        field = next((field for field, own_row in self.rows.items() if own_row == row), "depot")
        return refusal(field + axis, message)

    def _read_coordinates(self) -> Geometry | None:
        """None unless every place has coordinates."""
        coordinates_of = attrgetter(*_AXES)
        values = np.array([coordinates_of(place) for place in self._places], dtype=np.float64)  # None becomes NaN.
        forms = (~np.isnan(values) @ _AXIS_BITS).tolist()
        self._check_complete(forms)
        usual = next((form for form in forms if form != _NONE), _NONE)
        self._check_alike(forms, usual)
        if _NONE in forms:
            return None
        if usual == _PLANE:
            return Geometry("euclidean", values[:, :2].copy())
        return Geometry("haversine", values[:, 2:].copy())

    def _check_complete(self, forms: list[int]) -> None:
        """Each place has one whole pair of coordinates, or none."""
        for row, form in enumerate(forms):
            if form in _NAMES:
                continue
            if form & _PLANE and form & _GLOBE:
                raise self._refusal(row, "must have either x and y, or lat and lon, not some of each")
            given = _AXES[_AXIS_BITS.index(form)]
            raise self._refusal(row, f"is required with {given}", f".{_PARTNER_AXIS[given]}")

    def _check_alike(self, forms: list[int], usual: int) -> None:
        request = self._request
        if usual == _NONE and request.matrix is None and request.durations is None:
            raise self._refusal(0, "needs x and y, or lat and lon, unless there is a matrix or durations")
        # A matrix needs no coordinates, so the stops may have them while the depot has none, or the reverse.
        stops = range(1, len(self._ids) + 1)
        some_stop_is_located = any(forms[1 : stops.stop])
        for row, form in enumerate(forms):
            if form == usual:
                continue
            needs_coordinates = request.matrix is None or (row in stops and some_stop_is_located)
            if form != _NONE or needs_coordinates:
                raise self._refusal(row, f"has {_NAMES[form]}, but other places have {_NAMES[usual]}")

    def _read_metric(self) -> Metric | Literal["matrix"]:
        request = self._request
        metric = request.metric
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
