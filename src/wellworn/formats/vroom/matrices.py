"""The matrices of a VROOM request, cut down to the locations that it uses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from wellworn.errors import TooLargeError
from wellworn.formats.vroom.locations import Sites
from wellworn.formats.vroom.parts import Van, VroomStop
from wellworn.formats.vroom.schema import (
    DEFAULT_PER_HOUR,
    DEFAULT_PROFILE,
    LARGEST,
    MAX_PROFILES,
    OSRM_NAMES,
    VroomMatrices,
    VroomRequest,
)
from wellworn.problem.limits import Limits
from wellworn.problem.validation import refusal

Table = NDArray[np.uint32]

MAX_FULL_TABLES = 8
"""The search holds all tables at once. Together they may be as large as so many of the largest for `/solve`."""

_BAD_CELL = f"must be a whole number from 0 to {LARGEST}"


@dataclass(frozen=True, eq=False)
class Matrices:
    """One profile's [sites, sites] tables, row = from. Each is None where the request does not give it.

    With `needs_roads`, the missing ones of `durations` and `distances` are still to come from OSRM.
    """

    durations: Table | None
    distances: Table | None
    costs: Table | None
    needs_roads: bool


def given_matrices(request: VroomRequest) -> dict[str, VroomMatrices]:
    """The request's tables by profile. The older `matrix` names no profile: it is for the only one, or for cars."""
    if request.matrix is None:
        return request.matrices or {}
    if request.matrices:
        if all(tables.durations != request.matrix for tables in request.matrices.values()):
            raise refusal("matrix", "has no effect beside matrices: give it there, as the durations of a profile")
        return request.matrices
    profiles = {vehicle.profile or DEFAULT_PROFILE for vehicle in request.vehicles}
    if len(profiles) > 1:
        profiles = {profile for profile in profiles if OSRM_NAMES.get(profile, profile) == DEFAULT_PROFILE}
    if not profiles:
        raise refusal("matrix", "does not say which of the vehicles' profiles it is for: give it in matrices")
    return dict.fromkeys(profiles, VroomMatrices(durations=request.matrix))


def check_table_size(
    given: Mapping[str, VroomMatrices], tasks: Sequence[VroomStop], vans: Sequence[Van], limits: Limits
) -> None:
    """A short request can ask for large tables: each task gets a row of its own in those of each profile."""
    profiles = {van.profile for van in vans}
    if len(profiles) > MAX_PROFILES:
        raise TooLargeError(f"the vehicles have {len(profiles):,} profiles; the limit is {MAX_PROFILES}")
    places = len(tasks) + len({side.site for van in vans for side in (van.start, van.end) if side})
    tables = sum(3 if name in given and given[name].costs is not None else 2 for name in profiles)
    most_cells = MAX_FULL_TABLES * (limits.max_matrix_stops + 1) ** 2
    cells = tables * places**2
    if cells > most_cells:
        raise TooLargeError(
            f"{tables} matrices over {places:,} tasks and places of vehicles have {cells:,} cells; "
            f"the limit is {most_cells:,}"
        )


def read_matrices(
    request: VroomRequest, given: Mapping[str, VroomMatrices], vans: Sequence[Van], sites: Sites
) -> dict[str, Matrices]:
    """The tables of each profile that a vehicle uses."""
    any_has_distances = any(tables.distances is not None for tables in given.values())
    matrices = {}
    for profile in dict.fromkeys(van.profile for van in vans):
        field = f"matrices.{profile}"
        tables = given.get(profile, VroomMatrices())
        users = [van for van in vans if van.profile == profile]
        if tables.distances is None and any_has_distances:
            raise refusal(f"{field}.distances", "is required, because another profile has distances")
        if tables.distances is not None and tables.durations is None:
            raise refusal(f"{field}.durations", "is required beside distances")
        for van in users:
            if tables.costs is not None and van.entry.costs.per_hour != DEFAULT_PER_HOUR:
                raise refusal(f"{van.field}.costs.per_hour", f"cannot be used with {field}.costs")
        needs_distances = request.options.geometry or any(van.field_for_distances for van in users)
        matrices[profile] = Matrices(
            durations=_table(f"{field}.durations" if request.matrices else "matrix", tables.durations, sites),
            distances=_table(f"{field}.distances", tables.distances, sites),
            costs=_table(f"{field}.costs", tables.costs, sites),
            needs_roads=tables.durations is None or (tables.distances is None and needs_distances),
        )
    return matrices


def _table(field: str, rows: Any, sites: Sites) -> Table | None:
    if rows is None:
        return None
    whole = read_matrix(field, rows)
    indices = []
    for location, location_field, task_id in sites.firsts:
        assert location.index is not None
        if location.index >= len(whole):
            raise refusal(f"{location_field}_index", f"is {location.index}, but {field} has {len(whole)} rows", task_id)
        indices.append(location.index)
    return whole[np.ix_(indices, indices)]


def read_matrix(field: str, rows: Any) -> Table:
    """A square of whole numbers. Its diagonal counts: it is the leg between two tasks at one index."""
    if not isinstance(rows, list) or not rows:
        raise refusal(field, "must be a list of rows, and not empty")
    for number, row in enumerate(rows):
        if not isinstance(row, list) or len(row) != len(rows):
            raise refusal(f"{field}[{number}]", f"must be a list of {len(rows)} cells, one for each row")
    table = np.empty((len(rows), len(rows)), dtype=np.uint32)
    for number, cells in enumerate(rows):
        is_plain = set(map(type, cells)) == {int} and min(cells) >= 0 and max(cells) <= LARGEST
        if not is_plain:
            for column, cell in enumerate(cells):
                if type(cell) not in (int, float) or not 0 <= cell <= LARGEST or cell % 1:
                    raise refusal(f"{field}[{number}][{column}]", _BAD_CELL)
        table[number] = cells
    return table
