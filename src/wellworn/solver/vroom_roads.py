"""What a VROOM request leaves to OSRM: durations, distances and routes' lines."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np

from wellworn.errors import InputError, UnavailableError
from wellworn.formats.vroom.errors import NO_OSRM, RoutingError
from wellworn.formats.vroom.matrices import Matrices, Table
from wellworn.formats.vroom.problem import VroomProblem
from wellworn.formats.vroom.schema import DEFAULT_PROFILE, OSRM_NAMES
from wellworn.formats.vroom.trip import Trip
from wellworn.problem.geometry import Floats
from wellworn.problem.validation import refusal
from wellworn.solver.roads import encoded_road_line, road_tables

_OFF_MAP_METRES = 35_000
"""As far as VROOM lets OSRM move a location to reach a road."""


@dataclass(frozen=True)
class VroomRoads:
    """`urls` has the OSRM server of each profile that has one."""

    urls: Mapping[str, str]
    is_cancelled: Callable[[], bool] | None = None

    def fill(self, problem: VroomProblem) -> VroomProblem:
        """The problem with the matrices that it lacks. As in VROOM, one leg with no road fails the whole request."""
        lacking = {name: matrices for name, matrices in problem.matrices.items() if matrices.needs_roads}
        needing_a_server = problem.matrices if problem.wants_geometry else lacking
        for profile in needing_a_server:
            self._require_server(problem, profile)
        filled = {profile: self._filled(problem, profile, matrices) for profile, matrices in lacking.items()}
        return replace(problem, matrices=problem.matrices | filled)

    def line(self, trip: Trip) -> str:
        """The trip's way along the roads, as an encoded polyline."""
        locations = [trip.van.start, *(task.location for task in trip.tasks), trip.van.end]
        places = [location.coordinates[::-1] for location in locations if location and location.coordinates]
        with _as_routing_errors():
            return encoded_road_line(places, self._url(trip.van.profile), off_map_metres=_OFF_MAP_METRES)

    def _url(self, profile: str) -> str:
        """Empty if the profile has no server."""
        return self.urls.get(profile) or self.urls.get(OSRM_NAMES.get(profile, profile), "")

    def _require_server(self, problem: VroomProblem, profile: str) -> None:
        if self._url(profile):
            return
        if not problem.matrices[profile].needs_roads:
            need = "geometry"
        elif problem.matrices[profile].durations is None:
            need = "durations, which matrices does not give"
        else:
            fields = (van.field_for_distances for van in problem.vans if van.profile == profile)
            need = f"distances, which {next(filter(None, fields), 'options.g')} asks for and matrices does not give"
        if OSRM_NAMES.get(profile, profile) == DEFAULT_PROFILE:
            raise InputError(f"WELLWORN_OSRM_URL is not set, and an OSRM server is needed for {need}", code=NO_OSRM)
        van = next(van for van in problem.vans if van.profile == profile)
        message = f"{profile!r} is not in WELLWORN_OSRM_PROFILES, and an OSRM server is needed for its {need}"
        raise refusal(f"{van.field}.profile", message)

    def _filled(self, problem: VroomProblem, profile: str, given: Matrices) -> Matrices:
        assert problem.coordinates is not None
        places = [(lat, lon) for lon, lat in problem.coordinates]
        with _as_routing_errors():
            roads = road_tables(places, self._url(profile), self.is_cancelled, off_map_metres=_OFF_MAP_METRES)
        is_closed = np.isinf(roads.durations) | np.isinf(roads.distances)
        if is_closed.any():
            worst = int(np.argmax(is_closed.sum(axis=0) + is_closed.sum(axis=1)))
            raise RoutingError(f"Unfound route(s) from or to location {list(problem.coordinates[worst])}")
        durations = _whole(roads.durations) if given.durations is None else given.durations
        return replace(given, durations=durations, distances=_whole(roads.distances), needs_roads=False)


@contextmanager
def _as_routing_errors() -> Iterator[None]:
    try:
        yield
    except (InputError, UnavailableError) as error:
        raise RoutingError(error.detail) from None


def _whole(table: Floats) -> Table:
    return np.floor(table + 0.5).astype(np.uint32)
