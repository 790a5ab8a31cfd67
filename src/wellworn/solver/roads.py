"""Road distances, travel times and routes' lines, from the operator's OSRM server. Places are (lat, lon)."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import product
from typing import TypeVar

import numpy as np
import polyline
from numpy.typing import ArrayLike

from wellworn.errors import InputError, UnavailableError
from wellworn.formats.base import Json
from wellworn.formats.tours import tours
from wellworn.problem.geometry import Floats
from wellworn.problem.instance import MAX_WARNINGS_OF_A_KIND, Bools, Instance, PlanWarning
from wellworn.problem.places import close_roads
from wellworn.problem.validation import refusal
from wellworn.solver.osrm import Osrm, TooBigError, unavailable

FAR_FROM_ROAD_METRES = 200
OFF_MAP_METRES = 5_000
"""OSRM moves a place to the nearest road, however far that is. No address is this far from one."""

_PLACES_IN_A_QUERY = 100
"""The side of a table that `osrm-routed` allows by default."""
_QUERIES_AT_ONCE = 4

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class RoadTables:
    """[places, places] of metres and seconds, with `inf` where there is no road, as for a place that is off the map.

    `to_road` has the metres from each place to the road on which OSRM put it.
    """

    distances: Floats
    durations: Floats
    to_road: Floats
    off_map: Bools


def with_roads(instance: Instance, osrm_url: str | None, is_cancelled: Callable[[], bool] | None = None) -> Instance:
    """The instance with its roads, if its metric is `road`, and otherwise as it is.

    A stop that is off the map cannot be reached, and gets a warning. A depot that is off the map is an `InputError`.
    """
    if instance.metric != "road" or instance.durations is not None:
        return instance
    if not osrm_url:
        raise refusal("metric", "road needs an OSRM server, and WELLWORN_OSRM_URL is not set")
    assert instance.coordinates is not None
    tables = road_tables(instance.coordinates.values, osrm_url, is_cancelled)
    return replace(
        instance,
        geometry=close_roads(tables.distances, tables.durations),
        durations=tables.durations,
        warnings=instance.warnings + _depot_warnings(instance, tables) + _stop_warnings(instance, tables),
    )


def road_tables(
    places: ArrayLike,
    osrm_url: str,
    is_cancelled: Callable[[], bool] | None = None,
    *,
    off_map_metres: float = OFF_MAP_METRES,
) -> RoadTables:
    """Places at one address, as parcels often are, are asked for once."""
    addresses, rows = np.unique(np.asarray(places, dtype=np.float64), axis=0, return_inverse=True)
    with Osrm(osrm_url, is_cancelled) as osrm:
        in_tiles = partial(_tables, osrm, addresses)
        distances, durations, to_road = _within_the_servers_limit(in_tiles, len(addresses))
    cells = np.ix_(rows, rows)
    tables = RoadTables(distances[cells], durations[cells], to_road[rows], to_road[rows] > off_map_metres)
    for table in tables.distances, tables.durations:
        table[tables.off_map, :] = np.inf
        table[:, tables.off_map] = np.inf
        np.fill_diagonal(table, 0)
    return tables


def road_line(places: ArrayLike, osrm_url: str, *, off_map_metres: float = OFF_MAP_METRES) -> list[tuple[float, float]]:
    """The way through these places, in order. With a place off the map, or no road between two, an `InputError`."""
    with Osrm(osrm_url) as osrm:
        return [(lat, lon) for lat, lon in _line(osrm, places, off_map_metres).tolist()]


def encoded_road_line(places: ArrayLike, osrm_url: str, *, off_map_metres: float = OFF_MAP_METRES) -> str:
    """`road_line` as an encoded polyline with five decimals."""
    encoded: str = polyline.encode(road_line(places, osrm_url, off_map_metres=off_map_metres), precision=5)
    return encoded


def along_roads(request: Json, plan: Json, osrm_url: str | None) -> Json:
    """The plan, in which each route that OSRM can follow gains `line`: its [lon, lat] points along the roads.

    A plan is worth more than its drawing, so an outage only adds a warning.
    """
    if not osrm_url:
        return plan
    try:
        with Osrm(osrm_url) as osrm:
            routes = [_with_line(osrm, tour.route, tour.path) for tour in tours(request, plan)]
    except UnavailableError as error:
        warning = PlanWarning("straight_lines", f"routes are drawn as straight lines: {error.detail}")
        return plan | {"warnings": [*plan["warnings"], asdict(warning)]}
    return plan | {"routes": routes}


def _within_the_servers_limit(ask: Callable[[int], _Result], places: int) -> _Result:
    """Calls `ask` with the number of places for one query, which is halved until the server accepts it."""
    size = min(places, _PLACES_IN_A_QUERY)
    while size >= 1:
        try:
            return ask(size)
        except TooBigError:
            size //= 2
    raise unavailable("refuses even the smallest query")


def _tables(osrm: Osrm, places: Floats, size: int) -> tuple[Floats, Floats, Floats]:
    """The distances, the durations, and each place's metres to a road, from tiles of `size` × `size` places."""
    count = len(places)
    distances = np.empty((count, count))
    durations = np.empty((count, count))
    to_road = np.zeros(count)
    parts = [slice(first, first + size) for first in range(0, count, size)]
    tiles = list(product(parts, parts))
    with ThreadPoolExecutor(_QUERIES_AT_ONCE, thread_name_prefix="osrm") as threads:
        answers = threads.map(lambda tile: osrm.table(places[tile[0]], places[tile[1]]), tiles)
        for (rows, columns), answer in zip(tiles, answers, strict=True):
            distances[rows, columns] = answer.distances
            durations[rows, columns] = answer.durations
            # OSRM passes over a small, isolated network unless the whole query lies in it, so tiles may differ.
            to_road[rows] = np.maximum(to_road[rows], answer.sources_to_road)
            to_road[columns] = np.maximum(to_road[columns], answer.destinations_to_road)
    return distances, durations, to_road


def _line(osrm: Osrm, places: ArrayLike, off_map_metres: float) -> Floats:
    path = np.asarray(places, dtype=np.float64)
    if len(path) == 1:
        path = path.repeat(2, axis=0)

    def in_parts(legs: int) -> Floats:
        drives = [osrm.route(path[first : first + legs + 1]) for first in range(0, len(path) - 1, legs)]
        if any(drive.to_road.max() > off_map_metres for drive in drives):
            raise InputError("a place of this route is not on OSRM's map", code="no_road")
        return np.concatenate([drive.line for drive in drives])

    return _within_the_servers_limit(in_parts, len(path) - 1)


def _with_line(osrm: Osrm, route: Json, path: list[Json]) -> Json:
    if any(place.get("lat") is None for place in path):
        return route
    try:
        line = _line(osrm, [(place["lat"], place["lon"]) for place in path], OFF_MAP_METRES)
    except InputError:
        return route
    return route | {"line": line[:, [1, 0]].tolist()}


def _depot_warnings(instance: Instance, tables: RoadTables) -> list[PlanWarning]:
    """For the depot and the vehicles' own places. No plan can do without them, so one off the map is refused."""
    fields = {0: "depot"}
    for position, vehicle in enumerate(instance.vehicles):
        for side, place in ("depot", vehicle.depot), ("start", vehicle.start), ("end", vehicle.end):
            if place is not None:
                fields.setdefault(place, f"vehicles[{position}].{side}")
    for hint in instance.hints:
        if hint.progress and hint.progress.place > instance.size:
            fields.setdefault(hint.progress.place, f"initial_routes[{hint.position}].position")
    warnings = []
    for place, field in fields.items():
        metres = float(tables.to_road[place])
        if metres > OFF_MAP_METRES:
            raise InputError(faults=refusal(field, _off_the_map(metres)).faults, code="no_road")
        if metres > FAR_FROM_ROAD_METRES:
            warnings.append(PlanWarning("far_from_road", f"{field} {_far_from_a_road(metres)}"))
    return warnings[:MAX_WARNINGS_OF_A_KIND]


def _stop_warnings(instance: Instance, tables: RoadTables) -> list[PlanWarning]:
    off_map = []
    far = []
    for name, metres in zip(instance.ids, tables.to_road[instance.stops].tolist(), strict=True):
        if metres > OFF_MAP_METRES:
            off_map.append(PlanWarning("off_map", f"stop {name!r} {_off_the_map(metres)}", name))
        elif metres > FAR_FROM_ROAD_METRES:
            far.append(PlanWarning("far_from_road", f"stop {name!r} {_far_from_a_road(metres)}", name))
    return off_map[:MAX_WARNINGS_OF_A_KIND] + far[:MAX_WARNINGS_OF_A_KIND]


def _off_the_map(metres: float) -> str:
    return f"is not on OSRM's map: the nearest road is {metres / 1000:,.0f} km away"


def _far_from_a_road(metres: float) -> str:
    return f"is {metres:,.0f} m from the nearest road, and the plan leaves that way out"
